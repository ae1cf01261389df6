"""What a batch adds to the counts of a run."""

import numpy as np

from phraseproj_cp.arrays import sizes
from phraseproj_cp.batch import link_ends
from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.solvers.batch import STATUSES


def count(outcome: Outcome) -> dict[str, int]:
    batch, written = outcome.batch, outcome.accepted
    merged = np.append(outcome.posed.units.merged, False)[outcome.unit_of]
    counts = {
        **dict(zip(STATUSES, np.bincount(outcome.statuses))),
        "phrases": len(batch.phrases),
        "clock_fired": outcome.clock_fired.sum(),
        "nested": (outcome.unit_of < 0).sum(),
        "merged": (merged & written[batch.sentence_of]).sum(),
        "written": written.sum(),
        "with_holes": (written & (outcome.projected < sizes(batch.first_phrase))).sum(),
        "projected": outcome.projected[written].sum(),
    }
    for fate, keys in outcome.links.items():
        counts[f"links_{fate}"] = written[batch.sentence_at(link_ends(keys)[0])].sum()
    return {name: int(number) for name, number in counts.items()}
