"""Reading the user's own text: lines, a folder of text files, or the records of any format."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.dataset.inputs import InputFile
from phraseproj_cp.dataset.names import FileNames
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.brat.folder import BratReader
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.text import TextReader
from phraseproj_cp.formats.words import Words
from phraseproj_cp.translation.originals import Original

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
    options = options._replace(may_be_text=True, from_language=code, concepts=False)
    originals, texts, line_count, is_annotated = [], [], 0, False
    with Source(path, options.lenient) as source:
        reader = recognise(source, format_name, options)
        if isinstance(reader, TextReader):
            reader = TextReader(ReadOptions(tokens_only=True))  # so that each line is taken whole
        for line, raw in reader.records(source):
            line_count += 1
            if isinstance(reader, TextReader) and not raw.strip():
                continue
            try:
                record = reader.read(raw)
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
    is_plain = isinstance(reader, TextReader) or (
        isinstance(reader, BratReader) and not is_annotated
    )
    return OwnFile(path, names, reader, originals, texts, is_plain, line_count)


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
