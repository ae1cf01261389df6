"""Hard links, chosen cell by cell by the link network. It can give a word several links."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from phraseproj_cp.align import symmetrize
from phraseproj_cp.data.pieces import cell_count
from phraseproj_cp.kernels import network
from phraseproj_cp.kernels.arrays import Ids, Matrix, Table, runs
from phraseproj_cp.kernels.compiled import kernel

# `above` is the cell of the previous annotated token; `left`, of the previous translation token.
OF_CELL = network.named(
    "bias encoded static forward backward held spelt similar cosine "
    "above below left right two_above two_below two_left two_right "
    "diagonal_before diagonal_after crossed_before crossed_after "
    "row_backward row_forward row_best column_forward column_backward column_best "
    "a_common b_common a_empty b_empty a_known b_known a_letters b_letters a_mark b_mark "
    "a_capital b_capital common_above common_below common_left common_right "
    "a_follows b_follows a_leads b_leads"
)

_WORTH_A_LOOK = 0.05  # a cell's own strength, plus a share of its neighbours'
_LEAST_LOG_ODDS = -0.3  # a probability of about half the attainable F1
_SURE = 0.7  # in both directions; that is a link, even in text unlike any that the network knows
_DIRECTIONS = [(OF_CELL.names or ()).index(name) for name in ("forward", "backward")]
_CELLS_AT_ONCE = 50_000


def hard_links(seen: Any, pieces: Table, method: str) -> Ids:
    """Sorted keys, for some of the pieces of an `Alignment`."""
    if method != "learned":
        return symmetrize.hard_links(pieces, seen.forward, seen.backward, method)
    weights = network.fitted()["links"]
    layers = network.rows(weights, OF_CELL), np.array(weights["output"], np.float32)
    found = [np.zeros(0, np.int64)]
    for keys, values in candidates(seen, pieces):
        agreed = values[:, _DIRECTIONS].min(axis=1) > _SURE
        found.append(keys[agreed | (network.scores(values, *layers) > _LEAST_LOG_ODDS)])
    return np.concatenate(found)


def candidates(seen: Any, pieces: Table) -> Iterator[tuple[Ids, Matrix]]:
    """The keys and the signals of the cells that are worth a look."""
    encoded = seen.encoded[seen.pieces["a"].searchsorted(pieces["a"])]
    for some in runs(pieces["n"] * pieces["m"], _CELLS_AT_ONCE):
        # Strengths add up to little more than a side's tokens, which bounds the cells that pass.
        room = min(
            cell_count(pieces[some]), 100 * int(pieces["n"][some].sum() + pieces["m"][some].sum())
        )
        keys, out = np.empty(room, np.int64), np.empty(room, OF_CELL)
        count = _signals(seen, pieces[some], encoded[some], keys, out)
        yield keys[:count], network.columns(out[:count])


@kernel
def _signals(seen: Any, pieces: Table, encoded: Table, keys: Ids, out: Table) -> int:
    count = 0
    for number, piece in enumerate(pieces):
        n, m = piece.n, piece.m
        s = np.zeros((n + 4, m + 4), np.float32)  # strengths, with a margin of two
        rows, columns = np.zeros((n, 3), np.float32), np.zeros((m, 3), np.float32)
        for i in range(n):
            for j in range(m):
                cell = piece.cell + i * m + j
                ahead, back = seen.forward[cell], seen.backward[cell]
                both = (ahead + back + seen.similar[cell]) / (2 + encoded[number])
                s[i + 2, j + 2] = both
                rows[i, 0], rows[i, 1] = rows[i, 0] + back, rows[i, 1] + ahead
                columns[j, 0], columns[j, 1] = columns[j, 0] + ahead, columns[j, 1] + back
                rows[i, 2], columns[j, 2] = max(rows[i, 2], both), max(columns[j, 2], both)
        for i in range(n):
            for j in range(m):
                u, v, cell = i + 2, j + 2, piece.cell + i * m + j
                near = max(s[u - 1, v], s[u + 1, v], s[u + 2, v]) * (1 - rows[i, 2])
                near += max(s[u, v - 1], s[u, v + 1], s[u, v + 2]) * (1 - columns[j, 2])
                if s[u, v] + near / 4 < _WORTH_A_LOOK or count == len(keys):
                    continue
                f, x, y = out[count], piece.a + i, piece.b + j
                keys[count] = x << 32 | y
                count += 1
                f.bias, f.encoded, f.static = 1, encoded[number], encoded[number] * seen.static
                f.forward, f.backward = seen.forward[cell], seen.backward[cell]
                f.held = seen.held[cell] / 4
                f.spelt, f.similar = seen.spelt[cell], seen.similar[cell]
                f.cosine = seen.cosine[cell] / 4
                f.above, f.below, f.left, f.right = (
                    s[u - 1, v],
                    s[u + 1, v],
                    s[u, v - 1],
                    s[u, v + 1],
                )
                f.two_above, f.two_below = s[u - 2, v], s[u + 2, v]
                f.two_left, f.two_right = s[u, v - 2], s[u, v + 2]
                f.diagonal_before, f.diagonal_after = s[u - 1, v - 1], s[u + 1, v + 1]
                f.crossed_before, f.crossed_after = s[u - 1, v + 1], s[u + 1, v - 1]
                f.row_backward, f.row_forward, f.row_best = rows[i, 0], rows[i, 1], rows[i, 2]
                f.column_forward, f.column_backward = columns[j, 0], columns[j, 1]
                f.column_best = columns[j, 2]
                a, b = seen.annotated[x], seen.translation[y]
                f.a_common, f.b_common = a.common / 2, b.common / 2
                f.a_empty, f.b_empty = np.log(a.empty), np.log(b.empty)
                f.a_known, f.b_known = a.known, b.known
                f.a_letters, f.b_letters = min(a.letters / 8, 2), min(b.letters / 8, 2)
                f.a_mark, f.b_mark = a.punctuation, b.punctuation
                f.a_capital, f.b_capital = a.capital * (i > 0), b.capital * (j > 0)
                f.a_follows, f.b_follows = a.follows, b.follows
                f.common_above = seen.annotated[x - 1].common / 2 if i else 0
                f.common_left = seen.translation[y - 1].common / 2 if j else 0
                f.common_below = seen.annotated[x + 1].common / 2 if i + 1 < n else 0
                f.common_right = seen.translation[y + 1].common / 2 if j + 1 < m else 0
                f.a_leads = seen.annotated[x + 1].leads if i + 1 < n else 0
                f.b_leads = seen.translation[y + 1].leads if j + 1 < m else 0
    return count
