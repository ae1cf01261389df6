"""Finding the separator, the token column and the tag columns of a CoNLL file."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files import tables
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.conll.words import UPOS_TAGS, Rows
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.tags import TAG

DOCSTART = "-DOCSTART-"


_COMMENT = ("# ", "## ")
_NUMBER = re.compile(r"[0-9]+([-.][0-9]+)?")
_TAG_HEADING = re.compile(
    r"(?i)(gold|ner?|bio|iob)?[-_ ]?(tags?|labels?|slots?|ner|bio|iob2?|entity)"
)
_TOKEN_HEADING = re.compile(r"(?i)(tokens?|words?|form|text)")
_ROWS_SEEN, _ROWS_GLANCED = 5000, 600


class ColumnLayout(NamedTuple):
    separator: str = ""
    """A comma or semicolon; if empty, tabs on a line that has any, or else spaces."""
    width: int = 2
    token: int = 0
    tags: tuple[int, ...] = (1,)
    schemes: tuple[str, ...] = ("IOB2",)
    numbered: bool = False
    """The first column counts the tokens, so that a row 2-3 or 2.1 is no token."""
    sentence: int | None = None
    """A column of ids, in which a new one starts a sentence."""

    facts: tuple[tuple[int, str], ...] = ()
    """The columns that say one thing of a whole sentence, such as its intent, with their names."""
    kind: str = "ner"
    """Of the tags, as `Format.tag_kind` says it."""
    headings: tuple[str, ...] = ()
    filled: tuple[int, ...] = ()
    """The columns that hold something at the file's start."""

    @property
    def is_table(self) -> bool:
        """Whether it is a data frame's file, and not CoNLL proper."""
        return bool(self.separator or (self.headings and self.sentence is not None))

    def cells(self, line: str) -> list[str]:
        row = cells(line, self.separator)
        lacks_token = line[0] == " " and self.token == 0 and len(row) == self.width - 1
        if lacks_token and self.tags and self.has_tags(["", *row]):
            return ["", *row]  # the token is a space
        return row

    def has_tags(self, row: list[str]) -> bool:
        """Whether the row has a tag in each column of tags."""
        for column, scheme in zip(self.tags, self.schemes):
            if column >= len(row) or not (row[column] == "O" or tags.is_tag(row[column], scheme)):
                return False
        return True

    def is_comment(self, line: str) -> bool:
        """`#` starts a comment, unless the line is a row whose token starts with it."""
        if line[0] != "#":
            return False
        if self.token > 0 or (line.startswith(_COMMENT) and not self.tags):
            return True
        row = cells(line, self.separator)
        prose = line.startswith(_COMMENT) and "\t" not in line
        if len(row) == self.width and "\t" in line and not line.startswith(_COMMENT):
            return False
        if len(row) != self.width and (prose or not self.tags):
            return True
        return not self.has_tags(row)

    def is_header(self, line: str) -> bool:
        prose = line.startswith(_COMMENT) and "\t" not in line
        return not prose and _is_header(cells(line, self.separator), self.tags)

    def is_title(self, block: str) -> bool:
        """Whether a block is a line or two with no tag, in a file whose rows have tags."""
        rows = [cells(line, self.separator) for line in block.split("\n")]
        tagged = any(TAG.fullmatch(cell) for row in rows for cell in row)
        tagged |= any(len(row) == self.width and self.has_tags(row) for row in rows)
        return bool(self.tags) and len(rows) <= 2 and not tagged and block[0] not in "#-"


def cells(line: str, separator: str) -> list[str]:
    """A line's cells. With no `separator`, they stand between tabs, or else between spaces."""
    line = line.rstrip(" \t")
    if separator:
        return [cell.lstrip(" ") for cell in tables.cells(line, separator)]
    if "\t" in line:
        row = line.split("\t")
        if " " in line:
            row = [cell.strip(" ") for cell in row]
        if line[0] == '"' and all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in row):
            return tables.cells("\t".join(row), "\t")  # a spreadsheet's export
        return row
    return [cell for cell in line.split(" ") if cell]


def _is_header(row: list[str], tagged: tuple[int, ...]) -> bool:
    """Whether a row names its columns. `tagged` are those that hold tags in other rows."""
    heads = [row[k] for k in tagged if 0 < k < len(row)]
    if any(map(_TAG_HEADING.fullmatch, heads)):
        return True
    untagged = heads and not any(map(TAG.fullmatch, heads))
    return bool(untagged) and any(map(_TOKEN_HEADING.fullmatch, row))


def _column(rows: Rows, number: int) -> list[str]:
    return [row[number] for row in rows if len(row) > max(number, 1)]


def _table(head: str) -> tuple[str, Rows, list[int]]:
    """The separator, the rows, and the columns of tags."""
    lines = [line[:1000] for line in head.split("\n")[:_ROWS_SEEN] if line.strip(" \t")]
    lines = [line for line in lines if not line.startswith(DOCSTART)]
    lines = [line for line in lines if line[0] != "#"] or lines
    sign, share, is_stated = tables.separator_of(lines)
    if sign in tables.OF_SPREADSHEETS and share > 0.5:
        rows, tag_columns = _rows_and_tags(lines[is_stated:], sign)
        if tag_columns:  # or else the signs are those of prose
            return sign, rows, tag_columns
    return "", *_rows_and_tags(lines, "")


def _rows_and_tags(lines: list[str], separator: str) -> tuple[Rows, list[int]]:
    rows = [cells(line, separator) for line in lines if line.strip(separator + " \t")]
    tag_counts = Counter(
        column
        for row in rows
        if len(row) > 1
        for column, cell in enumerate(row)
        if TAG.fullmatch(cell)
    )
    tag_columns = sorted(column for column in tag_counts if 2 * tag_counts[column] >= len(rows))
    return rows, tag_columns or _dense_labels(rows, tag_counts)


def _dense_labels(rows: Rows, tagged: Counter[int]) -> list[int]:
    """The last column, if it holds bare labels on most tokens and O on some."""
    last = max(map(len, rows), default=0) - 1
    labels = sum(bool(tags.BARE.fullmatch(cell)) for cell in _column(rows, last))
    return [last] if 5 * tagged[last] >= len(rows) > 0 and labels >= 0.9 * len(rows) else []


def _is_numbering(rows: Rows, column: int) -> bool:
    """Whether a column counts the tokens."""
    numbers = sum(len(row) > column + 1 and bool(_NUMBER.fullmatch(row[column])) for row in rows)
    return numbers > 0.9 * len(rows)


def _is_id(rows: Rows, column: int) -> bool:
    """Whether a column names sentences: a value follows itself, or stands only in a first row."""
    pairs = list(pairwise(_column(rows, column)))
    return 2 * sum(after in (before, "") for before, after in pairs) >= max(len(pairs), 1)


def is_tagged(head: str) -> bool:
    """Whether a file's start is rows with a column of tags."""
    _, rows, tagged = _table(head)
    return bool(tagged) and _share_tagged(rows, tagged[-1]) >= 0.9


def _share_tagged(rows: Rows, k: int) -> float:
    column = _column(rows, k)
    scheme = tags.scheme_of([column])
    return sum(tags.is_tag(cell, scheme) for cell in column) / len(rows)


def looks_like_conll(head: str, options: ReadOptions) -> bool:
    if not (options.tokens_only or options.may_be_text):
        _, _, tag_columns = _table(head)
        return bool(tag_columns)
    _, rows, tag_columns = _table("\n".join(head.split("\n", _ROWS_GLANCED)[:_ROWS_GLANCED]))
    # Plain text is possible too, and "O" and "I" are words, so every row must be like the others.
    widths = Counter(map(len, rows))
    if not rows or max(widths.values()) < 0.9 * len(rows):
        return False
    if tag_columns:
        last = tag_columns[-1]
        return last > 0 and _share_tagged(rows, last) >= 0.9 and (len(rows) > 1 or "\t" in head)
    if len(rows) > 1 and "\t" in head and _is_numbering(rows, 0):
        return not all(" " in row[-1] for row in rows)  # or else they are numbered sentences
    blocks = len(re.findall(r"\S[ \t]*\n[ \t]*\n", head[:10_000].rstrip())) + 1
    rows_per_block = len(re.findall(r"(?m)^.*\S", head[:10_000])) / blocks
    return _has_a_word_to_a_row(rows, "\t" in head) and blocks > 1 and 2 <= rows_per_block < 200


def _has_a_word_to_a_row(rows: Rows, has_tabs: bool) -> bool:
    """Whether each row is a word, alone or with codes such as its part of speech."""
    if len(set(map(len, rows))) > 1 or not all(rows):
        return False
    if len(rows[0]) == 1:
        return sum(len(row[0]) for row in rows) < 8 * len(rows)
    if has_tabs:
        return not any(" " in cell for row in rows for cell in row)
    return all(row[-1].isascii() and row[-1] == row[-1].upper() for row in rows) and (
        2 * sum(row[-1].isalpha() for row in rows) > len(rows)
    )


def find_columns(head: str, options: ReadOptions) -> ColumnLayout:
    """The columns of a file, from its start and the flags."""
    separator, rows, tag_like = _table(head)
    usual_width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    width = max(usual_width, *(column + 1 for column in tag_like), 1)
    for flag, column in (("token", options.token_column), ("tag", options.tag_column)):
        if column and column > width:
            raise InputError(f"--{flag}-column {column}: the rows have only {width} columns")
    tag_columns, kind = _layer_columns(rows, tag_like), "ner"
    if options.tag_column:
        if [options.tag_column - 1] != tag_columns[-1:]:
            kind = "tag"
        tag_columns = [options.tag_column - 1]
    elif not (tag_columns or options.tokens_only or options.may_be_text):
        raise InputError(
            "no column holds tags. Name the right one with --tag-column N (and --token-column N)"
        )
    headings, rows = _without_header(rows, tuple(tag_columns))
    if tag_columns and UPOS_TAGS.issuperset(_column(rows, tag_columns[0])):
        kind = "upos"
    if options.token_column:
        token = options.token_column - 1
    else:
        token = _token_column(rows, headings, width, tag_columns)
    id_columns = [
        k for k in range(width) if k != token and k not in tag_columns and _is_id(rows, k)
    ]
    return ColumnLayout(
        separator=separator,
        width=width,
        token=token,
        tags=tuple(tag_columns),
        schemes=tuple(tags.scheme_of([_column(rows, k)]) for k in tag_columns),
        numbered=token > 0 and 2 * sum(row[0].isdigit() for row in rows if row) > len(rows),
        sentence=max((k for k in id_columns if k < token), default=None),
        facts=tuple(
            (k, headings[k] if k < len(headings) else f"column{k + 1}")
            for k in id_columns
            if k > token
        ),
        kind=kind,
        headings=tuple(headings),
        filled=filled_columns(rows, width),
    )


def filled_columns(rows: Rows, width: int) -> tuple[int, ...]:
    return tuple(k for k in range(width) if set(_column(rows, k)) - {"", "_"})


def _layer_columns(rows: Rows, tag_like: list[int]) -> list[int]:
    """Of the columns that look like tags, those with tags such as B-PER; or else the last."""
    used = [k for k in tag_like if any(cell[1:2] == "-" for cell in _column(rows, k))]
    used = used or tag_like[-1:]
    if not used:
        return []
    # A layer may be so sparse that the file's start has nothing but O in it.
    blank = [k for k in tag_like if k > used[0] and set(_column(rows, k)[3:]) == {"O"}]
    return sorted({*used, *blank})


def _without_header(rows: Rows, tag_columns: tuple[int, ...]) -> tuple[list[str], Rows]:
    """The headings, if one of the first rows has them; and the rows below that."""
    for number, row in enumerate(rows[:3]):
        if _is_header(row, tag_columns):
            return row, rows[number + 1 :]
    return [], rows


def _token_column(rows: Rows, headings: list[str], width: int, tagged: list[int]) -> int:
    """The column with a heading such as `token`, or else the first with no numbers or ids."""
    others = [k for k in range(width) if k not in tagged] or [0]
    named = [k for k in others if k < len(headings) and _TOKEN_HEADING.fullmatch(headings[k])]
    words = [k for k in others if not _is_numbering(rows, k)]
    return (named or [k for k in words if not _is_id(rows, k)] or words or others)[0]
