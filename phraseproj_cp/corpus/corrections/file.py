"""Reading corrections: annotated translations in any format, or the page's download."""

from collections.abc import Iterator
from dataclasses import replace

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.source import Source, require_readable
from phraseproj_cp.core.letters import edges, letters
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.corpus.corrections import decisions, things
from phraseproj_cp.corpus.corrections.decisions import Decision, Value
from phraseproj_cp.corpus.corrections.earlier import fingerprint
from phraseproj_cp.corpus.corrections.earlier.lines import OldLine, old_line
from phraseproj_cp.corpus.corrections.given import Given
from phraseproj_cp.formats import is_binary, recognise, records_of
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.jsonl.download import DownloadReader, require_known_format
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Record


def read_corrections(path: str, options: ReadOptions) -> list[Given]:
    """A file's corrections. Of the annotated file's `options`, only the names hold here."""
    options = ReadOptions(
        labels=options.labels, fields=options.fields, has_links=True, only_checked=True
    )
    with Source(path) as source:
        if not is_binary(source) and DownloadReader.claims(source, options):
            return list(_downloaded(source))
        records = list(records_of(recognise(source, None, options), source))
    if not records:
        log.warning(f"{path} has no correction. Label Studio's tasks count once submitted")
    has_relations = any(record.annotation.relations for _, record in records)
    filled = [
        (line, record) for line, record in records if any(record.tokens) and not record.left_out
    ]
    return [_whole(path, *numbered, has_relations) for numbered in filled]


def _whole(path: str, line: int, record: Record, file_has_relations: bool) -> Given:
    """A whole record as a correction. A file with no relation at all says nothing of them."""
    parts = record.tokens if record.annotation.characters is None else record.words.written
    letters_before = edges(parts)
    places = record.annotation.characters or [phrase.place for phrase in record.phrases]
    marks = [
        replace(phrase, start=letters_before[start], end=letters_before[end])
        for phrase, (start, end) in zip(record.phrases, places)
        if phrase.layer != ANCHORS
    ]
    name = None if record.id is None else str(record.id)
    relations = (
        record.annotation.relations
        if file_has_relations or record.annotation.tells_relations
        else None
    )
    text = letters("".join(parts))
    value = Value(
        on=tuple(record.tokens),
        marks=tuple(marks),
        relations=None if relations is None else tuple(relations),
    )
    whole = Decision(
        fingerprint.of_whole(name, text, marks, relations),
        things.ALL,
        value,
        place=f"{path}:{line}",
    )
    return Given(path, line, name, text, text, decisions=[whole])


def _downloaded(source: Source) -> Iterator[Given]:
    """The corrections of a file that the page has written."""
    for line, text in source.lines():
        try:
            require_readable(text)
            given = [_line(source.path, line, values.load_object(text))] if text.strip() else []
        except InputError as error:
            raise error.at(source.path, line) from None
        except (LookupError, TypeError, ValueError, OverflowError, AttributeError) as error:
            message = f"this correction is damaged ({error!r}). Download it from the page again"
            raise InputError(message, source.path, line) from None
        yield from given


def _line(path: str, line: int, record: Json) -> Given:
    """One line of the page's download."""
    require_known_format(record)
    if record["format"] < 4:
        return _earlier(path, line, old_line(record))
    text, in_files, annotated = (
        letters("".join(values.strings(record, key)))
        for key in ("translation", "in_files", "tokens")
    )
    decided = decisions.from_json(record, f"{path}:{line}")
    return Given(
        path, line, str(record["id"]), text, in_files, annotated, int(record["number"]), decided
    )


def _earlier(path: str, line: int, old: OldLine) -> Given:
    in_files = old.review.rewriting.replaces if old.review.rewriting else old.text
    annotated = None if old.tokens is None else letters("".join(old.tokens))
    old = replace(old, fingerprint=fingerprint.of_download(old))
    return Given(path, line, old.id, old.text, in_files, annotated, old.number, old=old)
