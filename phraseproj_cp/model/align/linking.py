"""Hard links, chosen cell by cell by the link network. It can give a word several links.

A cell's *strength* is the mean of its `forward`, its `backward` and, if the encoder saw it, its
`similar`.
"""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from phraseproj_cp.core.kernels import network
from phraseproj_cp.core.kernels.arrays import (
    ArrayOf,
    Flags,
    Ids,
    Matrix,
    Table,
    floats,
    record_type,
    slices_within,
)
from phraseproj_cp.core.kernels.compiled import inlined, kernel
from phraseproj_cp.core.segments import Segments, cell_at, cell_count, cell_counts
from phraseproj_cp.model.align import symmetrize
from phraseproj_cp.model.align.aligner import Alignment

# fmt: off
OF_CELL = record_type(*floats(
    "bias",  # always 1
    # As in `Alignment`, where `held` is `held_out` and `spelt` is `spelling`.
    "encoded", "static", "forward", "backward", "held", "spelt", "similar", "cosine",
    # The strengths of the cells around it. `above` is the previous annotated token's.
    "above", "below", "left", "right", "two_above", "two_below", "two_left", "two_right",
    "diagonal_before", "diagonal_after", "crossed_before", "crossed_after",
    # The two directions' sums, and the greatest strength, in its row and in its column.
    "row_backward", "row_forward", "row_best", "column_forward", "column_backward", "column_best",
    # Fields of `words.TOKEN`, of the annotated token (a) and of the translation's (b).
    "a_common", "b_common", "a_empty", "b_empty", "a_known", "b_known", "a_letters", "b_letters",
    "a_mark", "b_mark", "a_capital", "b_capital",
    # How common the tokens beside those two are, and how strongly they belong to them.
    "common_above", "common_below", "common_left", "common_right",
    "a_follows", "b_follows", "a_leads", "b_leads",
))
# fmt: on
CellSignals = Annotated[Table, ArrayOf(OF_CELL)]

_LINE_TOTALS = record_type(*floats("forward", "backward", "best"))  # of a row or a column
_MARGIN = 2  # cells of no strength round a segment's matrix

_WORTH_A_LOOK = 0.05  # a cell's own strength, plus a share of its neighbours'
_LEAST_LOG_ODDS = -0.3  # a probability of about half the attainable F1
_SURE = 0.7  # in both directions; that is a link, even in text unlike any that the network knows
_CELLS_AT_ONCE = 50_000
_MOST_CANDIDATES_PER_TOKEN = 100  # a token's strengths add up to about 1, so fewer can pass


def hard_links(alignment: Alignment, segments: Segments, method: str) -> Ids:
    """The sorted keys of the links in some of an alignment's segments."""
    if method != "learned":
        return symmetrize.hard_links(segments, alignment.forward, alignment.backward, method)
    weights = network.fitted()["links"]
    signal_weights = network.weight_matrix(weights, OF_CELL)
    output_weights = np.array(weights["output"], np.float32)
    links = [np.zeros(0, np.int64)]
    for keys, signals in candidates(alignment, segments):
        is_sure = np.minimum(signals["forward"], signals["backward"]) > _SURE
        log_odds = network.scores(network.as_matrix(signals), signal_weights, output_weights)
        links.append(keys[is_sure | (log_odds > _LEAST_LOG_ODDS)])
    return np.concatenate(links)


def candidates(alignment: Alignment, segments: Segments) -> Iterator[tuple[Ids, CellSignals]]:
    """The keys and the signals of the cells that are worth a look, a few segments at a time."""
    numbers = alignment.segments["first_row"].searchsorted(segments["first_row"])
    encoded = alignment.encoded[numbers]
    for part in slices_within(cell_counts(segments), _CELLS_AT_ONCE):
        token_count = int(segments["rows"][part].sum() + segments["columns"][part].sum())
        room = min(cell_count(segments[part]), _MOST_CANDIDATES_PER_TOKEN * token_count)
        keys, signals = np.empty(room, np.int64), np.empty(room, OF_CELL)
        count = _fill_candidates(alignment, segments[part], encoded[part], keys, signals)
        yield keys[:count], signals[:count]


@kernel
def _fill_candidates(
    alignment: Alignment, segments: Segments, encoded: Flags, keys: Ids, all_signals: CellSignals
) -> int:
    """Fill `keys` and `all_signals` for the cells that are worth a look, and give their count."""
    count = 0
    for number, segment in enumerate(segments):
        rows, columns = segment.rows, segment.columns
        strength = np.zeros((rows + 2 * _MARGIN, columns + 2 * _MARGIN), np.float32)
        row_totals, column_totals = np.zeros(rows, _LINE_TOTALS), np.zeros(columns, _LINE_TOTALS)
        for i in range(rows):
            for j in range(columns):
                cell = cell_at(segment, i, j)
                forward, backward = alignment.forward[cell], alignment.backward[cell]
                mean = (forward + backward + alignment.similar[cell]) / (2 + encoded[number])
                strength[i + _MARGIN, j + _MARGIN] = mean
                for line in (row_totals[i], column_totals[j]):
                    line.forward += forward
                    line.backward += backward
                    line.best = max(line.best, mean)
        for i in range(rows):
            for j in range(columns):
                row, column = row_totals[i], column_totals[j]
                y, x = i + _MARGIN, j + _MARGIN
                # A token with no strong link of its own may share its neighbour's.
                borrowed = max(strength[y - 1, x], strength[y + 1, x], strength[y + 2, x]) * (
                    1 - row.best
                )
                borrowed += max(strength[y, x - 1], strength[y, x + 1], strength[y, x + 2]) * (
                    1 - column.best
                )
                if strength[y, x] + borrowed / 4 < _WORTH_A_LOOK or count == len(keys):
                    continue
                keys[count] = (segment.first_row + i) << 32 | (segment.first_column + j)
                signals = all_signals[count]
                count += 1
                signals.bias = 1
                signals.encoded = encoded[number]
                signals.static = encoded[number] * alignment.static
                _set_cell_signals(signals, alignment, cell_at(segment, i, j))
                _set_neighbour_signals(signals, strength, y, x)
                _set_line_signals(signals, row, column)
                _set_token_signals(signals, alignment, segment, i, j)
    return count


@inlined
def _set_cell_signals(signals: Any, alignment: Alignment, cell: int) -> None:
    signals.forward = alignment.forward[cell]
    signals.backward = alignment.backward[cell]
    signals.held = alignment.held_out[cell] / 4
    signals.spelt = alignment.spelling[cell]
    signals.similar = alignment.similar[cell]
    signals.cosine = alignment.cosine[cell] / 4


@inlined
def _set_neighbour_signals(signals: Any, strength: Matrix, y: int, x: int) -> None:
    signals.above, signals.below = strength[y - 1, x], strength[y + 1, x]
    signals.left, signals.right = strength[y, x - 1], strength[y, x + 1]
    signals.two_above, signals.two_below = strength[y - 2, x], strength[y + 2, x]
    signals.two_left, signals.two_right = strength[y, x - 2], strength[y, x + 2]
    signals.diagonal_before, signals.diagonal_after = strength[y - 1, x - 1], strength[y + 1, x + 1]
    signals.crossed_before, signals.crossed_after = strength[y - 1, x + 1], strength[y + 1, x - 1]


@inlined
def _set_line_signals(signals: Any, row: Any, column: Any) -> None:
    signals.row_forward, signals.column_forward = row.forward, column.forward
    signals.row_backward, signals.column_backward = row.backward, column.backward
    signals.row_best, signals.column_best = row.best, column.best


@inlined
def _set_token_signals(signals: Any, alignment: Alignment, segment: Any, i: int, j: int) -> None:
    annotated, translation = alignment.annotated, alignment.translation
    token, position = segment.first_row + i, segment.first_column + j
    word, other = annotated[token], translation[position]
    signals.a_common, signals.b_common = word.common / 2, other.common / 2
    signals.a_empty, signals.b_empty = np.log(word.empty), np.log(other.empty)
    signals.a_known, signals.b_known = word.known, other.known
    signals.a_letters, signals.b_letters = min(word.letters / 8, 2), min(other.letters / 8, 2)
    signals.a_mark, signals.b_mark = word.punctuation, other.punctuation
    signals.a_capital, signals.b_capital = word.capital * (i > 0), other.capital * (j > 0)
    signals.a_follows, signals.b_follows = word.follows, other.follows
    has_below, has_right = i + 1 < segment.rows, j + 1 < segment.columns
    signals.common_above = annotated[token - 1].common / 2 if i else 0
    signals.common_left = translation[position - 1].common / 2 if j else 0
    signals.common_below = annotated[token + 1].common / 2 if has_below else 0
    signals.common_right = translation[position + 1].common / 2 if has_right else 0
    signals.a_leads = annotated[token + 1].leads if has_below else 0
    signals.b_leads = translation[position + 1].leads if has_right else 0
