"""What the model aligns as one: a piece, which is a run of tokens on each side of a sentence.

A cell is a pair of an annotated and a translation token of one piece. Arrays over cells hold each
piece's matrix in turn, row by row.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from phraseproj_cp.data.batch import Batch, link_ends
from phraseproj_cp.kernels.arrays import Flags, Ids, Matrix, Table, offsets, row, table
from phraseproj_cp.kernels.compiled import inlined

BATCH_TOKEN_PAIRS = 100_000  # a batch's matrices are all in memory at once

MAX_PIECE_CELLS = 250_000  # a larger piece is no sentence, and would teach only noise

# It has n annotated tokens from `a` on, and m translation tokens from `b` on.
PIECE = row("sentence a n b m cell")


def pieces_of(sentence: Ids, a: Ids, n: Ids, b: Ids, m: Ids) -> Table:
    return table(PIECE, len(a), sentence=sentence, a=a, n=n, b=b, m=m, cell=offsets(n * m)[:-1])


def whole(batch: Batch, wanted: Flags) -> Table:
    """A piece for each wanted sentence that has tokens on both sides."""
    at = np.flatnonzero(wanted & (batch.token_pairs > 0))
    a, b = batch.annotated, batch.translation
    return pieces_of(at, a[at], a[at + 1] - a[at], b[at], b[at + 1] - b[at])


def cell_count(pieces: Table) -> int:
    return int((pieces["n"] * pieces["m"]).sum())


def piece_at(pieces: Table, tokens: Ids) -> Ids:
    """The piece of each annotated token, or -1."""
    found = pieces["a"].searchsorted(tokens, "right") - 1
    return np.where(tokens < np.append(pieces["a"] + pieces["n"], 0)[found], found, -1)


def cells_of(pieces: Table, links: Ids) -> tuple[Flags, Ids]:
    """Which links lie within a piece, and the cells of those."""
    tokens, positions = link_ends(links)
    at = piece_at(pieces, tokens)
    a, b, m, cell = (np.append(pieces[name], 0)[at] for name in ("a", "b", "m", "cell"))
    inside = (b <= positions) & (positions < b + m)
    return inside, (cell + (tokens - a) * m + positions - b)[inside]


def matrices(pieces: Table, cells: Matrix) -> Iterator[Matrix]:
    return (cells[at : at + n * m].reshape(n, m) for _, _, n, _, m, at in pieces.tolist())


@inlined
def matrix(cells: Matrix, piece: Any) -> Matrix:
    return cells[piece.cell : piece.cell + piece.n * piece.m].reshape(piece.n, piece.m)
