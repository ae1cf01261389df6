"""How alike two words are spelt, in Latin letters."""

import numpy as np
from anyascii import anyascii
from numba import njit

from phraseproj_cp.aligners.hmm import Matrix

_LETTERS = 46  # that are compared; each is one bit of a machine word
SPELLING_BYTES = 2 + _LETTERS
_CHANCE = 0.45  # unrelated words are often this much alike


def spelling(form: str) -> bytes:
    """Its length, its weight in sixths, and its letters. Short words look alike by chance."""
    letters = anyascii(form[:_LETTERS]).lower()[:_LETTERS]
    sixths = min(6, len(letters) + 2) if letters.isalpha() else 6 * bool(letters)
    return bytes((len(letters), sixths)) + letters.encode("ascii").ljust(_LETTERS)


def likeness(annotated: bytes, translation: bytes, shape: tuple[int, int], scale: float) -> Matrix:
    """0 for a pair that is no more alike than by chance, up to `scale`.

    A sentence is a record for each token; they are of one size, and start with its spelling.
    """
    alike = np.empty(shape, np.float32)
    _compare(annotated, translation, scale, alike)
    return alike


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _compare(a: bytes, b: bytes, scale: float, alike: Matrix) -> None:
    """The share of letters in the longest common subsequence, times the lesser weight.

    It is found with a bit for each letter of one word (Hyyrö, 2004): for each letter c of the
    other, u = v & places[c] and v = (v + u) | (v - u). The zeros of v then count its length.
    """
    size = len(a) // len(alike)
    places = np.zeros(256, np.int64)
    for i in range(alike.shape[0]):
        x = i * size
        for k in range(a[x]):
            places[a[x + 2 + k]] |= 1 << k
        for j in range(alike.shape[1]):
            y = j * size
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
