"""The forms under which a token is looked up and compared."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numba import njit
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from phraseproj_cp.aligners.hmm import Matrix

_STEM_LETTERS = 4
_SPELLING_LETTERS = 40
_CHANCE_LIKENESS = 0.45  # unrelated words are often this much alike


class Word(NamedTuple):
    form: str
    """Without case, and without the punctuation that clings to it."""
    stem: str
    """The start of the form. A leading space keeps it apart from every form."""
    spelling: str
    weight: float
    """How much its spelling can tell: short words look alike by chance."""


@lru_cache(maxsize=1 << 16)
def word(token: str) -> Word:
    letters = [k for k, char in enumerate(token) if unicodedata.category(char)[0] in "LMN"]
    form = token[letters[0] : letters[-1] + 1] if letters else token
    form = unicodedata.normalize("NFC", form).casefold()
    wide = bool(form) and unicodedata.east_asian_width(form[0]) == "W"
    spelling = anyascii(form[:_SPELLING_LETTERS]).lower()
    return Word(
        form,
        " " + form[: 1 if wide else _STEM_LETTERS],
        spelling,
        min(1.0, (len(spelling) + 2) / 6) if spelling.isalpha() else float(bool(spelling)),
    )


def likeness(annotated: Sequence[Word], translation: Sequence[Word]) -> Matrix:
    """How alike each pair is spelt in Latin letters: 0 for no more than by chance, up to 1."""
    alike = cdist(
        [w.spelling for w in annotated],
        [w.spelling for w in translation],
        scorer=Indel.normalized_similarity,
        dtype=np.float32,
    )
    weights = np.array([w.weight for w in (*annotated, *translation)], np.float32)
    _discount(alike, weights)
    return alike


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _discount(alike: Matrix, weights: Matrix) -> None:
    n, m = alike.shape
    for i in range(n):
        for j in range(m):
            excess = alike[i, j] * min(weights[i], weights[n + j]) - _CHANCE_LIKENESS
            alike[i, j] = max(excess, 0.0) / (1 - _CHANCE_LIKENESS)
