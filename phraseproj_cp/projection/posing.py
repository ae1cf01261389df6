"""Posing a batch's problems: align, choose the units, score them, and merge."""

from dataclasses import dataclass

import numpy as np

from phraseproj_cp.align.aligner import Alignment
from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.align.linking import hard_links
from phraseproj_cp.corrections.phrases import Corrected, corrected_spans
from phraseproj_cp.data.batch import Batch, link_ends
from phraseproj_cp.data.pieces import cells_of
from phraseproj_cp.data.units import Units, posed_phrases
from phraseproj_cp.doubts import judging
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids, Lists, Table, distinct
from phraseproj_cp.projection import merging
from phraseproj_cp.projection.overlaps import shared_proposals
from phraseproj_cp.projection.problems import problems_of
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import costs
from phraseproj_cp.solvers.batch import CANDIDATE, Problems
from phraseproj_cp.spans.model import SpanModel
from phraseproj_cp.spans.scoring import Scorer, Scores

# In nats, on top of -log P(no span). A label with no span is a false O, which is as bad as a wrong
# span, so the model guesses. An AMR node pays nothing: a parser learns more from a hole.
LABEL_OMISSION_COST = 1.0

_MAX_CANDIDATES = 500_000  # of a sentence; their signals take 70 MB


@dataclass
class Allowance:
    """For each sentence."""

    seconds: Doubles
    """What is left of its time limit."""
    complete: Flags
    """False if there was no time to align or score, so that nothing proved of it may be claimed."""

    def spend(self, seconds: Table) -> None:
        self.complete &= seconds <= self.seconds
        self.seconds -= np.where(self.complete, seconds, 0)


@dataclass
class Posed:
    units: Units
    links: Ids
    """The given links, or else the aligner's."""
    problems: Problems
    keys: Ids
    """Of the problems' links."""
    allowance: Allowance
    corrected: Corrected
    matches: Doubles
    """For each sentence, the sums that tell whether it is a translation."""


def pose(batch: Batch, model: SpanModel | None, cosines: Cosines, settings: Settings) -> Posed:
    allowance = Allowance(np.full(len(batch), settings.time_limit), np.ones(len(batch), bool))
    links, seen, matches = batch.links, None, np.zeros((len(batch), judging.SUMS))
    if model:
        allowance.spend(costs.ALIGN_TOKEN_PAIR * batch.token_pairs)
        # With no links to be proposed, one that crosses a cut may be all that a phrase has.
        may_cut = (batch.link_set_counts == 0) | (settings.recover is not False)
        seen = model.align(batch, allowance.complete, cosines, may_cut)
        sums = judging.sums(seen.pieces, seen.annotated, seen.translation, seen.held, seen.spelt)
        matches = judging.by_sentence(seen.pieces, sums, len(batch))
        if len(unlinked := seen.pieces[batch.link_set_counts[seen.pieces["sentence"]] == 0]):
            links = distinct(np.append(links, hard_links(seen, unlinked, settings.symmetrization)))
    corrected = corrected_spans(batch, seen)
    posed = posed_phrases(batch, settings.overlaps) & ~corrected.known
    units = Units.plain(batch, np.flatnonzero(posed))
    if model and seen and settings.objective == "logprob":
        units, own, candidates = _scored(units, links, model, seen, allowance, settings)
    else:
        if settings.on_infeasible == "merge":
            units = merging.in_place(units, links)
        own = [units.links(links)]
        candidates = Lists(np.zeros(len(units) + 1, np.int64), np.zeros(0, CANDIDATE))
    scored = allowance.complete & (settings.objective == "logprob")
    may_drop = settings.on_infeasible != "skip"
    problems, keys = problems_of(units, own, candidates, scored, may_drop, corrected)
    return Posed(units, links, problems, keys, allowance, corrected, matches)


def _scored(
    units: Units,
    links: Ids,
    model: SpanModel,
    seen: Alignment,
    allowance: Allowance,
    settings: Settings,
) -> tuple[Units, list[Lists], Lists]:
    """The units, their given and proposed links, and their candidates."""
    batch = units.batch
    unaligned = ~allowance.complete[batch.sentence_at(link_ends(links)[0])]
    links = links[cells_of(seen.pieces, links)[0] | unaligned]  # which drops those across a cut
    omission = LABEL_OMISSION_COST * (batch.node_counts == 0)

    def score(some: Units, recover: bool) -> Scores:
        scorer = Scorer(model, seen, some, links)
        count = np.bincount(some.sentence, scorer.counts, len(batch))
        cost = costs.SCORE_CANDIDATE * count + costs.SCORE_TOKEN_PAIR * batch.token_pairs
        allowance.spend(np.where(count > _MAX_CANDIDATES, np.inf, cost * (count > 0)))
        scorer.leave_unscored(np.flatnonzero(~allowance.complete[some.sentence]))
        return scorer.scores(recover, omission[some.first])

    recover = settings.recover is not False
    scores = score(units, recover)
    if recover and len(shared := np.flatnonzero(units.overlapping)):
        # A link that is proposed for one phrase is then a link of the others that hold its token.
        some = units.take(shared)
        links = distinct(np.append(links, shared_proposals(some, scores.take(shared), seen, links)))
        order = np.arange(len(units))
        order[shared] = len(units) + np.arange(len(shared))
        scores = scores.then(score(some, False)).take(order)
    own = [units.links(links), scores.proposals]
    if settings.on_infeasible == "merge" and batch.node_counts.any():
        return merging.as_rivals(units, own, scores.candidates, seen)
    return units, own, scores.candidates
