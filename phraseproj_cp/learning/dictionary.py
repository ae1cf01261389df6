"""Tables of word translations: a plain dictionary, or fast_align's or Moses's probabilities."""

import csv
import heapq
import html
import math
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress

import numpy as np

from phraseproj_cp.align.counts import PAIR_COUNT, Counts, nothing
from phraseproj_cp.align.words import form_of, tokens_of
from phraseproj_cp.data.batch import link_keys
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.formats.files.source import Source, require_utf8
from phraseproj_cp.kernels.arrays import table
from phraseproj_cp.tokenizers import on_spaces

Entry = tuple[str, str, float]  # annotated word, translation word, probability

MAX_ENTRIES = 300_000  # past this, the likeliest are kept
_ENTRY_LIFT = 300.0  # of an entry with probability 1
_LEAST_PROBABILITY = 0.01
_EMPTY_WORDS = {"<eps>", "NULL"}
_SEPARATORS = (" ||| ", "\t", " @ ", " = ", ";", ",")
_NUMBER = re.compile(r"[-+]?(?:[0-9]*[.,])?[0-9]+(e[-+]?[0-9]+)?|-inf", re.IGNORECASE)
_LOGARITHM = re.compile(r"""[ \t,;"]-[0-9][0-9.,]{0,30}(e[-+]?[0-9]+)?[ \t,;"]*$""", re.MULTILINE)
_ESCAPE = re.compile(r"&(?:apos|quot|amp|lt|gt|#124|#91|#93);")  # of Moses's tokeniser
_HEADING_LINES = 3


def read_table(source: Source, annotated: Set[str], translation: Set[str]) -> list[Entry]:
    """Tools differ on which language comes first, so the corpus's own word forms decide."""
    source.require_content()
    entries = heapq.nlargest(MAX_ENTRIES, _entries(source), key=lambda entry: entry[2])
    forms = [(form_of(a), form_of(b)) for a, b, _ in entries]
    straight = sum((a in annotated) + (b in translation) for a, b in forms)
    crossed = sum((b in annotated) + (a in translation) for a, b in forms)
    if annotated and not any({a, b} & annotated and {a, b} & translation for a, b in forms):
        log.warning(
            f"none of the pairs in {source.path} occurs in the corpus. Check its languages, and "
            "that its first two columns are the words"
        )
    return [(b, a, p) for a, b, p in entries] if crossed > straight else entries


def as_counts(entries: Sequence[Entry]) -> Counts:
    a, b = (tokens_of([[str(entry[side]) for entry in entries]]) for side in (0, 1))
    listed = np.concatenate([link_keys(a[view], b[view]) for view in ("form", "stem")])
    keys, rows = np.unique(listed, return_inverse=True)
    lifts = np.zeros(len(keys))
    np.maximum.at(lifts, rows, np.tile([_ENTRY_LIFT * entry[2] for entry in entries], 2))
    return nothing()._replace(pairs=table(PAIR_COUNT, len(keys), key=keys, listed=lifts))


def _entries(source: Source) -> Iterator[Entry]:
    for a, b, probability in _rows(source):
        if probability >= _LEAST_PROBABILITY and not _EMPTY_WORDS.intersection((a, b)):
            left, right = on_spaces(a)[:8], on_spaces(b)[:8]
            yield from ((x, y, probability / (len(left) * len(right))) for x in left for y in right)


def _rows(source: Source) -> Iterator[Entry]:
    """A title and a header may come first. Those hold no entry, or one that no corpus matches."""
    logarithms = bool(_LOGARITHM.search(source.head))
    rows = [_cells(text) for text in source.head.split("\n", 100)[:100] if text.strip(" \t,;")]
    leading = sum(len(row) > 2 and _is_number(row[0]) and not _is_number(row[1]) for row in rows)
    numbered = 2 * leading > len(rows)
    if numbered:
        logarithms |= any(_is_number(row[0]) and row[0].strip()[0] == "-" for row in rows if row)
    heading: list[InputError] = []
    begun = False
    for line, text in source.lines():
        if not text.strip(" \t,;") or text.startswith("# "):
            continue
        try:
            require_utf8(text)
            entry = _entry(text.strip(" \t"), logarithms, numbered)
        except InputError as error:
            heading.append(error.at(source.path, line))
            if begun or len(heading) > _HEADING_LINES:
                raise heading[-1 if begun else 0] from None
            continue
        if heading and not begun:
            log.info(f"{source.path}: the lines before line {line} are taken for a heading")
        begun = True
        yield entry
    if heading and not begun:
        raise heading[0]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _entry(text: str, logarithms: bool, numbered: bool) -> Entry:
    """If it is `numbered`, the first column is the row's number, or else its score."""
    cells = _cells(_ESCAPE.sub(lambda found: html.unescape(found[0]), text))
    if numbered and len(cells) > 2:
        first, *cells = cells
        cells += [first] * (_is_number(first) and not first.strip().isdecimal())
    columns = [on_spaces(cell) for cell in cells[2:]]
    scores = next((own for own in columns if own and all(map(_NUMBER.fullmatch, own))), None)
    # Further columns of text are notes; but words between spaces may be a phrase of any length.
    if not scores and (len(cells) == 2 or (columns and any(s in text for s in _SEPARATORS))):
        return cells[0], cells[1], 1.0
    if scores:  # a phrase table has four; the third is the direct translation probability
        score = float(scores[2 if len(scores) > 2 else 0].replace(",", "."))
        if score <= 0 if logarithms else 0 <= score <= 1.001:
            return cells[0], cells[1], math.exp(score) if logarithms else score
    raise InputError(
        f"'{text[:60]}' is not an entry. Give a word, a tab, its translation and, "
        "if you have one, a tab and a probability or its logarithm"
    )


def _cells(text: str) -> list[str]:
    cells = on_spaces(text)
    separator = next((s for s in _SEPARATORS if s in text), None)
    scored = len(cells) == 3 and _NUMBER.fullmatch(cells[2])  # its words may be , or ;
    if separator is None or (scored and separator in ",;"):
        return cells
    cells = text.split(separator)
    if '"' in text and len(separator) == 1:
        with suppress(csv.Error):  # or else the quotation mark is a word
            quoted = next(csv.reader([text], delimiter=separator, strict=True))
            cells = quoted if len(quoted) > 1 else cells
    while cells and not cells[-1].strip():
        cells.pop()
    return cells
