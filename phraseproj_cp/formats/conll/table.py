"""Writing a table, such as a CSV file, with the columns that it was read with."""

import csv
import io
from collections.abc import Sequence

from phraseproj_cp.formats.conll.columns import ColumnLayout


def lines(rows: Sequence[Sequence[str]], columns: ColumnLayout) -> str:
    if not columns.separator:
        return "".join("\t".join(row) + "\n" for row in rows)
    text = io.StringIO()
    csv.writer(text, delimiter=columns.separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def rows_for(
    tokens: Sequence[str],
    tag_lists: Sequence[Sequence[str]],
    read: Sequence[Sequence[str]],
    columns: ColumnLayout,
    repeats_ids: bool,
) -> list[list[str]]:
    """A sentence's rows. Of the rows `read`, the id and the facts stay; other columns are empty."""
    rows = [[""] * columns.width for _ in tokens]

    def first_value(column: int) -> str:
        return next((row[column] for row in read if column < len(row) and row[column]), "")

    for number, row in enumerate(rows):
        if columns.numbered and columns.sentence != 0:
            row[0] = str(number + 1)
        if columns.sentence is not None and (repeats_ids or number == 0):
            row[columns.sentence] = first_value(columns.sentence)
        for column, _ in columns.facts:
            row[column] = first_value(column)
        row[columns.token] = tokens[number]
        for column, tags in zip(columns.tags, tag_lists):
            row[column] = tags[number]
    return rows


def with_tags(cells: Sequence[str], tags: Sequence[str], columns: ColumnLayout) -> list[str]:
    """A row with these tags in its last columns of tags, or after its cells if it has none."""
    if not columns.tags:
        return [*cells, *tags]
    new = dict(zip(reversed(columns.tags), reversed(tags)))
    return [new.get(k, cell) for k, cell in enumerate(cells)]
