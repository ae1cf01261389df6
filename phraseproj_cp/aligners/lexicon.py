"""What the corpus teaches about words, and the alignment of one sentence that follows from it."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from phraseproj_cp.aligners.hmm import Matrix, posteriors

Ids = NDArray[np.signedinteger[Any]]

NO_PAIR = np.iinfo(np.int64).max  # the last key of every table; its lifts are zero


class Side(NamedTuple):
    """One language. Arrays are indexed by the ids of forms and stems; id 0 is any unknown one."""

    ids: dict[str, int]
    backoff: Matrix
    """The lift of a word of the other language that was never seen with this one."""
    empty: Matrix
    """How much more often than most words it is left unaligned."""
    commonness: Matrix
    jumps: NDArray[np.float64]
    """Of the HMM that emits this language."""


class Lexicon(NamedTuple):
    """A pair's lift is P(word | other word) / P(word); `forward` predicts the translation's."""

    annotated: Side
    translation: Side
    keys: Ids
    forward: Matrix
    backward: Matrix


class Alignment(NamedTuple):
    """Matrices are indexed [annotated token, translation token]."""

    forward: Matrix
    """The probability that the translation token comes from the annotated one."""
    backward: Matrix
    """The probability that the annotated token comes from the translation one."""
    association: Matrix
    """The positive part of the mean log lift."""


def pair_keys(annotated: Ids, translation: Ids) -> Ids:
    return annotated << 32 | translation


def align(lexicon: Lexicon, annotated: Matrix, translation: Matrix, evidence: Matrix) -> Alignment:
    """Align two non-empty sentences. `evidence` holds log odds from outside the lexicon.

    A sentence is a row for each token, which starts with the ids of its form and its stem.
    """
    a, b, *pairs = lexicon
    emissions = _emissions(
        annotated, translation, evidence, *pairs, a.backoff, b.backoff, a.empty, b.empty
    )
    forward, backward, association, a_empty, b_empty = emissions
    unused = np.zeros(len(a.jumps))
    return Alignment(
        posteriors(forward, b_empty, b.jumps, unused).T.copy(),
        posteriors(backward, a_empty, a.jumps, unused),
        association,
    )


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _emissions(
    a: Matrix,
    b: Matrix,
    evidence: Matrix,
    keys: Ids,
    forward: Matrix,
    backward: Matrix,
    a_backoff: Matrix,
    b_backoff: Matrix,
    a_empties: Matrix,
    b_empties: Matrix,
) -> tuple[Matrix, Matrix, Matrix, Matrix, Matrix]:
    """emit = exp(evidence) * geometric mean, over form and stem, of (pair's lift + backoff)."""
    n, m = evidence.shape
    ahead, back = np.ones((m, n), np.float32), np.ones((n, m), np.float32)
    association = np.zeros((n, m), np.float32)
    a_empty, b_empty = np.zeros(n, np.float32), np.zeros(m, np.float32)
    for j in range(m):
        b_empty[j] = b_empties[int(b[j, 0])]
    for i in range(n):
        a_empty[i] = a_empties[int(a[i, 0])]
        for view in range(2):
            own = np.int64(a[i, view])
            low = _find(keys, own << 32, 0, len(keys))
            size = _find(keys, (own + 1) << 32, low, len(keys) - low) + 1 - low
            for j in range(m):
                other = np.int64(b[j, view])
                pair = _find(keys, own << 32 | other, low, size)
                pair = pair if keys[pair] == own << 32 | other else len(keys) - 1
                ahead[j, i] *= np.sqrt(forward[pair] + a_backoff[own])
                back[i, j] *= np.sqrt(backward[pair] + b_backoff[other])
        for j in range(m):
            if ahead[j, i] * back[i, j] > 1:
                association[i, j] = np.log(ahead[j, i] * back[i, j]) / 2
            if evidence[i, j]:
                boost = np.exp(evidence[i, j])
                ahead[j, i] *= boost
                back[i, j] *= boost
    return ahead, back, association, a_empty, b_empty


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _find(keys: Ids, key: int, low: int, size: int) -> int:
    """The first of keys[low : low + size] that is at least `key`; the last one must be."""
    while size > 1:
        half = size >> 1
        low += half * (keys[low + half - 1] < key)
        size -= half
    return low
