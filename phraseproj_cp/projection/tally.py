"""What a batch adds to the counts of a run."""

import numpy as np

from phraseproj_cp.data.batch import link_ends
from phraseproj_cp.data.sentence import COREFERENCE
from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.solvers.batch import STATUSES


def count(outcome: Outcome) -> dict[str, int]:
    batch, written, corrected = outcome.batch, outcome.accepted, outcome.posed.corrected
    merged = np.append(outcome.posed.units.merged, False)[outcome.unit_of]
    placed = (outcome.spans[:, 1] > 0) & written[batch.sentence_of]
    mentions = [k for k, phrase in enumerate(batch.phrases) if phrase[2] == COREFERENCE]
    spare = [m for marks in corrected.spare.values() for m in marks if m.label != COREFERENCE]
    counts = {
        **dict(zip(STATUSES, np.bincount(outcome.statuses))),
        "phrases": outcome.phrases.sum(),
        "clock_fired": outcome.clock_fired.sum(),
        "nested": ((outcome.unit_of < 0) & ~corrected.known).sum(),
        "merged": (merged & written[batch.sentence_of] & ~batch.is_added).sum(),
        "written": written.sum(),
        "incomplete": (outcome.is_usable & ~outcome.is_covered).sum(),
        "with_holes": (written & (outcome.projected < outcome.phrases)).sum(),
        "projected": outcome.projected[written].sum(),
        "added_nodes": (placed & batch.is_added).sum(),
        "aligned_nodes": np.delete(batch.node_counts * placed, mentions).sum()
        + sum(len(mark.nodes) for mark in spare),
        "corrected": sum(sentence._context.correction is not None for sentence in batch.sentences),
        "not_parallel": (outcome.is_translation < outcome.settings.min_parallel).sum(),
    }
    if outcome.settings.objective == "logprob":
        counts["right_per_myriad"] = round(
            10_000 * outcome.confidence[placed & ~batch.is_added].sum()
        )
    for fate, keys in outcome.links.items():
        counts[f"links_{fate}"] = written[batch.sentence_at(link_ends(keys)[0])].sum()
    return {name: int(number) for name, number in counts.items()}
