"""What is written for a record: its spans, with a person's changes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Correction, Edit, Phrase, Span, holds, overlap
from phraseproj_cp.corpus.cuts import closed
from phraseproj_cp.corpus.pairs import Item
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record
from phraseproj_cp.pipeline.projection.projection import Placed


def edited(item: Item, placed: Placed, notes: set[str]) -> tuple[Record, Placement]:
    """The record with its added phrases, new labels and changed relations; and its spans."""
    annotation, spans, exact = item.record.annotation, placed.spans, placed.corrected
    correction, removed = item.sentence.context.correction, list[int]()
    if correction:
        spans = _widened(annotation.phrases, spans, exact)
    if placed.added:
        exact = [*exact, *range(len(spans), len(spans) + len(placed.added))]
        spans = [*spans, *(added.span for added in placed.added)]
        annotation = annotation.extended(
            [Phrase(0, 0, added.label, added.nodes, layer=added.layer) for added in placed.added]
        )
    if correction:
        phrases = list(annotation.phrases)
        for index, label in placed.labels.items():
            phrases[index] = replace(phrases[index], label=label)
        relations, removed = _corrected_relations(annotation.relations, correction, placed, notes)
        annotation = annotation._replace(phrases=phrases, relations=relations)
    record = (
        item.record._replace(annotation=annotation) if correction or placed.added else item.record
    )
    translation, spans = closed(item.translation, spans)
    return record, Placement(
        translation,
        spans,
        notes,
        item.number,
        confidence=placed.confidence,
        exact=exact,
        added=len(placed.added),
        removed=removed,
    )


def _widened(
    phrases: Sequence[Phrase], spans: Sequence[Span | None], corrected: Collection[int]
) -> list[Span | None]:
    """The spans, where one that would cross the corrected span of an inner phrase takes that in."""
    widened = list(spans)
    for inner in corrected:
        for outer, phrase in enumerate(phrases):
            if outer in corrected or phrase.layer != phrases[inner].layer:
                continue
            inner_span, outer_span = spans[inner], widened[outer]
            is_outer = holds(phrase.place, phrases[inner].place)
            if is_outer and inner_span and outer_span and overlap(inner_span, outer_span):
                widened[outer] = min(*inner_span, *outer_span), max(*inner_span, *outer_span)
    return widened


def _corrected_relations(
    read: Sequence[Relation], correction: Correction, placed: Placed, notes: set[str]
) -> tuple[list[Relation], list[int]]:
    """The relations, and which are removed. Each keeps its index, as others may speak of it."""
    edits, new_relations = dict(correction.relations), list(correction.rewired)
    if not all(0 <= index < len(read) for index in edits):
        raise InputError("a correction names a relation that this record lacks. Check its files")
    if correction.whole_relations is not None:
        implied, new_relations = _edits_to_reach(correction.whole_relations, read, placed, notes)
        edits = implied | edits
    relations = [
        relation._replace(label=edits.get(index) or relation.label)
        for index, relation in enumerate(read)
    ]
    removed = [index for index, label in edits.items() if label is None]
    return [*relations, *new_relations], removed


def _edits_to_reach(
    wanted: Sequence[Relation], read: Sequence[Relation], placed: Placed, notes: set[str]
) -> tuple[dict[int, Edit], list[Relation]]:
    """The edits and the new relations that give a record those of a whole correction."""
    unmatched = [
        relation._replace(
            arguments=tuple((role, placed.marks[k]) for role, k in relation.arguments)
        )
        for relation in wanted
        if all(k in placed.marks for _, k in relation.arguments)
    ]
    if len(unmatched) < len(wanted):
        notes.add("a correction's relations that speak of other relations are passed over")
    # The correction says nothing of a kind that it has none of, but for plain pairs.
    kinds = {relation.kind for relation in wanted if not relation.is_pair}
    edits: dict[int, Edit] = {
        index: None
        for index, relation in enumerate(read)
        if (relation.is_pair or relation.kind in kinds)
        and all(k >= 0 for _, k in relation.arguments)
    }
    for by_label in (True, False):
        for index in [index for index, label in edits.items() if label is None]:
            alike = [other for other in unmatched if _are_alike(other, read[index], by_label)]
            if alike:
                edits[index] = alike[0].label
                unmatched.remove(alike[0])
    return edits, unmatched


def _are_alike(first: Relation, second: Relation, by_label: bool) -> bool:
    """Whether two relations differ at most in their roles and, unless `by_label`, their labels."""
    first_ends = [k for _, k in first.arguments]
    second_ends = [k for _, k in second.arguments]
    if not first.is_pair:  # only a pair has a direction
        first_ends.sort()
        second_ends.sort()
    same_content = (first_ends, first.kind, first.value) == (second_ends, second.kind, second.value)
    return same_content and (first.label == second.label or not by_label)
