"""What is known of a sentence's token pairs before the lexicon is asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels.arrays import Flags, Floats, Matrix
from phraseproj_cp.core.kernels.compiled import kernel
from phraseproj_cp.core.segments import (
    Segments,
    cell_count,
    cell_counts,
    cells_of,
    each_segment,
    matrices,
    matrix,
)
from phraseproj_cp.model.align.spelling import spelling_likeness
from phraseproj_cp.model.align.words import Sides

Cosines = Sequence[Matrix | None]  # for each sentence, of its token pairs, if the encoder saw it


class _CosineWeights(NamedTuple):
    """How cosines add to the log odds of a link."""

    cosine: float
    floor: float
    """The least that a cosine counts as, in standard deviations."""
    spelling_discount: float
    """The share that spelling loses, as the cosines see it too."""


_ENCODER_WEIGHTS = _CosineWeights(cosine=2.0, floor=-7, spelling_discount=0.5)
# Word vectors miss many true pairs, so a low cosine of theirs says little.
_VECTOR_WEIGHTS = _CosineWeights(cosine=1.5, floor=-1, spelling_discount=0.2)
_SPELLING_WEIGHT = 5.5  # the log odds of a link between words that are spelt the same
_VOTE_WEIGHT = 1.2  # the log odds of a link for each unit of `Evidence.votes`
_SOFTMAX_TEMPERATURE = 0.25
_TRUST_POWER = 4  # an aligner's share of the vote is its trust to this power, so the best decides


class Scale(NamedTuple):
    """The mean and standard deviation of an encoder's cosines on this corpus."""

    mean: float
    deviation: float
    static: bool = False
    """Whether they are of word vectors, which see no context."""

    def standardise(self, cosines: Floats) -> Floats:
        deviations = (cosines - np.float32(self.mean)) / np.float32(self.deviation)
        return np.clip(np.nan_to_num(deviations), -6, 6)


class Evidence(NamedTuple):
    """Arrays over cells, but for the last."""

    spelling: Floats
    votes: Floats
    """The mean trust in the aligners that gave links, in which one without this link counts 0."""
    cosine: Floats
    """In standard deviations."""
    similar: Floats
    """Near 1 where two tokens are each other's most similar: a geometric mean of softmaxes."""
    log_odds: Floats
    """Of a link, from all of the above."""
    encoded: Flags
    """For each segment, whether the encoder saw it."""


def gather(
    batch: Batch,
    segments: Segments,
    sides: Sides,
    cosines: Cosines,
    scale: Scale | None,
    trust: Sequence[float],
) -> Evidence:
    """The evidence of spelling, the encoder and given links. `trust` is in each aligner."""
    spelling = spelling_likeness(segments, sides.annotated, sides.translation)
    votes = _votes(batch, segments, trust)
    log_odds = np.float32(_SPELLING_WEIGHT) * spelling
    cosine = np.zeros(len(spelling), np.float32)
    similar = np.zeros(len(spelling), np.float32)
    encoded = np.zeros(len(segments), np.bool_)
    if scale:
        encoded = _copy_cosines(batch, segments, cosines, cosine)
        is_encoded_cell = encoded.repeat(cell_counts(segments))
        cosine = scale.standardise(cosine) * is_encoded_cell
        similar = np.exp(cosine / np.float32(_SOFTMAX_TEMPERATURE)) * is_encoded_cell
        _normalise_both_ways(segments[encoded], similar)
        weights = _VECTOR_WEIGHTS if scale.static else _ENCODER_WEIGHTS
        from_cosine = weights.cosine * np.maximum(cosine - 1, weights.floor)
        log_odds += (from_cosine - weights.spelling_discount * log_odds) * is_encoded_cell
    if any(trust):
        log_odds += np.float32(_VOTE_WEIGHT) * votes
    return Evidence(spelling, votes, cosine, similar, log_odds, encoded)


def _copy_cosines(batch: Batch, segments: Segments, cosines: Cosines, cells: Floats) -> Flags:
    """Copy the sentences' cosines into `cells`, and tell which segments had any."""
    encoded = np.zeros(len(segments), np.bool_)
    for number, (segment, target) in enumerate(
        zip(each_segment(segments), matrices(segments, cells))
    ):
        sentence_cosines = cosines[segment.sentence]
        if sentence_cosines is not None:
            target[:] = segment.block_of(sentence_cosines, batch)
            encoded[number] = True
    return encoded


@kernel
def _normalise_both_ways(segments: Segments, odds: Floats) -> None:
    """Divide each cell by the geometric mean of its row's sum and its column's."""
    for segment in segments:
        cells = matrix(odds, segment)
        row_sums, column_sums = np.zeros(segment.rows), np.zeros(segment.columns)
        for i in range(segment.rows):
            for j in range(segment.columns):
                row_sums[i] += cells[i, j]
                column_sums[j] += cells[i, j]
        for i in range(segment.rows):
            for j in range(segment.columns):
                cells[i, j] /= np.sqrt(row_sums[i] * column_sums[j])


def _votes(batch: Batch, segments: Segments, trust: Sequence[float]) -> Floats:
    """The `votes` of `Evidence`."""
    votes = np.zeros(cell_count(segments), np.float32)
    shares = np.array(trust) ** _TRUST_POWER + 1e-9
    for links, aligner_trust, share in zip(batch.link_sets, trust, shares):
        is_inside, cells = cells_of(segments, links)
        voter_counts = batch.link_set_counts[batch.sentence_of_links(links[is_inside])]
        all_shares = shares.cumsum()[voter_counts - 1]
        votes[cells] += aligner_trust * share / all_shares
    return votes
