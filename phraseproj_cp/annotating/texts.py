"""Reading the user's own text: lines, a folder of text files, or the records of any format."""

from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats import language, recognise
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.brat.folder import Brat
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.text import Text
from phraseproj_cp.tokenizers import offsets
from phraseproj_cp.translating.originals import Original

_REWRITTEN = ("id", "text", "tokens", "spans", parts.OPAQUE)


class OwnText(NamedTuple):
    """One record, as far as it goes into the output."""

    id: str | int | None
    text: str | None
    tokens: list[str] | None
    """If the record has tokens of its own."""
    fields: dict[str, Any]


class OwnFile(NamedTuple):
    path: str
    form: Format
    originals: list[Original]
    texts: list[OwnText]
    is_plain: bool
    """It is text, and has no format that could hold labels."""
    line_count: int
    """With the empty lines of plain text, which are no records."""


def read_own_file(path: str, format_name: str | None, options: Options, code: str) -> OwnFile:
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
                log.warning(f"skipped: {error.at(path, line)}")
                record = Record((), text="", raw=True)
            is_annotated |= bool(record.phrases or record.nodes or record.questions)
            originals.append(Original.of((line, raw), _without_annotation(record), code, ()))
            texts.append(_own_text(form, record, line))
    if not originals:
        raise InputError("no text was found. Check the file and its format", path, 1)
    if is_annotated:
        log.info(f"{path} has annotation already, which is not used and is not written")
    is_plain = isinstance(form, Text) or (isinstance(form, Brat) and not is_annotated)
    return OwnFile(path, form, originals, texts, is_plain, line_count)


def _without_annotation(record: Record) -> Record:
    characters: list[Span] | None = None if record.characters is None and not record.raw else []
    return Record(
        record.tokens, text=record.text, characters=characters, natural_text=record.natural_text
    )


def _own_text(form: Format, record: Record, line: int) -> OwnText:
    if isinstance(form, Text):
        return OwnText(line, record.text, None, {})
    tokens, text = None if record.raw else list(record.old_tokens or record.tokens), record.text
    try:
        offsets(tokens or (), text or " ".join(tokens or ()))
    except ValueError:  # the words of a contraction are not in the text
        text = None
    return OwnText(record.id, text, tokens, _fields(form, record))


def _fields(form: Format, record: Record) -> dict[str, Any]:
    """All that a record has beside its text and its annotation. The text stays, so they hold."""
    if isinstance(form, JsonLines) and isinstance(record.rest, parts.Parts):
        where = record.rest
        left_out = {*_REWRITTEN, where.span_field, where.tag_field, *where.relations.fields}
        return {key: value for key, value in where.record.items() if key not in left_out}
    fields = form.fields(record, record) if record.rest else {}
    return {key: value for key, value in fields.items() if key != "questions"}
