"""What the corpus teaches about words, and the alignment of one sentence that follows from it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phraseproj_cp.arrays import Doubles, Ids, Matrix, Table
from phraseproj_cp.compiled import inlined, kernel
from phraseproj_cp.model.hmm import to_posteriors
from phraseproj_cp.model.pieces import matrix
from phraseproj_cp.model.spelling import SPELLING_BYTES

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

    def align(self, pieces: Table, a: Tokens, b: Tokens, evidence: Matrix) -> Matrix:
        """Forward, backward and association. `evidence` is log odds from outside the lexicon."""
        found = np.empty((3, len(evidence)), np.float32)
        _align(self._table, pieces, a, b, evidence, *self._jumps, *found)
        return found


@kernel
def _align(
    table: Table,
    pieces: Table,
    a: Tokens,
    b: Tokens,
    evidence: Matrix,
    a_jumps: Doubles,
    b_jumps: Doubles,
    forward: Matrix,
    backward: Matrix,
    association: Matrix,
) -> None:
    for piece in pieces:
        x, y = a[piece.a : piece.a + piece.n], b[piece.b : piece.b + piece.m]
        ahead, back = np.empty((piece.m, piece.n), np.float32), matrix(backward, piece)
        _emissions(table, x, y, matrix(evidence, piece), ahead, back, matrix(association, piece))
        to_posteriors(ahead, y["empty"].copy(), b_jumps, None)
        to_posteriors(back, x["empty"].copy(), a_jumps, None)
        for i in range(piece.n):
            for j in range(piece.m):
                forward[piece.cell + i * piece.m + j] = ahead[j, i]


@inlined
def _slot(table: NDArray[Any], key: int) -> int:
    """Where the key is, or else a free slot, whose lifts are zero. The table is never full."""
    last = len(table) - 1
    slot = (key * _SCATTER >> 32) & last
    while (table[slot].key != key) & (table[slot].key != NO_PAIR):
        slot = (slot + 1) & last
    return slot


@kernel
def _fill(table: NDArray[Any], keys: Ids, forward: Matrix, backward: Matrix) -> None:
    for k in range(len(keys)):
        slot = table[_slot(table, keys[k])]
        slot.key, slot.forward, slot.backward = keys[k], forward[k], backward[k]


@kernel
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
