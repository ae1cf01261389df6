"""What a batch adds to the counts of a run."""

from itertools import chain

import numpy as np

from phraseproj_cp.core.kernels.arrays import Flags
from phraseproj_cp.core.sentence import (
    COREFERENCE,
    DISPUTED,
    FILTERED,
    LACKS_TERM,
    REJECTED,
    UNLABELLED,
    UNTRANSLATED,
)
from phraseproj_cp.pipeline.projection.outcome import Outcome
from phraseproj_cp.solvers.batch import STATUSES


def count(outcome: Outcome) -> dict[str, int]:
    """A batch's counts, by the names that the summary uses."""
    batch, is_written = outcome.batch, outcome.accepted
    in_written_sentence = is_written[batch.sentence_of]
    is_placed = outcome.has_span & in_written_sentence
    is_merged = np.append(outcome.posed.units.is_merged, False)[outcome.unit_of]
    counts = {
        **dict(zip(STATUSES, np.bincount(outcome.statuses))),
        "phrases": outcome.phrase_counts.sum(),
        "clock_fired": outcome.clock_fired.sum(),
        "nested": ((outcome.unit_of < 0) & ~outcome.posed.corrected.is_known).sum(),
        "merged": (is_merged & in_written_sentence & ~batch.is_added).sum(),
        "written": is_written.sum(),
        "incomplete": (outcome.is_usable & ~outcome.is_covered).sum(),
        "with_holes": (is_written & (outcome.projected_counts < outcome.phrase_counts)).sum(),
        "projected": outcome.projected_counts[is_written].sum(),
        "added_nodes": (is_placed & batch.is_added).sum(),
        "aligned_nodes": _aligned_nodes(outcome, is_placed),
        "corrected": sum(sentence.context.correction is not None for sentence in batch.sentences),
        "not_parallel": (~outcome.is_parallel & ~outcome.is_withheld).sum(),
        "untranslatable": sum(
            s.context.left_out in (UNTRANSLATED, FILTERED) for s in batch.sentences
        ),
        "lacks_term": sum(s.context.left_out == LACKS_TERM for s in batch.sentences),
        "failed": outcome.has_failed.sum(),
        "unlabelled": sum(s.context.left_out == UNLABELLED for s in batch.sentences),
        "disputed": sum(s.context.left_out == DISPUTED for s in batch.sentences),
        "rejected": sum(s.context.left_out == REJECTED for s in batch.sentences),
    }
    if outcome.settings.objective == "logprob":
        # A whole number, so that the sum is the same however the corpus is cut.
        expected_right = outcome.confidence[is_placed & ~batch.is_added].sum()
        counts["right_per_myriad"] = round(10_000 * expected_right)
    for fate, keys in outcome.link_fates._asdict().items():
        counts[f"links_{fate}"] = is_written[batch.sentence_of_links(keys)].sum()
    return {name: int(number) for name, number in counts.items()}


def _aligned_nodes(outcome: Outcome, is_placed: Flags) -> int:
    """How many AMR nodes have a span. A coreference mentions a node that is counted elsewhere."""
    batch = outcome.batch
    is_mention = np.array([phrase.label == COREFERENCE for phrase in batch.phrases], np.bool_)
    marks = chain.from_iterable(outcome.posed.corrected.without_phrase.values())
    of_marks = sum(len(mark.nodes) for mark in marks if mark.label != COREFERENCE)
    return int(batch.node_counts[is_placed & ~is_mention].sum()) + of_marks
