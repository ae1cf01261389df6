"""Finding a name in a script without spaces, where a segmenter cuts it into syllables.

*Sullivan* is ซัล|ลิ|แวน, or 沙利文.
"""

from typing import Any

import numpy as np

from phraseproj_cp.core.kernels.arrays import Floats, Ids
from phraseproj_cp.core.kernels.compiled import inner, kernel
from phraseproj_cp.core.segments import Segments, cell_at
from phraseproj_cp.model.align.sounds import CLASS_BITS, CLASS_MASK, VOWEL
from phraseproj_cp.model.align.words import Tokens

_MOST_SYLLABLES = 6
_CHANCE = 0.65  # unrelated runs are often this much alike


@kernel
def mark_names(
    segments: Segments, annotated: Tokens, translation: Tokens, scratch: Ids, likeness: Floats
) -> None:
    """Raise the cells of each capitalised word and the runs of tokens that sound most like it.

    `scratch` has room for a number for each class of sounds.
    """
    for segment in segments:
        rows = annotated[segment.first_row : segment.first_row + segment.rows]
        columns = translation[segment.first_column : segment.first_column + segment.columns]
        for i in range(segment.rows):
            _mark_name(rows[i], columns, scratch, likeness, cell_at(segment, i, 0), np.int64(1))
        for j in range(segment.columns):
            _mark_name(columns[j], rows, scratch, likeness, cell_at(segment, 0, j), segment.columns)


@inner
def _mark_name(
    name: Any, others: Tokens, class_bits: Ids, likeness: Floats, first_cell: int, step: Any
) -> None:
    """Mark the best runs of `others`, by their longest common subsequence with the name's sound.

    `spelling.py` explains the bit vectors. The cell of `others[k]` is `first_cell + k * step`.
    """
    if not name.capital or name.unspaced:
        return
    for k in range(len(class_bits)):
        class_bits[k] = 0
    name_length = 0
    while name.sound >> CLASS_BITS * name_length:
        class_bits[name.sound >> CLASS_BITS * name_length & CLASS_MASK] |= 1 << name_length
        name_length += 1
    all_bits = (1 << name_length) - 1
    best = 1e-6
    for is_marking in range(2):  # the first pass only finds the best value
        for first in range(len(others)):
            unmatched = all_bits
            run_length = common = previous_class = 0
            for last in range(first, min(first + _MOST_SYLLABLES, len(others))):
                if not others[last].unspaced:
                    break
                common_before = common
                sound = others[last].sound
                while sound:
                    sound_class = sound & CLASS_MASK
                    if sound_class != previous_class and (sound_class != VOWEL or not run_length):
                        matches = unmatched & class_bits[sound_class]
                        common += (unmatched + matches) >> name_length & 1
                        unmatched = ((unmatched + matches) | (unmatched - matches)) & all_bits
                        previous_class = sound_class
                        run_length += 1
                    sound >>= CLASS_BITS
                if common == common_before and last == first:
                    break
                share = (2 * common / (name_length + run_length) - _CHANCE) / (1 - _CHANCE)
                weight = min((common - 1.5) / 4, 0.8)  # short names count less
                value = max(share, 0.0) * weight
                if common > common_before and value >= best:
                    best = value
                    if is_marking:
                        for k in range(first, last + 1):
                            cell = first_cell + k * step
                            likeness[cell] = max(likeness[cell], value)
