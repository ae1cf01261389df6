"""`--glossary`: terms, each with its translation or with none, which keeps it as it is."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping

import regex

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats.files.source import Source, require_utf8
from phraseproj_cp.translators.languages import base_language, english_name

# In the order in which they are looked for. A comma is the likeliest to be part of a term.
_SEPARATORS = ("\t", "=>", "->", "→", "=", "|", ";", ",")
_TERM_HEADINGS = {"term", "source", "original", "from"}
_TRANSLATION_HEADINGS = {"translation", "target", "to"}
_MOST_CHARACTERS = 200  # of a term
# What a term is matched by: a word, or one character of anything else or of an unspaced script.
_SPACED = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_UNIT = regex.compile(rf"(?V1){_SPACED}+|\S")

Key = tuple[str, ...]


def _key(text: str) -> Key:
    return tuple(map(_folded, _UNIT.findall(text)))


def _folded(unit: str) -> str:
    return unicodedata.normalize("NFC", unit.casefold()).replace("’", "'")


class Glossary:
    """Finds terms as whole words. One with a capital is a name, and matches only with one."""

    def __init__(self, translations: Mapping[str, str | None]) -> None:
        self.fits_any_language = not any(translations.values())
        """Whether its file may serve several: it only keeps terms, or has a column for each."""
        self._entries: dict[Key, list[tuple[str, str | None]]] = {}
        for term, translation in sorted(translations.items()):  # capitals sort first
            if key := _key(term):
                self._entries.setdefault(key, []).append((term, translation))
        self._starts = {key[:size] for key in self._entries for size in range(1, len(key) + 1)}

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        """Each term's place and how it is to be written, from the left and the longest first."""
        units = list(_UNIT.finditer(text)) if self._entries else []
        folded = tuple(_folded(unit[0]) for unit in units)
        first = 0
        while first < len(units):
            longest = first
            while longest < len(units) and folded[first : longest + 1] in self._starts:
                longest += 1
            for past in range(longest, first, -1):
                start, end = units[first].start(), units[past - 1].end()
                if wanted := self._wanted(folded[first:past], text[start:end]):
                    yield (start, end), wanted
                    first = past - 1
                    break
            first += 1

    def _wanted(self, key: Key, written: str) -> str | None:
        for term, translation in self._entries.get(key, ()):
            if term == term.lower() or written != written.lower():
                return translation or written
        return None


def read_glossary(path: str, languages: tuple[str, str]) -> Glossary:
    """A term to a line, and after a separator its translation. Headings may name the columns."""
    rows = _rows(path)
    origin, to = ({code.lower(), english_name(base_language(code)).lower()} for code in languages)
    is_by_language = False
    for index, (_, cells) in enumerate(rows[:3]):  # a title may stand above the headings
        heads = [cell.lower() for cell in cells]
        columns = [
            _column(heads, origin, _TERM_HEADINGS),
            _column(heads, to, _TRANSLATION_HEADINGS),
        ]
        if None not in columns:
            is_by_language = not to.isdisjoint(heads)
            rows = [
                (number, [cell for k in columns for cell in own[k:][:1]])
                for number, own in rows[index + 1 :]
            ]
            break
    translations: dict[str, str | None] = {}
    for number, cells in rows:
        term, translation, *more = [*cells, "", ""]
        if fault := _fault(term, translation or None, more, translations):
            raise InputError(fault, path, number)
        translations[term] = translation or None
    if not translations:
        raise InputError("this glossary has no term. Write one to a line", path, 1)
    glossary = Glossary(translations)
    glossary.fits_any_language |= is_by_language
    return glossary


def _rows(path: str) -> list[tuple[int, list[str]]]:
    """The cells of each line that has any, after its number."""
    with Source(path) as source:
        lines = [
            (number, line)
            for number, line in source.lines()
            if line.strip(' \t;,"') and not line.startswith("```")
        ]
    for number, line in lines:
        try:
            require_utf8(line)
        except InputError as error:
            raise error.at(path, number) from None
    if stated := re.fullmatch("sep=(.)", lines[0][1] if lines else ""):  # as Excel writes it
        return [(number, _cells(line, stated[1])) for number, line in lines[1:]]
    unquoted = "\n".join(re.sub('"[^"]*"', "", line) for _, line in lines)
    separator = next((own for own in _SEPARATORS if own in unquoted), "\t")
    return [(number, _cells(line, separator)) for number, line in lines]


def _column(heads: list[str], of_language: set[str], general: set[str]) -> int | None:
    """The column that is headed by its language, or else by a general word."""
    found = (k for names in (of_language, general) for k, head in enumerate(heads) if head in names)
    return next(found, None)


def _cells(line: str, separator: str) -> list[str]:
    """A line's cells, without the empty ones at its end."""
    if len(separator) > 1 or len(line) > 4 * _MOST_CHARACTERS:
        cells = line.split(separator)
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = [" ".join(cell.split()) for cell in cells]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _fault(
    term: str, translation: str | None, more: list[str], earlier: Mapping[str, str | None]
) -> str | None:
    if any(more) or not term:
        return (
            "a line needs a term, and at most one translation. Put a tab between the two, or head "
            "their columns 'term' and 'translation'"
        )
    if max(len(term), len(translation or "")) > _MOST_CHARACTERS:
        return f"a term is limited to {_MOST_CHARACTERS} characters. Shorten it"
    if earlier.get(term, translation) != translation:
        return f"'{term}' has another translation further up. Keep one"
    return None
