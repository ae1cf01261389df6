"""Keeping a library's cuts out of words.

A cluster is what a reader sees as one character, with the invisible ones that follow it. A library
is shown a stand-in for each cluster, and may cut only between two.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

# The zero-width space is invisible too, but it is there to separate words.
_CLUSTER = regex.compile(r"\X(?:(?=[\p{Cf}--\u200b])\X)*", regex.VERSION1)
_SPACED_LETTER = regex.compile(
    r"[\p{L}--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}]]", regex.VERSION1
)


def by_character(text: str) -> list[str]:
    """A token for each cluster."""
    return [cluster for piece in text.split() for cluster in _CLUSTER.findall(piece)]


class _Unspaced(NamedTuple):
    """A run of text between spaces."""

    shown: str
    """What the library is shown in its place."""
    cuts: list[tuple[int, int]]
    """Where it may be cut, each counted in `shown` and in the real text."""


def guarded(
    cut: Callable[[str], Iterable[str]],
    stand_in: Callable[[str], str] = str,
    keep_whole: Callable[[str], object] = lambda run: False,
) -> Callable[[str], list[str]]:
    """A tokeniser that follows the library's `cut`, but only where a cut is allowed.

    `keep_whole` picks the runs between spaces that are tokens as they stand.
    """

    def describe(run: str) -> _Unspaced:
        clusters = _CLUSTER.findall(run)
        shown = [stand_in(cluster) for cluster in clusters]
        edges = zip(accumulate(map(len, shown)), accumulate(map(len, clusters)), pairwise(clusters))
        cuts = [(in_shown, in_real) for in_shown, in_real, pair in edges if not _one_word(*pair)]
        return _Unspaced("".join(shown), [] if keep_whole(run) else cuts)

    remembered = lru_cache(maxsize=1 << 15)(describe)

    def tokenize(text: str) -> list[str]:
        runs = text.split()
        described = [remembered(run) if len(run) < 100 else describe(run) for run in runs]
        shown = [description.shown for description in described]
        library_tokens = " ".join(cut(" ".join(shown))).split()
        if "".join(library_tokens) != "".join(shown):  # Moses rewrites its own placeholders
            return runs
        library_cuts = set(accumulate(map(len, library_tokens)))
        tokens, shown_before = [], 0
        for run, description in zip(runs, described):
            start = 0
            for in_shown, in_real in description.cuts:
                if shown_before + in_shown in library_cuts:
                    tokens.append(run[start:in_real])
                    start = in_real
            tokens.append(run[start:])
            shown_before += len(description.shown)
        return tokens

    return tokenize


@lru_cache(maxsize=1 << 14)
def _one_word(before: str, after: str) -> bool:
    """Whether two clusters are letters of a script that puts spaces between its words."""
    return bool(_SPACED_LETTER.match(before) and _SPACED_LETTER.match(after))
