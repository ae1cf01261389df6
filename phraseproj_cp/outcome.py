"""From a solver's answer, which speaks of units, back to the sentence's phrases and links."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from phraseproj_cp.problem import PHRASE_WORTH, Answer, Link, Problem, Span
from phraseproj_cp.projection import Projection
from phraseproj_cp.sentence import Phrase
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import bfs
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match
from phraseproj_cp.units import Unit

_SCORE_UNITS = 1000  # to one nat


class Posed(NamedTuple):
    problem: Problem
    units: Sequence[Unit]
    owner: Sequence[int]
    links: Sequence[Link]
    proposed: Sequence[Link]
    complete: bool
    """False if there was no time to align or score, so that nothing proved of it may be claimed."""


def describe(
    phrases: Sequence[Phrase], posed: Posed, answer: Answer, settings: Settings
) -> Projection:
    problem, units, owner, links, proposed, complete = posed
    placed = answer.spans
    kept = [0] * len(units)
    dropped = []
    for link in links if answer.value is not None else ():
        unit = owner[link[0]]
        if unit >= 0:
            span = placed[unit]
            if span and span[0] <= link[1] < span[1]:
                kept[unit] += 1
            else:
                dropped.append(link)

    spans: list[Span | None] = [None] * len(phrases)
    confidence: list[float | None] = [None] * len(phrases)
    reasons: list[str | None] = ["nested"] * len(phrases)
    blame = _blame(posed, answer) if answer.value is None else None
    for number, span in enumerate(placed):
        sure = reason = None
        if span is None:
            reason = blame[number] if blame else _why_left_out(posed, answer, number)
        else:
            if problem.scores is None:
                sure = kept[number] / len(problem.links[number])
            else:
                sure = round(math.exp(problem.scores[number][span] / _SCORE_UNITS), 4)
            if sure < settings.min_confidence:
                span, reason = None, "low_confidence"
        for index in units[number]:
            spans[index], confidence[index], reasons[index] = span, sure, reason

    status = answer.status
    if not complete:
        status = "timeout" if answer.value is None else "feasible"
    coverage = (len(spans) - spans.count(None)) / len(spans) if spans else 1
    return Projection(
        status,
        spans,
        confidence,
        reasons,
        [unit for unit in units if len(unit) > 1] if len(units) < len(phrases) else [],
        links,
        dropped,
        [(i, j) for i, j in proposed if (span := placed[owner[i]]) and span[0] <= j < span[1]],
        sum(kept),
        *_figures(posed, answer),
        answer.solver,
        answer.nodes,
        answer.value is not None and coverage >= settings.min_coverage,
        False,
        0.0,
        0.0,
    )


def _figures(
    posed: Posed, answer: Answer
) -> tuple[float | None, float | None, int | None, int | None]:
    """The objective and the number of phrases, each followed by its bound."""
    if answer.value is None or answer.bound is None:
        return None, None, None, None
    count = len(answer.spans) - answer.spans.count(None)
    if not posed.complete:
        return None, None, count, None
    if posed.problem.scores is not None:
        return answer.value / _SCORE_UNITS, answer.bound / _SCORE_UNITS, count, None
    bound = min(answer.bound - count * PHRASE_WORTH, sum(map(len, posed.problem.links)))
    return answer.value - count * PHRASE_WORTH, bound, count, answer.bound // PHRASE_WORTH


def _why_left_out(posed: Posed, answer: Answer, unit: int) -> str:
    if not posed.problem.links[unit]:
        return "no_link" if posed.complete else "out_of_time"
    if posed.problem.scores is not None:
        scores = posed.problem.scores[unit]
        if scores[None] == max(scores.values()):
            return "unlikely"
    return "conflict" if answer.status == "optimal" and posed.complete else "out_of_time"


def _blame(posed: Posed, answer: Answer) -> list[str]:
    """The reason of each unit in a sentence with no answer."""
    links = posed.problem.links
    if answer.status == "timeout" or not posed.complete:
        return ["out_of_time"] * len(links)
    stuck = match(links, Effort(math.inf)).stuck
    return [
        "sentence_skipped" if unit not in stuck else "conflict" if own else "no_link"
        for unit, own in enumerate(links)
    ]


def list_solutions(projection: Projection, posed: Posed, effort: Effort) -> None:
    found, projection.solutions_complete = bfs.solutions(posed.problem, effort)
    distinct: dict[tuple[Span | None, ...], None] = {}
    for kept in found:
        spans: list[Span | None] = [None] * len(projection.spans)
        for unit, own in zip(posed.units, kept):
            for index in unit if own else ():
                spans[index] = (own[0], own[-1] + 1)
        distinct[tuple(spans)] = None
    projection.solutions = list(map(list, distinct))
