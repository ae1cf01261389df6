"""How far given links agree with the corpus."""

import numpy as np

from phraseproj_cp.arrays import Matrix, Table, among
from phraseproj_cp.batch import Batch, link_ends, link_keys
from phraseproj_cp.model.pieces import piece_at
from phraseproj_cp.model.span_model import PRIOR_AGREEMENT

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
        prior = PRIOR_AGREEMENT * _PRIOR_LINKS
        share = min((int(t.sum()) + prior) / (len(t) + _PRIOR_LINKS) for t in tests)
        shares.append(min(share / attainable, PRIOR_AGREEMENT))
    return tuple(shares)
