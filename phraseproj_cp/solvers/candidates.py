"""The spans that a phrase can get, and what each is worth."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from phraseproj_cp.problem import PHRASE_WORTH, Answer, Problem, Span

Candidate = tuple[int, int, Span | None]  # gain, bit mask of its tokens, span

SECONDS_PER_CANDIDATE = 4e-6
_CACHED_LINKS = 6


def gain(problem: Problem, phrase: int, span: Span | None) -> int:
    if problem.scores is not None:
        return problem.scores[phrase][span]
    if span is None:
        return 0
    links = problem.links[phrase]
    return PHRASE_WORTH + bisect_left(links, span[1]) - bisect_left(links, span[0])


def best_gain(problem: Problem, phrase: int) -> int:
    """What the phrase would gain if it were alone in the sentence."""
    links = problem.links[phrase]
    if problem.scores is None:
        return PHRASE_WORTH + len(links) if links else 0
    scores = problem.scores[phrase]
    return max(score for span, score in scores.items() if span or problem.may_drop)


def count_candidates(links: Sequence[int]) -> int:
    positions = len(set(links))
    return positions * (positions + 1) // 2


def candidates(problem: Problem, phrase: int) -> list[Candidate]:
    """A phrase's candidates in the order that breaks ties: most gain, shortest, leftmost, none.

    Under `may_drop`, spans worth less than leaving the phrase out can never win and are omitted.
    """
    if problem.scores is None:
        links = problem.links[phrase]
        build = _short_patterns if len(links) <= _CACHED_LINKS else _by_links
        return build(links, problem.may_drop)
    scores = problem.scores[phrase]
    floor = scores[None] if problem.may_drop else -math.inf
    table: list[Candidate] = []
    for span, score in scores.items():
        if span is None or score < floor:
            break
        table.append((score, (1 << span[1]) - (1 << span[0]), span))
    if problem.may_drop:
        table.append((scores[None], 0, None))
    return table


def _by_links(links: tuple[int, ...], may_drop: bool) -> list[Candidate]:
    through = {position: count for count, position in enumerate(links, 1)}
    ranked = []
    before = 0
    for first, reached in through.items():
        for last, count in through.items():
            if last >= first:
                ranked.append((before - count - PHRASE_WORTH, last + 1 - first, (first, last + 1)))
        before = reached
    ranked.sort()
    table: list[Candidate] = [(-loss, ((1 << size) - 1) << s[0], s) for loss, size, s in ranked]
    if may_drop:
        table.append((0, 0, None))
    return table


# Most phrases have one of a few thousand patterns, such as (3,) or (3, 4).
_short_patterns = lru_cache(maxsize=8192)(_by_links)


def answer_for(
    problem: Problem, spans: Sequence[Span | None], bound: int | None, solver: str, nodes: int = 0
) -> Answer:
    """Value valid spans against the tighter of `bound` and every phrase's best gain."""
    value = sum(gain(problem, phrase, span) for phrase, span in enumerate(spans))
    ceiling = sum(best_gain(problem, phrase) for phrase in range(len(spans)))
    bound = ceiling if bound is None else min(bound, ceiling)
    return Answer("optimal" if value == bound else "feasible", spans, value, bound, solver, nodes)
