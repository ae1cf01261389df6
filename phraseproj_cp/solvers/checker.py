"""The checker, which sees every answer. No solver calls it or shares its code."""

import numpy as np

from phraseproj_cp.kernels.arrays import Table
from phraseproj_cp.kernels.compiled import inlined, kernel
from phraseproj_cp.solvers.batch import FEASIBLE, OPTIMAL, Answers, Problems
from phraseproj_cp.solvers.problem import PHRASE_WORTH


class BrokenAnswerError(AssertionError):
    """A solver's answer failed the checker: a fault of this program, never of its input."""


def check(problems: Problems, answers: Answers) -> None:
    """Verify the constraints and the claimed value."""
    number, fault = _first_fault(*problems, answers.results, answers.spans)
    if fault:
        raise BrokenAnswerError(f"{fault}: {answers.answer(problems, number)}")


@kernel
def _first_fault(
    may_drop: bool,
    sentences: Table,
    phrases: Table,
    links: Table,
    candidates: Table,
    fixed: Table,
    results: Table,
    all_spans: Table,
) -> tuple[int, str]:
    for number in range(len(sentences)):
        sentence, result = sentences[number], results[number]
        own = phrases[sentence.first_phrase : sentence.end_phrase]
        spans = all_spans[sentence.first_phrase : sentence.end_phrase]
        own_links = links[sentence.first_link : sentence.end_link]
        placed = 0
        for k in range(len(own)):
            placed += spans[k, 1] > 0
        if result.status > FEASIBLE:
            if placed:
                return number, "an answer with no value has spans"
            continue
        if placed < len(own) and not may_drop:
            return number, "a phrase keeps no link"
        kept = _kept_links(own, spans, own_links)
        if not _spans_follow_kept_links(own, spans, own_links, kept):
            return number, "a span does not start and end on kept links"
        if not _pairs_agree(own, spans):
            return number, "two spans share a token, or two rivals are placed"
        if not _fixed_spans_are_respected(
            own, spans, fixed[sentence.first_fixed : sentence.end_fixed]
        ):
            return number, "a span breaks a correction"
        value = _score(own, spans, candidates) if sentence.scored else PHRASE_WORTH * placed
        for link in range(0 if sentence.scored else len(kept)):
            value += kept[link]
        if value != result.value or result.bound < value:
            return number, "the spans are worth something else"
        if result.status == OPTIMAL and result.bound != value:
            return number, "'optimal' is claimed with a gap to the bound"
    return 0, ""


@inlined
def _first_link_from(links: Table, token: int) -> int:
    low, high = 0, len(links)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if links[middle].token < token else (low, middle)
    return low


@inlined
def _kept_links(phrases: Table, spans: Table, links: Table) -> Table:
    kept = np.ones(len(links), np.bool_)
    for k in range(len(phrases)):
        link = _first_link_from(links, phrases[k].start)
        while link < len(links) and links[link].token < phrases[k].end:
            kept[link] &= spans[k, 0] <= links[link].position < spans[k, 1]
            link += 1
    return kept


@inlined
def _spans_follow_kept_links(phrases: Table, spans: Table, links: Table, kept: Table) -> bool:
    follow = True
    for k in range(len(phrases)):
        starts = ends = spans[k, 1] == 0
        link = _first_link_from(links, phrases[k].start)
        while link < len(links) and links[link].token < phrases[k].end:
            starts |= kept[link] and links[link].position == spans[k, 0]
            ends |= kept[link] and links[link].position == spans[k, 1] - 1
            link += 1
        follow &= starts and ends
    return follow


@inlined
def _pairs_agree(phrases: Table, spans: Table) -> bool:
    agree = True
    used = np.zeros(len(phrases), np.bool_)
    for k in range(len(phrases)):
        a = phrases[k]
        for part in a.parts:
            if part >= 0 and spans[k, 1]:
                agree &= not used[part]
                used[part] = True
        for other in range(k):
            if spans[k, 0] < spans[other, 1] and spans[other, 0] < spans[k, 1]:
                b = phrases[other]
                agree &= a.layer != b.layer or (a.start < b.end and b.start < a.end)
    return agree


@inlined
def _fixed_spans_are_respected(phrases: Table, spans: Table, fixed: Table) -> bool:
    respected = True
    for corrected in fixed:
        for k in range(len(phrases)):
            phrase, start, end = phrases[k], spans[k, 0], spans[k, 1]
            if not end or phrase.layer != corrected.layer:
                continue
            if phrase.end <= corrected.start or corrected.end <= phrase.start:
                respected &= end <= corrected.span_start or corrected.span_end <= start
            elif corrected.start <= phrase.start and phrase.end <= corrected.end:
                respected &= corrected.span_start <= start and end <= corrected.span_end
    return respected


@inlined
def _score(phrases: Table, spans: Table, candidates: Table) -> int:
    """A span that has no score is given an absurd one."""
    total = 0
    for k in range(len(phrases)):
        gain = 1 << 40
        for row in range(phrases[k].first_candidate, phrases[k].end_candidate):
            if candidates[row].start == spans[k, 0] and candidates[row].end == spans[k, 1]:
                gain = candidates[row].gain
        total += gain
    return total
