"""From the solvers' answers, which speak of units, back to a batch's phrases."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels.arrays import (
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
from phraseproj_cp.core.sentence import LACKS_TERM, UNTRANSLATED
from phraseproj_cp.model.spans.scoring import SCORE_UNITS
from phraseproj_cp.pipeline.projection.posing import Posed
from phraseproj_cp.settings.groups import SolvingSettings
from phraseproj_cp.solvers.batch import FEASIBLE, PLACE, TIMEOUT, Answers, Places
from phraseproj_cp.solvers.problem import Spans


class LinkFates(NamedTuple):
    """The keys of the phrases' links, by what became of them."""

    kept: Ids
    dropped: Ids
    proposed: Ids
    """Those that `recover` added and the answer kept."""


@dataclass
class Outcome:
    """What became of a batch. Each part is worked out when it is first asked for."""

    posed: Posed
    answers: Answers
    settings: SolvingSettings
    clock_fired: Flags
    cpsat_work: Doubles
    mean_seconds: float
    mean_solve_seconds: float
    solutions: Sequence[tuple[list[Spans], bool]]
    """With `list_solutions`, what `bfs.solutions` gives for each sentence."""
    parallel: Doubles = field(init=False)
    """The probability that each pair is a translation, given its neighbours too; or NaN."""
    untranslated: Flags = field(init=False)

    @property
    def batch(self) -> Batch:
        return self.posed.units.batch

    # For each phrase.

    @cached_property
    def first_unit(self) -> Ids:
        """Each phrase's first unit, or -1 if it is corrected or a longer one has displaced it."""
        starts, phrases = self.posed.units.phrases
        units = np.full(len(self.batch.phrases), -1)
        units[phrases[::-1]] = owners(starts)[::-1]  # backwards, so that the first is written last
        return units

    @cached_property
    def unit_of(self) -> Ids:
        """The unit that speaks for each phrase: a merged one that is placed, or else its own."""
        starts, phrases = self.posed.units.phrases
        unit = owners(starts)
        is_placed = self.answers.spans["end"][unit] > 0
        units = self.first_unit.copy()
        units[phrases[is_placed]] = unit[is_placed]
        return units

    @cached_property
    def _solved_spans(self) -> Places:
        """Each phrase's span, before `min_confidence` withholds any."""
        spans = np.zeros(len(self.unit_of), PLACE)
        has_unit, corrected = self.unit_of >= 0, self.posed.corrected
        spans[has_unit] = self.answers.spans[self.unit_of[has_unit]]
        spans[corrected.is_known] = corrected.spans[corrected.is_known]
        return spans

    @cached_property
    def spans(self) -> Places:
        spans = self._solved_spans.copy()
        if self.settings.min_confidence:
            spans[self.confidence < self.settings.min_confidence] = (0, 0)
        return spans

    @cached_property
    def has_span(self) -> Flags:
        return self.spans["end"] > 0

    @cached_property
    def confidence(self) -> Doubles:
        """P(span | phrase) P(translation); under `links`, the share of links kept; or else NaN."""
        problems, spans, sentence = self.posed.problems, self._solved_spans, self.batch.sentence_of
        link_starts, links = self._unit_links
        share_kept = totals(self._is_kept[links], link_starts) / np.maximum(sizes(link_starts), 1)
        confidence = np.append(share_kept, 1)[self.unit_of]  # a corrected phrase's unit is -1

        is_scored = (problems.sentences["scored"][sentence] > 0) & (self.first_unit >= 0)
        scored_phrases = np.flatnonzero(is_scored)
        units = problems.phrases[self.first_unit[scored_phrases]]
        starts, rows = Lists.ranges(units["first_candidate"], units["end_candidate"])
        phrase, candidates = scored_phrases[owners(starts)], problems.candidates[rows]
        is_chosen = candidates["start"] == spans["start"][phrase]
        is_chosen &= candidates["end"] == spans["end"][phrase]
        probabilities = np.exp(candidates["gain"][is_chosen] / SCORE_UNITS)
        probabilities *= self.translation_probability[sentence[phrase[is_chosen]]]
        confidence[phrase[is_chosen]] = probabilities.round(4)
        self._multiply_by_taggers(confidence)
        return np.where(spans["end"] > 0, confidence, np.nan)

    def _multiply_by_taggers(self, confidence: Doubles) -> None:
        """A phrase may itself be wrong, unless a person has checked it."""
        is_checked = self.posed.corrected.is_known
        for first, sentence in zip(self.batch.first_phrase.tolist(), self.batch.sentences):
            for index, probability in enumerate(sentence.context.probabilities, first):
                if not is_checked[index]:
                    confidence[index] = round(confidence[index] * probability, 4)

    # For each sentence.

    @cached_property
    def answered(self) -> Flags:
        return self.answers.results["status"] <= FEASIBLE

    @cached_property
    def statuses(self) -> Ids:
        """A sentence that had no time to be aligned or scored has nothing proved."""
        unproved = np.where(self.answered, FEASIBLE, TIMEOUT)
        return np.where(self.posed.allowance.complete, self.answers.results["status"], unproved)

    @cached_property
    def phrase_counts(self) -> Ids:
        """How many phrases each sentence came with."""
        return sizes(self.batch.first_phrase) - self.batch.added

    @cached_property
    def projected_counts(self) -> Ids:
        """How many of those have a span."""
        return totals(self.has_span & ~self.batch.is_added, self.batch.first_phrase)

    @cached_property
    def _has_corrected_span(self) -> Flags:
        corrected = self.posed.corrected
        has_span = totals(corrected.spans["end"], self.batch.first_phrase) > 0
        has_span[list(corrected.without_phrase)] = True
        return has_span

    @cached_property
    def translation_probability(self) -> Doubles:
        """`parallel`, but 1 where that is unknown, or a person gave a span or the translation."""
        is_vouched_for = np.array(
            [s.context.is_vouched_for for s in self.batch.sentences], np.bool_
        )
        is_believed = self._has_corrected_span | is_vouched_for
        return np.where(is_believed, 1.0, np.nan_to_num(self.parallel, nan=1.0))

    @cached_property
    def is_covered(self) -> Flags:
        """Whether it meets `min_coverage`, or a person has decided on all its phrases."""
        coverage = self.projected_counts / np.maximum(self.phrase_counts, 1)
        undecided = totals(~self.posed.corrected.is_known, self.batch.first_phrase)
        is_decided = self._has_corrected_span & (undecided == 0)
        return (coverage >= self.settings.min_coverage) | is_decided | (self.phrase_counts == 0)

    @cached_property
    def is_withheld(self) -> Flags:
        """Whether it is left out for a reason that was known before it was projected."""
        return np.array([bool(s.context.left_out) for s in self.batch.sentences], np.bool_)

    @cached_property
    def is_parallel(self) -> Flags:
        return self.translation_probability >= self.settings.least_parallel

    @cached_property
    def has_failed(self) -> Flags:
        """Whether it is left out for want of a sound translation, and not by the user's filter."""
        reasons = [sentence.context.left_out for sentence in self.batch.sentences]
        has_failed = np.array(
            [reason in (UNTRANSLATED, LACKS_TERM) for reason in reasons], np.bool_
        )
        if self.settings.min_parallel is None:
            has_failed |= ~self.is_parallel & ~self.is_withheld
        return has_failed

    @cached_property
    def is_usable(self) -> Flags:
        """Whether it has an answer, meets `min_parallel`, and is not withheld."""
        return self.answered & self.is_parallel & ~self.is_withheld

    @cached_property
    def accepted(self) -> Flags:
        return self.is_usable & self.is_covered

    # For each link.

    @cached_property
    def _unit_links(self) -> Lists:
        """Each unit's rows of the problems' links."""
        units = self.posed.problems.phrases
        return Lists.ranges(units["first_link"], units["end_link"])

    @cached_property
    def _is_kept(self) -> Flags:
        """Which of the problems' links lie inside the span of each of their units."""
        starts, links = self._unit_links
        all_positions = self.posed.problems.links["position"]
        spans, positions = self.answers.spans[owners(starts)], all_positions[links]
        is_outside = (positions < spans["start"]) | (positions >= spans["end"])
        is_kept = np.ones(len(all_positions), np.bool_)
        is_kept[links[is_outside]] = False
        return is_kept

    @cached_property
    def link_fates(self) -> LinkFates:
        posed = self.posed
        kept = self.batch.of_real_tokens(distinct(posed.problem_link_keys[self._is_kept]))
        given = self.batch.of_real_tokens(distinct(posed.units.links(posed.links).items))
        stays = among(given, kept)
        return LinkFates(given[stays], given[~stays], kept[~among(kept, given)])
