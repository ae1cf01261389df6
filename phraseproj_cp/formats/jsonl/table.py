"""A table with a text to a row, such as a spreadsheet's CSV. Only `annotate` reads one."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Self

from phraseproj_cp.core.errors import InputError, nearest
from phraseproj_cp.core.files import tables
from phraseproj_cp.core.files.compression import extension_of
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.formats.conll.columns import looks_like_conll
from phraseproj_cp.formats.jsonl.fields import Fields
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.tokenizers import unspaced_script

_HEADING = re.compile(r"(?:[^\W\d][\w.:/()#-]*(?: [\w.:/()#-]+){0,3}(?<![.:]))?")
_TEXT_HEADINGS = ("text", "sentence", "content")
_ROWS_SEEN = 200
_MOST_TITLES = 3  # rows above the header


class _Table(NamedTuple):
    """A file's start."""

    sign: str
    line: int
    """Of the header."""
    headings: list[str]
    rows: list[list[str]]

    def columns_of_prose(self) -> list[str]:
        def is_prose(cell: str) -> bool:
            return " " in cell or (len(cell) > 4 and bool(unspaced_script(cell)))

        with_letters = [
            [cell if any(map(str.isalpha, cell)) else "" for cell in row] for row in self.rows
        ]
        return [
            heading
            for heading, cells in zip(self.headings, zip(*with_letters))
            if 2 * sum(map(is_prose, cells)) > sum(map(bool, cells))
        ]


def _rows(lines: Iterable[str], sign: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each after its first line. A quoted cell may have several."""
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=sign, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"this row cannot be read ({error}). Check its quotes", line=line - 1
        ) from None


def _is_named_so(source: Source) -> bool:
    return extension_of(source.path) in (".csv", ".tsv")


def _table_in(source: Source) -> _Table | None:
    """The table that a file starts with, if it has a header and rows of that width."""
    lines = source.head.split("\n", 5000)[:5000]
    sign = tables.separator_of([line[:1000] for line in lines if line.strip()]).sign or ","
    rows: list[tuple[int, list[str]]] = []
    with suppress(InputError):  # reported when the records are read
        rows.extend(islice(_rows(lines, sign), _ROWS_SEEN))
    is_named_so = _is_named_so(source)
    widths = Counter(len(tables.trimmed(cells)) for _, cells in rows)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    for index, (line, cells) in enumerate(rows[: _MOST_TITLES + 1]):
        headings, below = tables.trimmed(cells), [row for _, row in rows[index + 1 :]]
        is_header = len(headings) >= width and all(map(_HEADING.fullmatch, headings))
        if len(headings) == 1:
            is_header &= is_named_so and " " not in headings[0]
        elif not is_named_so:
            is_header &= not tables.is_in_prose(sign, lines[line - 1])
        fitting = [row for row in below if len(row) == len(cells)]
        most_misfits = len(below) // 2 if is_named_so else min(len(below) - 1, 1)
        if is_header and len(below) - len(fitting) <= most_misfits:
            return _Table(sign, line, headings, fitting)
    return None


def _text_column(table: _Table, named: str | None) -> str:
    if named and named not in table.headings:
        raise InputError(f"the table has no column '{named}'. {nearest(named, table.headings)}")
    usual = [heading for heading in table.headings if heading.lower() in _TEXT_HEADINGS]
    is_surely_a_header = len(table.headings) > 1  # a lone word may be the first text
    found = [named] if named else usual or (table.columns_of_prose() if is_surely_a_header else [])
    if len(found) != 1:
        raise InputError(
            f"this is a table with the columns {', '.join(table.headings)}. Name the one that has "
            "the text, with --fields text=NAME. If each line is a text, pass "
            "--annotated-format text"
        )
    return found[0]


@dataclass(frozen=True)
class TableReader(JsonLinesReader):
    """Each row is a record, whose fields are named by the header."""

    name = "table"
    roles = ("annotated",)

    sign: str = ","
    header_line: int = 1
    keys: Sequence[str] = ()

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        table = _table_in(source) if options.is_own_text else None
        if table is None:
            return False
        is_plain_table = _is_named_so(source) and not looks_like_conll(source.head, options)
        return bool(options.fields or table.columns_of_prose() or is_plain_table)

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        table = _table_in(source)
        if not (table and options.is_own_text):
            raise InputError("only annotate reads a table of texts, and that needs a header row")
        text = table.headings.index(_text_column(table, Fields.parse(options.fields).text))
        keys: list[str] = []
        for index, heading in enumerate(table.headings):
            is_taken = heading in ("", "text", "tokens", "spans", *keys)
            keys.append("text" if index == text else f"column{index + 1}" if is_taken else heading)
        return replace(cls(options), sign=table.sign, header_line=table.line, keys=tuple(keys))

    def records(self, source: Source) -> Iterator[Raw]:
        try:
            for line, cells in _rows((text for _, text in source.lines()), self.sign):
                record = dict(zip(self.keys, cells))
                if line > self.header_line and any(cells[len(self.keys) :]):
                    message = (
                        f"this row has too many cells. Put one that has '{self.sign}' in quotes"
                    )
                    raise InputError(message, source.path, line)
                if line > self.header_line and record.get("text"):
                    yield line, json.dumps(record, ensure_ascii=False)
        except InputError as error:
            raise error.at(source.path, 1) from None
