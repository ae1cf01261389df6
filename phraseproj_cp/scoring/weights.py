"""The weight of each signal, as printed by `python -m benchmarks.weights fit`."""

# signal: (with the statistical aligner or given links, with the neural aligner)
WEIGHTS = {
    "association": (0.3, 0.42),
    "claimed": (-2.65, -1.5),
    "anchored": (0.32, 0.4),
    "longer": (-0.6, 0.2),
    "shorter": (-3.0, -1.9),
    "common_first": (-0.65, 0.0),
    "common_last": (-1.5, -0.9),
    "common_next": (-0.5, 0.0),
    "inner_punctuation": (-1.7, 0.0),
    "capital_beside": (-1.1, -1.4),
    "link_hull": (0.9, 0.9),
    "link_cover": (0.9, 0.9),
    "opens": (0.4, 0.3),
    "closes": (0.4, 0.2),
    "previous_opens": (-0.2, -0.3),
    "next_closes": (-0.36, -0.2),
    "similar": (0.0, 1.5),
    "similar_elsewhere": (0.0, -1.7),
    "omitted": (0.2, 1.2),
    "omitted_despite_match": (-1.3, -1.0),
}
