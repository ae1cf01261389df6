"""The probability that a pair is a translation, from its words, its lengths and its neighbours."""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.arrays import Doubles, Matrix, Table
from phraseproj_cp.compiled import kernel
from phraseproj_cp.model.pieces import matrix

SUMS = 4  # of a sentence: its matches, its tokens, and the letters of each side

_FEWEST = 40  # sentences, below which unrelated pairs cannot be told from related ones
_ENOUGH = 200  # from which related pairs are known to stand out by `_LEAST_GAP` deviations
_LEAST_GAP = 1.5
_SWITCH = 3e-4  # the chance that a run of bad pairs starts or ends at a sentence
_STRAY = 0.003  # the share of bad pairs outside such runs, and of good ones in them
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


@kernel
def add_up(pieces: Table, a: Table, b: Table, held: Matrix, spelt: Matrix, out: Doubles) -> None:
    """A token's match is the log odds that the other side has its partner. It rests on held-out
    lifts, so a pair is not believed for what was learned from itself."""
    for piece in pieces:
        lifts, alike = matrix(held, piece), matrix(spelt, piece)
        for side, tokens, first, size, others in (
            (0, a, piece.a, piece.n, piece.m),
            (1, b, piece.b, piece.m, piece.n),
        ):
            for k in range(size):
                lift = copy = 0.0
                for other in range(others):
                    i, j = (other, k) if side else (k, other)
                    lift, copy = max(lift, lifts[i, j]), max(copy, alike[i, j])
                token = tokens[first + k]
                odds = 1 - 0.75 * token.known + (np.exp(lift) - 1 + 100 * copy**3) / (others + 5)
                out[piece.sentence, 0] += np.log(odds)
                out[piece.sentence, 1] += 1
                out[piece.sentence, 2 + side] += token.letters


def gauge(found: Doubles, unrelated: Doubles) -> Gauge | None:
    """From the measures of the corpus, and of pairs that were shifted on purpose."""
    found, unrelated = found[found[:, 2] > 0], unrelated[unrelated[:, 2] > 0]
    if min(len(found), len(unrelated)) < _FEWEST:
        return None
    match, ratio = _spread(unrelated, 0, None), _spread(unrelated, 1, None)
    good = (found[:, 0] >= np.median(found[:, 0])).astype(float)
    for _ in range(4):
        mean, deviation = _spread(found, 0, good)
        if len(found) >= _ENOUGH:
            mean = max(mean, match[0] + _LEAST_GAP * match[1])
        middle, spread = _spread(found, 1, good)
        result = Gauge(
            (mean, deviation), match, (middle, min(spread, ratio[1])), (middle, ratio[1])
        )
        good = probabilities(result, found) + 1e-6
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
        return np.full(len(found), 1 - _STRAY)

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
    """Forward-backward over two states: in a good run, and in a bad one. Beliefs are odds."""
    size = len(odds)
    for_good = ((1 - _STRAY) * odds + _STRAY) / (_STRAY * odds + 1 - _STRAY)
    belief = np.ones(size)
    for first, step in ((0, 1), (size - 1, -1)):
        carried = 30.0
        for k in range(first, first + step * size, step):
            belief[k] *= carried
            carried *= for_good[k]
            carried = (carried * (1 - _SWITCH) + _SWITCH) / (carried * _SWITCH + 1 - _SWITCH)
    prior = ((1 - _STRAY) * belief + _STRAY) / (_STRAY * belief + 1 - _STRAY)
    return prior * odds / (prior * odds + 1)
