"""Posing a batch's problems: align, choose the units, score them, and merge."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels.arrays import Doubles, Flags, Ids, Lists, distinct
from phraseproj_cp.core.segments import cells_of
from phraseproj_cp.core.units import Units, posed_phrases
from phraseproj_cp.model import parallel
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.align.linking import hard_links
from phraseproj_cp.model.corrected import Corrected, corrected_spans
from phraseproj_cp.model.spans.model import SpanModel
from phraseproj_cp.model.spans.scoring import Scorer, UnitScores
from phraseproj_cp.pipeline.projection import merging
from phraseproj_cp.pipeline.projection.overlaps import shared_proposals
from phraseproj_cp.pipeline.projection.problems import Choices, problems_of
from phraseproj_cp.settings.groups import SolvingSettings
from phraseproj_cp.solvers import costs
from phraseproj_cp.solvers.batch import CANDIDATE, Problems

# In nats, on top of -log P(no span). A label with no span is a false O, which is as bad as a wrong
# span, so the model guesses. An AMR node pays nothing: a parser learns more from a hole.
LABEL_OMISSION_COST = 1.0

_MAX_CANDIDATES = 500_000  # of a sentence; their signals take 70 MB


@dataclass
class Allowance:
    """Each sentence's time."""

    seconds: Doubles
    """What is left of its time limit."""
    complete: Flags
    """False if there was no time to align or score, so that nothing proved of it may be claimed."""

    def spend(self, seconds: NDArray[np.floating[Any]]) -> None:
        """Book a step for the sentences that have time for it, and mark the others."""
        self.complete &= seconds <= self.seconds
        self.seconds -= np.where(self.complete, seconds, 0)


@dataclass
class Posed:
    """A batch's problems, and what is needed to explain their answers."""

    units: Units
    links: Ids
    """The keys of the given links, or else of the aligner's."""
    problems: Problems
    problem_link_keys: Ids
    """The key of each row of `problems.links`."""
    allowance: Allowance
    corrected: Corrected
    parallel_sums: parallel.Sums
    """For each sentence, what tells whether it is a translation."""


def pose(
    batch: Batch, model: SpanModel | None, cosines: Cosines, settings: SolvingSettings
) -> Posed:
    allowance = Allowance(np.full(len(batch), settings.time_limit), batch.all_sentences())
    alignment, links = None, batch.links
    parallel_sums = np.zeros(len(batch), parallel.SUMS)
    if model:
        allowance.spend(costs.ALIGN_TOKEN_PAIR * batch.token_pairs)
        # With no links to be proposed, one that crosses a cut may be all that a phrase has.
        may_cut = (batch.link_set_counts == 0) | (settings.recover is not False)
        alignment = model.align(batch, allowance.complete, cosines, may_cut)
        parallel_sums = _parallel_sums(batch, alignment)
        links = _given_or_aligned_links(batch, alignment, settings.symmetrization)
    corrected = corrected_spans(batch, alignment)
    is_posed = posed_phrases(batch, settings.overlaps) & ~corrected.is_known
    units = Units.plain(batch, np.flatnonzero(is_posed))
    if model and alignment and settings.objective == "logprob":
        choices = _scored_choices(units, links, model, alignment, allowance, settings)
    else:
        choices = _link_choices(units, links, settings)
    is_scored = allowance.complete & (settings.objective == "logprob")
    may_drop = settings.on_infeasible != "skip"
    problems, link_keys = problems_of(choices, is_scored, may_drop, corrected)
    return Posed(choices.units, links, problems, link_keys, allowance, corrected, parallel_sums)


def _parallel_sums(batch: Batch, alignment: Alignment) -> parallel.Sums:
    segments = alignment.segments
    sums = parallel.segment_sums(
        segments, alignment.annotated, alignment.translation, alignment.held_out, alignment.spelling
    )
    return parallel.by_sentence(segments, sums, len(batch))


def _given_or_aligned_links(batch: Batch, alignment: Alignment, method: str) -> Ids:
    """The given links, and the aligner's for each sentence that came with none."""
    segments = alignment.segments
    unlinked = segments[batch.link_set_counts[segments["sentence"]] == 0]
    if not len(unlinked):
        return batch.links
    return distinct(np.append(batch.links, hard_links(alignment, unlinked, method)))


def _link_choices(units: Units, links: Ids, settings: SolvingSettings) -> Choices:
    """Under `links`, a unit has its links and no scored candidates."""
    if settings.on_infeasible == "merge":
        units = merging.merge_in_place(units, links)
    no_proposals = Lists.empty(len(units), np.int64)
    return Choices(units, units.links(links), no_proposals, Lists.empty(len(units), CANDIDATE))


def _scored_choices(
    units: Units,
    links: Ids,
    model: SpanModel,
    alignment: Alignment,
    allowance: Allowance,
    settings: SolvingSettings,
) -> Choices:
    """Under `logprob`, a unit also has proposed links and scored candidates."""
    batch = units.batch
    # A link across a cut is dropped. A sentence that was not aligned has no segment, and keeps all.
    is_in_segment, _ = cells_of(alignment.segments, links)
    links = links[is_in_segment | ~allowance.complete[batch.sentence_of_links(links)]]
    recover = settings.recover is not False
    scores = _score_in_time(units, links, model, alignment, allowance, recover)
    overlapping = np.flatnonzero(units.overlapping) if recover else np.zeros(0, np.int64)
    if len(overlapping):
        # A link that is proposed for one phrase is then a link of the others that hold its token.
        sharing = units.take(overlapping)
        proposals = shared_proposals(sharing, scores.take(overlapping), alignment, links)
        links = distinct(np.append(links, proposals))
        rescored = _score_in_time(sharing, links, model, alignment, allowance, recover=False)
        latest = np.arange(len(units))
        latest[overlapping] = len(units) + np.arange(len(overlapping))
        scores = scores.then(rescored).take(latest)
    choices = Choices(units, units.links(links), scores.proposals, scores.candidates)
    if settings.on_infeasible == "merge" and batch.node_counts.any():
        return merging.add_merged_rivals(choices, alignment)
    return choices


def _score_in_time(
    units: Units,
    links: Ids,
    model: SpanModel,
    alignment: Alignment,
    allowance: Allowance,
    recover: bool,
) -> UnitScores:
    """Score the units of the sentences that have the time for it."""
    batch = units.batch
    scorer = Scorer(model, alignment, units, links)
    candidates = np.bincount(units.sentence, scorer.most_candidates, len(batch))
    seconds = costs.SCORE_CANDIDATE * candidates + costs.SCORE_TOKEN_PAIR * batch.token_pairs
    seconds[candidates == 0] = 0
    seconds[candidates > _MAX_CANDIDATES] = np.inf
    allowance.spend(seconds)
    scorer.leave_unscored(np.flatnonzero(~allowance.complete[units.sentence]))
    has_label = batch.node_counts[units.first_phrase] == 0
    return scorer.scores(recover, LABEL_OMISSION_COST * has_label)
