"""Compiled steps of EM. A cell has two pairs in the lexicon: its forms', and its stems'."""

import numpy as np

from phraseproj_cp.align.hmm import EMPTY, to_posteriors
from phraseproj_cp.data.pieces import matrix
from phraseproj_cp.kernels.arrays import Doubles, Ids, Matrix, Table
from phraseproj_cp.kernels.compiled import kernel
from phraseproj_cp.kernels.hashing import home

# Of the product of the two directions. A lower power keeps more doubt, and so more to learn from.
_POWER_IN_ORDER = 0.75


@kernel
def number_pairs(pieces: Table, a: Ids, b: Ids, slots: Ids, keys: Ids, pairs: Ids) -> int:
    """Fill `pairs` with each cell's place in `keys`, and count those; -1 if they are too many."""
    count = 0
    for piece in pieces:
        for i in range(piece.n):
            for j in range(piece.m):
                key = a[piece.a + i] << 32 | b[piece.b + j]
                slot = home(key, len(slots))
                while slots[slot] >= 0 and keys[slots[slot]] != key:
                    slot = (slot + 1) & (len(slots) - 1)
                if slots[slot] < 0:
                    if count == len(keys):
                        return -1
                    slots[slot], keys[count] = count, key
                    count += 1
                pairs[piece.cell + i * piece.m + j] = slots[slot]
    return count


@kernel
def expect(
    pieces: Table,
    pairs: Ids,
    lifts: Matrix,
    boost: Matrix,
    a: Matrix,
    b: Matrix,
    in_order: bool,
    jumps: Doubles,
    agreed: Matrix,
    jump_counts: Doubles,
) -> None:
    """Fill `agreed` with each cell's expected links, under the HMM or else IBM model 1.

    A row of `a` or `b` is a token's form backoff, stem backoff and emptiness. Emissions are those
    of `lexicon.py`.
    """
    for piece in pieces:
        n, m = piece.n, piece.m
        ahead, back = np.empty((m, n), np.float32), matrix(agreed, piece)
        a_total, b_total = np.empty(n, np.float32), np.empty(m, np.float32)
        for j in range(m):
            b_total[j] = b[piece.b + j, 2] * (1 if in_order else n * EMPTY / (1 - EMPTY))
        for i in range(n):
            x = piece.a + i
            a_total[i] = a[x, 2] * (1 if in_order else m * EMPTY / (1 - EMPTY))
            for j in range(m):
                y, cell = piece.b + j, piece.cell + i * m + j
                form, stem = pairs[0, cell], pairs[1, cell]
                one = boost[cell] * np.sqrt((lifts[form, 0] + a[x, 0]) * (lifts[stem, 0] + a[x, 1]))
                two = boost[cell] * np.sqrt((lifts[form, 1] + b[y, 0]) * (lifts[stem, 1] + b[y, 1]))
                ahead[j, i], back[i, j] = one, two
                if not in_order:
                    b_total[j] += one
                    a_total[i] += two
        if in_order:
            to_posteriors(ahead, b_total, jumps[1], jump_counts[1])
            to_posteriors(back, a_total, jumps[0], jump_counts[0])
        for i in range(n):
            for j in range(m):
                both = ahead[j, i] * back[i, j]
                if in_order:
                    back[i, j] = both**_POWER_IN_ORDER if both > 1e-6 else 0
                else:
                    back[i, j] = np.sqrt(both / (a_total[i] * b_total[j]))


@kernel
def add_up(
    pieces: Table, pairs: Ids, cells: Matrix, by_pair: Matrix, side: int, by_token: Doubles
) -> None:
    """Add each cell to its pair, and to its token on that side."""
    for piece in pieces:
        for i in range(piece.n):
            row = 0.0
            for j in range(piece.m):
                cell = piece.cell + i * piece.m + j
                by_pair[pairs[cell]] += cells[cell]
                row += cells[cell]
                if side:
                    by_token[piece.b + j] += cells[cell]
            if not side:
                by_token[piece.a + i] += row


@kernel
def lifts(count: Matrix, ids: Ids, a: Matrix, b: Matrix, discount: float, out: Matrix) -> None:
    """lift = c² / (c + discount) / mass(given word) * rarity(other word), in both directions.

    A row of `a` or `b` is a word's mass and rarity, and gains the counts that are not believed.
    """
    for pair in range(len(count)):
        x, y = ids[pair, 0], ids[pair, 1]
        believed = count[pair] * count[pair] / (count[pair] + discount)
        out[pair, 0] = believed / a[x, 0] * b[y, 1]
        out[pair, 1] = believed / b[y, 0] * a[x, 1]
        a[x, 2] += count[pair] - believed
        b[y, 2] += count[pair] - believed
