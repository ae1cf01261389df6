"""What is known of a sentence's token pairs before the lexicon is asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.align.pieces import cell_count, cells_of
from phraseproj_cp.align.spelling import likeness
from phraseproj_cp.data.batch import Batch, link_ends
from phraseproj_cp.kernels.arrays import Flags, Matrix, Table

Cosines = Sequence[Matrix | None]  # for each sentence, of its token pairs, if the encoder saw it

# Log odds of a link, for identical spelling, a unit of vote, and a standard deviation of cosine.
SPELLING_WEIGHT = 5.5
VOTE_WEIGHT = 1.2
SIMILARITY_WEIGHT = 2.0
_SOFTMAX_TEMPERATURE = 0.25
_DEFERENCE = 4


class Scale(NamedTuple):
    """The mean and standard deviation of an encoder's cosines on this corpus."""

    mean: float
    deviation: float

    def standardise(self, similarity: Matrix) -> Matrix:
        z = (similarity - np.float32(self.mean)) / np.float32(self.deviation)
        return np.clip(np.nan_to_num(z), -6, 6)


class Evidence(NamedTuple):
    """Over cells."""

    spelt: Matrix
    votes: Matrix
    cosine: Matrix
    """In standard deviations."""
    similar: Matrix
    """Near 1 where two tokens are each other's most similar: a geometric mean of softmaxes."""
    log_odds: Matrix
    encoded: Flags
    """For each piece, whether the encoder saw it."""


def gather(
    batch: Batch,
    pieces: Table,
    sides: Sequence[Table],
    cosines: Cosines,
    scale: Scale | None,
    trust: Sequence[float],
) -> Evidence:
    """The encoder sees spelling too, which then counts half."""
    spelt, given = likeness(pieces, *sides), votes(batch, pieces, trust)
    log_odds = np.float32(SPELLING_WEIGHT) * spelt
    cosine, similar = (np.zeros(len(spelt), np.float32) for _ in range(2))
    encoded = np.zeros(len(pieces), np.bool_)
    for k, (number, a, n, b, m, cell) in enumerate(pieces.tolist() if scale else ()):
        if scale and (seen := cosines[number]) is not None:
            i, j = a - batch.annotated[number], b - batch.translation[number]
            z, cells = scale.standardise(seen[i : i + n, j : j + m]), slice(cell, cell + n * m)
            odds = np.exp(z / np.float32(_SOFTMAX_TEMPERATURE))
            odds = odds / np.sqrt(odds.sum(axis=0)) / np.sqrt(odds.sum(axis=1, keepdims=True))
            encoded[k], cosine[cells], similar[cells] = True, z.ravel(), odds.ravel()
            log_odds[cells] = log_odds[cells] / 2 + SIMILARITY_WEIGHT * (cosine[cells] - 1)
    if any(trust):
        log_odds += np.float32(VOTE_WEIGHT) * given
    return Evidence(spelt, given, cosine, similar, log_odds, encoded)


def votes(batch: Batch, pieces: Table, trust: Sequence[float]) -> Matrix:
    """Each cell's mean trust over the aligners that gave links, in which the best counts most."""
    found = np.zeros(cell_count(pieces), np.float32)
    say = np.array(trust) ** _DEFERENCE + 1e-9
    for links, weight, own in zip(batch.link_sets, trust, say):
        inside, cells = cells_of(pieces, links)
        voters = batch.link_set_counts[batch.sentence_at(link_ends(links[inside])[0])]
        found[cells] += weight * own / say.cumsum()[voters - 1]
    return found
