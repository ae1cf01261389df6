"""Keeping a library's cuts out of words.

A cluster is what a reader sees as one character, with the invisible ones that follow it. A library
is shown a stand-in for each cluster, and may cut only between two.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

# The zero-width space is invisible too, but it is there to separate words.
_CLUSTER = regex.compile(r"\X(?:(?=[\p{Cf}--\u200b])\X)*", regex.VERSION1)
_SPACED_LETTER = regex.compile(
    r"[\p{L}--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}]]", regex.VERSION1
)


def by_character(text: str) -> list[str]:
    return [cluster for piece in text.split() for cluster in _CLUSTER.findall(piece)]


def guarded(
    cut: Callable[[str], Iterable[str]],
    stand_in: Callable[[str], str] = str,
    keep_whole: Callable[[str], object] = lambda piece: False,
) -> Callable[[str], list[str]]:
    """`keep_whole` picks the pieces between spaces that are tokens as they stand."""

    @lru_cache(maxsize=1 << 15)
    def described(piece: str) -> tuple[str, list[tuple[int, int]]]:
        """What the library is shown; and where it may cut, counted in that and in the piece."""
        own = _CLUSTER.findall(piece)
        shown = list(map(stand_in, own))
        edges = zip(accumulate(map(len, shown)), accumulate(map(len, own)), pairwise(own))
        free = [(seen, real) for seen, real, pair in edges if not _one_word(*pair)]
        return "".join(shown), [] if keep_whole(piece) else free

    def tokenize(text: str) -> list[str]:
        pieces = text.split()
        known = [
            described(piece) if len(piece) < 100 else described.__wrapped__(piece)
            for piece in pieces
        ]
        words = [word for word, _ in known]
        found = " ".join(cut(" ".join(words))).split()
        if "".join(found) != "".join(words):  # Moses rewrites the strings that are its placeholders
            return pieces
        cuts, tokens, place = set(accumulate(map(len, found))), [], 0
        for piece, (word, free) in zip(pieces, known):
            start = 0
            for seen, real in free:
                if place + seen in cuts:
                    tokens.append(piece[start:real])
                    start = real
            tokens.append(piece[start:])
            place += len(word)
        return tokens

    return tokenize


def _one_word(before: str, after: str) -> bool:
    return bool(_SPACED_LETTER.match(before) and _SPACED_LETTER.match(after))
