"""Tables of word translations: a plain dictionary, or fast_align's or Moses's probabilities."""

import heapq
import html
import math
import re
from collections.abc import Iterator, Sequence, Set
from itertools import product
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import link_keys
from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files import tables
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.kernels.arrays import table
from phraseproj_cp.formats.tokenizers import on_spaces
from phraseproj_cp.model.align.counts import PAIR_COUNT, Counts, no_counts
from phraseproj_cp.model.align.words import form_of, tokens_of


class WordPair(NamedTuple):
    annotated: str
    translation: str
    probability: float


MAX_ENTRIES = 300_000  # past this, the likeliest are kept
_ENTRY_LIFT = 300.0  # of an entry with probability 1
_LEAST_PROBABILITY = 0.01
_EMPTY_WORDS = {"<eps>", "NULL"}
_SEPARATORS = (" ||| ", " @ ", " = ", *tables.OF_SPREADSHEETS)
_NUMBER = re.compile(r"[-+]?(?:[0-9]*[.,])?[0-9]+(e[-+]?[0-9]+)?|-inf", re.IGNORECASE)
_LOGARITHM = re.compile(r"""[ \t,;"]-[0-9][0-9.,]{0,30}(e[-+]?[0-9]+)?[ \t,;"]*$""", re.MULTILINE)
_ESCAPE = re.compile(r"&(?:apos|quot|amp|lt|gt|#124|#91|#93);")  # of Moses's tokeniser
_HEADING_LINES = 3
_MOST_WORDS = 8  # of a phrase in a table


def read_table(source: Source, annotated: Set[str], translation: Set[str]) -> list[WordPair]:
    """A table's entries. Tools differ on which language is first, so the corpus's forms decide."""
    source.require_content()
    entries = heapq.nlargest(
        MAX_ENTRIES, _word_entries(source), key=lambda entry: entry.probability
    )
    pairs = [(form_of(entry.annotated), form_of(entry.translation)) for entry in entries]
    if annotated and not any(annotated & set(pair) and translation & set(pair) for pair in pairs):
        log.warning(
            f"none of the pairs in {source.path} occurs in the corpus. Check its languages, and "
            "that its first two columns are the words"
        )
    straight = sum((left in annotated) + (right in translation) for left, right in pairs)
    crossed = sum((right in annotated) + (left in translation) for left, right in pairs)
    if crossed > straight:
        return [WordPair(right, left, probability) for left, right, probability in entries]
    return entries


def as_counts(entries: Sequence[WordPair]) -> Counts:
    """Counts that list each entry's forms, and its stems, with its best lift."""
    annotated = tokens_of([[entry.annotated for entry in entries]])
    translation = tokens_of([[entry.translation for entry in entries]])
    form_pairs = link_keys(annotated["form"], translation["form"])
    stem_pairs = link_keys(annotated["stem"], translation["stem"])
    keys, rows = np.unique(np.concatenate([form_pairs, stem_pairs]), return_inverse=True)
    lifts = np.zeros(len(keys))
    np.maximum.at(lifts, rows, np.tile([_ENTRY_LIFT * entry.probability for entry in entries], 2))
    return no_counts()._replace(pairs=table(PAIR_COUNT, len(keys), key=keys, listed=lifts))


def _word_entries(source: Source) -> Iterator[WordPair]:
    """The likely entries, word by word. A phrase's probability is shared among its word pairs."""
    for left, right, probability in _rows(source):
        if probability < _LEAST_PROBABILITY or _EMPTY_WORDS.intersection((left, right)):
            continue
        pairs = list(product(on_spaces(left)[:_MOST_WORDS], on_spaces(right)[:_MOST_WORDS]))
        for word, other in pairs:
            yield WordPair(word, other, probability / len(pairs))


class _Dialect(NamedTuple):
    separator: str
    """Empty if spaces separate the cells."""
    has_logarithms: bool
    is_numbered: bool
    """Whether the first column is the row's number, or else its score."""


def _dialect(head: str, found: tables.Separator) -> _Dialect:
    separator = found.sign if found.share > 0.5 else ""  # or else it is a word
    rows = [_cells(text, separator) for text in head.split("\n", 100)[:100] if text.strip(" \t,;")]
    numbered = [
        row for row in rows if len(row) > 2 and _is_number(row[0]) and not _is_number(row[1])
    ]
    is_numbered = 2 * len(numbered) > len(rows)
    first_cells = [row[0].strip() for row in rows if row and _is_number(row[0])]
    leads_with_logarithms = is_numbered and any(cell.startswith("-") for cell in first_cells)
    return _Dialect(separator, bool(_LOGARITHM.search(head)) or leads_with_logarithms, is_numbered)


def _rows(source: Source) -> Iterator[WordPair]:
    """The table's rows. A title and a header may come first, whose errors are passed over."""
    separator, rows = tables.read(source, _SEPARATORS)
    dialect = _dialect(source.head, separator)
    heading_errors: list[InputError] = []
    has_begun = False
    for line, text in rows:
        if text.startswith("# "):
            continue
        try:
            entry = _entry(text.strip(" \t"), dialect)
        except InputError as error:
            if has_begun:
                raise error.at(source.path, line) from None
            heading_errors.append(error.at(source.path, line))
            if len(heading_errors) > _HEADING_LINES:
                raise heading_errors[0] from None
            continue
        if heading_errors and not has_begun:
            log.info(f"{source.path}: the lines before line {line} are taken for a heading")
        has_begun = True
        yield entry
    if heading_errors and not has_begun:
        raise heading_errors[0]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _entry(text: str, dialect: _Dialect) -> WordPair:
    cells = _cells(_ESCAPE.sub(lambda escape: html.unescape(escape[0]), text), dialect.separator)
    if dialect.is_numbered and len(cells) > 2:
        first, *cells = cells
        if _is_number(first) and not first.strip().isdecimal():
            cells.append(first)  # it is the score
    further = [on_spaces(cell) for cell in cells[2:]]
    scores = next(
        (words for words in further if words and all(map(_NUMBER.fullmatch, words))), None
    )
    # Further columns of text are notes; but words between spaces may be a phrase of any length.
    has_notes = further and dialect.separator and dialect.separator in text
    if not scores and (len(cells) == 2 or has_notes):
        return WordPair(cells[0], cells[1], 1.0)
    if scores:  # a phrase table has four; the third is the direct translation probability
        score = float(scores[2 if len(scores) > 2 else 0].replace(",", "."))
        if dialect.has_logarithms and score <= 0:
            return WordPair(cells[0], cells[1], math.exp(score))
        if not dialect.has_logarithms and 0 <= score <= 1.001:
            return WordPair(cells[0], cells[1], score)
    raise InputError(
        f"'{text[:60]}' is not an entry. Give a word, a tab, its translation and, "
        "if you have one, a tab and a probability or its logarithm"
    )


def _cells(text: str, separator: str) -> list[str]:
    """A row's cells. Those of a row without the separator stand between spaces."""
    has_separator = separator and separator in text
    return tables.trimmed(tables.cells(text, separator)) if has_separator else on_spaces(text)
