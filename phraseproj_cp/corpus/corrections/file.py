"""Reading corrections: annotated translations in any format, or the page's download."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.source import Source, require_readable
from phraseproj_cp.core.letters import edges, letters
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Phrase, Span
from phraseproj_cp.corpus.corrections.fingerprint import with_fingerprint
from phraseproj_cp.corpus.corrections.given import Fix, Given, Review, Rewriting
from phraseproj_cp.formats import is_binary, recognise, records_of
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Record

KIND = "phraseproj-corrections"
FORMAT = 3


def read_corrections(path: str, options: ReadOptions) -> list[Given]:
    """A file's corrections. Of the annotated file's `options`, only the names hold here."""
    options = ReadOptions(
        labels=options.labels, fields=options.fields, has_links=True, only_checked=True
    )
    with Source(path) as source:
        if not is_binary(source) and f'"{KIND}"' in source.head[:1000]:
            return list(map(with_fingerprint, _downloaded(source)))
        records = list(records_of(recognise(source, None, options), source))
    if not records:
        log.warning(f"{path} has no correction. Label Studio's tasks count once submitted")
    has_relations = any(record.annotation.relations for _, record in records)
    filled = [(line, record) for line, record in records if any(record.tokens)]
    return [with_fingerprint(_whole(path, *numbered, has_relations)) for numbered in filled]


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
    return Given(path, line, name, letters("".join(parts)), marks, relations)


def _downloaded(source: Source) -> Iterator[Given]:
    """The corrections of a file that the page has written."""
    for line, text in source.lines():
        try:
            require_readable(text)
            given = [_line(source.path, line, values.load_object(text))] if text.strip() else []
        except InputError as error:
            raise error.at(source.path, line) from None
        except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
            message = f"this correction is damaged ({error!r}). Download it from the page again"
            raise InputError(message, source.path, line) from None
        yield from given


def _line(path: str, line: int, record: Json) -> Given:
    """One line of the page's download."""
    if record["format"] not in range(1, FORMAT + 1):
        raise InputError(
            f"these corrections have format {record['format']!r}, and this version reads {FORMAT}. "
            "Upgrade phraseproj-cp"
        )
    translation = values.strings(record, "translation")
    letters_before = edges(translation)
    return Given(
        path=path,
        line=line,
        id=_optional(record, "id", str),
        text=letters("".join(translation)),
        fixes=[
            _fix(item, letters_before) for item in record["phrases"] if not item.get("unchecked")
        ],
        added=[
            (_phrase(item, _span(item, letters_before)), _is_inherited(item))
            for item in record.get("added", ())
        ],
        edits=[
            (int(item["index"]), _optional(item, "label", str), _is_inherited(item))
            for item in record.get("relations", ())
        ],
        rewired=[_relation(item) for item in record.get("added_relations", ())],
        tokens=values.strings(record, "tokens") if record["format"] > 1 else None,
        number=_optional(record, "number", int),
        supersedes=[str(fingerprint) for fingerprint in record.get("supersedes", ())],
        review=_review(record, letters("".join(translation))),
    )


def _review(record: Json, text: str) -> Review:
    rewriting = None
    if (own := record.get("rewritten")) is not None:
        if not own["text"].strip():
            raise ValueError("the rewritten translation is empty")
        rewriting = Rewriting(own["text"], letters(own.get("replaces", text)), _is_inherited(own))
    rejection = record.get("rejected")
    return Review(
        rewriting=rewriting,
        rejected=bool(rejection),
        rejection_inherited=rejection == "inherited",
        relabelled=tuple(_fix(item, ()) for item in record["phrases"] if item.get("unchecked")),
        inherited_relations=tuple(
            map(_relation, filter(_is_inherited, record.get("added_relations", ())))
        ),
        draft=str(record.get("draft", "")),
        serial=int(record.get("serial", 0)),
    )


def _fix(item: Json, letters_before: Sequence[int]) -> Fix:
    return Fix(
        phrase=_phrase(item, (int(item["start"]), int(item["end"]))),
        span=_span(item, letters_before) if item["span"] else None,
        label=_optional(item, "new_label", str),
        twin=_optional(item, "twin", int),
        inherited=_is_inherited(item),
    )


def _span(item: Json, letters_before: Sequence[int]) -> Span:
    """An item's span, which counts tokens, in letters."""
    start, end = map(int, item["span"])
    if not 0 <= start < end < len(letters_before):
        raise ValueError(f"the span {start}-{end} is out of range")
    return letters_before[start], letters_before[end]


def _phrase(item: Json, place: Span) -> Phrase:
    nodes = tuple(map(str, item.get("nodes", ())))
    return Phrase(*place, str(item["label"]), nodes, layer=str(item.get("layer", "")))


def _relation(item: Json) -> Relation:
    arguments = (("head", int(item["head"])), ("tail", int(item["tail"])))
    return Relation("relation", str(item["label"]), arguments, plain=True)


def _is_inherited(item: Json) -> bool:
    return bool(item.get("inherited"))


def _optional(item: Json, key: str, kind: type) -> Any:
    return None if item.get(key) is None else kind(item[key])
