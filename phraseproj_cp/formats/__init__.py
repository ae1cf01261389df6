"""File formats. They know no model or solver. A new one is a `Format` and a line in `FORMATS`."""

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.amr.jamr import Jamr, UnalignedAmr
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll.tagged import Conll
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.source import Source
from phraseproj_cp.formats.text import Bitext, Text

# In the order in which they are asked whether a file is theirs.
FORMATS: tuple[type[Format], ...] = (
    JsonLines,
    Jamr,
    UnalignedAmr,
    Conll,
    Bitext,
    Text,
)


def with_role(role: str) -> dict[str, type[Format]]:
    return {kind.name: kind for kind in FORMATS if role in kind.roles}


def recognise(source: Source, name: str | None, options: Options) -> Format:
    """The format called `name`, or else the one that the file's first records are in."""
    kinds = with_role("translation" if options.tokens_only else "annotated")
    try:
        for kind in kinds.values():
            if kind.name == name if name else kind.claims(source, options):
                return kind.for_file(source, options)
    except InputError as error:
        raise error.at(source.path, 1) from None
    raise InputError(
        "this is not AMR, JSON Lines, or CoNLL with a column of tags such as O and B-PER. "
        "Give the annotated file first, or name its format with --annotated-format",
        source.path,
        1,
    )


def writer_for(reader: Format, name: str | None) -> Format:
    """The format called `name`, or else the reader's own."""
    if not reader.holds:
        raise InputError(
            "plain text has no annotation to project. For links, use 'phraseproj align'"
        )
    able = {n: k for n, k in with_role("output").items() if reader.holds[0] in k.holds}
    name = name or (reader.name if reader.name in able else Jamr.name)
    if name not in able:
        raise InputError(
            f"{reader.name} cannot be written as {name}. Use --output-format {' or '.join(able)}"
        )
    return able[name].for_output(reader)
