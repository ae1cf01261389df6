"""The one driver, for the Python API and the command alike."""

import math
import os
from collections import ChainMap, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import chain, islice
from time import perf_counter, time
from typing import Any, Self

import numpy as np

from phraseproj_cp.align.counts import Counts, merged
from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.align.linking import hard_links
from phraseproj_cp.align.pieces import BATCH_TOKEN_PAIRS
from phraseproj_cp.corrections.matching import Corrections
from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Link, Phrase, Sentence
from phraseproj_cp.doubts import copies, judging
from phraseproj_cp.encoders import running
from phraseproj_cp.formats.source import Source
from phraseproj_cp.kernels.arrays import runs
from phraseproj_cp.learning import blocks, storage
from phraseproj_cp.learning.blocks import Fitted, Run
from phraseproj_cp.learning.passes import Seen, pair_of
from phraseproj_cp.pairing.chunks import BLOCK_CHUNKS, CHUNK_SENTENCES
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.pairing.given import NO_LINKS, checked_batches, corrected_batches
from phraseproj_cp.projection.explanation import explain, links_by_sentence
from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.projection.posing import pose
from phraseproj_cp.projection.projection import Projection
from phraseproj_cp.projection.solving import solve
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import backend
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.spans.model import SpanModel


class Projector:
    """Settings, and what has been learned under them. `fit` and `load` make one."""

    def __init__(
        self,
        settings: Settings,
        _fitted: Fitted | None = None,
        _corrections: Corrections | None = None,
    ) -> None:
        self.settings = settings
        self._fitted, self._corrections = _fitted, _corrections

    @classmethod
    def fit(cls, sentences: Iterable[Sentence], settings: Settings | None = None) -> Self:
        """Learn from sentences. They need no phrases, and no annotation of the translation."""
        settings = settings or Settings()
        with ExitStack() as stack:
            corrections, corrected, batches = corrected_batches(sentences, settings, True, stack)
            first, _ = cls._base(((len(b), b) for b in batches), corrected, _run(settings))
            later = None
            for block in _blocks(batches) if first._adapts else ():
                later = merged(later, first._adapted(block, _run(settings))[2])
        return cls(settings, first._of_whole(later)._fitted, corrections)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the settings and what was learned. `load` and `--lexicon` read the file."""
        if self._fitted is None:
            raise InputError("this projector has learned nothing. Make it with Projector.fit")
        storage.save(self._fitted.model, self.settings.portable(), os.fspath(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], settings: Settings | None = None) -> Self:
        """Read a saved projector or lexicon. `settings` replace those that were saved."""
        with Source(os.fspath(path)) as source:
            model, stored = storage.load(source)
        try:
            settings = settings or Settings(**stored)
            fitted = Fitted(model._replace(encoder=running.suited(model.encoder, settings)))
        except (InputError, TypeError) as error:
            raise InputError(str(error), os.fspath(path), 1) from None
        given = settings.corrections
        return cls(
            settings, fitted, Corrections(given, reader_options(settings)) if given else None
        )

    def project(self, sentence: Sentence) -> Projection:
        return next(self.stream([sentence]))

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Projection]:
        """Project lazily and in order. Unless it is fitted, it learns from them if need be."""
        settings = self.settings
        if self._fitted:
            for batch in checked_batches(sentences, settings, False, self._corrections):
                yield from self._projections(batch, {})
            return
        with ExitStack() as stack:
            _, corrected, batches = corrected_batches(sentences, settings, False, stack)
            held = deque(islice(batches, 1))
            if held and settings.needs_model(all(sentence.link_sets for sentence in held[0])):
                yield from self._learn_and_project(held, batches, corrected)
            else:
                for batch in chain(held, batches):
                    yield from self._projections(batch, {})

    def _learn_and_project(
        self,
        held: deque[list[Sentence]],
        batches: Iterator[list[Sentence]],
        corrected: Sequence[Sentence],
    ) -> Iterator[Projection]:
        def remembered() -> Iterator[tuple[int, list[Sentence]]]:
            yield len(held[0]), held[0]
            for batch in batches:
                held.append(batch)
                yield len(batch), batch

        run, saved, later = _run(self.settings), self.settings.save_lexicon, None
        first, seen = self._base(remembered(), corrected, run)
        if saved:
            first.save(saved)
        while held:
            yield from first._projections(held.popleft(), seen)
        for block in _blocks(batches) if first._adapts else batches:
            projector, seen, counts = first._adapted(block, run)
            later = merged(later, counts) if saved else None
            yield from projector._projections(block, seen)
        if saved and later:
            first._of_whole(later).save(saved)

    def _projections(self, sentences: Sequence[Sentence], seen: Seen) -> Iterator[Projection]:
        for outcome in self._outcomes(sentences, seen):
            yield from explain(outcome)

    # The rest is for the package: its sentences are already checked.

    @classmethod
    def _base(
        cls,
        batches: Iterator[tuple[int, Sequence[Sentence]]],
        corrected: Sequence[Sentence],
        run: Run,
    ) -> tuple[Self, Seen]:
        fitted, seen = blocks.base(batches, corrected, run)
        return cls(run.settings, fitted), seen

    @property
    def _adapts(self) -> bool:
        return bool(self._fitted and self._fitted.counts)

    def _adapted(self, block: Sequence[Sentence], run: Run) -> tuple[Self, Seen, Counts | None]:
        """A projector for a later block, and the block's own cosines and counts."""
        if not (self._fitted and self._adapts):
            return self, {}, None
        (model, counts), seen = blocks.adapted(self._fitted, block, run)
        return type(self)(self.settings, Fitted(model)), seen, counts

    def _of_whole(self, later: Counts | None) -> Self:
        assert self._fitted
        return type(self)(self.settings, Fitted(blocks.of_whole(self._fitted, later)))

    def _outcomes(
        self, sentences: Sequence[Sentence], seen: Seen, deadline: float = math.inf
    ) -> list[Outcome]:
        """`deadline` is when the whole run's time is up, by `time.time`."""
        if self.settings.report_times:
            _ = self._warmed_up
        run = Run(self.settings, 1, deadline)
        outcomes = [
            self._outcome(batch, cosines, deadline - time() + perf_counter())
            for batch, cosines in self._batches(run.expanded(sentences), seen, run)
        ]
        likely = np.full(len(sentences), np.nan)
        if self._fitted and outcomes and (gauge := self._fitted.model.gauge):
            sums = np.concatenate([outcome.posed.matches for outcome in outcomes])
            likely = judging.probabilities(gauge, judging.measures(sums))
        copied = copies.untranslated(sentences)
        likely[copied | copies.are_empty(sentences)] = 0
        for outcome in outcomes:
            outcome.parallel, likely = np.split(likely, [len(outcome.batch)])
            outcome.untranslated, copied = np.split(copied, [len(outcome.batch)])
        return outcomes

    def _outcome(self, batch: Batch, cosines: Cosines, deadline: float) -> Outcome:
        started, settings = perf_counter(), self.settings
        reader = self._reader if settings.needs_model(bool(batch.link_set_counts.all())) else None
        return solve(pose(batch, reader, cosines, settings), settings, started, deadline)

    def _links(self, sentences: Sequence[Sentence], seen: Seen) -> Iterator[list[Link]]:
        bare = [Sentence(s.tokens, (), s.translation) for s in sentences]
        for batch, cosines in self._batches(bare, seen, Run(self.settings)):
            found = self._reader.align(batch, np.ones(len(batch), bool), cosines)
            keys = hard_links(found, found.pieces, self.settings.symmetrization)
            yield from links_by_sentence(batch, keys)

    def _batches(
        self, sentences: Sequence[Sentence], seen: Seen, run: Run
    ) -> Iterator[tuple[Batch, Cosines]]:
        """A sentence whose time is to be reported is a batch of its own."""
        cosines: Cosines = [None] * len(sentences)
        if self._fitted and (name := self._fitted.model.encoder):
            new = {pair: s for s in sentences if (pair := pair_of(s)) not in seen}
            known = ChainMap(seen, dict(zip(new, run.encode([*new.values()], name))))
            cosines = [known[pair_of(sentence)] for sentence in sentences]
        least = BATCH_TOKEN_PAIRS // (1 if self.settings.report_times else 2 * CHUNK_SENTENCES)
        for some in runs([max(len(s[0]) * len(s[2]), least) for s in sentences], BATCH_TOKEN_PAIRS):
            yield Batch(sentences[some]), cosines[some]

    @cached_property
    def _reader(self) -> SpanModel:
        if self._fitted is None:
            raise InputError(NO_LINKS)
        return SpanModel(self._fitted.model)

    @cached_property
    def _warmed_up(self) -> Outcome:
        """So that loading the libraries and the kernels is in no sentence's time."""
        backend.new_model(Effort(0))
        sentence = Sentence(["a"], [Phrase(0, 1)], ["a"], None if self._fitted else [])
        return self._outcome(Batch([sentence]), [None], math.inf)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.settings, self._fitted, self._corrections)


def _run(settings: Settings) -> Run:
    return Run(settings, settings.workers or 1)


def _blocks(batches: Iterator[list[Sentence]]) -> Iterator[list[Sentence]]:
    return iter(lambda: [*chain.from_iterable(islice(batches, BLOCK_CHUNKS))], [])


def project(sentence: Sentence, settings: Settings | None = None) -> Projection:
    """Project one sentence. One sentence teaches little, so give it links or a saved lexicon."""
    return Projector(settings or Settings()).project(sentence)


def project_stream(
    sentences: Iterable[Sentence], settings: Settings | None = None
) -> Iterator[Projection]:
    """Project sentences lazily and in order, learning from them if need be."""
    return Projector(settings or Settings()).stream(sentences)
