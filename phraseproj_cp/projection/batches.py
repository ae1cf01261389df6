"""Projecting consecutive sentences with one model, a batch at a time."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from time import perf_counter, time

import numpy as np

from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.align.linking import hard_links
from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.chunks import CHUNK_SENTENCES
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.pieces import BATCH_TOKEN_PAIRS
from phraseproj_cp.data.sentence import NO_LINKS, Link, Phrase, Sentence
from phraseproj_cp.doubts import copies, judging
from phraseproj_cp.kernels.arrays import runs
from phraseproj_cp.projection.explanation import links_by_sentence
from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.projection.posing import pose
from phraseproj_cp.projection.solving import solve
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import backend
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.spans.model import Model, SpanModel


class Projecting:
    def __init__(self, settings: Settings, model: Model | None) -> None:
        self._settings, self.gauge = settings, model and model.gauge
        self._model = model and SpanModel(model)

    def outcomes(
        self, sentences: Sequence[Sentence], cosines: Cosines, deadline: float = math.inf
    ) -> list[Outcome]:
        """`deadline` is when the whole run's time is up, by `time.time`."""
        if self._settings.report_times:
            _ = self._warmed_up
        outcomes = [
            self._outcome(Batch(sentences[some]), cosines[some], deadline - time() + perf_counter())
            for some in self._batches(sentences)
        ]
        likely = np.full(len(sentences), np.nan)
        if self.gauge and outcomes:
            sums = np.concatenate([outcome.posed.matches for outcome in outcomes])
            likely = judging.probabilities(self.gauge, judging.measures(sums))
        copied = copies.untranslated(sentences)
        likely[copied | copies.are_empty(sentences)] = 0
        for outcome in outcomes:
            outcome.parallel, likely = np.split(likely, [len(outcome.batch)])
            outcome.untranslated, copied = np.split(copied, [len(outcome.batch)])
        return outcomes

    def links(self, sentences: Sequence[Sentence], cosines: Cosines) -> Iterator[list[Link]]:
        assert self._model
        bare = [Sentence(s.tokens, (), s.translation) for s in sentences]
        for some in self._batches(bare):
            batch = Batch(bare[some])
            found = self._model.align(batch, np.ones(len(batch), bool), cosines[some])
            keys = hard_links(found, found.pieces, self._settings.symmetrization)
            yield from links_by_sentence(batch, keys)

    def _outcome(self, batch: Batch, cosines: Cosines, deadline: float) -> Outcome:
        started, settings = perf_counter(), self._settings
        needed = settings.needs_model(bool(batch.link_set_counts.all()))
        if needed and not self._model:
            raise InputError(NO_LINKS)
        posed = pose(batch, self._model if needed else None, cosines, settings)
        return solve(posed, settings, started, deadline)

    def _batches(self, sentences: Sequence[Sentence]) -> Iterator[slice]:
        """A sentence whose time is to be reported is a batch of its own."""
        least = BATCH_TOKEN_PAIRS // (1 if self._settings.report_times else 2 * CHUNK_SENTENCES)
        return runs([max(len(s[0]) * len(s[2]), least) for s in sentences], BATCH_TOKEN_PAIRS)

    @cached_property
    def _warmed_up(self) -> Outcome:
        """So that loading the libraries and the kernels is in no sentence's time."""
        backend.new_model(Effort(0))
        sentence = Sentence(["a"], [Phrase(0, 1)], ["a"], None if self._model else [])
        return self._outcome(Batch([sentence]), [None], math.inf)
