"""How alike two words are spelt, in Latin letters."""

from typing import Any

import numpy as np

from phraseproj_cp.core.kernels.arrays import Floats, Ids
from phraseproj_cp.core.kernels.compiled import inlined, inner, kernel
from phraseproj_cp.core.segments import Segments, cell_at, cell_count
from phraseproj_cp.model.align.names import mark_names
from phraseproj_cp.model.align.sounds import CLASS_MASK
from phraseproj_cp.model.align.words import FULL_SPELLING_WEIGHT, Tokens

_PART_OF_NUMBER = 0.7  # the likeness of 20 to 5/20
_CHANCE = 0.45  # unrelated words are often this much alike
_DIGIT_0, _DIGIT_9 = b"09"


def spelling_likeness(segments: Segments, annotated: Tokens, translation: Tokens) -> Floats:
    """For each cell, 0 if its two words are no more alike than by chance, up to 1."""
    likeness = np.zeros(cell_count(segments), np.float32)
    _compare_spellings(segments, annotated, translation, np.zeros(256, np.int64), likeness)
    rows_are_unspaced = _has_unspaced(annotated, segments["first_row"], segments["rows"])
    if rows_are_unspaced or _has_unspaced(
        translation, segments["first_column"], segments["columns"]
    ):
        mark_names(segments, annotated, translation, np.zeros(CLASS_MASK + 1, np.int64), likeness)
    return likeness


def _has_unspaced(tokens: Tokens, starts: Ids, lengths: Ids) -> bool:
    """Whether a script without spaces is in the stretch of a block that some segments cover."""
    first = starts.min(initial=len(tokens))
    end = (starts + lengths).max(initial=0)
    return bool(tokens[first:end]["unspaced"].any())


@kernel
def _compare_spellings(
    segments: Segments, annotated: Tokens, translation: Tokens, letter_bits: Ids, likeness: Floats
) -> None:
    """Fill in the share of letters in the longest common subsequence, times the lesser weight.

    `letter_bits` starts and ends as zeros, one for each byte.
    """
    for segment in segments:
        rows = annotated[segment.first_row : segment.first_row + segment.rows]
        columns = translation[segment.first_column : segment.first_column + segment.columns]
        for i in range(segment.rows):
            word = rows[i]
            length: Any = np.int64(word.spelling_length)
            for k in range(length):
                letter_bits[word.spelling[k]] |= 1 << k
            for j in range(segment.columns):
                other, cell = columns[j], cell_at(segment, i, j)
                other_length: Any = np.int64(other.spelling_length)
                common = _common_letters(letter_bits, length, other)
                share = 2 * common / max(length + other_length, 1)
                weight = min(word.spelling_weight, other.spelling_weight)
                excess = share * weight / FULL_SPELLING_WEIGHT - _CHANCE
                likeness[cell] = max(likeness[cell], excess / (1 - _CHANCE))
                if 0 < common == other_length < length:
                    _mark_parts(word, columns, j, likeness, cell, np.int64(1))
                elif 0 < common == length < other_length:
                    _mark_parts(other, rows, i, likeness, cell, segment.columns)
            for k in range(length):
                letter_bits[word.spelling[k]] = 0


@inlined
def _common_letters(letter_bits: Ids, length: Any, other: Any) -> int:
    """The length of the longest common subsequence of a word and another (Hyyrö, 2004).

    `letter_bits[c]` has a bit for each place at which the word has the letter c.
    """
    all_bits = (1 << length) - 1
    unmatched = all_bits
    for k in range(other.spelling_length):
        matches = unmatched & letter_bits[other.spelling[k]]
        unmatched = (unmatched + matches) | (unmatched - matches)
    matched = ~unmatched & all_bits
    count = 0
    while matched:
        matched &= matched - 1
        count += 1
    return count


@inner
def _mark_parts(
    whole: Any, parts: Tokens, first: int, likeness: Floats, cell: int, step: Any
) -> None:
    """Mark the tokens from `first` on that spell `whole`, or the first as one of its numbers.

    The cell of `parts[first + k]` is `cell + k * step`.
    """
    length = whole.spelling_length
    covered, part = 0, first
    while (
        part < len(parts)
        and 0 < parts[part].spelling_length <= length - covered
        and _stands_at(whole, covered, parts[part])
    ):
        covered += parts[part].spelling_length
        part += 1
    if covered == length > 2:
        for k in range(part - first):
            likeness[cell + k * step] = 1
    elif _is_digit(parts[first].spelling[0]):
        size = parts[first].spelling_length
        for start in range(length - size + 1):
            digit_before = start > 0 and _is_digit(whole.spelling[start - 1])
            digit_after = start + size < length and _is_digit(whole.spelling[start + size])
            if not (digit_before or digit_after) and _stands_at(whole, start, parts[first]):
                likeness[cell] = max(likeness[cell], _PART_OF_NUMBER)


@inlined
def _stands_at(whole: Any, start: int, part: Any) -> bool:
    """Whether the spelling of `whole` has that of `part` from `start` on."""
    same = True
    for k in range(part.spelling_length):
        same &= whole.spelling[start + k] == part.spelling[k]
    return same


@inlined
def _is_digit(byte: int) -> bool:
    return _DIGIT_0 <= byte <= _DIGIT_9
