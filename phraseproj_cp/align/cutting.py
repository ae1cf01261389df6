"""Cutting a long record into pieces that correspond, such as its sentences."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from phraseproj_cp.align.words import Tokens, sentence_ends
from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.pieces import matrices, pieces_of, whole
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids, Matrix, Table, offsets, sizes
from phraseproj_cp.kernels.compiled import kernel

LONG = 50  # annotated tokens
_SHORTEST, _LONGEST = 3, 120  # tokens between two places at which the annotated side may be cut
_MOST_JOINED = 4  # stretches in one piece, where the translator has joined or reordered them
_BAND = 80  # tokens, to which a tenth of the translation is added
_SLACK = 6  # tokens that the pieces share, at a cut that is not at the end of a sentence

# In nats.
_JOINING = 1.5
_CUT_AT_MARK, _CUT_IN_CLAUSE, _CUT_WITHOUT_STOPS = 6.0, 10.0, 1.0
_WORST_LENGTH = 12.0


def is_long(batch: Batch) -> Flags:
    long = sizes(batch.annotated) > LONG
    for number in np.flatnonzero(long).tolist():
        long[number] = not batch.sentences[number]._context.added
    return long


def cut(
    batch: Batch, wanted: Flags, long: Flags, a: Tokens, b: Tokens, odds: Callable[[Table], Matrix]
) -> Table:
    """Pieces for the wanted sentences. `odds` gives the odds of a link in any pieces' cells."""
    uncut = whole(batch, wanted)
    if not long[uncut["sentence"]].any():
        return uncut
    rows = []
    for number, a0, n, b0, m, _ in uncut.tolist():
        ends, natural = _places(batch.sentences[number]) if long[number] else ([0, n], set())
        if len(ends) == 2:
            rows.append((number, a0, n, b0, m))
            continue
        bounds, translation = np.array(ends), b[b0 : b0 + m]
        letters = offsets(translation["letters"].astype(int) + 1).astype(float)
        expected = offsets(a["letters"][a0 : a0 + n].astype(int) + 1)[bounds]
        expected = expected * (letters[-1] / expected[-1])
        middle, band = letters.searchsorted(expected), _BAND + m // 10
        low, high = np.clip(middle - band, 0, m - 1), np.minimum(middle + band, m)
        bands = pieces_of(
            np.full(len(ends) - 1, number), a0 + bounds[:-1], sizes(bounds), b0 + low[:-1],
            high[1:] - low[:-1],
        )  # fmt: skip
        pull = np.zeros((len(bands), m), np.float32)
        for row, first, cells in zip(pull, low, matrices(bands, odds(bands))):
            row[first : first + cells.shape[1]] = cells.sum(axis=0)
        stops = sentence_ends(batch.sentences[number].translation, False)
        price = _prices(translation, stops, len(natural))
        cuts = _best_cuts(pull, bounds, low, high, expected, letters, price)
        made = [(end, at) for end, at in zip(ends, cuts.tolist()) if at >= 0] or [(0, 0), (n, m)]
        slack = {end: _SLACK * (end not in natural or at not in stops) for end, at in made}
        for (start, first), (end, past) in pairwise(made):
            first, past = max(first - slack[start], 0), min(past + slack[end], m)
            rows.append((number, a0 + start, end - start, b0 + first, past - first))
    return pieces_of(*np.array(rows).T)


def _places(sentence: Sentence) -> tuple[list[int], set[int]]:
    """Where the annotated side may be cut, which is in no phrase; and its sentences' ends."""
    size, natural = len(sentence.tokens), set(sentence_ends(sentence.tokens))
    inside = np.zeros(size + 1, np.bool_)
    for start, end, _, _ in sentence.phrases:
        inside[start + 1 : end] = True
    ends = [0]
    for start, end in pairwise([0, *sorted(natural), size]):
        forced = range(start + LONG, end - LONG // 2, LONG) if end - start > _LONGEST else ()
        for place in (*forced, end):
            if not inside[place] and ends[-1] + _SHORTEST <= place <= size - _SHORTEST:
                ends.append(place)
    return [*ends, size], natural


def _prices(translation: Tokens, stops: Sequence[int], annotated_stops: int) -> Doubles:
    """Of a cut before each token. Some languages, such as Thai, mark no end of a sentence."""
    price = np.append(0, np.where(translation["punctuation"], _CUT_AT_MARK, _CUT_IN_CLAUSE))
    if 2 * len(stops) < annotated_stops or not annotated_stops:
        price[:] = _CUT_WITHOUT_STOPS
    price[[*stops, -1]] = 0
    return price


@kernel
def _best_cuts(
    pull: Matrix,
    bounds: Ids,
    low: Ids,
    high: Ids,
    expected: Doubles,
    letters: Doubles,
    price: Doubles,
) -> Ids:
    """For each of `bounds`, where the translation is cut, or -1 if the best cuts pass it over.

    best[t, j] = max over s < t and k < j of best[s, k] + Σ log(mean odds of a token of k..j with
    those of stretches s..t) - misfit of their lengths (after Gale and Church, 1993) - prices.
    """
    count, m = pull.shape
    best = np.full((count + 1, m + 1), -np.inf)
    came = np.zeros((count + 1, m + 1), np.int64)
    summed, gain = np.zeros(m), np.zeros(m + 1)
    best[0, 0] = 0
    for t in range(1, count + 1):
        summed[:] = 0
        for s in range(t - 1, max(t - _MOST_JOINED, 0) - 1, -1):
            gain[low[s]] = 0
            for j in range(low[s], high[t]):
                summed[j] += pull[s, j]
                gain[j + 1] = gain[j] + np.log(0.5 + summed[j] / (bounds[t] - bounds[s]))
            length = expected[t] - expected[s]
            spread = 2 * (6 * length + (0.1 * length) ** 2)
            for k in range(low[s], high[s] + 1):
                if best[s, k] == -np.inf:
                    continue
                before = best[s, k] - gain[k] - _JOINING * (t - s - 1)
                for j in range(max(k + 1, low[t]), high[t] + 1):
                    excess = letters[j] - letters[k] - length
                    if excess > 3 * length + 100:
                        break
                    value = before + gain[j] - price[j] - min(excess**2 / spread, _WORST_LENGTH)
                    if value > best[t, j]:
                        best[t, j], came[t, j] = value, s << 32 | k
    cuts = np.full(count + 1, -1)
    t, j = count, m
    while best[count, m] > -np.inf and cuts[0] < 0:
        cuts[t] = j
        t, j = divmod(int(came[t, j]), 1 << 32)
    return cuts
