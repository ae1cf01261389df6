"""Tables as people save or type them: finding the separator, and cutting a line into cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source, require_utf8

OF_SPREADSHEETS = (";", ",")
_STATED = re.compile("sep=(.)")  # a first line that names the separator, as Excel reads it
_NO_SEPARATOR = re.compile(r'(?<![^\t,;]) *"(?:[^"]|"")*"(?= *(?:[,;]|$))|(?<=\d),(?=\d)')
_LINES_SEEN = 5000
_LONGEST_QUOTED = 100_000  # characters; `csv` refuses a longer cell


class Separator(NamedTuple):
    sign: str
    """Empty if the lines have none."""
    share: float = 1.0
    """Of the lines that have it."""
    is_stated: bool = False


class TableRow(NamedTuple):
    line: int
    text: str


def separator_of(lines: Sequence[str], signs: Iterable[str] = OF_SPREADSHEETS) -> Separator:
    """The tab, if any line has one. Or else the sign that divides the most lines.

    A sign in a quoted cell, or a comma in a number, divides nothing. Of two that divide as many
    lines, one that no space follows wins, and then the earlier.
    """
    if lines and (stated := _STATED.fullmatch(lines[0].strip())):
        return Separator(stated[1], is_stated=True)
    bare = [_NO_SEPARATOR.sub("x", line) if '"' in line or "," in line else line for line in lines]
    if any("\t" in line.strip(" \t") for line in bare):
        return Separator("\t")

    def evidence(sign: str) -> tuple[int, int]:
        divided = [line for line in bare if sign in line]
        return len(divided), sum(not is_in_prose(sign, line) for line in divided)

    best = max(signs, key=evidence)
    count, _ = evidence(best)
    return Separator(best, count / len(lines)) if count else Separator("")


def is_in_prose(sign: str, line: str) -> bool:
    """Whether a comma or a semicolon has a space after it, as one inside a name or a phrase has."""
    return sign in OF_SPREADSHEETS and f"{sign} " in _NO_SEPARATOR.sub("x", line).rstrip()


def cells(line: str, sign: str) -> list[str]:
    """A line's cells. A quotation mark that encloses no cell is a character like any other."""
    sign = sign or "\t"  # which no line has
    plain = line.split(sign)
    if '"' in line and len(sign) == 1 and len(line) < _LONGEST_QUOTED:
        with suppress(csv.Error):
            quoted = next(csv.reader([line], delimiter=sign, skipinitialspace=True, strict=True))
            if sign != "\t" or len(quoted) == len(plain):  # no cell holds a tab
                return quoted
    return plain


def trimmed(row: Sequence[str]) -> list[str]:
    """The cells without spaces around them, and without the empty ones at the end."""
    kept = [cell.strip(" \t") for cell in row]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def read(source: Source, signs: Iterable[str]) -> tuple[Separator, Iterator[TableRow]]:
    """A file's separator, by its start; and its lines that hold anything."""
    first_lines = islice(filter(_is_filled, source.head.split("\n")), _LINES_SEEN)
    separator = separator_of([line[:1000] for line in first_lines], signs)
    return separator, islice(_rows(source), 1 if separator.is_stated else 0, None)


def _is_filled(line: str) -> bool:
    return bool(line.strip(' \t,;"')) and not line.startswith("```")


def _rows(source: Source) -> Iterator[TableRow]:
    for number, line in source.lines():
        if _is_filled(line):
            try:
                require_utf8(line)
            except InputError as error:
                raise error.at(source.path, number) from None
            yield TableRow(number, line)
