"""Reading the user's own text: lines, a folder of text files, or the records of any format."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.dataset.inputs import InputFile
from phraseproj_cp.dataset.names import FileNames
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.brat.folder import BratReader
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.markup.brackets import BracketsReader
from phraseproj_cp.formats.markup.inline import InlineReader
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.renaming import Renaming
from phraseproj_cp.formats.text import TextReader
from phraseproj_cp.formats.tokenizers import tokenized
from phraseproj_cp.formats.words import Words
from phraseproj_cp.translation.originals import Original

_WORD = re.compile(r"\w+")
_HTML = frozenset(
    [
        "a",
        "b",
        "blockquote",
        "br",
        "code",
        "del",
        "div",
        "em",
        "font",
        "h1",
        "h2",
        "h3",
        "hr",
        "i",
        "img",
        "li",
        "ol",
        "p",
        "pre",
        "s",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "u",
        "ul",
    ]
)
_REWRITTEN = ("id", "text", "spans", parts.OPAQUE, parts.PARTIAL)


class OwnText(NamedTuple):
    """One record of the user's."""

    written: str
    """Its text, or else its tokens with spaces between them."""
    id: str | int | None
    has_tokens: bool
    fields: dict[str, Any]


@dataclass(frozen=True)
class OwnFile(InputFile):
    texts: list[OwnText]
    is_plain: bool
    """It is text, and has no format that could hold labels."""
    line_count: int
    """With the empty lines of plain text, which are no records."""


def read_own_file(
    path: str,
    names: FileNames,
    format_name: str | None,
    options: ReadOptions,
    code: str,
    replaces_labels: bool,
) -> OwnFile:
    """`code` is the text's language."""
    options = options._replace(
        may_be_text=True, is_own_text=True, from_language=code, concepts=False, renaming=Renaming()
    )
    originals, texts, line_count, is_annotated = [], [], 0, False
    with Source(path, options.lenient) as source:
        reader = recognise(source, format_name, options)
        is_text = not format_name and _is_text_with_signs(reader, source, replaces_labels)
        if is_text or isinstance(reader, TextReader):
            reader = TextReader(ReadOptions(tokens_only=True))  # so that each line is taken whole
        for line, raw in reader.records(source):
            line_count += 1
            if isinstance(reader, TextReader) and not raw.strip():
                continue
            try:
                record = reader.read(raw)
                _require_short(record, code)
            except InputError as error:
                if not options.lenient:
                    raise error.at(path, line) from None
                record = Record(Words.raw(""))
            is_annotated |= bool(record.phrases or record.annotation.node_count or record.questions)
            if is_annotated and not replaces_labels:
                raise InputError(
                    f"this record, read as {reader}, has labels already, and the tagger's would "
                    "take their place. If that is meant, pass --replace-labels",
                    path,
                    line,
                )
            originals.append(Original.of((line, raw), _without_annotation(record), code, ()))
            texts.append(_own_text(reader, record, line))
    if not originals:
        raise InputError("no text was found. Check the file and its format", path, 1)
    originals = _with_names(originals)
    is_plain = isinstance(reader, TextReader) or (
        isinstance(reader, BratReader) and not is_annotated
    )
    return OwnFile(path, names, reader, originals, texts, is_plain, line_count)


def _is_text_with_signs(reader: Reader, source: Source, replaces_labels: bool) -> bool:
    """Whether what looks like markup is only text with some brackets, or with tags of HTML."""
    if not isinstance(reader, InlineReader | BracketsReader):
        return False
    lines = [line for line in source.head.split("\n", 200)[:200] if line.strip()]
    labelled = 0
    for line in lines:
        with suppress(InputError):
            labelled += any(p.label.lower() not in _HTML for p in reader.read(line).phrases)
    return not (labelled if replaces_labels else 2 * labelled > len(lines))


def _require_short(record: Record, code: str) -> None:
    words = record.words
    if words.is_raw and len(words.written) > MAX_TOKENS:  # or else it cannot have so many
        refuse_past(len(tokenized(words.written, code)), MAX_TOKENS, "tokens")


def _with_names(originals: Sequence[Original]) -> list[Original]:
    """A line in capitals is translated in sentence case. Its names are known from other lines."""
    sentences = [[*chain.from_iterable(p.sentences for p in one.texts)] for one in originals]
    capitalised = Counter[str]()
    for sentence in filterfalse(str.isupper, chain.from_iterable(sentences)):
        for word in _WORD.findall(sentence)[1:]:
            capitalised[word.upper()] += 1 if word[0].isupper() else -1
    return [
        original._replace(
            phrases=[
                word
                for sentence in filter(str.isupper, of_record)
                for word in _WORD.findall(sentence)
                if capitalised[word] > 0
            ]
        )
        for original, of_record in zip(originals, sentences)
    ]


def _without_annotation(record: Record) -> Record:
    counts_tokens = record.annotation.characters is None and not record.words.is_raw
    return Record(record.words, Annotation(characters=None if counts_tokens else []))


def _own_text(reader: Reader, record: Record, line: int) -> OwnText:
    if isinstance(reader, TextReader):
        return OwnText(record.words.written, line, False, {})
    words, fields = record.words, _fields(reader, record) if record.original else {}
    written = words.written if words.is_raw else " ".join(words.tokens)
    return OwnText(written, record.id, not words.is_raw, fields)


def _fields(reader: Reader, record: Record) -> dict[str, Any]:
    """All that a record has beside its text and its annotation. The text stays, so they hold."""
    columns = reader.columns_of(record)
    if isinstance(reader, JsonLinesReader):
        where = record.original
        left_out = {*_REWRITTEN, where.span_field, where.tag_field, *where.relations.fields}
        left_out |= {*columns, *([] if record.words.is_raw else ["tokens"])}
        return {key: value for key, value in where.record.items() if key not in left_out}
    fields = reader.fields(record, reader.as_read(record), set())
    return {key: value for key, value in fields.items() if key != "questions"}
