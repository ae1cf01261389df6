"""What is known of a sentence's token pairs before the lexicon is asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.arrays import Matrix, Table
from phraseproj_cp.batch import Batch, link_ends
from phraseproj_cp.model.pieces import cell_count, cells_of, matrices
from phraseproj_cp.model.spelling import likeness

Cosines = Sequence[Matrix | None]  # for each sentence, of its token pairs, if the encoder saw it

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


def standard_cosines(
    batch: Batch, pieces: Table, cosines: Cosines, scale: Scale | None
) -> Matrix | None:
    if scale is None:
        return None
    z = np.ones(cell_count(pieces), np.float32)
    for (number, a, n, b, m, _), own in zip(pieces.tolist(), matrices(pieces, z)):
        if (seen := cosines[number]) is not None:
            i, j = a - batch.annotated[number], b - batch.translation[number]
            own[:] = scale.standardise(seen[i : i + n, j : j + m])
    return z


def votes(batch: Batch, pieces: Table, trust: Sequence[float]) -> Matrix:
    """Each cell's mean trust, over the aligners that gave links."""
    found = np.zeros(cell_count(pieces), np.float32)
    for links, weight in zip(batch.link_sets, trust):
        inside, cells = cells_of(pieces, links)
        voters = batch.link_set_counts[batch.sentence_at(link_ends(links[inside])[0])]
        found[cells] += weight / voters
    return found


def log_odds(pieces: Table, annotated: Table, translation: Table, z: Matrix | None) -> Matrix:
    """From spellings and the encoder, which sees spelling too, so that it then counts half."""
    if z is None:
        return likeness(pieces, annotated, translation, SPELLING_WEIGHT)
    spelt = likeness(pieces, annotated, translation, SPELLING_WEIGHT / 2)
    return spelt + np.float32(SIMILARITY_WEIGHT) * (z - 1)


def mutual_choice(pieces: Table, z: Matrix) -> Matrix:
    """Near 1 where two tokens are each other's most similar: a geometric mean of softmaxes."""
    mutual = np.exp(z / np.float32(_SOFTMAX_TEMPERATURE))
    for odds in matrices(pieces, mutual):
        odds[:] = odds / np.sqrt(odds.sum(axis=0)) / np.sqrt(odds.sum(axis=1, keepdims=True))
    return mutual
