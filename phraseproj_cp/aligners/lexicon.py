"""What the corpus teaches about words, and the alignment of one sentence that follows from it."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from phraseproj_cp.aligners.hmm import Doubles, Matrix, to_posteriors
from phraseproj_cp.aligners.spelling import SPELLING_BYTES

Ids = NDArray[np.signedinteger[Any]]

NO_PAIR = np.iinfo(np.int64).max  # the last key of every table; its lifts are zero

# A sentence is an array of these.
TOKEN = np.dtype(
    [
        ("spelling", f"S{SPELLING_BYTES}"),
        *((name, "i4") for name in ("form", "stem")),
        *((name, "f4") for name in ("form_backoff", "stem_backoff", "empty")),
        *((name, "f4") for name in ("common", "opens", "closes")),  # for the span model
    ]
)
Tokens = NDArray[Any]

_SLOT = np.dtype([("key", "i8"), ("forward", "f4"), ("backward", "f4")])
_SCATTER = 0x1E3779B97F4A7C15  # the golden ratio's bits, which spread neighbouring keys apart


class Side(NamedTuple):
    """One language. Arrays are indexed by the ids of forms and stems; id 0 is any unknown one."""

    ids: dict[str, int]
    backoff: Matrix
    """The lift of a word of the other language that was never seen with this one."""
    empty: Matrix
    """How much more often than most words it is left unaligned."""
    commonness: Matrix
    jumps: Doubles
    """Of the HMM that emits this language."""


class Lexicon(NamedTuple):
    """A pair's lift is P(word | other word) / P(word); `forward` predicts the translation's."""

    annotated: Side
    translation: Side
    keys: Ids
    forward: Matrix
    backward: Matrix


class Alignment(NamedTuple):
    """Of annotated tokens i and translation tokens j."""

    forward: Matrix
    """At [j, i], the probability that j comes from i."""
    backward: Matrix
    """At [i, j], the probability that i comes from j."""
    association: Matrix
    """At [i, j], the positive part of the mean log lift."""


def pair_keys(annotated: Ids, translation: Ids) -> Ids:
    return annotated << 32 | translation


class Aligner:
    """A lexicon with a hash table of its pairs."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._jumps = lexicon.annotated.jumps, lexicon.translation.jumps
        keys = lexicon.keys
        self._table = np.zeros(1 << (2 * len(keys)).bit_length(), _SLOT)
        self._table["key"] = NO_PAIR
        _fill(self._table, keys[:-1], lexicon.forward, lexicon.backward)

    def align(self, a: Tokens, b: Tokens, evidence: Matrix) -> Alignment:
        """Align two non-empty sentences. `evidence` holds log odds from outside the lexicon."""
        n, m = evidence.shape
        forward, backward = np.empty((m, n), np.float32), np.empty((n, m), np.float32)
        association = np.empty((n, m), np.float32)
        _emissions(self._table, a, b, evidence, forward, backward, association)
        to_posteriors(forward, b["empty"].copy(), self._jumps[1], None)
        to_posteriors(backward, a["empty"].copy(), self._jumps[0], None)
        return Alignment(forward, backward, association)


@njit(inline="always")  # type: ignore[untyped-decorator]
def _slot(table: NDArray[Any], key: int) -> int:
    """Where the key is, or else a free slot, whose lifts are zero. The table is never full."""
    last = len(table) - 1
    slot = (key * _SCATTER >> 32) & last
    while (table[slot].key != key) & (table[slot].key != NO_PAIR):
        slot = (slot + 1) & last
    return slot


@njit(cache=True)  # type: ignore[untyped-decorator]
def _fill(table: NDArray[Any], keys: Ids, forward: Matrix, backward: Matrix) -> None:
    for k in range(len(keys)):
        slot = table[_slot(table, keys[k])]
        slot.key, slot.forward, slot.backward = keys[k], forward[k], backward[k]


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _emissions(
    table: NDArray[Any],
    a: Tokens,
    b: Tokens,
    evidence: Matrix,
    forward: Matrix,
    backward: Matrix,
    association: Matrix,
) -> None:
    """emit = exp(evidence) * geometric mean, over form and stem, of (pair's lift + backoff)."""
    for i in range(len(a)):
        for j in range(len(b)):
            x, y = a[i], b[j]
            form = table[_slot(table, np.int64(x.form) << 32 | y.form)]
            stem = table[_slot(table, np.int64(x.stem) << 32 | y.stem)]
            ahead = np.sqrt((form.forward + x.form_backoff) * (stem.forward + x.stem_backoff))
            back = np.sqrt((form.backward + y.form_backoff) * (stem.backward + y.stem_backoff))
            association[i, j] = np.log(ahead * back) / 2 if ahead * back > 1 else 0
            boost = np.exp(evidence[i, j]) if evidence[i, j] else 1
            forward[j, i], backward[i, j] = ahead * boost, back * boost
