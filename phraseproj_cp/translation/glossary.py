"""`--glossary`: terms, each with its translation or with none, which keeps it as it is."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files import tables
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.languages import base_language, language_named
from phraseproj_cp.core.sentence import Span

_SEPARATORS = ("=>", "->", "→", *tables.OF_SPREADSHEETS, "=", "|")
_HEADING_LINES = 3  # a title may stand above the headings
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
        self.terms = list(translations)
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

    def matched(self, texts: Iterable[str]) -> tuple[int, int]:
        """How many terms the texts have; and how many more they have only without a capital."""
        caseless = Glossary(dict.fromkeys(term.lower() for term in self.terms))
        written = {text[slice(*place)] for text in texts for place, _ in caseless.find(text)}
        seen = {_key(words) for words in written}
        found = {_key(words) for words in written if self._wanted(_key(words), words)}
        return (
            sum(len(self._entries[key]) for key in found),
            sum(len(self._entries.get(key, ())) for key in seen - found),
        )

    def _wanted(self, key: Key, written: str) -> str | None:
        for term, translation in self._entries.get(key, ()):
            if term == term.lower() or written != written.lower():
                return translation or written
        return None


def read_glossary(path: str, languages: tuple[str, str]) -> Glossary:
    """A term to a line, and after a separator its translation. Headings may name the columns."""
    with Source(path) as source:
        separator, lines = tables.read(source, _SEPARATORS)
        rows = list(lines)
    all_cells = [
        [" ".join(cell.split()) for cell in tables.trimmed(tables.cells(text, separator.sign))]
        for _, text in rows
    ]
    headings = _headings(rows, all_cells, languages, path)
    if not (headings or separator.is_stated):
        _require_plain_separator(rows, separator, path)
    first = headings.row + 1 if headings else 0
    translations: dict[str, str | None] = {}
    for (number, _), cells in zip(rows[first:], all_cells[first:]):
        if headings:
            cells = ["".join(cells[k : k + 1]) for k in (headings.term, headings.translation)]
        term, translation, *more = [*cells, "", ""]
        if fault := _fault(term, translation or None, more, translations):
            raise InputError(fault, path, number)
        translations[term] = translation or None
    if not translations:
        raise InputError("this glossary has no term. Write one to a line", path, 1)
    glossary = Glossary(translations)
    glossary.fits_any_language |= bool(headings and headings.name_languages)
    return glossary


class _Headings(NamedTuple):
    row: int
    term: int
    translation: int
    name_languages: bool


def _headings(
    rows: Sequence[tables.TableRow],
    all_cells: list[list[str]],
    languages: tuple[str, str],
    path: str,
) -> _Headings | None:
    """The row that names the two columns, if there is one. Other languages' are refused."""
    origin, to = languages
    for index, cells in enumerate(all_cells[:_HEADING_LINES]):
        of_origin, of_to = _language_column(cells, origin), _language_column(cells, to)
        term = _word_column(cells, _TERM_HEADINGS) if of_origin is None else of_origin
        translation = _word_column(cells, _TRANSLATION_HEADINGS) if of_to is None else of_to
        if term is not None and translation is not None:
            return _Headings(index, term, translation, of_to is not None)
        named = [cell for cell in cells if language_named(cell)]
        if named and (term, translation) != (None, None) and _are_headings(cells):
            lacking = origin if term is None else to
            raise InputError(
                f"its columns are headed {', '.join(cells)}, and none is for '{lacking}'. Add "
                "one, or give another glossary. If this line is a term, head the columns 'term' "
                "and 'translation'",
                path,
                rows[index].line,
            )
    return None


def _are_headings(cells: list[str]) -> bool:
    words = _TERM_HEADINGS | _TRANSLATION_HEADINGS
    return sum(cell.lower() in words or bool(language_named(cell)) for cell in cells) > 1


def _language_column(cells: list[str], code: str) -> int | None:
    """The column that has the very code; or else its language, with no other country."""
    exact = (k for k, cell in enumerate(cells) if cell.lower().replace("_", "-") == code.lower())
    named = {k: language_named(cell) for k, cell in enumerate(cells)}
    general = (k for k, heading in named.items() if heading == base_language(code))
    regional = (k for k, heading in named.items() if heading and heading.startswith(f"{code}-"))
    return next(chain(exact, general, regional), None)


def _word_column(cells: list[str], words: set[str]) -> int | None:
    return next((k for k, cell in enumerate(cells) if cell.lower() in words), None)


def _require_plain_separator(
    rows: Sequence[tables.TableRow], separator: tables.Separator, path: str
) -> None:
    """Refuse a sign that could as well be part of a name, as in "Acme, Inc."."""
    sign = separator.sign
    for number, text in rows:
        is_divided = len(tables.trimmed(tables.cells(text, sign))) > 1
        is_like_prose = sign == "," and tables.is_in_prose(sign, text)
        if is_divided and (is_like_prose or separator.share < 0.5):
            raise InputError(
                f"'{text.strip()[:60]}' may be one term, or a term and its translation. For one "
                "term, put it in double quotes. For two, put a tab between them, or "
                f"head the columns term{sign}translation",
                path,
                number,
            )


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
