"""Spans that count characters, to and from spans that count tokens."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.sentence import Phrase, Span
from phraseproj_cp.tokenizers import offsets

_WORD = re.compile(r"[^ \t\r\n]+")


def from_text(
    text: str, marked: Sequence[Phrase], keep_words: bool, tokens: Sequence[Span] | None = None
) -> Record:
    """Without `tokens`, split at spaces; unless links count those words, also at the spans' edges
    and at the punctuation that clings to words."""
    for start, end, _, _ in marked:
        require_inside(text, start, end)
    raw = tokens is None
    if tokens is None:
        edges = () if keep_words else (edge for phrase in marked for edge in phrase[:2])
        cuts = sorted({0, len(text), *edges})
        tokens = [found.span() for cut in pairwise(cuts) for found in _WORD.finditer(text, *cut)]
        if not keep_words:
            tokens = [piece for word in tokens for piece in _peeled(text, *word)]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    phrases = [
        Phrase(bisect_right(ends, p.start), bisect_left(starts, p.end), p.label, layer=p.layer)
        for p in marked
    ]
    words = [text[start:end] for start, end in tokens]
    return Record(words, phrases, None, text, raw, [(p.start, p.end) for p in marked])


def require_inside(text: str, start: int, end: int) -> None:
    if not 0 <= start < end <= len(text) or not _WORD.search(text, start, end):
        raise InputError(
            f"span {start}-{end} is blank or out of range for a text of {len(text)} "
            "characters. Beside a text, offsets count characters, and the end is exclusive"
        )


def words_and_marks(text: str) -> Sequence[str]:
    return from_text(text, (), False).tokens


def _peeled(text: str, start: int, end: int) -> Iterable[Span]:
    first, past = start, end
    while first < past and _is_padding(text[first]):
        first += 1
    while first < past and _is_padding(text[past - 1]):
        past -= 1
    return pairwise([*range(start, first + 1), *range(max(past, first + 1), end + 1)])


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
        if record.text is not None and record.characters and k not in placement.exact:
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


def squeezed(text: str) -> str:
    """Without spaces, so that it is the same however it is tokenised."""
    return "".join(text.split())


def squeezed_edges(tokens: Sequence[str]) -> list[int]:
    return [*accumulate((len(squeezed(token)) for token in tokens), initial=0)]


def squeezed_record(record: Record) -> tuple[str, list[Span]]:
    """Its text, and where each phrase is in that."""
    if record.text is None or record.characters is None:
        edges = squeezed_edges(record.tokens)
        return squeezed("".join(record.tokens)), [
            (edges[p[0]], edges[p[1]]) for p in record.phrases
        ]
    edges = [*accumulate((not char.isspace() for char in record.text), initial=0)]
    return squeezed(record.text), [(edges[start], edges[end]) for start, end in record.characters]


def cut_tokens(placement: Placement, places: Iterable[Span | None]) -> list[Span]:
    """The characters of the translation's tokens, cut where a span starts or ends in one."""
    edges = sorted({edge for place in places if place for edge in place})
    return [
        piece
        for start, end in offsets(placement.translation.tokens, placement.text)
        for piece in pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
        if start < end
    ]
