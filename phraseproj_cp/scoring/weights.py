"""The weight of each signal, as printed by `python -m benchmarks.weights`."""

SCORE_UNITS = 1000  # to one nat
PLAUSIBLE = 0.02  # a span this likely has links proposed for it, and may cause a merge

# In nats, on top of -log P(no span), for the same two cases. A missing span is a false O or a hole
# in a graph, so the statistical model guesses where it is unsure, and says so in its confidence.
# The encoder can tell when a phrase is not there.
OMISSION_COST = (2.5, 0.0)

# signal: (with the statistical aligner or given links, with the neural aligner)
WEIGHTS = {
    "association": (0.33, 0.35),
    "claimed": (-2.46, -1.35),
    "anchored": (0.3, 0.42),
    "longer": (-0.6, 0.13),
    "shorter": (-3.22, -2.23),
    "common_first": (-0.56, -0.42),
    "common_last": (-1.37, -0.73),
    "common_next": (-0.55, -0.11),
    "link_hull": (1.04, 0.96),
    "link_cover": (1.38, 0.41),
    "opens": (0.39, 0.33),
    "closes": (0.42, 0.3),
    "previous_opens": (-0.22, -0.23),
    "next_closes": (-0.42, -0.23),
    "similar": (0.0, 1.61),
    "similar_elsewhere": (0.0, -1.49),
    "omitted": (0.3, 1.36),
    "omitted_despite_match": (-1.55, -0.91),
}
