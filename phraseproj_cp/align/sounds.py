"""Finding a name in a script without spaces, where a segmenter cuts it into syllables.

*Sullivan* is ซัล|ลิ|แวน, or 沙利文. Vowels fare badly in transliteration, so a word's *sound* is
the classes of its consonants, and a mark for a vowel at its start.
"""

import re
from typing import Any

import numpy as np

from phraseproj_cp.kernels.arrays import Ids, Matrix, Table
from phraseproj_cp.kernels.compiled import inner, kernel

_CLASSES = (b"bfpvw", b"dt", b"cgkq", b"jsxz", b"lr", b"mn", b"aeiou")
_VOWEL = len(_CLASSES)
_NUMBERS = {letter: number for number, own in enumerate(_CLASSES, 1) for letter in own}
_SOFT = re.compile(rb"c(?=[ehiy])|q(?!u)")
_LONGEST = 20  # consonants, of three bits each
_MOST_PARTS = 6
_CHANCE = 0.65  # unrelated runs are often this much alike


def sound(letters: bytes) -> int:
    """Of a word in Latin letters. The first class has the lowest bits."""
    classes: list[int] = []
    for letter in _SOFT.sub(b"s", letters).replace(b"ng", b"n"):
        number = _NUMBERS.get(letter, 0)
        if number and (not classes or number not in (_VOWEL, classes[-1])):
            classes.append(number)
    return sum(number << 3 * k for k, number in enumerate(classes[:_LONGEST]))


@kernel
def mark_names(pieces: Table, a: Table, b: Table, places: Ids, cells: Matrix) -> None:
    """Raise the cells of each capitalised word and the runs of tokens that sound most like it."""
    for piece in pieces:
        ours, theirs = a[piece.a : piece.a + piece.n], b[piece.b : piece.b + piece.m]
        for i in range(piece.n):
            _mark(ours[i], theirs, places, cells, piece.cell + i * piece.m, np.int64(1))
        for j in range(piece.m):
            _mark(theirs[j], ours, places, cells, piece.cell + j, piece.m)


@inner
def _mark(name: Any, others: Table, places: Ids, cells: Matrix, cell: int, step: Any) -> None:
    """By the longest common subsequence, as in `spelling.py`. Short names count less."""
    if not name.capital or name.unspaced:
        return
    length, best = 0, 1e-6
    for k in range(len(places)):
        places[k] = 0
    while name.sound >> 3 * length:
        places[name.sound >> 3 * length & 7] |= 1 << length
        length += 1
    for marking in range(2):
        for first in range(len(others)):
            v, size, common, before = (1 << length) - 1, 0, 0, 0
            for last in range(first, min(first + _MOST_PARTS, len(others))):
                if not others[last].unspaced:
                    break
                left, had = others[last].sound, common
                while left:
                    if left & 7 != before and (left & 7 != _VOWEL or not size):
                        u, before = v & places[left & 7], left & 7
                        common += (v + u) >> length & 1
                        v, size = ((v + u) | (v - u)) & ((1 << length) - 1), size + 1
                    left >>= 3
                if common == had and last == first:
                    break
                share = (2 * common / (length + size) - _CHANCE) / (1 - _CHANCE)
                value = max(share, 0.0) * min((common - 1.5) / 4, 0.8)
                if common > had and value >= best:
                    best = value
                    for k in range(first, last + 1 if marking else 0):
                        cells[cell + k * step] = max(cells[cell + k * step], value)
