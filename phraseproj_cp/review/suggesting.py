"""Choosing the sentences whose correction should mend the most.

A sentence is worth its own expected errors, and a share of those of the phrases that raise the same
questions, such as whether a span starts at "i". Once answered, a question loses most of its worth.
In text that a tagger labelled, a sentence is worth its own expected errors and misses.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence

from phraseproj_cp.review.cards import Card, Shown
from phraseproj_cp.review.misses import expected_misses

Question = tuple[str, ...]

_LEAST_DOUBT = 0.03  # a span may be wrong however sure the model is
_CARRIES_OVER = 0.3  # the share of a like phrase's doubt that an answer settles
_STILL_OPEN = 0.3  # the share of a question's worth that is left after an answer


def suggest(cards: Sequence[Card], count: int) -> list[Card]:
    """First those that are disputed or projected afresh, and then the best.

    Worth only falls as others are chosen, so it is worked out lazily.
    """
    worth: dict[Question, float] = defaultdict(float)
    asked: list[dict[Question, float]] = []
    errors = []
    for card in cards:
        asked.append(defaultdict(float))
        phrases = [p for p in card.phrases if (p.place or p.span) and not p.corrected]
        errors.append(sum(map(_doubt, phrases)))
        for question, doubt in (
            asked_pair for phrase in phrases for asked_pair in _questions(card, phrase)
        ):
            asked[-1][question] += doubt
            worth[question] += doubt * card.parallel

    if any(card.own_text for card in cards):
        errors = [placing + missed for placing, missed in zip(errors, expected_misses(cards))]
        worth.clear()  # most errors are the tagger's, and no answer mends those elsewhere

    def gain(k: int) -> float:
        shared = sum(
            max(worth[question] - its_doubt, 0) for question, its_doubt in asked[k].items()
        )
        return (errors[k] + _CARRIES_OVER * shared) * cards[k].parallel

    queue = sorted(
        (-gain(k), k)
        for k, card in enumerate(cards)
        if errors[k] and not (_is_urgent(card) or card.rejected or card.checked)
    )
    chosen = [card for card in cards if _is_urgent(card)][:count]
    while queue and len(chosen) < count:
        _, k = heapq.heappop(queue)
        if queue and (-gain(k), k) > queue[0]:
            heapq.heappush(queue, (-gain(k), k))
            continue
        chosen.append(cards[k])
        for question in asked[k]:
            worth[question] *= _STILL_OPEN
    return chosen


def _is_urgent(card: Card) -> bool:
    return (card.afresh or bool(card.disputes)) and not card.rejected


def _doubt(phrase: Shown) -> float:
    """The probability that a phrase's span, or its having none, is wrong."""
    if phrase.span:
        return _LEAST_DOUBT + 1 - (phrase.confidence or 0)
    return _LEAST_DOUBT + (sum(p for _, _, p in phrase.likely) if phrase.likely else 0.5)


def _questions(card: Card, phrase: Shown) -> Iterator[tuple[Question, float]]:
    """The questions that a phrase raises, each with its doubt.

    They are what its words get, and whether a word at or beside an edge belongs inside.
    """
    yield (card.words(phrase.place, True).lower(), phrase.label), _doubt(phrase)
    if not phrase.span:
        return
    start, end = phrase.span
    for side, j in (("start", start - 1), ("start", start), ("end", end - 1), ("end", end)):
        if 0 <= j < len(card.translation):
            near = [
                (first, past, probability)
                for first, past, probability in phrase.likely
                if first < end and start < past
            ]
            doubt = sum(
                probability
                for first, past, probability in near
                if (first <= j < past) != (start <= j < end)
            )
            yield (side, phrase.label, card.translation[j].lower()), doubt + _LEAST_DOUBT / 2
