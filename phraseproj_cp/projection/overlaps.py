"""Proposing links for phrases that share tokens, where a link binds all that hold its token."""

import numpy as np

from phraseproj_cp.align.aligner import Alignment
from phraseproj_cp.data.batch import link_keys
from phraseproj_cp.data.pieces import piece_at
from phraseproj_cp.data.units import Units
from phraseproj_cp.kernels.arrays import Ids, among
from phraseproj_cp.spans.scoring import Scores


def shared_proposals(units: Units, scores: Scores, seen: Alignment, links: Ids) -> Ids:
    """A link for each position at which a candidate ends, from the token that suits it best.

    That is the token held by the fewest phrases whose best span leaves the position out; then one
    that has the link already; then the likeliest.
    """
    batch = units.batch
    starts, ends = batch.starts[units.first], batch.ends[units.first]
    shift, best = batch.translation[units.sentence], scores.best_spans()
    first, past = best["start"] + shift, best["end"] + shift
    found = [np.zeros(0, np.int64)]
    for unit, number in enumerate(piece_at(seen.pieces, starts).tolist()):
        listed = scores.candidates.at(unit)
        positions = listed["start"][listed["end"] == listed["start"] + 1] + shift[unit]
        if not len(positions):
            continue
        tokens = units.tokens.at(unit)[:, None]
        near = np.flatnonzero((starts < ends[unit]) & (ends > starts[unit]))
        holds = (starts[near] <= tokens) & (tokens < ends[near])
        objects = (positions < first[near, None]) | (positions >= past[near, None])
        _, a, _, b, m, cell = seen.pieces[number].tolist()
        cells = cell + (tokens - a) * m + positions - b
        keys = link_keys(tokens, positions)
        likely = (seen.forward[cells] + seen.backward[cells]) / 3  # below 1
        rank = 2 * (holds.astype(float) @ objects) - among(keys, links) - likely
        found.append(keys[rank.argmin(axis=0), np.arange(len(positions))])
    return np.concatenate(found)
