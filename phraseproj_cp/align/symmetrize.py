"""Hard links from the two directions of an alignment."""

import numpy as np

from phraseproj_cp.data.pieces import matrix
from phraseproj_cp.kernels.arrays import Ids, Matrix, Table
from phraseproj_cp.kernels.compiled import inlined, kernel

_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def hard_links(pieces: Table, forward: Matrix, backward: Matrix, method: str) -> Ids:
    """Each token's likeliest partner, where that is likelier than having none, symmetrised."""
    keys = np.empty(int((pieces["n"] + pieces["m"]).sum()), np.int64)
    grow, union = method == "grow-diag-final-and", method == "union"
    return np.sort(keys[: _links(pieces, forward, backward, grow, union, keys)])


@kernel
def _links(
    pieces: Table, forward: Matrix, backward: Matrix, grow: bool, union: bool, keys: Ids
) -> int:
    count = 0
    for piece in pieces:
        row_of, column_of = _partners(matrix(forward, piece).T), _partners(matrix(backward, piece))
        first = count
        for i in range(piece.n):
            if column_of[i] >= 0 and (union or row_of[column_of[i]] == i):
                keys[count] = i << 32 | column_of[i]
                count += 1
        for j in range(piece.m if union else 0):
            if row_of[j] >= 0 and column_of[row_of[j]] != j:
                keys[count] = row_of[j] << 32 | j
                count += 1
        if grow:
            count = first + grow_diag_final_and(row_of, column_of, keys[first:], count - first)
        for k in range(first, count):
            keys[k] += piece.a << 32 | piece.b
    return count


@inlined
def _partners(posterior: Matrix) -> Ids:
    found = np.empty(len(posterior), np.int64)
    for token in range(len(posterior)):
        best, total = 0, 0.0
        for other in range(posterior.shape[1]):
            total += posterior[token, other]
            if posterior[token, other] > posterior[token, best]:
                best = other
        found[token] = best if posterior[token, best] > 1 - total else -1
    return found


@kernel
def grow_diag_final_and(row_of: Ids, column_of: Ids, queue: Ids, count: int) -> int:
    """Koehn et al. (2005): grow the `count` links of the intersection into the union."""
    n, m = len(column_of), len(row_of)
    rows, columns = np.zeros(n, np.bool_), np.zeros(m, np.bool_)
    for k in range(count):
        rows[queue[k] >> 32] = columns[queue[k] & 0xFFFFFFFF] = True
    k = 0
    while k < count:
        for di, dj in _NEIGHBOURS:
            i, j = (queue[k] >> 32) + di, (queue[k] & 0xFFFFFFFF) + dj
            inside = 0 <= i < n and 0 <= j < m
            if inside and (row_of[j] == i or column_of[i] == j) and not (rows[i] and columns[j]):
                rows[i] = columns[j] = True
                queue[count] = i << 32 | j
                count += 1
        k += 1
    for k in range(m + n):
        i, j = (row_of[k], k) if k < m else (k - m, column_of[k - m])
        if i >= 0 and j >= 0 and not (rows[i] or columns[j]):
            rows[i] = columns[j] = True
            queue[count] = i << 32 | j
            count += 1
    return count
