"""Checked spans, and when two of them cannot both be right. Places count `letters`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from phraseproj_cp.core.addresses import is_connected
from phraseproj_cp.core.sentence import Phrase, Span, overlap
from phraseproj_cp.corpus.corrections.decisions import Decision


class Checked(NamedTuple):
    """What stands of one phrase, node or added span."""

    decisions: Sequence[Decision]
    """They all say this."""
    phrase: Phrase | None
    """None if it is added."""
    span: Span | None
    mark: Phrase
    """Its label, layer and nodes."""

    @property
    def as_mark(self) -> Phrase | None:
        return self.span and replace(self.mark, start=self.span[0], end=self.span[1])

    def has_seen(self, other: "Checked") -> bool:
        seen = {name for decision in self.decisions for name in decision.seen}
        return any(decision.id in seen for decision in other.decisions)


def colliding(checked: Sequence[Checked]) -> Iterator[tuple[Checked, Checked]]:
    """The pairs of spans that share words, and may not."""
    placed = [row for row in checked if row.span]
    for first, second in combinations(placed, 2):
        assert first.span and second.span
        shares_words = first.mark.layer == second.mark.layer and overlap(first.span, second.span)
        if shares_words and not _may_share(first, second, placed):
            yield first, second


def _may_share(first: Checked, second: Checked, placed: Sequence[Checked]) -> bool:
    if not (
        first.phrase and second.phrase
    ):  # the page lets one lie in another, if it can be written
        return first.as_mark == second.as_mark or first.has_seen(second) or second.has_seen(first)
    if overlap(first.phrase.place, second.phrase.place):
        return True
    sharing = [row.mark for row in placed if row.span == first.span == second.span]
    return is_connected(node for mark in sharing for node in mark.nodes)


def contradicts(whole: Sequence[Phrase], row: Checked, phrases: Sequence[Phrase]) -> bool:
    """Whether the marks of a whole sentence lack a checked span, or have one that is denied."""
    if nodes := set(row.mark.nodes):
        counterparts, phrase_count = [mark for mark in whole if nodes <= set(mark.nodes)], 1
    else:
        counterparts = [mark for mark in whole if mark.label == row.mark.label]
        phrase_count = sum(phrase.label == row.mark.label for phrase in phrases)
    if row.span:
        return row.span not in [mark.place for mark in counterparts]
    return row.phrase is not None and len(counterparts) >= max(phrase_count, 1)
