"""Hard links from the two directions of an alignment, by the field's fixed rules.

Within a segment, a link is held as `row << 32 | column`.
"""

import numpy as np

from phraseproj_cp.core.kernels.arrays import Floats, Ids, Matrix
from phraseproj_cp.core.kernels.compiled import inlined, kernel
from phraseproj_cp.core.segments import Segments, matrix

_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
_COLUMN_BITS = 0xFFFFFFFF


def hard_links(segments: Segments, forward: Floats, backward: Floats, method: str) -> Ids:
    """The sorted keys of the links between tokens and their likeliest partners, symmetrised."""
    keys = np.empty(int((segments["rows"] + segments["columns"]).sum()), np.int64)
    grow, union = method == "grow-diag-final-and", method == "union"
    count = _fill_links(segments, forward, backward, grow, union, keys)
    return np.sort(keys[:count])


@kernel
def _fill_links(
    segments: Segments, forward: Floats, backward: Floats, grow: bool, union: bool, keys: Ids
) -> int:
    """Fill `keys` with the intersection, the union or the grown links, and give their count."""
    count = 0
    for segment in segments:
        row_of = _partners(matrix(forward, segment).T)
        column_of = _partners(matrix(backward, segment))
        first = count
        for i in range(segment.rows):
            if column_of[i] >= 0 and (union or row_of[column_of[i]] == i):
                keys[count] = i << 32 | column_of[i]
                count += 1
        for j in range(segment.columns):
            if union and row_of[j] >= 0 and column_of[row_of[j]] != j:
                keys[count] = row_of[j] << 32 | j
                count += 1
        if grow:
            count = first + grow_diag_final_and(row_of, column_of, keys[first:], count - first)
        for k in range(first, count):
            keys[k] += segment.first_row << 32 | segment.first_column
    return count


@inlined
def _partners(posteriors: Matrix) -> Ids:
    """For each row, its likeliest column, or -1 if having none is likelier."""
    partners = np.empty(len(posteriors), np.int64)
    for token in range(len(posteriors)):
        best, total = 0, 0.0
        for other in range(posteriors.shape[1]):
            total += posteriors[token, other]
            if posteriors[token, other] > posteriors[token, best]:
                best = other
        partners[token] = best if posteriors[token, best] > 1 - total else -1
    return partners


@kernel
def grow_diag_final_and(row_of: Ids, column_of: Ids, links: Ids, count: int) -> int:
    """Grow the intersection, the first `count` links, into the union (Koehn et al., 2005).

    Gives the new count.
    """
    rows, columns = len(column_of), len(row_of)
    row_is_linked, column_is_linked = np.zeros(rows, np.bool_), np.zeros(columns, np.bool_)
    for k in range(count):
        row_is_linked[links[k] >> 32] = column_is_linked[links[k] & _COLUMN_BITS] = True
    k = 0
    while k < count:  # grow: a neighbour of a link, if one of its tokens has none
        for down, right in _NEIGHBOURS:
            i, j = (links[k] >> 32) + down, (links[k] & _COLUMN_BITS) + right
            is_in_union = (
                0 <= i < rows and 0 <= j < columns and (row_of[j] == i or column_of[i] == j)
            )
            if is_in_union and not (row_is_linked[i] and column_is_linked[j]):
                row_is_linked[i] = column_is_linked[j] = True
                links[count] = i << 32 | j
                count += 1
        k += 1
    for k in range(columns + rows):  # final: any link of the union, if both its tokens have none
        i, j = (row_of[k], k) if k < columns else (k - columns, column_of[k - columns])
        if i >= 0 and j >= 0 and not (row_is_linked[i] or column_is_linked[j]):
            row_is_linked[i] = column_is_linked[j] = True
            links[count] = i << 32 | j
            count += 1
    return count
