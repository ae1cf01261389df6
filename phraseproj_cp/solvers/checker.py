"""The checker, which sees every answer. No solver calls it or shares its code."""

import numpy as np

from phraseproj_cp.core.kernels.arrays import Flags, Table
from phraseproj_cp.core.kernels.compiled import inlined, kernel
from phraseproj_cp.solvers.batch import (
    FEASIBLE,
    OPTIMAL,
    Answers,
    Candidates,
    FixedRows,
    LinkRows,
    PhraseRows,
    Places,
    Problems,
    Results,
)
from phraseproj_cp.solvers.problem import PHRASE_WORTH


class BrokenAnswerError(AssertionError):
    """A solver's answer failed the checker: a fault of this program, never of its input."""


def check(problems: Problems, answers: Answers) -> None:
    """Verify the constraints and the claimed value."""
    number, fault = _first_fault(problems, answers.results, answers.spans)
    if fault:
        raise BrokenAnswerError(f"{fault}: {answers.answer(problems, number)}")


@kernel
def _first_fault(problems: Problems, results: Results, all_spans: Places) -> tuple[int, str]:
    """The number of the first sentence whose answer is broken, and how; or else no text."""
    for number in range(len(results)):
        sentence, result = problems.sentences[number], results[number]
        phrases = problems.phrases[sentence.first_phrase : sentence.end_phrase]
        spans = all_spans[sentence.first_phrase : sentence.end_phrase]
        links = problems.links[sentence.first_link : sentence.end_link]
        fixed = problems.fixed[sentence.first_fixed : sentence.end_fixed]
        placed = 0
        for k in range(len(phrases)):
            placed += spans[k].end > 0
        if result.status > FEASIBLE:
            if placed:
                return number, "an answer with no value has spans"
            continue
        if placed < len(phrases) and not problems.may_drop:
            return number, "a phrase keeps no link"
        kept = _kept_links(phrases, spans, links)
        if not _spans_follow_kept_links(phrases, spans, links, kept):
            return number, "a span does not start and end on kept links"
        if not _pairs_agree(phrases, spans):
            return number, "two spans share a token, or two rivals are placed"
        if not _fixed_spans_are_respected(phrases, spans, fixed):
            return number, "a span breaks a correction"
        if sentence.scored:
            value = _score(phrases, spans, problems.candidates)
        else:
            value = PHRASE_WORTH * placed
            for link in range(len(kept)):
                value += kept[link]
        if value != result.value or result.bound < value:
            return number, "the spans are worth something else"
        if result.status == OPTIMAL and result.bound != value:
            return number, "'optimal' is claimed with a gap to the bound"
    return 0, ""


@inlined
def _first_link_from(links: LinkRows, token: int) -> int:
    """The index of the first link of this annotated token or a later one."""
    low, high = 0, len(links)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if links[middle].token < token else (low, middle)
    return low


@inlined
def _kept_links(phrases: PhraseRows, spans: Places, links: LinkRows) -> Table:
    """Which links lie inside the spans of all their phrases."""
    kept = np.ones(len(links), np.bool_)
    for k in range(len(phrases)):
        link = _first_link_from(links, phrases[k].start)
        while link < len(links) and links[link].token < phrases[k].end:
            kept[link] &= spans[k].start <= links[link].position < spans[k].end
            link += 1
    return kept


@inlined
def _spans_follow_kept_links(
    phrases: PhraseRows, spans: Places, links: LinkRows, kept: Flags
) -> bool:
    follow = True
    for k in range(len(phrases)):
        starts = ends = spans[k].end == 0
        link = _first_link_from(links, phrases[k].start)
        while link < len(links) and links[link].token < phrases[k].end:
            starts |= kept[link] and links[link].position == spans[k].start
            ends |= kept[link] and links[link].position == spans[k].end - 1
            link += 1
        follow &= starts and ends
    return follow


@inlined
def _pairs_agree(phrases: PhraseRows, spans: Places) -> bool:
    """Whether no part is placed twice, and only phrases that may do so share a token."""
    agree = True
    used = np.zeros(len(phrases), np.bool_)
    for k in range(len(phrases)):
        phrase = phrases[k]
        for part in phrase.parts:
            if part >= 0 and spans[k].end:
                agree &= not used[part]
                used[part] = True
        for other in range(k):
            if spans[k].start < spans[other].end and spans[other].start < spans[k].end:
                earlier = phrases[other]
                agree &= phrase.layer != earlier.layer or (
                    phrase.start < earlier.end and earlier.start < phrase.end
                )
    return agree


@inlined
def _fixed_spans_are_respected(phrases: PhraseRows, spans: Places, fixed: FixedRows) -> bool:
    respected = True
    for corrected in fixed:
        for k in range(len(phrases)):
            phrase, start, end = phrases[k], spans[k].start, spans[k].end
            if not end or phrase.layer != corrected.layer:
                continue
            if phrase.end <= corrected.start or corrected.end <= phrase.start:
                respected &= end <= corrected.span_start or corrected.span_end <= start
            elif corrected.start <= phrase.start and phrase.end <= corrected.end:
                respected &= corrected.span_start <= start and end <= corrected.span_end
    return respected


@inlined
def _score(phrases: PhraseRows, spans: Places, candidates: Candidates) -> int:
    """The sum of the spans' scores. A span that has no score is given an absurd one."""
    total = 0
    for k in range(len(phrases)):
        gain = 1 << 40
        for row in range(phrases[k].first_candidate, phrases[k].end_candidate):
            if candidates[row].start == spans[k].start and candidates[row].end == spans[k].end:
                gain = candidates[row].gain
        total += gain
    return total
