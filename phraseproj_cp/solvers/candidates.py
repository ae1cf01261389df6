"""The spans that a phrase can get, and what spans are worth."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations_with_replacement

from phraseproj_cp.core.sentence import Span
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Answer, Problem, Spans

Candidate = tuple[int, Span | None]  # its gain, and its span


def gain(problem: Problem, phrase: int, span: Span | None) -> int:
    """What a span of the phrase is worth; under `links`, as if no other phrase shared its links."""
    if problem.objective == "logprob":
        return problem.phrases[phrase].scores[span]
    if span is None:
        return 0
    positions = problem.positions[phrase]
    return PHRASE_WORTH + bisect_left(positions, span[1]) - bisect_left(positions, span[0])


def best_gain(problem: Problem, phrase: int) -> int:
    """What the phrase would gain if it were alone in the sentence."""
    if problem.objective == "links":
        return PHRASE_WORTH + len(problem.links_of[phrase]) if problem.links_of[phrase] else 0
    scores = problem.phrases[phrase].scores
    return max(score for span, score in scores.items() if span or problem.may_drop)


def count_candidates(positions: Sequence[int]) -> int:
    """How many spans run between these positions."""
    distinct = len(set(positions))
    return distinct * (distinct + 1) // 2


def candidates(problem: Problem, phrase: int) -> list[Candidate]:
    """The candidates of a phrase that shares no link, in the order that breaks ties.

    That is the most gain, the shortest, the leftmost, and last no span. Under `may_drop`, spans
    worth less than leaving the phrase out can never win and are omitted.
    """
    ends = combinations_with_replacement(dict.fromkeys(problem.positions[phrase]), 2)
    spans = [(first, last + 1) for first, last in ends if problem.allows(phrase, (first, last + 1))]
    ranked = sorted((-gain(problem, phrase, span), span[1] - span[0], span) for span in spans)
    table: list[Candidate] = [(-loss, span) for loss, _, span in ranked]
    if not problem.may_drop:
        return table
    floor = gain(problem, phrase, None)
    return [*(candidate for candidate in table if candidate[0] >= floor), (floor, None)]


def kept_links(problem: Problem, spans: Spans) -> list[bool]:
    """Which links lie inside the spans of all their phrases."""

    def holds(span: Span | None, position: int) -> bool:
        return span is not None and span[0] <= position < span[1]

    return [
        all(holds(spans[phrase], position) for phrase in holders)
        for (_, position), holders in zip(problem.links, problem.holders)
    ]


def answer_for(
    problem: Problem, spans: Spans, bound: int | None, solver: str, nodes: int = 0
) -> Answer:
    """Value valid spans against the tighter of `bound` and what each phrase could gain alone."""
    if problem.objective == "links":
        value = PHRASE_WORTH * sum(map(bool, spans)) + sum(kept_links(problem, spans))
        ceiling = PHRASE_WORTH * sum(map(bool, problem.links_of)) + len(problem.links)
    else:
        value = sum(gain(problem, phrase, span) for phrase, span in enumerate(spans))
        ceiling = sum(best_gain(problem, phrase) for phrase in range(len(spans)))
    bound = ceiling if bound is None else min(bound, ceiling)
    return Answer("optimal" if value == bound else "feasible", spans, value, bound, solver, nodes)
