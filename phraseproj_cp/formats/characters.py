"""Spans that count characters, to and from spans that count tokens."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise, product

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Phrase, Span
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.tokenizers import offsets, script_cuts, tokenized

_WORD = re.compile(r"[^ \t\r\n]+")


_COUNTED_OTHERWISE = ("^\ufeff", "(?<=\r)\n", "[\U00010000-\U0010ffff]")
_OF_TITLES = "《》〈〉『』"  # they do what italics do, so they belong to the name between them
AS_SPACED = Options(has_links=True)


def from_text(
    text: str, marked: Sequence[Phrase], options: Options, tokens: Sequence[Span] | None = None
) -> Record:
    """Its words are the `tokens`, or else those of `_words`. They are cut at the spans' edges."""
    for start, end, _, _ in marked:
        require_inside(text, start, end)
    edges = set() if options.for_links else {edge for phrase in marked for edge in phrase[:2]}
    words, released = (tokens, tokens) if tokens is not None else _words(text, edges, options)
    places, counted = cut_at(words, edges)
    starts, ends = [start for start, _ in places], [end for _, end in places]
    phrases = [
        Phrase(bisect_right(ends, p.start), bisect_left(starts, p.end), p.label, layer=p.layer)
        for p in marked
    ]
    return Record(
        [text[start:end] for start, end in places], phrases, None, text, tokens is None,
        [(p.start, p.end) for p in marked], places=places,
        counted=counted if len(places) > len(words) else None,
        released=None if released == places else [text[start:end] for start, end in released],
    )  # fmt: skip


def _words(text: str, edges: set[int], options: Options) -> tuple[Sequence[Span], Sequence[Span]]:
    """A text's words, and those of version 0.2.0, which knew no language but English.

    They stand between spaces. Unless links count them, they also end at the spans' edges, and the
    punctuation that clings to them is split off.
    """
    words = [found.span() for found in _WORD.finditer(text)]
    if not options.keeps_words:
        words = [piece for word in cut_at(words, edges)[0] for piece in _peeled(text, *word)]
    if options.from_language:
        return offsets(tokenized(text, options.from_language), text), words
    if options.by_script and not options.keeps_words:
        return cut_at(words, script_cuts(text))[0], words
    return words, words


def cut_at(places: Sequence[Span], cuts: set[int]) -> tuple[list[Span], Sequence[int]]:
    """The pieces of the tokens, and the token of each piece."""
    edges = sorted(cuts.difference(*places))
    if not edges:
        return list(places), range(len(places))
    pieces, whole = list[Span](), []
    for number, (start, end) in enumerate(places):
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        pieces += pairwise([start, *inner, end])
        whole += [number] * (len(inner) + 1)
    return pieces, whole


def recounted(
    text: str, places: Sequence[Span], said: Sequence[str | None], counts_bom: bool = True
) -> list[Span]:
    """Offsets in the text as it stands, by the way of counting that the spans' own texts confirm.

    Tools differ on whether a BOM is a character, CRLF one, and an emoji two.
    """

    def misfits(found: Sequence[Span]) -> int:
        pairs = ((own, text[start:end]) for own, (start, end) in zip(said, found) if own)
        return sum(own.strip() != there.strip() for own, there in pairs)

    def counted(widths: dict[str, int]) -> list[Span]:
        sizes = [1] * len(text)
        for pattern, width in widths.items():
            for found in re.finditer(pattern, text):
                sizes[found.start()] = width
        counts = [*accumulate(sizes, initial=0)]
        return [
            (
                bisect_right(counts, start) - 1,
                bisect_left(counts, end) + max(end - counts[-1] - 1, 0),
            )
            for start, end in places
        ]

    usual = counts_bom or not text.startswith("\ufeff")
    if usual and not misfits(places):
        return list(places)
    ways = product((counts_bom, not counts_bom), (1, 0), (1, 2))
    others = (counted(dict(zip(_COUNTED_OTHERWISE, way))) for way in ways)
    return min(chain([list(places)] * usual, others), key=misfits)


def require_inside(text: str, start: int, end: int) -> None:
    if not 0 <= start < end <= len(text) or not _WORD.search(text, start, end):
        raise InputError(
            f"span {start}-{end} is blank or out of range for a text of {len(text)} "
            "characters. Beside a text, offsets count characters, and the end is exclusive"
        )


def words_and_marks(text: str, by_script: bool = False) -> Sequence[str]:
    return [text[a:b] for a, b in _words(text, set(), Options(by_script=by_script))[0]]


def _peeled(text: str, start: int, end: int) -> Iterable[Span]:
    if text[start].isalnum() and text[end - 1].isalnum():
        return ((start, end),)
    first, past = start, end
    while first < past and is_padding(text[first]):
        first += 1
    while first < past and is_padding(text[past - 1]):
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
    """A span's edges follow the original's: it has the same signs there, and no half of a pair."""
    text, places = placement.text, placement.translation.token_places()
    moved = [span and (places[span[0]][0], places[span[1] - 1][1]) for span in placement.spans]
    if record.text is None or not record.characters:
        return moved
    free = [(k, own) for k, own in enumerate(moved) if own and k not in placement.exact]
    originals = {k: record.text[slice(*record.characters[k])].strip() or "." for k, _ in free}
    for k, (start, end) in free:
        partners = {} if _has_half(originals[k]) else _partners(text, start, end)
        if inner := [at for at in range(start, end) if not is_padding(text[at])]:
            inner += [at for at, other in partners.items() if inner[0] < other < inner[-1]]
            inner += [at for at in partners if text[at] in _OF_TITLES]
            start = start if is_padding(originals[k][0]) else min(inner)
            moved[k] = start, end if is_padding(originals[k][-1]) else max(inner) + 1
    for k, _ in sorted(free, key=lambda own: own[1][0] - own[1][1]):
        for side in (0, 1):
            start, end = old = moved[k] or (0, 0)
            inside, beyond = (end - 1, end) if side else (start, start - 1)
            if not 0 <= beyond < len(text) or text[beyond].isalnum() or text[beyond] == " ":
                continue
            sign, new = originals[k][-side], (min(start, beyond), max(end, beyond + 1))
            copied = _same_sign(sign, text[beyond]) and not _same_sign(sign, text[inside])
            others = (own for j, own in enumerate(moved) if own and j != k)
            if (
                copied or (beyond in _partners(text, *new) and not _has_half(originals[k]))
            ) and all(_stays(own, old, new) for own in others):
                moved[k] = new
    return moved


def _has_half(text: str) -> bool:
    """Of a pair of brackets or quotation marks. ’ is more often an apostrophe."""
    halves = [c for c in text if unicodedata.category(c) in ("Ps", "Pe", "Pi", "Pf") and c != "’"]
    return len(halves) > len(_partners(text, 0, len(text)))


def _partners(text: str, start: int, end: int) -> dict[int, int]:
    """The places of the brackets and quotation marks that pair up there, each with the other's."""
    found, opened = {}, []
    for at in range(start, end):
        kind = unicodedata.category(text[at])
        if kind in ("Ps", "Pi"):
            opened.append(at)
        elif kind in ("Pe", "Pf") and opened:
            found[at] = opened.pop()
            found[found[at]] = at
    return found


def _same_sign(sign: str, char: str) -> bool:
    """% and ％ are one."""
    return not sign.isalnum() and len({unicodedata.normalize("NFKC", c) for c in (sign, char)}) == 1


def _stays(other: Span, old: Span, new: Span) -> bool:
    """Whether a span that grows is still apart from the other, or inside it, if it was."""

    def ties(own: Span) -> tuple[bool, bool]:
        inside = other[0] <= own[0] and own[1] <= other[1] and other != old
        return other[1] <= own[0] or own[1] <= other[0], inside

    return ties(old) == ties(new)


def is_padding(char: str) -> bool:
    return (
        unicodedata.category(char)[0] in "PZ" and unicodedata.normalize("NFKC", char) not in "%#@‰"
    )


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
    edges = {edge for place in places if place for edge in place}
    tokens = [*dict.fromkeys(placement.translation.token_places())]
    return [(start, end) for start, end in cut_at(tokens, edges)[0] if start < end]
