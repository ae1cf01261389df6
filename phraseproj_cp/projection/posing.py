"""Posing a batch's problems: choose the units, score them, and merge."""

import math
from dataclasses import dataclass

import numpy as np

from phraseproj_cp.arrays import Doubles, Flags, Ids, Lists, among, distinct, sizes
from phraseproj_cp.batch import Batch, link_ends
from phraseproj_cp.model.scoring import Scorer, Scores
from phraseproj_cp.model.span_model import Alignment
from phraseproj_cp.model.symmetrize import hard_links
from phraseproj_cp.model.weights import OMISSION_COST, PLAUSIBLE, SCORE_UNITS, weights
from phraseproj_cp.projection.overlaps import shared_proposals
from phraseproj_cp.projection.problems import problems_of
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import costs
from phraseproj_cp.solvers.batch import CANDIDATE, Problems
from phraseproj_cp.units import Units, mergers, outermost

_MAX_CANDIDATES = 500_000  # of a sentence; their signals take 60 MB


@dataclass
class Allowance:
    """For each sentence."""

    seconds: Doubles
    """What is left of its time limit."""
    complete: Flags
    """False if there was no time to align or score, so that nothing proved of it may be claimed."""

    def spend(self, seconds: Doubles) -> None:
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


def pose(batch: Batch, seen: Alignment | None, allowance: Allowance, settings: Settings) -> Posed:
    links = batch.links
    if seen and len(unlinked := seen.pieces[batch.link_set_counts[seen.pieces["sentence"]] == 0]):
        found = hard_links(unlinked, seen.forward, seen.backward, settings.symmetrize)
        links = distinct(np.append(links, found))
    everyone = np.arange(len(batch.phrases))
    units = Units.plain(batch, everyone if settings.overlaps == "keep" else outermost(batch))
    if seen and settings.objective == "logprob":
        units, own, candidates = _scored(units, links, seen, allowance, settings)
    else:
        if settings.on_infeasible == "merge":
            units = _merge(units, _only_positions(units, links))[0]
        own = [units.links(links)]
        candidates = Lists(np.zeros(len(units) + 1, np.int64), np.zeros(0, CANDIDATE))
    scored = allowance.complete & (settings.objective == "logprob")
    problems, keys = problems_of(units, own, candidates, scored, settings.on_infeasible != "skip")
    return Posed(units, links, problems, keys, allowance)


def _scored(
    units: Units, links: Ids, seen: Alignment, allowance: Allowance, settings: Settings
) -> tuple[Units, list[Lists], Lists]:
    """The units, their given and proposed links, and their candidates."""
    batch, neural = units.batch, settings.aligner == "neural"

    def score(some: Units, merged: bool, recover: bool) -> Scores:
        scorer = Scorer(seen, some, links)
        count = np.bincount(some.sentence, scorer.counts, len(batch))
        cost = costs.SCORE_CANDIDATE * count + costs.SCORE_TOKEN_PAIR * batch.token_pairs
        allowance.spend(np.where(count > _MAX_CANDIDATES, np.inf, cost * (count > 0)))
        scorer.leave_unscored(np.flatnonzero(~allowance.complete[some.sentence]))
        return scorer.scores(weights(neural, merged), recover, OMISSION_COST[neural])

    recover = settings.recover is not False
    scores = score(units, False, recover)
    if recover and len(shared := np.flatnonzero(units.overlapping)):
        # A link that is proposed for one phrase is then a link of the others that hold its token.
        some = units.take(shared)
        links = distinct(np.append(links, shared_proposals(some, scores.take(shared), seen, links)))
        order = np.arange(len(units))
        order[shared] = len(units) + np.arange(len(shared))
        scores = scores.then(score(some, False, False)).take(order)
    if settings.on_infeasible == "merge":
        units, merged, order = _merge(units, _best_positions(units, scores))
        scores = scores.then(score(merged, True, recover)).take(order)
    return units, [units.links(links), scores.proposals], scores.candidates


def _only_positions(units: Units, links: Ids) -> tuple[Ids, Ids]:
    """The units all of whose links point to one position, and that position."""
    starts, keys = units.links(links)
    linked = np.flatnonzero(sizes(starts))
    positions = link_ends(keys)[1]
    least, most = (pick.reduceat(positions, starts[linked]) for pick in (np.minimum, np.maximum))
    return linked[least == most], least[least == most]


def _best_positions(units: Units, scores: Scores) -> tuple[Ids, Ids]:
    """The units whose best span is one plausible token, and its position."""
    best = scores.best_spans()
    plausible = best["gain"] >= SCORE_UNITS * math.log(PLAUSIBLE)
    claimants = np.flatnonzero((best["end"] == best["start"] + 1) & plausible)
    return claimants, best["start"][claimants] + units.batch.translation[units.sentence[claimants]]


def _merge(units: Units, claims: tuple[Ids, Ids]) -> tuple[Units, Units, Ids]:
    """The new units, the merged ones, and each new one's place among the old and the merged."""
    merged = Units.grouped(units.batch, mergers(units, *claims))
    both = units.then(merged)
    left = np.flatnonzero(both.merged | ~among(both.first, np.sort(merged.phrases.items)))
    order = left[np.argsort(both.first[left])]
    return both.take(order), merged, order
