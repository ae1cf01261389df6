"""From the solvers' answers, which speak of units, back to a batch's phrases."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from phraseproj_cp.data.batch import Batch
from phraseproj_cp.kernels.arrays import (
    Doubles,
    Flags,
    Ids,
    Lists,
    among,
    distinct,
    owners,
    sizes,
    totals,
)
from phraseproj_cp.projection.posing import Posed
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers.batch import FEASIBLE, TIMEOUT, Answers
from phraseproj_cp.solvers.problem import Spans
from phraseproj_cp.spans.scoring import SCORE_UNITS


@dataclass
class Outcome:
    """What became of a batch. Each part is worked out when it is first asked for."""

    posed: Posed
    answers: Answers
    settings: Settings
    clock_fired: Flags
    seconds: tuple[float, float]
    """A sentence's mean, in all and in the solver."""
    solutions: Sequence[tuple[list[Spans], bool]]
    parallel: Doubles = field(init=False)
    """The probability that each pair is a translation, given its neighbours too; or NaN."""
    untranslated: Flags = field(init=False)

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
    def own_unit(self) -> Ids:
        """Each phrase's first unit, or -1 if it is corrected or a longer one has displaced it."""
        starts, phrases = self.posed.units.phrases
        found = np.full(len(self.batch.phrases), -1)
        found[phrases[::-1]] = owners(starts)[::-1]
        return found

    @cached_property
    def unit_of(self) -> Ids:
        """The unit that speaks for each phrase: a merged one that is placed, or else its own."""
        starts, phrases = self.posed.units.phrases
        unit, found = owners(starts), self.own_unit.copy()
        placed = self.answers.spans[unit, 1] > 0
        found[phrases[placed]] = unit[placed]
        return found

    @cached_property
    def _solved(self) -> Ids:
        spans, (known, given, *_) = self.answers.spans, self.posed.corrected
        return np.where(known[:, None], given, np.append(spans, [[0, 0]], axis=0)[self.unit_of])

    @cached_property
    def spans(self) -> Ids:
        """A start and an end for each phrase, both 0 if it has no span."""
        if not (least := self.settings.min_confidence):
            return self._solved
        return np.where((self.confidence < least)[:, None], 0, self._solved)

    @cached_property
    def phrases(self) -> Ids:
        """How many each sentence came with."""
        return sizes(self.batch.first_phrase) - self.batch.added

    @cached_property
    def projected(self) -> Ids:
        return totals((self.spans[:, 1] > 0) & ~self.batch.is_added, self.batch.first_phrase)

    @cached_property
    def vouched(self) -> Flags:
        """Sentences with a corrected span, which are translations whatever the model thinks."""
        corrected = self.posed.corrected
        found = totals(corrected.spans[:, 1], self.batch.first_phrase) > 0
        found[list(corrected.spare)] = True
        return found

    @cached_property
    def is_translation(self) -> Doubles:
        return np.where(self.vouched, 1.0, np.nan_to_num(self.parallel, nan=1.0))

    @cached_property
    def is_covered(self) -> Flags:
        covered = self.projected / np.maximum(self.phrases, 1) >= self.settings.min_coverage
        covered |= self.vouched & (
            totals(~self.posed.corrected.known, self.batch.first_phrase) == 0
        )
        return covered | (self.phrases == 0)

    @cached_property
    def is_usable(self) -> Flags:
        return self.answered & (self.is_translation >= self.settings.min_parallel)

    @cached_property
    def accepted(self) -> Flags:
        return self.is_usable & self.is_covered

    @cached_property
    def confidence(self) -> Doubles:
        """P(span | phrase) P(translation); under `links`, the share of links that is kept."""
        problems, spans, sentence = self.posed.problems, self._solved, self.batch.sentence_of
        starts, links = self._unit_links
        kept = totals(self._kept[links], starts) / np.maximum(sizes(starts), 1)
        sure = np.append(kept, 1)[self.unit_of]
        scored = np.flatnonzero((problems.sentences["scored"][sentence] > 0) & (self.own_unit >= 0))
        own = problems.phrases[self.own_unit[scored]]
        starts, rows = Lists.ranges(own["first_candidate"], own["end_candidate"])
        phrase, listed = scored[owners(starts)], problems.candidates[rows]
        chosen = (listed["start"] == spans[phrase, 0]) & (listed["end"] == spans[phrase, 1])
        likely = np.exp(listed["gain"][chosen] / SCORE_UNITS)
        sure[phrase[chosen]] = (likely * self.is_translation[sentence[phrase[chosen]]]).round(4)
        return np.where(spans[:, 1] > 0, sure, np.nan)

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
        kept = self.batch.written(distinct(posed.keys[self._kept]))
        owned = self.batch.written(distinct(posed.units.links(posed.links).items))
        stays = among(owned, kept)
        proposed = kept[~among(kept, owned)]
        return {"kept": owned[stays], "dropped": owned[~stays], "proposed": proposed}
