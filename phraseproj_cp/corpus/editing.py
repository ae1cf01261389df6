"""What is written for a record: its spans, with a person's changes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.relation import Relation
from phraseproj_cp.data.sentence import Correction, Phrase, Span
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.pairing.cuts import closed
from phraseproj_cp.pairing.records import Item
from phraseproj_cp.projection.projection import Placed


def edited(item: Item, placed: Placed) -> tuple[Record, Placement]:
    record, spans, exact = item.record, placed.spans, placed.corrected
    if correction := item.sentence._context.correction:
        spans = _widened(record.phrases, spans, exact)
    if placed.added:
        exact = [*exact, *range(len(spans), len(spans) + len(placed.added))]
        spans = [*spans, *[more.span for more in placed.added]]
        record = record.extended(
            [Phrase(0, 0, a.label, a.nodes, layer=a.layer) for a in placed.added]
        )
    if correction:
        phrases = [
            p._replace(label=placed.labels.get(k, p.label)) for k, p in enumerate(record.phrases)
        ]
        record = _with_relations(replace(record, phrases=phrases), correction, placed)
    translation, spans = closed(item.translation, spans)
    return record, Placement(translation, spans, None, None, exact, item.number, placed.confidence)


def _widened(
    phrases: Sequence[Phrase], spans: Sequence[Span | None], corrected: Collection[int]
) -> list[Span | None]:
    """A span that would cross the corrected span of a phrase inside it takes that in."""
    found = list(spans)
    for k in corrected:
        for j, outer in enumerate(phrases):
            ours, theirs, inner = spans[k], found[j], phrases[k]
            holds = outer.layer == inner.layer and outer[0] <= inner[0] and inner[1] <= outer[1]
            if (
                ours
                and theirs
                and holds
                and j not in corrected
                and max(ours[0], theirs[0]) < min(ours[1], theirs[1])
            ):
                found[j] = min(ours[0], theirs[0]), max(ours[1], theirs[1])
    return found


def _with_relations(record: Record, correction: Correction, placed: Placed) -> Record:
    """A relation keeps its index, so that what speaks of it stays true."""
    edits, more = dict(correction.relations), list(correction.rewired)
    if max(edits, default=-1) >= len(record.relations) or min(edits, default=0) < 0:
        raise InputError("a correction names a relation that this record lacks. Check its files")
    if correction.whole_relations is not None:
        given = [
            own._replace(arguments=tuple((role, placed.marks[k]) for role, k in own.arguments))
            for own in correction.whole_relations
            if all(k in placed.marks for _, k in own.arguments)
        ]
        kinds = {own.kind for own in correction.whole_relations if not own.is_pair}
        judged = [
            k
            for k, own in enumerate(record.relations)
            if (own.is_pair or own.kind in kinds) and min(j for _, j in own.arguments) >= 0
        ]
        if len(given) < len(correction.whole_relations):
            record.notes.add(
                "a correction's relations that speak of other relations are passed over"
            )
        for by_label in (True, False):
            for k in judged.copy():
                same = (own for own in given if _are_alike(own, record.relations[k], by_label))
                if match := next(same, None):
                    edits.setdefault(k, match.label)
                    given.remove(match)
                    judged.remove(k)
        edits, more = dict.fromkeys(judged) | edits, given
    relations = [
        own._replace(label=edits.get(k) or own.label) for k, own in enumerate(record.relations)
    ]
    removed = [k for k, label in edits.items() if label is None]
    return replace(record, relations=[*relations, *more], removed=removed)


def _are_alike(one: Relation, other: Relation, by_label: bool) -> bool:
    ends = [[k for _, k in own.arguments] for own in (one, other)]
    same = ends[0] == ends[1] if one.is_pair else sorted(ends[0]) == sorted(ends[1])
    return (
        same
        and one.kind == other.kind
        and one.value == other.value
        and (one.label == other.label or not by_label)
    )
