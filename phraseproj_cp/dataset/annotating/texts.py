"""Reading the user's own text: lines, a folder of text files, or the records of any format."""

import json
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats import language, recognise
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.brat.folder import Brat
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.text import Text
from phraseproj_cp.translation.originals import Original

_REWRITTEN = ("id", "text", "spans", parts.OPAQUE, parts.PARTIAL)


class OwnText(NamedTuple):
    """What one record has beside its words."""

    id: str | int | None
    has_tokens: bool
    fields: dict[str, Any]


@dataclass(frozen=True)
class OwnWords(Text):
    """The user's records as translations. Each is given with the reason to leave it out, if any."""

    form: Format

    @staticmethod
    def line(raw: str, left_out: str) -> str:
        return json.dumps([raw, left_out])

    def __str__(self) -> str:
        return str(self.form)

    def parse(self, text: str) -> Record:
        raw, left_out = json.loads(text)
        record = self.form.read(raw)
        if record.raw:
            return Record((), text=record.text, raw=True, left_out=left_out, columns={})
        words = record.with_columns(self.form.columns_of(record))
        return replace(
            words, phrases=(), characters=None, word_of_token=None, questions=(), left_out=left_out
        )


class OwnFile(NamedTuple):
    path: str
    form: Format
    originals: list[Original]
    texts: list[OwnText]
    is_plain: bool
    """It is text, and has no format that could hold labels."""
    line_count: int
    """With the empty lines of plain text, which are no records."""


def read_own_file(
    path: str, format_name: str | None, options: Options, code: str, replaces_labels: bool
) -> OwnFile:
    """`code` is the text's language."""
    options = options._replace(
        may_be_text=True, language=language.UNCHANGED, from_language=code, concepts=False
    )
    originals, texts, line_count, is_annotated = [], [], 0, False
    with Source(path, options.lenient) as source:
        form = recognise(source, format_name, options)
        if isinstance(form, Text):
            form = Text(Options(tokens_only=True))  # so that each line is taken whole
        for line, raw in form.records(source):
            line_count += 1
            if isinstance(form, Text) and not raw.strip():
                continue
            try:
                record = form.read(raw)
            except InputError as error:
                if not options.lenient:
                    raise error.at(path, line) from None
                record = Record((), text="", raw=True)
            is_annotated |= bool(record.phrases or record.nodes or record.questions)
            if is_annotated and not replaces_labels:
                raise InputError(
                    f"this record, read as {form}, has labels already, and the tagger's would take "
                    "their place. If that is meant, pass --replace-labels",
                    path,
                    line,
                )
            originals.append(Original.of((line, raw), _without_annotation(record), code, ()))
            texts.append(_own_text(form, record, line))
    if not originals:
        raise InputError("no text was found. Check the file and its format", path, 1)
    is_plain = isinstance(form, Text) or (isinstance(form, Brat) and not is_annotated)
    return OwnFile(path, form, originals, texts, is_plain, line_count)


def _without_annotation(record: Record) -> Record:
    characters: list[Span] | None = None if record.characters is None and not record.raw else []
    return Record(
        record.tokens, text=record.text, characters=characters, natural_text=record.natural_text
    )


def _own_text(form: Format, record: Record, line: int) -> OwnText:
    if isinstance(form, Text):
        return OwnText(line, False, {})
    return OwnText(record.id, not record.raw, _fields(form, record) if record.rest else {})


def _fields(form: Format, record: Record) -> dict[str, Any]:
    """All that a record has beside its text and its annotation. The text stays, so they hold."""
    columns = form.columns_of(record)
    if isinstance(form, JsonLines):
        where = record.rest
        left_out = {*_REWRITTEN, where.span_field, where.tag_field, *where.relations.fields}
        left_out |= {*columns, *([] if record.raw else ["tokens"])}
        return {key: value for key, value in where.record.items() if key not in left_out}
    fields = form.fields(record, record.with_columns(columns))
    return {key: value for key, value in fields.items() if key != "questions"}
