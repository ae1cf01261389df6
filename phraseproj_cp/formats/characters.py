"""Spans that count characters, to and from spans that count tokens."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.sentence import Phrase, Span
from phraseproj_cp.tokenizers import offsets

_WORD = re.compile(r"[^ \t\r\n]+")


def from_text(
    text: str, marked: Sequence[Phrase], keep_words: bool, tokens: Sequence[Span] | None = None
) -> Record:
    """Without `tokens`, split at spaces, and at the spans' edges unless links count whole words."""
    for start, end, _, _ in marked:
        if not 0 <= start < end <= len(text) or not _WORD.search(text, start, end):
            raise InputError(
                f"span {start}-{end} is blank or out of range for a text of {len(text)} "
                "characters. Beside a text, offsets count characters, and the end is exclusive"
            )
    raw = tokens is None
    if tokens is None:
        edges = () if keep_words else (edge for phrase in marked for edge in phrase[:2])
        cuts = sorted({0, len(text), *edges})
        tokens = [found.span() for cut in pairwise(cuts) for found in _WORD.finditer(text, *cut)]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    phrases = [
        Phrase(bisect_right(ends, p.start), bisect_left(starts, p.end), p.label, layer=p.layer)
        for p in marked
    ]
    words = [text[start:end] for start, end in tokens]
    return Record(words, phrases, None, text, raw, [(p.start, p.end) for p in marked])


def says(said: str, found: str) -> bool:
    """Whether a span's own copy of its text agrees, but for spaces, case and punctuation."""
    a, b = ("".join(filter(str.isalnum, text.casefold())) for text in (said, found))
    return a == b


def require_text(said: str, text: str, start: int, end: int) -> None:
    if not says(said, text[start:end]):
        raise InputError(
            f"the span '{said[:40]}' has the offsets {start}-{end}, where the text has "
            f"'{text[start:end][:40]}'. Count characters from zero, with the end exclusive"
        )


def of_spans(record: Record, placement: Placement) -> list[Span | None]:
    """Punctuation that clings to an edge is left out, unless the original has some there too."""
    text = placement.text
    places = offsets(placement.translation.tokens, text)
    moved: list[Span | None] = []
    for k, span in enumerate(placement.spans):
        if span is None:
            moved.append(None)
            continue
        start, end = places[span[0]][0], places[span[1] - 1][1]
        if record.text is not None and record.characters:
            said = record.text[slice(*record.characters[k])].strip()
            inner = [at for at in range(start, end) if not _is_padding(text[at])]
            if inner and not _is_padding(said[:1] or "."):
                start = inner[0]
            if inner and not _is_padding(said[-1:] or "."):
                end = inner[-1] + 1
        moved.append((start, end))
    return moved


def _is_padding(char: str) -> bool:
    return unicodedata.category(char)[0] in "PZ" and char not in "%#@"
