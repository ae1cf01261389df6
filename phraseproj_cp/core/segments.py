"""Segments: the stretches of a sentence pair that are aligned as one.

A short pair is one segment. A paragraph is cut into several, of about a sentence each.
A segment is a matrix. Its rows are annotated tokens, and its columns are translation tokens.
An array over *cells* holds each segment's matrix in turn, row by row.
"""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch, link_ends
from phraseproj_cp.core.kernels.arrays import (
    ArrayOf,
    Flags,
    Floats,
    Ids,
    Matrix,
    Table,
    integers,
    offsets,
    record_type,
    sizes,
    table,
)
from phraseproj_cp.core.kernels.compiled import inlined

BATCH_TOKEN_PAIRS = 100_000  # a batch's matrices are all in memory at once

MAX_SEGMENT_CELLS = 250_000  # a larger segment is no sentence, and would teach only noise


class Segment(NamedTuple):
    """Sentences and tokens are numbered through the whole batch."""

    sentence: int
    first_row: int
    rows: int
    first_column: int
    columns: int
    first_cell: int

    def block_of(self, matrix: Any, batch: Batch) -> Any:
        """A view of this segment's part of a matrix over its sentence's token pairs."""
        top = self.first_row - batch.annotated[self.sentence]
        left = self.first_column - batch.translation[self.sentence]
        return matrix[top : top + self.rows, left : left + self.columns]


SEGMENT = record_type(*integers(*Segment._fields))
Segments = Annotated[Table, ArrayOf(SEGMENT)]


def each_segment(segments: Segments) -> Iterator[Segment]:
    return map(Segment._make, segments.tolist())


def segments_of(
    sentence: Ids, first_row: Ids, rows: Ids, first_column: Ids, columns: Ids
) -> Segments:
    """A table of segments whose cells follow each other."""
    return table(
        SEGMENT,
        len(rows),
        sentence=sentence,
        first_row=first_row,
        rows=rows,
        first_column=first_column,
        columns=columns,
        first_cell=offsets(rows * columns)[:-1],
    )


def with_cells_renumbered(segments: Segments) -> Segments:
    """A selection of segments, with no gaps left between their cells."""
    renumbered = segments.copy()
    renumbered["first_cell"] = offsets(cell_counts(segments))[:-1]
    return renumbered


def whole_sentences(batch: Batch, wanted: Flags) -> Segments:
    """A segment for each wanted sentence that has tokens on both sides."""
    numbers = np.flatnonzero(wanted & (batch.token_pairs > 0))
    return segments_of(
        sentence=numbers,
        first_row=batch.annotated[numbers],
        rows=sizes(batch.annotated)[numbers],
        first_column=batch.translation[numbers],
        columns=sizes(batch.translation)[numbers],
    )


def cell_counts(segments: Segments) -> Ids:
    return segments["rows"] * segments["columns"]


def cell_count(segments: Segments) -> int:
    return int(cell_counts(segments).sum())


def segment_at(segments: Segments, tokens: Ids) -> Ids:
    """The number of each annotated token's segment, or -1 if it is in none."""
    nearest = segments["first_row"].searchsorted(tokens, "right") - 1
    row_ends = np.append(segments["first_row"] + segments["rows"], 0)
    return np.where(tokens < row_ends[nearest], nearest, -1)


def field_at(segments: Segments, name: str, numbers: Ids) -> Ids:
    """A field of the segments with these numbers. It is 0 for the number -1."""
    return np.append(segments[name], 0)[numbers]


def cells_of(segments: Segments, links: Ids) -> tuple[Flags, Ids]:
    """Which links lie within a segment, and the cells of those."""
    tokens, positions = link_ends(links)
    numbers = segment_at(segments, tokens)
    row = tokens - field_at(segments, "first_row", numbers)
    column = positions - field_at(segments, "first_column", numbers)
    width = field_at(segments, "columns", numbers)
    is_inside = (column >= 0) & (column < width)
    cells = field_at(segments, "first_cell", numbers) + row * width + column
    return is_inside, cells[is_inside]


def links_within(segments: Segments, links: Ids) -> Ids:
    """The links that cross no cut between segments."""
    is_inside, _ = cells_of(segments, links)
    return links[is_inside]


def matrices(segments: Segments, cells: Floats) -> Iterator[Matrix]:
    """A view of each segment's cells as a matrix."""
    for segment in each_segment(segments):
        end = segment.first_cell + segment.rows * segment.columns
        yield cells[segment.first_cell : end].reshape(segment.rows, segment.columns)


@inlined
def matrix(cells: Floats, segment: Any) -> Matrix:
    """A view of one segment's cells as a matrix, in a kernel."""
    end = segment.first_cell + segment.rows * segment.columns
    return cells[segment.first_cell : end].reshape(segment.rows, segment.columns)


@inlined
def cell_at(segment: Any, row: int, column: int) -> int:
    """The number of a cell, in a kernel. The row and the column count within the segment."""
    return segment.first_cell + row * segment.columns + column
