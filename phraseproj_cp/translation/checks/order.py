"""Finding the lines of a batch that answer a neighbour's text, and not their own."""

import math
import re
from collections.abc import Iterator, Sequence

_SHIFTS = (-2, -1, 1, 2)
_PADDING = 10  # characters added to each length, since short lines vary most
_SPREAD = 0.18  # of the logarithm of a translation's length, about what its text leads to expect
_WORST_FIT = 4.5  # so that one free translation proves nothing
_PER_SHARED_WORD, _MOST_SHARED = 2.0, 3
_PROOF = 12.0  # how much better a stretch must fit its neighbours' texts, as a log-likelihood
_ANCHOR = re.compile(r"\w{4,}|\d+")


def out_of_step(texts: Sequence[str], replies: Sequence[str]) -> set[int]:
    """The indexes of the replies that are shifted, or have changed places with a neighbour."""
    gains = _gains(texts, replies)
    suspects = _in_stretches(gains)
    for k in range(len(texts) - 1):
        if gains[1][k] + gains[-1][k + 1] >= _PROOF / 2:
            suspects.update((k, k + 1))
    return suspects


def shifted(texts: Sequence[str], replies: Sequence[str]) -> set[int]:
    """The indexes of the replies that stand a line or two from their texts, several in a row."""
    return _in_stretches(_gains(texts, replies))


def _gains(texts: Sequence[str], replies: Sequence[str]) -> dict[int, list[float]]:
    """For each shift, how much better each reply fits that text, by lengths and shared words."""
    text_sizes = [math.log(len(text) + _PADDING) for text in texts]
    reply_sizes = [math.log(len(reply) + _PADDING) for reply in replies]
    growth = (sum(reply_sizes) - sum(text_sizes)) / max(len(texts), 1)
    text_words = [set(_ANCHOR.findall(text)) for text in texts]
    reply_words = [set(_ANCHOR.findall(reply)) for reply in replies]

    def fit(reply: int, text: int) -> float:
        surprise = ((reply_sizes[reply] - text_sizes[text] - growth) / _SPREAD) ** 2 / 2
        shared = min(len(reply_words[reply] & text_words[text]), _MOST_SHARED)
        return _PER_SHARED_WORD * shared - min(surprise, _WORST_FIT)

    places = range(len(texts))
    return {
        shift: [fit(k, k + shift) - fit(k, k) if k + shift in places else 0.0 for k in places]
        for shift in _SHIFTS
    }


def _in_stretches(gains: dict[int, list[float]]) -> set[int]:
    """The indexes in or beside a stretch that proves a shift. Its edges are vague."""
    suspects: set[int] = set()
    for of_shift in gains.values():
        for start, end in _stretches(of_shift):
            suspects.update(range(max(start - 2, 0), min(end + 2, len(of_shift))))
    return suspects


def _stretches(gains: Sequence[float]) -> Iterator[tuple[int, int]]:
    """The stretches whose gains add up to a proof."""
    start, total, best, best_end = 0, 0.0, 0.0, 0
    for index, gain in enumerate([*gains, -math.inf]):
        total += gain
        if total > best:
            best, best_end = total, index + 1
        if total <= 0 or total < best - _PROOF:
            if best >= _PROOF:
                yield start, best_end
            start, total, best = index + 1, 0.0, 0.0
