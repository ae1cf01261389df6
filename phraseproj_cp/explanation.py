"""Why a sentence came out as it did: what the report and the Python API say."""

import math
from collections.abc import Sequence

from phraseproj_cp.outcome import Outcome, by_phrase, confidences, count_kept
from phraseproj_cp.posed import Posed
from phraseproj_cp.problem import PHRASE_WORTH, Link, Span
from phraseproj_cp.projection import Projection
from phraseproj_cp.scoring.weights import SCORE_UNITS
from phraseproj_cp.solvers.bfs import LinkSet
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match


def explain(outcome: Outcome) -> Projection:
    posed, answer = outcome.posed, outcome.answer
    reasons = _blame(outcome) if answer.value is None else _reasons(outcome)
    solutions, complete = outcome.solutions or (None, None)
    return Projection(
        outcome.status,
        list(outcome.spans),
        list(by_phrase(posed, confidences(outcome.problem, answer), None)),
        list(by_phrase(posed, reasons, "nested")),
        [unit for unit in posed.units if len(unit) > 1],
        posed.links,
        [] if answer.value is None else _dropped(posed, answer.spans),
        _proposed(outcome),
        count_kept(posed.positions, answer.spans),
        *_figures(outcome),
        answer.solver,
        answer.nodes,
        outcome.accepted,
        outcome.clock_fired,
        outcome.seconds,
        outcome.solve_seconds,
        None if solutions is None else _distinct(posed, solutions),
        complete,
    )


def _dropped(posed: Posed, spans: Sequence[Span | None]) -> list[Link]:
    owner = posed.owner
    return [
        (i, j)
        for i, j in posed.links
        if owner[i] >= 0 and not ((span := spans[owner[i]]) and span[0] <= j < span[1])
    ]


def _proposed(outcome: Outcome) -> list[Link]:
    """For each kept position that has no given link, the likeliest link to it."""
    posed = outcome.posed
    if posed.reading is None:
        return []
    proposed = []
    for unit, given, own, span in zip(
        posed.units, posed.positions, outcome.problem.links, outcome.answer.spans
    ):
        if span and len(own) > len(given):
            tokens = [i for index in unit for i in range(*posed.phrases[index][:2])]
            kept = sorted(j for j in set(own).difference(given) if span[0] <= j < span[1])
            proposed += [posed.reading.best_link(tokens, j) for j in kept]
    return proposed


def _figures(outcome: Outcome) -> tuple[float | None, float | None, int | None, int | None]:
    """The objective and the number of phrases, each followed by its bound."""
    problem, answer = outcome.problem, outcome.answer
    if answer.value is None or answer.bound is None:
        return None, None, None, None
    count = len(answer.spans) - answer.spans.count(None)
    if not outcome.posed.complete:
        return None, None, count, None
    if problem.scores is not None:
        return answer.value / SCORE_UNITS, answer.bound / SCORE_UNITS, count, None
    bound = min(answer.bound - count * PHRASE_WORTH, sum(map(len, problem.links)))
    return answer.value - count * PHRASE_WORTH, bound, count, answer.bound // PHRASE_WORTH


def _reasons(outcome: Outcome) -> list[str | None]:
    reasons: list[str | None] = []
    for number, (unit, span) in enumerate(zip(outcome.posed.units, outcome.answer.spans)):
        if span:
            reasons.append(None if outcome.spans[unit[0]] else "low_confidence")
        else:
            reasons.append(_why_left_out(outcome, number))
    return reasons


def _why_left_out(outcome: Outcome, unit: int) -> str:
    links, _, scores = outcome.problem
    if not links[unit]:
        return "no_link" if outcome.posed.complete else "out_of_time"
    if scores is not None and scores[unit][None] == max(scores[unit].values()):
        return "unlikely"
    return "conflict" if outcome.status == "optimal" else "out_of_time"


def _blame(outcome: Outcome) -> list[str | None]:
    """The reason of each unit in a sentence with no answer."""
    links = outcome.problem.links
    if outcome.status == "timeout":
        return ["out_of_time"] * len(links)
    stuck = match(links, Effort(math.inf)).stuck
    return [
        "sentence_skipped" if unit not in stuck else "conflict" if own else "no_link"
        for unit, own in enumerate(links)
    ]


def _distinct(posed: Posed, solutions: Sequence[LinkSet]) -> list[list[Span | None]]:
    found = (tuple((own[0], own[-1] + 1) if own else None for own in kept) for kept in solutions)
    return [list(by_phrase(posed, spans, None)) for spans in dict.fromkeys(found)]
