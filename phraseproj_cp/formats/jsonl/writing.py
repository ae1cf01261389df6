"""Writing the spans and the relations of a JSON record, in its own dialect if it has one."""

from collections.abc import Sequence
from typing import Any

from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.jsonl import relations, spans
from phraseproj_cp.formats.jsonl.parts import JsonParts
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record


def listed(record: Record, placement: Placement, parts: JsonParts | None) -> list[int]:
    """The indexes of the phrases, but for those that only a relation writes out."""
    read = len(record.phrases) - placement.added
    return [
        *range(parts.listed if parts and parts.span_field else read),
        *range(read, len(record.phrases)),
    ]


def spans_and_relations(
    record: Record,
    placement: Placement,
    places: Sequence[Span | None],
    parts: JsonParts | None,
    typed: bool,
) -> Json:
    """The fields of the spans, which are sorted, and of the relations, which follow them.

    A `typed` file cannot hold a list of two numbers and a label.
    """

    def moved(k: int, item: spans.JsonSpan) -> spans.JsonSpan:
        span, phrase = places[k] or (0, 0), record.phrases[k]
        if record.annotation.characters is None:
            text = " ".join(placement.tokens[slice(*span)])
        else:
            text = placement.text[slice(*span)]
        if typed and isinstance(item, list):
            item = dict(zip(("start", "end", "label"), item))
        if parts and phrase.label != spans.phrase_of(items[k], "spans").label:
            item = spans.relabelled(item, phrase.label)
        if (
            parts
            and placement.translation.is_as_read
            and spans.phrase_of(item, "spans").place == span
        ):
            return item
        return spans.moved(
            item, span, text, record.tokens[phrase.start : phrase.end], placement.notes
        )

    items = _items(record, parts)
    order = [k for k in listed(record, placement, parts) if places[k]]
    if not (
        parts and placement.translation.is_as_read
    ):  # where other fields may count on their order
        order.sort(key=lambda k: places[k] or ())
    written: Json = {(parts and parts.span_field) or "spans": [moved(k, items[k]) for k in order]}
    if not record.annotation.relations:
        return written
    rank, leaders = {k: n for n, k in enumerate(order)}, record.annotation.leaders(places)
    stands = placement.standing(record.annotation)

    def index(k: int) -> int:
        return rank[leaders[k] or 0]

    def place(k: int, argument: Any) -> Any:
        if isinstance(argument, dict):
            return moved(k, argument)
        return relations.id_of(items[k]) if parts and parts.relations.is_id(argument) else index(k)

    known = len(parts.relations.relations) if parts else 0
    for field in parts.relations.fields if parts else ():
        assert parts
        written[field] = parts.relations.rewritten(
            field, parts.record[field], record, stands, place
        )
    for k, field, item in relations.as_json(record.annotation.relations, stands, index):
        if k >= known:
            alike = parts and parts.relations.like(
                record.annotation.relations[k], parts.record, place
            )
            field, item = alike or (field, item)
            written.setdefault(field, []).append(item)
    return written


def _items(record: Record, parts: JsonParts | None) -> list[spans.JsonSpan]:
    """An item for each phrase. One that a person has added is in the dialect of the others."""
    if parts and (read := parts.relations.items):
        items = [*read]
        for phrase in record.phrases[len(read) :]:
            items.append(spans.like(read[0], phrase.label, [*map(relations.id_of, items)]))
            if phrase.layer and isinstance(items[-1], dict):
                items[-1]["layer"] = phrase.layer
        return items
    made: list[Json] = []
    for phrase in record.phrases:
        more = {"nodes": phrase.nodes, "layer": phrase.layer}
        made.append({"start": 0, "end": 0, "label": phrase.label})
        made[-1] |= {key: value for key, value in more.items() if value}
    for item, more in zip(made, record.annotation.details):
        item |= {key: value for key, value in more.items() if key not in item}
    for number, group in enumerate(record.annotation.pieces):
        for k in group:
            made[k]["piece_of"] = number
    return [*made]
