"""How alike two words are spelt, in Latin letters."""

from typing import Any

import numpy as np
from anyascii import anyascii

from phraseproj_cp.align.sounds import mark_names
from phraseproj_cp.data.pieces import cell_count
from phraseproj_cp.kernels.arrays import Ids, Matrix, Table
from phraseproj_cp.kernels.compiled import inlined, inner, kernel

_LETTERS = 46  # that are compared; each is one bit of a machine word
SPELLING_BYTES = 2 + _LETTERS
_PART_OF_NUMBER = 0.7
_CHANCE = 0.45  # unrelated words are often this much alike


def spelling(form: str) -> bytes:
    """Its length, its weight in sixths, and its letters. Short words look alike by chance."""
    letters = anyascii(form[:_LETTERS]).lower()[:_LETTERS]
    sixths = min(6, len(letters) + 2) if letters.isalpha() else 6 * bool(letters)
    return bytes((len(letters), sixths)) + letters.encode("ascii").ljust(_LETTERS)


def likeness(pieces: Table, annotated: Table, translation: Table) -> Matrix:
    """For each cell, 0 if it is no more alike than by chance, up to 1.

    The tokens are records that start with their spelling.
    """
    alike = np.zeros(cell_count(pieces), np.float32)
    a, b = (side.view(np.uint8).reshape(-1, side.itemsize) for side in (annotated, translation))
    _compare(pieces, a, b, np.zeros(256, np.int64), alike)
    if _has_unspaced(annotated, pieces["a"], pieces["n"]) or _has_unspaced(
        translation, pieces["b"], pieces["m"]
    ):
        mark_names(pieces, annotated, translation, np.zeros(8, np.int64), alike)
    return alike


def _has_unspaced(tokens: Table, starts: Ids, sizes: Ids) -> bool:
    """The pieces may be a few of a whole block's, so only their stretch is looked at."""
    own = tokens[starts.min(initial=len(tokens)) : (starts + sizes).max(initial=0)]
    return bool(own["unspaced"].any())


@kernel
def _compare(pieces: Table, a: Table, b: Table, places: Ids, cells: Matrix) -> None:
    """The share of letters in the longest common subsequence, times the lesser weight.

    It is found with a bit for each letter of one word (Hyyrö, 2004): for each letter c of the
    other, u = v & places[c] and v = (v + u) | (v - u). The zeros of v then count its length.
    """
    for piece in pieces:
        for i in range(piece.n):
            x = piece.a + i
            length = np.int64(a[x, 0])
            for k in range(length):
                places[a[x, 2 + k]] |= 1 << k
            for j in range(piece.m):
                y, cell = piece.b + j, piece.cell + i * piece.m + j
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
                cells[cell] = max(cells[cell], excess / (1 - _CHANCE))
                if 0 < common == b[y, 0] < length:
                    _mark_parts(a, x, b, y, piece.b + piece.m, cells, cell, np.int64(1))
                elif 0 < common == length < b[y, 0]:
                    _mark_parts(b, y, a, x, piece.a + piece.n, cells, cell, piece.m)
            for k in range(length):
                places[a[x, 2 + k]] = 0


@inner
def _mark_parts(
    wholes: Table,
    whole: int,
    parts: Table,
    first: int,
    past: int,
    cells: Matrix,
    cell: int,
    step: Any,
) -> None:
    """One token may be cut into several on the other side: in order, or as a date's numbers."""
    length, size = wholes[whole, 0], parts[first, 0]
    at, part = 0, first
    while (
        part < past
        and 0 < parts[part, 0] <= length - at
        and _stands_at(wholes, whole, at, parts, part)
    ):
        at += parts[part, 0]
        part += 1
    if at == length > 2:
        for k in range(part - first):
            cells[cell + k * step] = 1
    elif _is_digit(parts[first, 2]):
        for at in range(length - size + 1):
            joined = (at and _is_digit(wholes[whole, 1 + at])) or (
                at + size < length and _is_digit(wholes[whole, 2 + at + size])
            )
            if not joined and _stands_at(wholes, whole, at, parts, first):
                cells[cell] = max(cells[cell], _PART_OF_NUMBER)


@inlined
def _stands_at(wholes: Table, whole: int, at: int, parts: Table, part: int) -> bool:
    same = True
    for k in range(parts[part, 0]):
        same &= wholes[whole, 2 + at + k] == parts[part, 2 + k]
    return same


@inlined
def _is_digit(byte: int) -> bool:
    return 48 <= byte < 58
