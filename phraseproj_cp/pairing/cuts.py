"""Where a span ends inside a word, offering the same cut in the translation.

*Abc1* is annotated in *Abc1-Abc2*, so the translation's *Abc1-Abc2-Komplex* is cut after *Abc1*.
A cut that no span uses is closed again when tokens are written.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from phraseproj_cp.data.sentence import Link, Span
from phraseproj_cp.formats.characters import cut_at, is_padding
from phraseproj_cp.formats.record import Record
from phraseproj_cp.tokenizers import unspaced_script

_TO_SPACE = re.compile(r"\S{0,8}")  # enough of a word to tell whether it is only punctuation
_MOST_PAIRS = 100  # of pieces that one link may become


def offer(record: Record, translation: Record) -> Record:
    """The translation, with its words cut as the annotated ones are."""
    text = translation.written
    if record.characters is None:
        cuts = set(_between_copies(record, translation))
    else:
        cuts = {
            len(text) - at if turned else at
            for turned, inside, outside in set(_seams(record))
            for at in _matches(inside, outside, text[::-1] if turned else text)
        }
    if not cuts or translation.parsed:
        return translation
    words = translation.token_places()
    places, counted = cut_at(words, cuts)
    if len(places) == len(words):
        return translation
    return replace(
        translation, tokens=[text[start:end] for start, end in places], text=text, places=places,
        counted=counted, offered=cuts.difference(*words),
    )  # fmt: skip


def _between_copies(record: Record, translation: Record) -> Iterator[int]:
    """Where the tokens on both sides of a phrase's edge are copied into one word."""
    text, tokens = translation.written, ["", *record.tokens, ""]
    for k in {edge for phrase in record.phrases for edge in phrase[:2]} - {0, len(record.tokens)}:
        before, left, right, after = tokens[k - 1 : k + 3]
        if left + right not in text:
            continue
        edges = {edge for place in translation.token_places() for edge in place}
        for found in re.finditer(re.escape(left + right), text):
            start, end = found.span()
            if (start in edges or (before and text.endswith(before, 0, start))) and (
                end in edges or (after and text.startswith(after, end))
            ):
                yield start + len(left)


def _seams(record: Record) -> Iterator[tuple[bool, str, str]]:
    """At each edge of a span that no space marks: the token inside it, and the rest of the word.

    Those at a start are turned round, so that one rule serves both edges.
    """
    if not (record.characters and record.text and record.places):
        return
    text = record.text
    for first, past, _, _ in record.phrases:
        start, end = record.places[first][0], record.places[past - 1][1]
        for turned, inside, beyond in (
            (True, record.tokens[first][::-1], text[max(start - 8, 0) : start][::-1]),
            (False, record.tokens[past - 1], text[end : end + 8]),
        ):
            if outside := _rest(beyond, 0):
                yield turned, inside, outside


def _rest(text: str, at: int) -> str:
    found = _TO_SPACE.match(text, at)
    return found[0] if found else ""


def _kind(char: str) -> str:
    letter = "letter" if char.isalpha() else "sign" if char.strip() else "space"
    return "digit" if char.isdigit() else unspaced_script(char) or letter


def _matches(inside: str, outside: str, text: str) -> Iterator[int]:
    """After the same characters, or else before the same sign between the same kinds."""
    clings = all(map(is_padding, outside))
    for found in re.finditer(f"(?=({re.escape(inside)}))", text, re.IGNORECASE):
        at = found.end(1)
        if not (rest := _rest(text, at)):
            fits = not clings
        elif clings:
            fits = all(map(is_padding, rest))
        else:
            fits = rest[0] == outside[0] or _kind(rest[0]) != _kind(inside[-1])
        if fits:
            yield at
        before = text[found.start() - 1 : found.start()]
        if fits and before.strip() and _kind(before) != _kind(inside[0]):
            yield found.start()
    kinds = _kind(inside[-1]), _kind(outside[1:2])
    if not clings and _kind(outside[0]) == "sign" and not unspaced_script(inside + outside):
        for found in re.finditer(f"(?<=\\S){re.escape(outside[0])}", text):
            at = found.start()
            if (_kind(text[at - 1]), _kind(text[at + 1 : at + 2])) == kinds:
                yield at


def word_count(record: Record) -> int:
    """As given links count."""
    return record.counted[-1] + 1 if record.counted else len(record.tokens)


def relinked(links: Sequence[Link], record: Record, translation: Record) -> Sequence[Link]:
    """A link between two words becomes links between their pieces."""
    if not (record.counted or translation.counted):
        return links
    ours, theirs = _pieces(record), _pieces(translation)
    return [
        link
        for i, j in links
        for link in _paired(ours[i], theirs[j], record.tokens, translation.tokens)
    ]


def _pieces(record: Record) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in range(word_count(record))]
    for piece, word in enumerate(record.counted or range(len(record.tokens))):
        found[word].append(piece)
    return found


def _paired(
    ours: list[int], theirs: list[int], a: Sequence[str], b: Sequence[str]
) -> Iterator[Link]:
    """Equal pieces go together. The rest go in order if they are as many, or else all with all."""
    left, free = [], theirs.copy()
    for i in ours:
        j = next((j for j in free if a[i] == b[j]), None) if len(ours) > 1 < len(theirs) else None
        if j is None:
            left.append(i)
        else:
            free.remove(j)
            yield i, j
    in_order = len(left) == len(free) or len(left) * len(free) > _MOST_PAIRS
    yield from zip(left, free) if in_order else product(left, free)


def closed(
    translation: Record, spans: Sequence[Span | None]
) -> tuple[Record, Sequence[Span | None]]:
    """Without the offered cuts at which no span starts or ends."""
    if not translation.offered:
        return translation, spans
    used = {edge for span in spans if span for edge in span}
    places: list[Span] = []
    moved = []
    for k, (start, end) in enumerate(translation.token_places()):
        if start in translation.offered and k not in used:
            start = places.pop()[0]
        moved.append(len(places))
        places.append((start, end))
    moved.append(len(places))
    tokens = [translation.written[start:end] for start, end in places]
    whole = replace(translation, tokens=tokens, places=places, offered=())
    return whole, [span and (moved[span[0]], moved[span[1]]) for span in spans]
