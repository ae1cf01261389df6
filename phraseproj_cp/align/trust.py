"""How far given links agree with the corpus."""

import math
from collections.abc import Sequence
from itertools import chain, islice, repeat

import numpy as np

from phraseproj_cp.data.batch import Batch, link_ends, link_keys
from phraseproj_cp.data.pieces import piece_at
from phraseproj_cp.kernels.arrays import Matrix, Table, among

_PRIOR_AGREEMENT = 0.9  # of given links, until the corpus shows otherwise; it is also the most
_USELESS_AGREEMENT = 0.65  # links no better than this add nothing to the corpus's own lexicon

_SURE = 0.85
_PRIOR_LINKS = 30
_WORST_JUDGE = 0.4  # how far right links agree with a lexicon that is sure of almost nothing


def agreement(batch: Batch, pieces: Table, linked: Matrix) -> tuple[float, ...]:
    """Judge each aligner's links where the lexicon, learned without them, is sure.

    The verdict is the worse of their precision there, and their recall where word order changes:
    links that merely follow word order are right elsewhere, but have nothing to add. A lexicon
    that is sure of few tokens is often wrong about those too, so less agreement is asked for.
    """
    if not batch.link_sets:
        return ()
    cells = np.flatnonzero(linked > _SURE)
    piece = pieces[pieces["cell"].searchsorted(cells, "right") - 1]
    rows, columns = np.divmod(cells - piece["cell"], piece["m"])
    rows, columns = rows + piece["a"], columns + piece["b"]
    written = batch.annotated[1:] - batch.added
    real = (rows < written[piece["sentence"]]) & (batch.link_set_counts[piece["sentence"]] > 0)
    rows, columns = rows[real], columns[real]
    sure = link_keys(rows, columns)
    steps_back = np.flatnonzero(np.diff(columns) < 0)
    reordered = sure[np.union1d(steps_back, steps_back + 1)]
    tokens = (pieces["n"] + pieces["m"])[batch.link_set_counts[pieces["sentence"]] > 0].sum()
    attainable = min(1.0, _WORST_JUDGE + 2 * len(sure) / max(int(tokens), 1))
    shares = []
    for links in batch.link_sets:
        own, positions = link_ends(links)
        judged = (among(own, rows) | among(positions, np.sort(columns))) & (
            piece_at(pieces, own) >= 0
        )
        tests = among(links[judged], sure), among(reordered, links)
        prior = _PRIOR_AGREEMENT * _PRIOR_LINKS
        share = min((int(t.sum()) + prior) / (len(t) + _PRIOR_LINKS) for t in tests)
        shares.append(min(share / attainable, _PRIOR_AGREEMENT))
    return tuple(shares)


def weights(agreements: Sequence[float], link_sets: int) -> list[float]:
    """The trust in each set of links, from its agreement."""
    shares = islice(chain(agreements, repeat(_PRIOR_AGREEMENT)), link_sets)
    return [0.75 * max(0.0, _log_odds(share) - _log_odds(_USELESS_AGREEMENT)) for share in shares]


def _log_odds(share: float) -> float:
    return math.log(share / (1 - share))
