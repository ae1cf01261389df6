"""The weight of each signal, as printed by `python -m benchmarks.weights`."""

import numpy as np

from phraseproj_cp.arrays import Matrix

SCORE_UNITS = 1000  # to one nat
PLAUSIBLE = 0.02  # a span this likely has links proposed for it, and may cause a merge

# In nats, on top of -log P(no span), for the same two cases. A missing span is a false O or a hole
# in a graph, so the statistical model guesses where it is unsure, and says so in its confidence.
# The encoder can tell when a phrase is not there.
OMISSION_COST = (2.5, 0.0)

# signal: (with the statistical aligner or given links, with the neural aligner)
WEIGHTS = {
    "association": (0.32, 0.34),
    "claimed": (-2.39, -1.39),
    "anchored": (0.35, 0.44),
    "longer": (-0.54, 0.12),
    "shorter": (-3.29, -2.31),
    "common_first": (-0.57, -0.43),
    "common_last": (-1.36, -0.73),
    "common_next": (-0.61, -0.1),
    "link_hull": (1.04, 0.96),
    "link_cover": (1.38, 0.41),
    "opens": (0.37, 0.32),
    "closes": (0.44, 0.3),
    "previous_opens": (-0.23, -0.24),
    "next_closes": (-0.46, -0.23),
    "similar": (0.0, 1.6),
    "similar_elsewhere": (0.0, -1.38),
    "omitted": (0.17, 1.15),
    "omitted_despite_match": (-1.53, -0.79),
}


def weights(neural: bool, merged: bool = False) -> Matrix:
    """Phrases merge because they share a token, so their span is not penalised for being short."""
    ignored = "shorter" if merged else None
    return np.array([WEIGHTS[name][neural] * (name != ignored) for name in WEIGHTS], np.float32)
