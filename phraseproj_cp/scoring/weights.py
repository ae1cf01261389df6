"""The weight of each signal, as printed by `python -m benchmarks.weights`."""

PLAUSIBLE = 0.02  # a span this likely has links proposed for it, and may cause a merge

# In nats, on top of -log P(no span), for the same two cases. A missing span is a false O or a hole
# in a graph, so the statistical model guesses where it is unsure, and says so in its confidence.
# The encoder can tell when a phrase is not there.
OMISSION_COST = (2.5, 0.0)

# signal: (with the statistical aligner or given links, with the neural aligner)
WEIGHTS = {
    "association": (0.31, 0.34),
    "claimed": (-2.37, -1.29),
    "anchored": (0.31, 0.42),
    "longer": (-0.49, 0.15),
    "shorter": (-3.18, -2.21),
    "common_first": (-0.59, -0.44),
    "common_last": (-1.45, -0.68),
    "common_next": (-0.57, -0.1),
    "inner_punctuation": (-1.89, -0.95),
    "capital_beside": (-1.28, -1.3),
    "link_hull": (0.99, 0.94),
    "link_cover": (1.4, 0.56),
    "opens": (0.4, 0.35),
    "closes": (0.45, 0.32),
    "previous_opens": (-0.19, -0.19),
    "next_closes": (-0.41, -0.21),
    "similar": (0.0, 1.61),
    "similar_elsewhere": (0.0, -1.52),
    "omitted": (0.22, 1.24),
    "omitted_despite_match": (-1.64, -0.91),
}
