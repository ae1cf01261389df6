"""Proposing links for phrases that share tokens, where a link binds all that hold its token."""

import numpy as np

from phraseproj_cp.core.batch import link_keys
from phraseproj_cp.core.kernels.arrays import Ids, among
from phraseproj_cp.core.segments import Segment, segment_at
from phraseproj_cp.core.units import Units
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.spans.scoring import UnitScores


def shared_proposals(units: Units, scores: UnitScores, alignment: Alignment, links: Ids) -> Ids:
    """A link for each position at which a candidate ends, from the token that suits it best.

    That is the token held by the fewest phrases whose best span leaves the position out; then one
    that has the link already; then the likeliest.
    """
    batch = units.batch
    starts, ends = batch.starts[units.first_phrase], batch.ends[units.first_phrase]
    shifts, best = batch.translation[units.sentence], scores.best_spans()
    best_starts, best_ends = best["start"] + shifts, best["end"] + shifts
    proposals = [np.zeros(0, np.int64)]
    for unit, segment_number in enumerate(segment_at(alignment.segments, starts).tolist()):
        candidates = scores.candidates.at(unit)
        is_single = candidates["end"] == candidates["start"] + 1
        positions = candidates["start"][is_single] + shifts[unit]
        if not len(positions):
            continue
        tokens = units.tokens.at(unit)[:, None]
        others = np.flatnonzero((starts < ends[unit]) & (ends > starts[unit]))
        holds_token = (starts[others] <= tokens) & (tokens < ends[others])
        leaves_out = (positions < best_starts[others, None]) | (
            positions >= best_ends[others, None]
        )
        # From here on, each matrix has a row for each token and a column for each position.
        objections = holds_token.astype(float) @ leaves_out
        segment = Segment._make(alignment.segments[segment_number].tolist())
        rows, columns = tokens - segment.first_row, positions - segment.first_column
        cells = segment.first_cell + rows * segment.columns + columns
        keys = link_keys(tokens, positions)
        likelihood = (alignment.forward[cells] + alignment.backward[cells]) / 3  # below 1
        ranks = 2 * objections - among(keys, links) - likelihood
        proposals.append(keys[ranks.argmin(axis=0), np.arange(len(positions))])
    return np.concatenate(proposals)
