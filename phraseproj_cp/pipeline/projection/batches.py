"""Projecting consecutive sentences with one model, a batch at a time."""

import math
from collections.abc import Iterator, Sequence
from time import perf_counter, time

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.chunks import CHUNK_SENTENCES
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.kernels.arrays import slices_within
from phraseproj_cp.core.segments import BATCH_TOKEN_PAIRS
from phraseproj_cp.core.sentence import NO_LINKS, Link, Phrase, Sentence
from phraseproj_cp.corpus import copies, mismatch
from phraseproj_cp.model import parallel
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.align.linking import hard_links
from phraseproj_cp.model.spans.model import Model, SpanModel
from phraseproj_cp.pipeline.projection.explanation import links_by_sentence
from phraseproj_cp.pipeline.projection.outcome import Outcome
from phraseproj_cp.pipeline.projection.posing import pose
from phraseproj_cp.pipeline.projection.solving import solve
from phraseproj_cp.settings.groups import SolvingSettings
from phraseproj_cp.solvers import backend
from phraseproj_cp.solvers.effort import Effort

_MOST_SENTENCES = 2 * CHUNK_SENTENCES  # in a batch


class BatchProjector:
    """Without a model, it projects only sentences with links, under the objective `links`."""

    def __init__(self, settings: SolvingSettings, model: Model | None) -> None:
        self._settings = settings
        self._model = model and SpanModel(model)
        self._is_warm = False
        self.calibration = model and model.calibration

    def outcomes(
        self, sentences: Sequence[Sentence], cosines: Cosines, deadline: float = math.inf
    ) -> list[Outcome]:
        """The outcome of each batch. `deadline` is when the run's time is up, by `time.time`."""
        if self._settings.report_times and not self._is_warm:
            self._warm_up()
        parts = list(self._batches(sentences))
        outcomes = [
            self._outcome(Batch(sentences[part]), cosines[part], deadline) for part in parts
        ]
        # A pair is judged by its neighbours too, so this spans the batches.
        probabilities = np.full(len(sentences), np.nan)
        if self.calibration and outcomes:
            sums = np.concatenate([outcome.posed.parallel_sums for outcome in outcomes])
            probabilities = parallel.probabilities(self.calibration, parallel.measures(sums))
        elif not self._settings.believes_files:
            probabilities[mismatch.misplaced(sentences)] = 0
        is_copy = copies.untranslated(sentences)
        probabilities[is_copy | copies.are_empty(sentences)] = 0
        for outcome, part in zip(outcomes, parts):
            outcome.parallel = probabilities[part]
            outcome.untranslated = is_copy[part]
        return outcomes

    def links(self, sentences: Sequence[Sentence], cosines: Cosines) -> Iterator[list[Link]]:
        """The aligner's links for each sentence, whatever its phrases and given links."""
        assert self._model
        bare = [Sentence(sentence.tokens, (), sentence.translation) for sentence in sentences]
        for part in self._batches(bare):
            batch = Batch(bare[part])
            alignment = self._model.align(batch, batch.all_sentences(), cosines[part])
            keys = hard_links(alignment, alignment.segments, self._settings.symmetrization)
            yield from links_by_sentence(batch, keys)

    def _outcome(self, batch: Batch, cosines: Cosines, deadline: float) -> Outcome:
        started = perf_counter()
        needs_model = self._settings.needs_model(has_links=bool(batch.link_set_counts.all()))
        if needs_model and not self._model:
            raise InputError(NO_LINKS)
        run_deadline = started + (deadline - time())
        posed = pose(batch, self._model if needs_model else None, cosines, self._settings)
        return solve(posed, self._settings, started, run_deadline)

    def _batches(self, sentences: Sequence[Sentence]) -> Iterator[slice]:
        """Slices of bounded size. A sentence whose time is to be reported is a batch of its own."""
        least_cost = BATCH_TOKEN_PAIRS // (1 if self._settings.report_times else _MOST_SENTENCES)
        costs = [max(len(s.tokens) * len(s.translation), least_cost) for s in sentences]
        return slices_within(costs, BATCH_TOKEN_PAIRS)

    def _warm_up(self) -> None:
        """Load the libraries and the kernels, so that this is in no sentence's time."""
        backend.new_model(Effort(0))
        sentence = Sentence(["a"], [Phrase(0, 1)], ["a"], None if self._model else [])
        self._outcome(Batch([sentence]), [None], math.inf)
        self._is_warm = True
