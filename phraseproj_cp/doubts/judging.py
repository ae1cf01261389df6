"""The probability that a pair is a translation, from its words, its lengths and its neighbours."""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.kernels.arrays import Doubles, Matrix, Table
from phraseproj_cp.kernels.compiled import kernel

SUMS = 4  # of a sentence: its matches, its tokens, and the letters of each side

_FEWEST = 30  # sentences, below which unrelated pairs cannot be told from related ones
_LEAST_KNOWLEDGE = 0.1  # how far below 0 unrelated pairs must match, for the words to tell anything
_LEAK = 1.6  # the most that an unrelated pair gains from being learned from, in those units
_WIDEST_RATIO = 0.3  # the deviation of a translation's log length; a free novel's is 0.22
_DECOYS = 10  # how many of the corpus's own bad pairs the shifted ones count as
# A stretch of the corpus is good, mixed or bad. These are its shares of translations; how likely a
# corpus is to start in it; and the chance of entering it at a sentence.
_SHARES = np.array([0.997, 0.5, 0.003])
_STARTS = np.array([0.97, 1e-4, 0.03])
_SWITCHES = np.array([3e-4, 1e-6, 3e-4])
_TAILS = 8  # degrees of freedom; free translations make the tails heavy
_USUAL_SIZE = 30  # tokens of both sides


class Gauge(NamedTuple):
    """Means and deviations on this corpus, for pairs that are translations and that are not."""

    match: tuple[float, float]
    unrelated_match: tuple[float, float]
    ratio: tuple[float, float]
    """Of the two sides' letters, as a logarithm."""
    unrelated_ratio: tuple[float, float]


def measures(sums: Doubles) -> Doubles:
    """For each sentence: its tokens' mean match, its ratio of letters, and its tokens."""
    match, size, a, b = sums.T
    return np.column_stack([match / np.maximum(size, 1), np.log((b + 8) / (a + 8)), size])


def sums(pieces: Table, a: Table, b: Table, held: Matrix, spelt: Matrix) -> Doubles:
    """For each piece. A token's match is the log odds that the other side has its partner.

    It rests on held-out lifts, so a pair is not believed for what was learned from itself.
    """
    found = np.zeros((len(pieces), SUMS))
    _add_up(pieces, a, b, held, spelt, found)
    return found


def by_sentence(pieces: Table, own: Doubles, sentences: int) -> Doubles:
    return np.column_stack([np.bincount(pieces["sentence"], x, sentences) for x in own.T])


@kernel
def _add_up(pieces: Table, a: Table, b: Table, held: Matrix, spelt: Matrix, out: Doubles) -> None:
    for number, piece in enumerate(pieces):
        for side in range(2):
            size, others = (piece.m, piece.n) if side else (piece.n, piece.m)
            for k in range(size):
                lift = copy = np.float32(0)
                for other in range(others):
                    cell = piece.cell + (other * piece.m + k if side else k * piece.m + other)
                    lift, copy = max(lift, held[cell]), max(copy, spelt[cell])
                token = b[piece.b + k] if side else a[piece.a + k]
                odds = (np.exp(lift) - 1 + 100 * copy * copy * copy) / (others + 5)
                out[number, 0] += np.log(1 - 0.75 * token.known + odds)
                out[number, 1] += 1
                out[number, 2 + side] += token.letters


def gauge(found: Doubles, unrelated: Doubles) -> Gauge | None:
    """From the measures of the corpus, and of pairs that were shifted on purpose.

    The corpus may have no good pair at all, so the scale has bounds that do not come from it.
    A match is log odds: translations score as far above 0 as shifted pairs do below it, or more.
    Their lengths agree too.
    """
    found, unrelated = found[found[:, 2] > 0], unrelated[unrelated[:, 2] > 0]
    if min(len(found), len(unrelated)) < _FEWEST:
        return None
    decoy, ratio = _spread(unrelated, 0, None), _spread(unrelated, 1, None)
    knowledge = -decoy[0] * (-decoy[0] > _LEAST_KNOWLEDGE)
    good = (found[:, 0] >= np.median(found[:, 0])).astype(float)
    bad = (found[:, 0] < knowledge / 2).astype(float)
    both = np.concatenate([found, unrelated])
    for _ in range(5):
        weights = np.append(bad, np.full(len(unrelated), _DECOYS / len(unrelated)))
        low, narrow = _spread(both, 0, weights)
        low = min(max(low, decoy[0]), decoy[0] + _LEAK * knowledge)
        high, wide = _spread(found, 0, good)
        high = max(high, knowledge, low + knowledge)
        middle, spread = _spread(found, 1, good)
        lengths = middle, min(spread, ratio[1], _WIDEST_RATIO)
        result = Gauge((high, wide), (low, max(narrow, decoy[1])), lengths, (middle, ratio[1]))
        good = probabilities(result, found) + 1e-6
        bad = np.maximum(1 - good, 0)
    return result


def _noise(found: Doubles) -> Doubles:
    """Short sentences vary more."""
    return np.sqrt(0.4 + 0.6 * _USUAL_SIZE / np.maximum(found[:, 2], 4))


def _spread(found: Doubles, column: int, weights: Doubles | None) -> tuple[float, float]:
    mean = np.average(found[:, column], weights=weights)
    variance = np.average(((found[:, column] - mean) / _noise(found)) ** 2, weights=weights)
    return float(mean), max(float(variance) ** 0.5, 0.02)


def probabilities(scale: Gauge | None, found: Doubles) -> Doubles:
    """For consecutive sentences. A pair that was not measured takes after its neighbours."""
    if scale is None:
        return np.full(len(found), _SHARES[0])

    def density(values: Doubles, spread: tuple[float, float]) -> Doubles:
        z = (values - spread[0]) / spread[1] / _noise(found)
        return -(_TAILS + 1) / 2 * np.log1p(z * z / _TAILS) - np.log(spread[1])

    low, high = sorted((scale.unrelated_match[0], scale.match[0]))
    match = np.clip(found[:, 0], low, high)  # past the means, more is no less telling
    log_odds = density(match, scale.match) - density(match, scale.unrelated_match)
    log_odds += density(found[:, 1], scale.ratio) - density(found[:, 1], scale.unrelated_ratio)
    return _smoothed(np.exp(log_odds * (found[:, 2] > 0)))


@kernel
def _smoothed(odds: Doubles) -> Doubles:
    """Forward-backward over the kinds of stretch. belief[k, s] rests on every pair but k."""
    size, staying = len(odds), 1 - (_SWITCHES[0] + _SWITCHES[1] + _SWITCHES[2])
    belief, carried, found = np.ones((size, 3)), np.empty(3), np.empty(size)
    for first, step in ((0, 1), (size - 1, -1)):
        for s in range(3):
            carried[s] = _STARTS[s]
        for k in range(first, first + step * size, step):
            total = 0.0
            for s in range(3):
                belief[k, s] *= carried[s] / (1 if step > 0 else _SWITCHES[s])
                carried[s] *= _SHARES[s] * odds[k] + 1 - _SHARES[s]
                total += carried[s]
            for s in range(3):
                carried[s] = staying * carried[s] / total + _SWITCHES[s]
    for k in range(size):
        good = bad = 0.0
        for s in range(3):
            good += belief[k, s] * _SHARES[s] * odds[k]
            bad += belief[k, s] * (1 - _SHARES[s])
        found[k] = good / (good + bad)
    return found
