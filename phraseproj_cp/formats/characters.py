"""Spans that count characters, to and from spans that count tokens."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, product

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Phrase, Span, touched
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import offsets, script_cuts, tokenized
from phraseproj_cp.formats.words import Words

_WORD = re.compile(r"[^ \t\r\n]+")


_BOM = re.compile("^\ufeff")
_LINE_FEED_OF_CRLF = re.compile("(?<=\r)\n")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")  # two units of UTF-16
AS_SPACED = ReadOptions(has_links=True)


def from_text(
    text: str, marked: Sequence[Phrase], options: ReadOptions, tokens: Sequence[Span] | None = None
) -> Record:
    """A record of a text and phrases that count its characters.

    Its words are the `tokens`, or else those of `_words`. They are cut at the phrases' edges.
    """
    for phrase in marked:
        require_inside(text, phrase.start, phrase.end)
    edges = set() if options.for_links else {edge for phrase in marked for edge in phrase.place}
    words = _words(text, edges, options) if tokens is None else tokens
    places, word_of_token = cut_at(words, edges)
    starts, ends = [start for start, _ in places], [end for _, end in places]
    phrases = [
        Phrase(bisect_right(ends, p.start), bisect_left(starts, p.end), p.label, layer=p.layer)
        for p in marked
    ]
    cut_words = Words(
        tokens=[text[start:end] for start, end in places],
        text=text,
        is_raw=tokens is None,
        places=places,
        word_of_token=word_of_token if len(places) > len(words) else None,
    )
    return Record(cut_words, Annotation(phrases, [phrase.place for phrase in marked]))


def _words(text: str, edges: set[int], options: ReadOptions) -> Sequence[Span]:
    """A text's words: by its language if that is given, and between spaces if links count them."""
    if options.from_language:
        return offsets(tokenized(text, options.from_language), text)
    if options.keeps_words:
        return [match.span() for match in _WORD.finditer(text)]
    words = plain_words(text, edges)
    return cut_at(words, script_cuts(text))[0] if options.by_script else words


def plain_words(text: str, edges: set[int]) -> list[Span]:
    """The words between spaces, cut at these edges, with the punctuation that clings split off."""
    words, _ = cut_at([match.span() for match in _WORD.finditer(text)], edges)
    return [part for word in words for part in _peeled(text, *word)]


def cut_at(places: Sequence[Span], cuts: set[int]) -> tuple[list[Span], Sequence[int]]:
    """The parts into which the cuts divide some tokens, and the token of each part."""
    edges = sorted(cuts.difference(*places))
    if not edges:
        return list(places), range(len(places))
    parts, token_of_part = list[Span](), []
    for number, (start, end) in enumerate(places):
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        parts += pairwise([start, *inner, end])
        token_of_part += [number] * (len(inner) + 1)
    return parts, token_of_part


def recounted(
    text: str, places: Sequence[Span], span_texts: Sequence[str | None], counts_bom: bool = True
) -> list[Span]:
    """Offsets in the text as it stands, by the way of counting that the spans' own texts confirm.

    Tools differ on whether a BOM is a character, CRLF one, and an emoji two.
    """

    def misfits(candidate: Sequence[Span]) -> int:
        return sum(
            stated.strip() != text[start:end].strip()
            for stated, (start, end) in zip(span_texts, candidate)
            if stated
        )

    candidates = []
    if counts_bom or not text.startswith("\ufeff"):
        if not misfits(places):
            return list(places)
        candidates.append(list(places))
    for bom, line_feed, astral in product((counts_bom, not counts_bom), (1, 0), (1, 2)):
        widths = {_BOM: int(bom), _LINE_FEED_OF_CRLF: line_feed, _ASTRAL: astral}
        candidates.append(_in_code_points(text, places, widths))
    return min(candidates, key=misfits)


def _in_code_points(
    text: str, places: Sequence[Span], widths: dict[re.Pattern[str], int]
) -> list[Span]:
    """Convert offsets in which the characters that match a pattern count as so many."""
    sizes = [1] * len(text)
    for pattern, width in widths.items():
        for match in pattern.finditer(text):
            sizes[match.start()] = width
    counted = list(accumulate(sizes, initial=0))
    converted = []
    for start, end in places:
        overshoot = max(end - counted[-1] - 1, 0)  # an end that is out of range stays so
        first, past = touched((start, end), counted)
        converted.append((first, past + overshoot))
    return converted


def require_inside(text: str, start: int, end: int) -> None:
    if not 0 <= start < end <= len(text) or not _WORD.search(text, start, end):
        raise InputError(
            f"span {start}-{end} is blank or out of range for a text of {len(text)} "
            "characters. Beside a text, offsets count characters, and the end is exclusive"
        )


def words_and_marks(text: str, by_script: bool = False) -> Sequence[str]:
    """The words between spaces, with the punctuation that clings to them split off."""
    words = _words(text, set(), ReadOptions(by_script=by_script))
    return [text[start:end] for start, end in words]


def _peeled(text: str, start: int, end: int) -> Iterable[Span]:
    """A word as its core, and each mark before and after that."""
    if text[start].isalnum() and text[end - 1].isalnum():
        return ((start, end),)
    first, past = start, end
    while first < past and is_padding(text[first]):
        first += 1
    while first < past and is_padding(text[past - 1]):
        past -= 1
    return pairwise([*range(start, first + 1), *range(max(past, first + 1), end + 1)])


def says(stated: str, actual: str) -> bool:
    """Whether a span's own copy of its text agrees, but for spaces, case and punctuation."""
    return [*filter(str.isalnum, stated.casefold())] == [*filter(str.isalnum, actual.casefold())]


def require_text(stated: str, text: str, start: int, end: int) -> None:
    if not says(stated, text[start:end]):
        raise InputError(
            f"the span '{stated[:40]}' has the offsets {start}-{end}, where the text has "
            f"'{text[start:end][:40]}'. Count characters from zero, with the end exclusive"
        )


def is_padding(char: str) -> bool:
    """Whether a character is a space or a mark that is no part of a name, as % or # can be."""
    return (
        unicodedata.category(char)[0] in "PZ" and unicodedata.normalize("NFKC", char) not in "%#@‰"
    )


def squeezed(text: str) -> str:
    """The text without spaces, so that it is the same however it is tokenised."""
    return "".join(text.split())


def squeezed_edges(tokens: Sequence[str]) -> list[int]:
    return [*accumulate((len(squeezed(token)) for token in tokens), initial=0)]


def squeezed_record(record: Record) -> tuple[str, list[Span]]:
    """The record's text without spaces, and where each phrase is in that."""
    if record.words.text is None or record.annotation.characters is None:
        text, places = "".join(record.tokens), [phrase.place for phrase in record.phrases]
        edges = squeezed_edges(record.tokens)
    else:
        text, places = record.words.text, list(record.annotation.characters)
        edges = list(accumulate((not char.isspace() for char in text), initial=0))
    return squeezed(text), [(edges[start], edges[end]) for start, end in places]


def cut_tokens(placement: Placement, places: Iterable[Span | None]) -> list[Span]:
    """The characters of the translation's tokens, cut where a span starts or ends in one."""
    edges = {edge for place in places if place for edge in place}
    tokens = [*dict.fromkeys(placement.words.token_places())]
    return [(start, end) for start, end in cut_at(tokens, edges)[0] if start < end]
