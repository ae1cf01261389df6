"""What is known of a sentence's token pairs before the lexicon is asked."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.aligners.hmm import Matrix
from phraseproj_cp.aligners.spelling import likeness
from phraseproj_cp.problem import Link

# Log odds of a link, for identical spelling, a unit of vote, and a standard deviation of cosine.
SPELLING_WEIGHT = 6.0
VOTE_WEIGHT = 1.2
SIMILARITY_WEIGHT = 2.0
_SOFTMAX_TEMPERATURE = 0.25


class Scale(NamedTuple):
    """The mean and standard deviation of an encoder's cosines on this corpus."""

    mean: float
    deviation: float

    def standardise(self, similarity: Matrix) -> Matrix:
        z = (similarity - np.float32(self.mean)) / np.float32(self.deviation)
        return np.clip(np.nan_to_num(z), -6, 6)


def vote(
    link_sets: Sequence[Sequence[Link]], trust: Sequence[float], shape: tuple[int, ...]
) -> Matrix:
    """Each pair's mean trust, over the aligners that gave links."""
    height, width = shape
    cells = array("f", bytes(4 * height * width))
    for links, weight in zip(link_sets, trust):
        share = weight / len(link_sets)
        for i, j in set(links):
            cells[i * width + j] += share
    return np.ndarray(shape, np.float32, cells)


def log_odds(
    annotated: bytes, translation: bytes, shape: tuple[int, int], z: Matrix | None
) -> Matrix:
    """From spellings and the encoder, which sees spelling too, so that it then counts half."""
    if z is None:
        return likeness(annotated, translation, shape, SPELLING_WEIGHT)
    spelt = likeness(annotated, translation, shape, SPELLING_WEIGHT / 2)
    return spelt + np.float32(SIMILARITY_WEIGHT) * (z - 1)


def mutual_choice(z: Matrix) -> Matrix:
    """Near 1 where two tokens are each other's most similar: a geometric mean of softmaxes."""
    odds = np.exp(z / np.float32(_SOFTMAX_TEMPERATURE))
    mutual: Matrix = odds / np.sqrt(odds.sum(axis=0)) / np.sqrt(odds.sum(axis=1, keepdims=True))
    return mutual
