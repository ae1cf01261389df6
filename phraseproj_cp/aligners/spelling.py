"""How alike two words are spelt, in Latin letters."""

import numpy as np
from anyascii import anyascii
from numba import njit

from phraseproj_cp.aligners.hmm import Matrix

_LETTERS = 46  # that are compared; each is one bit of a machine word
_SIZE = 2 + _LETTERS
_CHANCE = 0.45  # unrelated words are often this much alike


def spelling(form: str) -> bytes:
    """Its length, its weight in sixths, and its letters. Short words look alike by chance."""
    letters = anyascii(form[:_LETTERS]).lower()[:_LETTERS]
    sixths = min(6, len(letters) + 2) if letters.isalpha() else 6 * bool(letters)
    return bytes((len(letters), sixths)) + letters.encode("ascii").ljust(_LETTERS)


def likeness(annotated: bytes, translation: bytes, scale: float) -> Matrix:
    """For two sentences' spellings, joined: 0 for no more alike than by chance, up to `scale`."""
    alike = np.zeros((len(annotated) // _SIZE, len(translation) // _SIZE), np.float32)
    _compare(annotated, translation, scale, alike)
    return alike


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _compare(a: bytes, b: bytes, scale: float, alike: Matrix) -> None:
    """The share of letters in the longest common subsequence, times the lesser weight.

    It is found with a bit for each letter of one word (Hyyrö, 2004): for each letter c of the
    other, u = v & places[c] and v = (v + u) | (v - u). The zeros of v then count its length.
    """
    places = np.zeros(256, np.int64)
    for i in range(alike.shape[0]):
        x = i * _SIZE
        for k in range(a[x]):
            places[a[x + 2 + k]] |= 1 << k
        for j in range(alike.shape[1]):
            y = j * _SIZE
            v = (1 << a[x]) - 1
            for k in range(b[y]):
                u = v & places[b[y + 2 + k]]
                v = (v + u) | (v - u)
            zeros, common = ~v & ((1 << a[x]) - 1), 0
            while zeros:
                zeros &= zeros - 1
                common += 1
            share = 2 * common / max(a[x] + b[y], 1)
            excess = share * min(a[x + 1], b[y + 1]) / 6 - _CHANCE
            alike[i, j] = scale * max(excess, 0.0) / (1 - _CHANCE)
        for k in range(a[x]):
            places[a[x + 2 + k]] = 0
