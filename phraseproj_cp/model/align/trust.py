"""How far given links agree with the corpus."""

import math
from collections.abc import Sequence
from itertools import chain, islice, repeat

import numpy as np

from phraseproj_cp.core.batch import Batch, link_ends, link_keys
from phraseproj_cp.core.kernels.arrays import Flags, Floats, Ids, among
from phraseproj_cp.core.segments import Segments, segment_at

_PRIOR_AGREEMENT = 0.9  # of given links, until the corpus shows otherwise; it is also the most
_PRIOR_LINKS = 30  # how many links that prior counts as
_USELESS_AGREEMENT = 0.65  # links no better than this add nothing to the corpus's own lexicon
_SURE = 0.85  # expected links in a cell
_WORST_JUDGE = 0.4  # how far right links agree with a lexicon that is sure of almost nothing


def agreement(batch: Batch, segments: Segments, expected_links: Floats) -> tuple[float, ...]:
    """Judge each aligner's links where the lexicon, learned without them, is sure.

    The verdict is the worse of their precision there, and their recall where word order changes:
    links that merely follow word order are right elsewhere, but have nothing to add. A lexicon
    that is sure of few tokens is often wrong about those too, so less agreement is asked for.
    """
    if not batch.link_sets:
        return ()
    sure = _sure_links(batch, segments, expected_links)
    sure_tokens, sure_positions = link_ends(sure)
    steps_back = np.flatnonzero(np.diff(sure_positions) < 0)
    reordered = sure[np.union1d(steps_back, steps_back + 1)]
    linked = segments[batch.link_set_counts[segments["sentence"]] > 0]
    token_count = int((linked["rows"] + linked["columns"]).sum())
    attainable = min(1.0, _WORST_JUDGE + 2 * len(sure) / max(token_count, 1))
    shares = []
    for links in batch.link_sets:
        tokens, positions = link_ends(links)
        has_sure_end = among(tokens, sure_tokens) | among(positions, np.sort(sure_positions))
        judged = links[has_sure_end & (segment_at(segments, tokens) >= 0)]
        precision = _smoothed_share(among(judged, sure))
        recall = _smoothed_share(among(reordered, links))
        shares.append(min(min(precision, recall) / attainable, _PRIOR_AGREEMENT))
    return tuple(shares)


def _sure_links(batch: Batch, segments: Segments, expected_links: Floats) -> Ids:
    """The keys of the lexicon's sure links, in the sentences that have given ones."""
    cells = np.flatnonzero(expected_links > _SURE)
    segment = segments[segments["first_cell"].searchsorted(cells, "right") - 1]
    rows, columns = np.divmod(cells - segment["first_cell"], segment["columns"])
    tokens, positions = rows + segment["first_row"], columns + segment["first_column"]
    is_real = tokens < batch.text_ends[segment["sentence"]]
    has_given_links = batch.link_set_counts[segment["sentence"]] > 0
    return link_keys(tokens, positions)[is_real & has_given_links]


def _smoothed_share(hits: Flags) -> float:
    return (int(hits.sum()) + _PRIOR_AGREEMENT * _PRIOR_LINKS) / (len(hits) + _PRIOR_LINKS)


def weights(agreements: Sequence[float], link_set_count: int) -> list[float]:
    """The trust in each set of links, from its agreement. One not yet judged has the prior's."""
    shares = islice(chain(agreements, repeat(_PRIOR_AGREEMENT)), link_set_count)
    return [0.75 * max(0.0, _log_odds(share) - _log_odds(_USELESS_AGREEMENT)) for share in shares]


def _log_odds(share: float) -> float:
    return math.log(share / (1 - share))
