"""Finding the separator, the token column and the tag column of a CoNLL file."""

import csv
import re
from collections import Counter
from typing import NamedTuple

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.tags import TAG

DOCSTART = "-DOCSTART-"

_NUMBER = re.compile(r"[0-9]+([-.][0-9]+)?")
_HEADINGS = re.compile(r"(?i)(gold|ner?|bio|iob)?[-_ ]?(tags?|labels?|slots?|ner|bio|iob2?|entity)")
_ROWS_SEEN = 5000


class Columns(NamedTuple):
    separator: str
    """A comma or semicolon; if empty, tabs on a line that has any, or else spaces."""
    width: int
    token: int
    tag: int | None

    def is_comment(self, line: str) -> bool:
        """`#` starts a comment, unless the line is a row whose token starts with it."""
        if line[0] != "#":
            return False
        if self.token > 0 or (line.startswith("# ") and self.tag is None):
            return True
        row = cells(line, self.separator)
        if len(row) != self.width:
            return True
        return not (self.tag is None or "\t" in line or TAG.fullmatch(row[self.tag]))

    def is_header(self, line: str) -> bool:
        row = cells(line, self.separator)
        return any(map(_HEADINGS.fullmatch, row[self.tag :][:1] if self.tag else ()))

    def is_title(self, block: str) -> bool:
        """A line or two of words with no tag, in a file whose rows have tags."""
        lines = block.split("\n")
        tagged = any(TAG.fullmatch(cell) for line in lines for cell in cells(line, self.separator))
        return self.tag is not None and len(lines) <= 2 and not tagged and block[0] not in "#-"


def cells(line: str, separator: str) -> list[str]:
    line = line.rstrip(" \t")
    if separator:
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error as error:
            raise InputError(f"cannot split this row: {error}. Use tabs between columns") from None
    if "\t" in line:
        row = [cell.strip(" ") for cell in line.split("\t")]
        if line[0] == '"' and all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in row):
            return [cell[1:-1].replace('""', '"') for cell in row]  # a spreadsheet's export
        return row
    return [cell for cell in line.split(" ") if cell]


def _table(head: str) -> tuple[str, list[list[str]], list[int]]:
    """The first separator that yields columns of tags, the rows, and those columns."""
    lines = [line[:1000] for line in head.split("\n")[:_ROWS_SEEN] if line.strip(" \t")]
    lines = [line for line in lines if not line.startswith(DOCSTART)]
    lines = [line for line in lines if line[0] != "#"] or lines
    tables = []
    for separator in ("", ",", ";"):
        rows = [cells(line, separator) for line in lines if line.strip(separator + " \t")]
        tagged = Counter(
            k for row in rows if len(row) > 1 for k, c in enumerate(row) if TAG.fullmatch(c)
        )
        tables.append((separator, rows, sorted(k for k in tagged if 2 * tagged[k] >= len(rows))))
    return next((table for table in tables if table[2]), tables[0])


def _is_numbering(rows: list[list[str]], column: int) -> bool:
    numbers = sum(len(row) > column + 1 and bool(_NUMBER.fullmatch(row[column])) for row in rows)
    return numbers > 0.9 * len(rows)


def looks_like_conll(head: str, options: Options) -> bool:
    _, rows, tagged = _table(head)
    if not (options.tokens_only or options.may_be_text):
        return bool(tagged)
    # Plain text is possible too, and "O" and "I" are words, so every row must be like the others.
    widths = Counter(map(len, rows))
    if not rows or widths.most_common(1)[0][1] < 0.9 * len(rows):
        return False
    if tagged:
        marked = sum(bool(TAG.fullmatch(row[tagged[-1]])) for row in rows if len(row) > tagged[-1])
        return tagged[-1] > 0 and marked >= 0.9 * len(rows) and (len(rows) > 1 or "\t" in head)
    if len(rows) > 1 and "\t" in head and _is_numbering(rows, 0):
        return True
    blocks = len(re.findall(r"\S[ \t]*\n[ \t]*\n", head[:10_000].rstrip())) + 1
    short = sum(len(row[0]) for row in rows) < 8 * len(rows)
    one_token = set(widths) == {1} and short
    return one_token and blocks > 1 and 2 * blocks <= len(head[:10_000].split()) < 200 * blocks


def find_columns(head: str, options: Options) -> Columns:
    separator, rows, tagged = _table(head)
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    width = max(width, *(k + 1 for k in tagged), 1)
    for flag, column in (("token", options.token_column), ("tag", options.tag_column)):
        if column and column > width:
            raise InputError(f"--{flag}-column {column}: the rows have only {width} columns")
    used = [k for k in tagged if any(len(r) > k and r[k][1:2] == "-" for r in rows)] or tagged[-1:]
    if options.tag_column:
        used = [options.tag_column - 1]
    elif len(used) != 1 and not options.tokens_only:
        found = (
            f"columns {' and '.join(str(k + 1) for k in used)} all hold"
            if used
            else "no column holds"
        )
        raise InputError(
            f"{found} tags. Name the right one with --tag-column N (and --token-column N)"
        )
    tag = used[-1] if used else None
    others = [k for k in range(width) if k != tag] or [0]
    token = next((k for k in others if not _is_numbering(rows, k)), others[0])
    return Columns(separator, width, (options.token_column or token + 1) - 1, tag)
