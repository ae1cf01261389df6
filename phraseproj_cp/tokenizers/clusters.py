"""Keeping a library's cuts out of words.

A cluster is what a reader sees as one character, with the invisible ones that follow it. A library
is shown a stand-in for each cluster, and may cut only between two.
"""

from collections.abc import Callable, Iterable
from itertools import accumulate

import regex

# The zero-width space is invisible too, but it is there to separate words.
_CLUSTER = regex.compile(r"\X(?:(?=[\p{Cf}--\u200b])\X)*", regex.VERSION1)
_SPACED_LETTER = regex.compile(
    r"[\p{L}--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}]]", regex.VERSION1
)


def by_character(text: str) -> list[str]:
    return [cluster for piece in text.split() for cluster in _CLUSTER.findall(piece)]


def tokenize(
    text: str,
    cut: Callable[[str], Iterable[str]],
    stand_in: Callable[[str], str] = str,
    keep_whole: Callable[[str], object] = lambda piece: False,
) -> list[str]:
    """`keep_whole` picks the pieces between spaces that are tokens as they stand."""
    pieces = text.split()
    clusters = [_CLUSTER.findall(piece) for piece in pieces]
    shown = [list(map(stand_in, own)) for own in clusters]
    words = ["".join(own) for own in shown]
    found = ["".join(token.split()) for token in cut(" ".join(words))]
    if "".join(found) != "".join(words):  # Moses rewrites the strings that are its placeholders
        return pieces
    cuts = set(accumulate(map(len, found)))
    tokens: list[str] = []
    place = 0
    for piece, own, stand_ins in zip(pieces, clusters, shown):
        whole, before = keep_whole(piece), ""
        for cluster, seen in zip(own, stand_ins):
            if not before or (place in cuts and not whole and not _one_word(before, cluster)):
                tokens.append(cluster)
            else:
                tokens[-1] += cluster
            before = cluster
            place += len(seen)
    return tokens


def _one_word(before: str, after: str) -> bool:
    return bool(_SPACED_LETTER.match(before) and _SPACED_LETTER.match(after))
