"""From the solvers' answers, which speak of units, back to a batch's phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraseproj_cp.arrays import Doubles, Flags, Ids, Lists, among, distinct, owners, sizes, totals
from phraseproj_cp.batch import Batch
from phraseproj_cp.model.weights import SCORE_UNITS
from phraseproj_cp.projection.posing import Posed
from phraseproj_cp.solvers.batch import FEASIBLE, TIMEOUT, Answers
from phraseproj_cp.solvers.problem import Spans


@dataclass
class Outcome:
    """What became of a batch. Each part is worked out when it is first asked for."""

    posed: Posed
    answers: Answers
    min_confidence: float
    min_coverage: float
    clock_fired: Flags
    seconds: tuple[float, float]
    """A sentence's mean, in all and in the solver."""
    solutions: Sequence[tuple[list[Spans], bool]]

    @property
    def batch(self) -> Batch:
        return self.posed.units.batch

    @cached_property
    def answered(self) -> Flags:
        return self.answers.results["status"] <= FEASIBLE

    @cached_property
    def statuses(self) -> Ids:
        unproved = np.where(self.answered, FEASIBLE, TIMEOUT)
        return np.where(self.posed.allowance.complete, self.answers.results["status"], unproved)

    @cached_property
    def unit_of(self) -> Ids:
        """The unit that speaks for each phrase, or -1 if a longer phrase has displaced it."""
        starts, phrases = self.posed.units.phrases
        found = np.full(len(self.batch.phrases), -1)
        found[phrases] = owners(starts)
        return found

    @cached_property
    def spans(self) -> Ids:
        """A start and an end for each phrase, both 0 if it has no span."""
        spans = np.append(self.answers.spans, [[0, 0]], axis=0)[self.unit_of]
        if self.min_confidence:
            spans[self.confidence < self.min_confidence] = 0
        return spans

    @cached_property
    def projected(self) -> Ids:
        return totals(self.spans[:, 1] > 0, self.batch.first_phrase)

    @cached_property
    def accepted(self) -> Flags:
        phrases = sizes(self.batch.first_phrase)
        covered = self.projected / np.maximum(phrases, 1) >= self.min_coverage
        return self.answered & (covered | (phrases == 0))

    @cached_property
    def confidence(self) -> Doubles:
        """P(span | phrase), or under `links` the share of links that is kept; NaN for no span."""
        problems, spans = self.posed.problems, self.answers.spans
        starts, links = self._unit_links
        sure = totals(self._kept[links], starts) / np.maximum(sizes(starts), 1)
        counts = problems.phrases["end_candidate"] - problems.phrases["first_candidate"]
        unit, listed = np.arange(len(spans)).repeat(counts), problems.candidates
        chosen = (listed["start"] == spans[unit, 0]) & (listed["end"] == spans[unit, 1])
        chosen &= problems.sentences["scored"][self.posed.units.sentence[unit]] > 0
        sure[unit[chosen]] = np.exp(listed["gain"][chosen] / SCORE_UNITS).round(4)
        return np.append(np.where(spans[:, 1] > 0, sure, np.nan), np.nan)[self.unit_of]

    @cached_property
    def _unit_links(self) -> Lists:
        phrases = self.posed.problems.phrases
        return Lists.ranges(phrases["first_link"], phrases["end_link"])

    @cached_property
    def _kept(self) -> Flags:
        """Of the problems' links: those inside the span of each of their units."""
        starts, links = self._unit_links
        spans, positions = self.answers.spans[owners(starts)], self.posed.problems.links["position"]
        kept = np.ones(len(positions), np.bool_)
        kept[links[(positions[links] < spans[:, 0]) | (positions[links] >= spans[:, 1])]] = False
        return kept

    @cached_property
    def links(self) -> dict[str, Ids]:
        """The keys of the phrases' links, by their fate."""
        posed = self.posed
        kept = distinct(posed.keys[self._kept])
        owned = distinct(posed.units.links(posed.links).items)
        stays = among(owned, kept)
        proposed = kept[~among(kept, owned)]
        return {"kept": owned[stays], "dropped": owned[~stays], "proposed": proposed}
