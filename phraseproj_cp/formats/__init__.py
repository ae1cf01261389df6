"""File formats. They know no solver. A new one is a `Format` and a line in `recognise`."""

import re

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll import Conll
from phraseproj_cp.formats.conll_columns import looks_like_conll
from phraseproj_cp.formats.jamr import Jamr
from phraseproj_cp.formats.jsonl import JsonLines
from phraseproj_cp.formats.source import Source
from phraseproj_cp.formats.text import Text

_JSON = re.compile(r'^[ \t]*(?:\[\s*)?\{\s*"', re.MULTILINE)
_GRAPH = re.compile(r"^[ \t]*\(\s*[^\s()/]+\s*/", re.MULTILINE)


def recognise(source: Source, name: str | None, options: Options) -> Format:
    """The format called `name`, or else the one that the file's first records are in."""
    head = source.head
    if name is None:
        if _JSON.search("\n".join(head.lstrip().split("\n", 4)[:4])):
            name = "jsonl"
        elif not options.tokens_only and (_GRAPH.search(head) or "# ::tok " in head):
            name = "jamr" if options.has_links or Jamr.is_aligned(head) else "unaligned-amr"
        elif options.token_column or options.tag_column or looks_like_conll(head, options):
            name = "conll"
        elif options.tokens_only or options.may_be_text:
            name = "text"
        else:
            raise InputError(
                "this is not AMR, JSON Lines, or CoNLL with a column of tags such as O and B-PER. "
                "Give the annotated file first, or name its format with --annotated-format",
                source.path,
                1,
            )
    if name in ("jamr", "unaligned-amr"):
        return Jamr(options.translation_key, by_rules=name == "unaligned-amr")
    if name == "conll":
        return Conll.for_file(source, options)
    return JsonLines.for_file(source, options) if name == "jsonl" else Text()
