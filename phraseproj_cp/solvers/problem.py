"""The problem that every solver takes, and the answer that it gives."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import Literal, NamedTuple

from phraseproj_cp.core.limits import MAX_LINKS
from phraseproj_cp.core.sentence import Link, Span, overlap

Objective = Literal["links", "logprob"]
Status = Literal["optimal", "feasible", "infeasible", "timeout", "invalid"]
Scores = Mapping[Span | None, int]
Spans = Sequence[Span | None]

# Under `links` a placed phrase outweighs every link, so one integer ranks phrases, then links.
PHRASE_WORTH = MAX_LINKS + 1


class Demand(NamedTuple):
    """A phrase, stripped to what the constraints and the objective need."""

    start: int
    end: int
    layer: int = 0
    scores: Scores = MappingProxyType({})
    """Under `logprob`, of every span between two of its linked positions, and last of `None`,
    leaving it out. Spans come in the order that breaks ties: highest, shortest, leftmost."""
    parts: tuple[int, ...] = ()
    """Of a merged phrase, the phrases that it would replace."""


class Fixed(NamedTuple):
    """A corrected phrase, which has left the problem with this span."""

    start: int
    end: int
    layer: int
    span: Span


@dataclass(frozen=True)
class Problem:
    objective: Objective
    may_drop: bool
    """Whether a phrase may be left without a span."""
    phrases: Sequence[Demand]
    links: Sequence[Link]
    """Distinct, sorted, and each in some phrase. It belongs to every one that holds its token."""
    fixed: Sequence[Fixed] = ()

    @cached_property
    def links_of(self) -> list[list[int]]:
        """For each phrase, the indexes of its links, from left to right in the translation."""
        by_phrase = []
        for phrase in self.phrases:
            first = bisect_left(self.links, (phrase.start, 0))
            end = bisect_left(self.links, (phrase.end, 0))
            by_phrase.append(sorted(range(first, end), key=self.position_of))
        return by_phrase

    def position_of(self, link: int) -> int:
        _, position = self.links[link]
        return position

    @cached_property
    def positions(self) -> list[tuple[int, ...]]:
        """For each phrase, the translation positions of its links, from left to right."""
        return [tuple(map(self.position_of, links)) for links in self.links_of]

    @cached_property
    def holders(self) -> list[list[int]]:
        """For each link, its phrases."""
        holders: list[list[int]] = [[] for _ in self.links]
        for phrase, links in enumerate(self.links_of):
            for link in links:
                holders[link].append(phrase)
        return holders

    @cached_property
    def shares_tokens(self) -> bool:
        """Whether any two phrases overlap."""
        places = sorted(phrase[:2] for phrase in self.phrases)
        return any(end > start for (_, end), (start, _) in pairwise(places))

    @cached_property
    def rivals(self) -> list[list[int]]:
        """A phrase and the merged ones that hold it, of which at most one may be placed."""
        by_part: dict[int, list[int]] = {}
        for merged, phrase in enumerate(self.phrases):
            for part in phrase.parts:
                by_part.setdefault(part, [part]).append(merged)
        return list(by_part.values())

    def apart(self, a: int, b: int) -> bool:
        """Whether two phrases' spans may not overlap."""
        return _apart(self.phrases[a], self.phrases[b])

    def bounds(self, number: int) -> tuple[list[Span], list[Span]]:
        """The fixed spans that a phrase keeps off, and those that it stays inside."""
        phrase = self.phrases[number]
        off = [fixed.span for fixed in self.fixed if _apart(phrase, fixed)]
        inside = [
            fixed.span
            for fixed in self.fixed
            if fixed.layer == phrase.layer
            and fixed.start <= phrase.start
            and phrase.end <= fixed.end
        ]
        return off, inside

    def allows(self, phrase: int, span: Span | None) -> bool:
        """Whether a span of the phrase respects the corrected ones."""
        if not (self.fixed and span):
            return True
        off, inside = self.bounds(phrase)
        return not any(overlap(span, other) for other in off) and all(
            start <= span[0] and span[1] <= end for start, end in inside
        )

    def only(self, group: Sequence[int]) -> "Problem":
        """The problem of some phrases, which share no link with the others."""
        index = {phrase: k for k, phrase in enumerate(group)}
        phrases = [self.phrases[phrase] for phrase in group]
        links = sorted({self.links[k] for phrase in group for k in self.links_of[phrase]})
        phrases = [p._replace(parts=tuple(index[k] for k in p.parts)) for p in phrases]
        return replace(self, phrases=phrases, links=links)


def _apart(a: Demand, b: Demand | Fixed) -> bool:
    return a.layer == b.layer and (a.end <= b.start or b.end <= a.start)


class Answer(NamedTuple):
    """A link is kept if it falls inside the span of each of its phrases."""

    status: Status
    spans: Spans
    value: int | None
    bound: int | None
    solver: str
    nodes: int = 0


def unanswered(problem: Problem, status: Status, solver: str, nodes: int = 0) -> Answer:
    return Answer(status, [None] * len(problem.phrases), None, None, solver, nodes)
