"""Compiled steps of EM over cells, which are the token pairs of all sentences, row by row.

A cell has two pairs in the lexicon: that of its forms (view 0), and that of its stems (view 1).
"""

import numpy as np

from phraseproj_cp.arrays import Doubles, Ids, Matrix
from phraseproj_cp.compiled import kernel


@kernel
def emissions(pairs: Ids, given: Ids, lifts: Matrix, backoff: Matrix, boost: Matrix) -> Matrix:
    """One direction's, as `Aligner.align` has them. `given` is each cell's token in `backoff`."""
    emit = np.empty(len(boost), np.float32)
    for cell in range(len(boost)):
        form = lifts[pairs[0, cell]] + backoff[0, given[cell]]
        stem = lifts[pairs[1, cell]] + backoff[1, given[cell]]
        emit[cell] = boost[cell] * np.sqrt(form * stem)
    return emit


@kernel
def add_up(places: Ids, values: Matrix, totals: Doubles) -> None:
    """As `totals += np.bincount(places, values)`, without its copies."""
    for k in range(len(places)):
        totals[places[k]] += values[k]


@kernel
def lifts(
    count: Doubles, given: Ids, other: Ids, rarity: Doubles, mass: Doubles, discount: float
) -> tuple[Matrix, Doubles]:
    """Each pair's lift, and for each given word the share of its mass that no pair is believed for.

    lift = believed(count) / mass[given] * rarity[other], where believed(c) = c² / (c + discount).
    `mass` starts as each word's prior, and gains its counts.
    """
    for pair in range(len(count)):
        mass[given[pair]] += count[pair]
    lift, backoff = np.empty(len(count), np.float32), np.ones(len(mass))
    for pair in range(len(count)):
        share = count[pair] * count[pair] / ((count[pair] + discount) * mass[given[pair]])
        backoff[given[pair]] -= share
        lift[pair] = share * rarity[other[pair]]
    return lift, backoff
