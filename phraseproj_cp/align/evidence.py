"""What is known of a sentence's token pairs before the lexicon is asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.align.spelling import likeness
from phraseproj_cp.data.batch import Batch, link_ends
from phraseproj_cp.data.pieces import cell_count, cells_of, matrix
from phraseproj_cp.kernels.arrays import Flags, Matrix, Table
from phraseproj_cp.kernels.compiled import kernel

Cosines = Sequence[Matrix | None]  # for each sentence, of its token pairs, if the encoder saw it

# Log odds of a link, for identical spelling and for a unit of vote.
_SPELLING_WEIGHT = 5.5
_VOTE_WEIGHT = 1.2
# With cosines: their weight, the least that they count, and the share that spelling loses as they
# see it too. Word vectors miss many true pairs, so a low cosine of theirs says little.
_OF_ENCODER, _OF_VECTORS = (2.0, -7, 0.5), (1.5, -1, 0.2)
_SOFTMAX_TEMPERATURE = 0.25
_DEFERENCE = 4


class Scale(NamedTuple):
    """The mean and standard deviation of an encoder's cosines on this corpus."""

    mean: float
    deviation: float
    static: bool = False
    """Whether they are of word vectors, which see no context."""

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
    spelt, given = likeness(pieces, *sides), _votes(batch, pieces, trust)
    log_odds = np.float32(_SPELLING_WEIGHT) * spelt
    cosine, similar = (np.zeros(len(spelt), np.float32) for _ in range(2))
    encoded = np.zeros(len(pieces), np.bool_)
    if scale:
        for k, (number, a, n, b, m, cell) in enumerate(pieces.tolist()):
            if (seen := cosines[number]) is not None:
                i, j = a - batch.annotated[number], b - batch.translation[number]
                encoded[k], cosine[cell : cell + n * m] = True, seen[i : i + n, j : j + m].ravel()
        cells = encoded.repeat(pieces["n"] * pieces["m"])
        cosine = scale.standardise(cosine) * cells
        similar = np.exp(cosine / np.float32(_SOFTMAX_TEMPERATURE)) * cells
        _share_out(pieces[encoded], similar)
        weight, least, lost = _OF_VECTORS if scale.static else _OF_ENCODER
        log_odds += (weight * np.maximum(cosine - 1, least) - lost * log_odds) * cells
    if any(trust):
        log_odds += np.float32(_VOTE_WEIGHT) * given
    return Evidence(spelt, given, cosine, similar, log_odds, encoded)


@kernel
def _share_out(pieces: Table, odds: Matrix) -> None:
    """Divide each cell by the geometric mean of its row's sum and its column's."""
    for piece in pieces:
        cells, rows, columns = matrix(odds, piece), np.zeros(piece.n), np.zeros(piece.m)
        for i in range(piece.n):
            for j in range(piece.m):
                rows[i] += cells[i, j]
                columns[j] += cells[i, j]
        for i in range(piece.n):
            for j in range(piece.m):
                cells[i, j] /= np.sqrt(rows[i] * columns[j])


def _votes(batch: Batch, pieces: Table, trust: Sequence[float]) -> Matrix:
    """Each cell's mean trust over the aligners that gave links, in which the best counts most."""
    found = np.zeros(cell_count(pieces), np.float32)
    say = np.array(trust) ** _DEFERENCE + 1e-9
    for links, weight, own in zip(batch.link_sets, trust, say):
        inside, cells = cells_of(pieces, links)
        voters = batch.link_set_counts[batch.sentence_at(link_ends(links[inside])[0])]
        found[cells] += weight * own / say.cumsum()[voters - 1]
    return found
