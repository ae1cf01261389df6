"""From a solver's answer, which speaks of units, back to the sentence's phrases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from phraseproj_cp.posed import Posed
from phraseproj_cp.problem import Answer, Problem, Span, Status
from phraseproj_cp.scoring.weights import SCORE_UNITS
from phraseproj_cp.solvers.bfs import LinkSet

T = TypeVar("T")


@dataclass(slots=True)
class Outcome:
    """All that writing a sentence needs. `explanation.explain` works out the rest on demand."""

    posed: Posed
    problem: Problem
    answer: Answer
    spans: Sequence[Span | None]
    accepted: bool
    clock_fired: bool
    seconds: float
    solve_seconds: float
    solutions: tuple[list[LinkSet], bool] | None

    @property
    def status(self) -> Status:
        if self.posed.complete:
            return self.answer.status
        return "timeout" if self.answer.value is None else "feasible"


def by_phrase(posed: Posed, values: Sequence[T], nested: T) -> Sequence[T]:
    """Each phrase gets its unit's value."""
    if len(posed.units) == len(posed.phrases):
        return values
    found = [nested] * len(posed.phrases)
    for unit, value in zip(posed.units, values):
        for index in unit:
            found[index] = value
    return found


def confidences(problem: Problem, answer: Answer) -> list[float | None]:
    """P(span | phrase), or under `links` the share of the unit's links that are kept."""
    if problem.scores is None:
        return [
            count_kept([own], [span]) / len(own) if span else None
            for own, span in zip(problem.links, answer.spans)
        ]
    return [
        round(math.exp(table[span] / SCORE_UNITS), 4) if span else None
        for table, span in zip(problem.scores, answer.spans)
    ]


def confident(problem: Problem, answer: Answer, least: float) -> list[Span | None]:
    sure = confidences(problem, answer)
    return [span if p is not None and p >= least else None for span, p in zip(answer.spans, sure)]


def count_kept(positions: Sequence[Sequence[int]], spans: Sequence[Span | None]) -> int:
    kept = 0
    for own, span in zip(positions, spans):
        if span:
            start, end = span
            for position in own:
                if start <= position < end:
                    kept += 1
    return kept
