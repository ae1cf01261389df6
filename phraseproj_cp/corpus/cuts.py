"""Where a span ends inside a word, offering the same cut in the translation.

*Abc1* is annotated in *Abc1-Abc2*, so the translation's *Abc1-Abc2-Komplex* is cut after *Abc1*.
A cut that no span uses is closed again when tokens are written.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from phraseproj_cp.core.sentence import Link, Span
from phraseproj_cp.formats.characters import cut_at, is_padding
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.tokenizers import unspaced_script
from phraseproj_cp.formats.words import Words

_TO_SPACE = re.compile(r"\S{0,8}")  # enough of a word to tell whether it is only punctuation
_MOST_LINKS = 100  # that one link between words may become


class _Seam(NamedTuple):
    """An edge of a span that no space marks. A start is reversed, so that one rule serves both."""

    inside: str
    """The span's token at that edge."""
    outside: str
    """The rest of the word, beyond the edge."""
    is_reversed: bool


def offer(record: Record, translation: Translation) -> Translation:
    """The translation, with its words cut as the annotated ones are."""
    text = translation.words.written
    if record.annotation.characters is None:
        cuts = set(_between_copies(record, translation))
    else:
        cuts = set()
        for seam in set(_seams(record)):
            if seam.is_reversed:
                cuts.update(
                    len(text) - at for at in _matches(seam.inside, seam.outside, text[::-1])
                )
            else:
                cuts.update(_matches(seam.inside, seam.outside, text))
    if not cuts or translation.words.is_parsed:
        return translation
    words = translation.words.token_places()
    places, word_of_token = cut_at(words, cuts)
    if len(places) == len(words):
        return translation
    tokens = [text[start:end] for start, end in places]
    cut_words = translation.words._replace(
        tokens=tokens, text=text, places=places, word_of_token=word_of_token
    )
    return translation._replace(words=cut_words, offered_cuts=cuts.difference(*words))


def _between_copies(record: Record, translation: Translation) -> Iterator[int]:
    """The places at which the tokens on both sides of a phrase's edge are copied into one word."""
    text, tokens = translation.words.written, ["", *record.tokens, ""]
    phrase_edges = {edge for phrase in record.phrases for edge in phrase.place}
    for edge in phrase_edges - {0, len(record.tokens)}:
        before, left, right, after = tokens[edge - 1 : edge + 3]
        if left + right not in text:
            continue
        word_edges = {at for place in translation.words.token_places() for at in place}
        for copy in re.finditer(re.escape(left + right), text):
            start, end = copy.span()
            starts_well = start in word_edges or (before and text.endswith(before, 0, start))
            ends_well = end in word_edges or (after and text.startswith(after, end))
            if starts_well and ends_well:
                yield start + len(left)


def _seams(record: Record) -> Iterator[_Seam]:
    if not (record.annotation.characters and record.words.text and record.words.places):
        return
    for phrase in record.phrases:
        start, _ = record.words.places[phrase.start]
        _, end = record.words.places[phrase.end - 1]
        if before := _rest_of_word(record.words.text[max(start - 8, 0) : start][::-1], 0):
            yield _Seam(record.tokens[phrase.start][::-1], before, is_reversed=True)
        if after := _rest_of_word(record.words.text, end):
            yield _Seam(record.tokens[phrase.end - 1], after, is_reversed=False)


def _rest_of_word(text: str, at: int) -> str:
    found = _TO_SPACE.match(text, at)
    return found[0] if found else ""


def _kind(char: str) -> str:
    """`digit`, `letter`, `sign`, `space`, or the language of a script without spaces."""
    if char.isdigit():
        return "digit"
    if script := unspaced_script(char):
        return script
    if char.isalpha():
        return "letter"
    return "sign" if char.strip() else "space"


def _matches(inside: str, outside: str, text: str) -> Iterator[int]:
    """Where a seam is in the text: after its token, or before its sign between like kinds."""
    is_punctuation = all(map(is_padding, outside))
    for match in re.finditer(f"(?=({re.escape(inside)}))", text, re.IGNORECASE):
        at = match.end(1)
        if not (rest := _rest_of_word(text, at)):
            fits = not is_punctuation
        elif is_punctuation:
            fits = all(map(is_padding, rest))
        else:
            fits = rest[0] == outside[0] or _kind(rest[0]) != _kind(inside[-1])
        if fits:
            yield at
        before = text[match.start() - 1 : match.start()]
        if fits and before.strip() and _kind(before) != _kind(inside[0]):
            yield match.start()
    kinds = _kind(inside[-1]), _kind(outside[1:2])
    if not is_punctuation and _kind(outside[0]) == "sign" and not unspaced_script(inside + outside):
        for match in re.finditer(f"(?<=\\S){re.escape(outside[0])}", text):
            at = match.start()
            if (_kind(text[at - 1]), _kind(text[at + 1 : at + 2])) == kinds:
                yield at


def relinked(links: Sequence[Link], record: Record, translation: Translation) -> Sequence[Link]:
    """The links between words, as links between the tokens that those were cut into."""
    if not (record.words.word_of_token or translation.words.word_of_token):
        return links
    ours, theirs = _tokens_by_word(record.words), _tokens_by_word(translation.words)
    return [
        link
        for i, j in links
        for link in _paired(ours[i], theirs[j], record.tokens, translation.tokens)
    ]


def _tokens_by_word(words: Words) -> list[list[int]]:
    tokens: list[list[int]] = [[] for _ in range(words.uncut_count)]
    for token, word in enumerate(words.word_of_token or range(len(words.tokens))):
        tokens[word].append(token)
    return tokens


def _paired(
    rows: list[int], columns: list[int], tokens: Sequence[str], translation: Sequence[str]
) -> Iterator[Link]:
    """Link the tokens of two words.

    Equal tokens go together. The rest go in order if they are as many, or else all with all.
    """
    unlinked_rows, free_columns = [], columns.copy()
    both_are_cut = len(rows) > 1 and len(columns) > 1
    for i in rows:
        equal = [j for j in free_columns if both_are_cut and tokens[i] == translation[j]]
        if equal:
            free_columns.remove(equal[0])
            yield i, equal[0]
        else:
            unlinked_rows.append(i)
    are_too_many = len(unlinked_rows) * len(free_columns) > _MOST_LINKS
    if len(unlinked_rows) == len(free_columns) or are_too_many:
        yield from zip(unlinked_rows, free_columns)
    else:
        yield from product(unlinked_rows, free_columns)


def closed(
    translation: Translation, spans: Sequence[Span | None]
) -> tuple[Translation, Sequence[Span | None]]:
    """The translation and the spans, without the offered cuts at which no span starts or ends."""
    if not translation.offered_cuts:
        return translation, spans
    used = {edge for span in spans if span for edge in span}
    places: list[Span] = []
    new_number = []
    for k, (start, end) in enumerate(translation.words.token_places()):
        if start in translation.offered_cuts and k not in used:
            start = places.pop()[0]
        new_number.append(len(places))
        places.append((start, end))
    new_number.append(len(places))
    tokens = [translation.words.written[start:end] for start, end in places]
    whole = translation._replace(
        words=translation.words._replace(tokens=tokens, places=places), offered_cuts=()
    )
    return whole, [span and (new_number[span[0]], new_number[span[1]]) for span in spans]
