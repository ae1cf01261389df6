"""How alike two words are spelt, in Latin letters."""

import numpy as np
from anyascii import anyascii

from phraseproj_cp.arrays import Matrix, Table
from phraseproj_cp.compiled import kernel
from phraseproj_cp.model.pieces import cell_count, matrix

_LETTERS = 46  # that are compared; each is one bit of a machine word
SPELLING_BYTES = 2 + _LETTERS
_CHANCE = 0.45  # unrelated words are often this much alike


def spelling(form: str) -> bytes:
    """Its length, its weight in sixths, and its letters. Short words look alike by chance."""
    letters = anyascii(form[:_LETTERS]).lower()[:_LETTERS]
    sixths = min(6, len(letters) + 2) if letters.isalpha() else 6 * bool(letters)
    return bytes((len(letters), sixths)) + letters.encode("ascii").ljust(_LETTERS)


def likeness(pieces: Table, annotated: Table, translation: Table, scale: float) -> Matrix:
    """For each cell, 0 if it is no more alike than by chance, up to `scale`.

    The tokens are records that start with their spelling.
    """
    alike = np.empty(cell_count(pieces), np.float32)
    a, b = (side.view(np.uint8).reshape(-1, side.itemsize) for side in (annotated, translation))
    _compare(pieces, a, b, scale, alike)
    return alike


@kernel
def _compare(pieces: Table, a: Table, b: Table, scale: float, cells: Matrix) -> None:
    """The share of letters in the longest common subsequence, times the lesser weight.

    It is found with a bit for each letter of one word (Hyyrö, 2004): for each letter c of the
    other, u = v & places[c] and v = (v + u) | (v - u). The zeros of v then count its length.
    """
    places = np.zeros(256, np.int64)
    for piece in pieces:
        alike = matrix(cells, piece)
        for i in range(piece.n):
            x = piece.a + i
            length = np.int64(a[x, 0])
            for k in range(length):
                places[a[x, 2 + k]] |= 1 << k
            for j in range(piece.m):
                y = piece.b + j
                v = (1 << length) - 1
                for k in range(b[y, 0]):
                    u = v & places[b[y, 2 + k]]
                    v = (v + u) | (v - u)
                zeros, common = ~v & ((1 << length) - 1), 0
                while zeros:
                    zeros &= zeros - 1
                    common += 1
                share = 2 * common / max(length + b[y, 0], 1)
                excess = share * min(a[x, 1], b[y, 1]) / 6 - _CHANCE
                alike[i, j] = scale * max(excess, 0.0) / (1 - _CHANCE)
            for k in range(length):
                places[a[x, 2 + k]] = 0
