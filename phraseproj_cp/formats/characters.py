"""Spans that count characters, to and from spans that count tokens."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from phraseproj_cp.errors import InputError
from phraseproj_cp.problem import Span
from phraseproj_cp.sentence import Phrase
from phraseproj_cp.tokenizers import offsets

_WORD = re.compile(r"[^ \t\r\n]+")


def to_tokens(
    text: str, marked: Sequence[Phrase], keep_words: bool
) -> tuple[list[str], list[Phrase]]:
    """Split at spaces, and at the spans' edges unless given links count whole words."""
    for start, end, _, _ in marked:
        if not 0 <= start < end <= len(text) or not _WORD.search(text, start, end):
            raise InputError(
                f"span {start}-{end} is blank or out of range for a text of {len(text)} "
                'characters. With "text", offsets count characters, and the end is exclusive'
            )
    edges = () if keep_words else (edge for phrase in marked for edge in phrase[:2])
    cuts = sorted({0, len(text), *edges})
    words = [found for cut in pairwise(cuts) for found in _WORD.finditer(text, *cut)]
    starts, ends = [found.start() for found in words], [found.end() for found in words]
    phrases = [
        Phrase(bisect_right(ends, start), bisect_left(starts, end), label)
        for start, end, label, _ in marked
    ]
    return [found[0] for found in words], phrases


def to_characters(
    original: str,
    marked: Sequence[Phrase],
    text: str,
    tokens: Sequence[str],
    spans: Sequence[Span | None],
) -> list[Span | None]:
    """Punctuation that clings to an edge is left out, unless the original has some there too."""
    places = offsets(tokens, text)
    moved: list[Span | None] = []
    for phrase, span in zip(marked, spans):
        if span is None:
            moved.append(None)
            continue
        start, end = places[span[0]][0], places[span[1] - 1][1]
        inner = [k for k in range(start, end) if not _is_padding(text[k])]
        said = original[phrase.start : phrase.end].strip()
        if inner and not _is_padding(said[:1] or "."):
            start = inner[0]
        if inner and not _is_padding(said[-1:] or "."):
            end = inner[-1] + 1
        moved.append((start, end))
    return moved


def _is_padding(char: str) -> bool:
    return unicodedata.category(char)[0] in "PZ" and char not in "%#@"
