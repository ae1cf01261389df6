"""The one driver, for the Python API and the command alike."""

import math
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from time import perf_counter
from typing import Any, Self

import numpy as np

from phraseproj_cp import fitting
from phraseproj_cp.arrays import runs
from phraseproj_cp.batch import Batch
from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.source import Source
from phraseproj_cp.model import storage
from phraseproj_cp.model.evidence import Cosines
from phraseproj_cp.model.pieces import whole
from phraseproj_cp.model.span_model import Reader, SpanModel
from phraseproj_cp.model.symmetrize import hard_links
from phraseproj_cp.projection.explanation import explain, links_by_sentence
from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.projection.posing import Allowance, pose
from phraseproj_cp.projection.projection import Projection
from phraseproj_cp.projection.solving import solve
from phraseproj_cp.reading.chunks import CHUNK_SENTENCES
from phraseproj_cp.reading.given import NO_LINKS, checked_sentence
from phraseproj_cp.sentence import Link, Phrase, Sentence
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import backend, costs
from phraseproj_cp.solvers.effort import Effort

_BATCH_TOKEN_PAIRS = 100_000  # a batch's matrices are all in memory at once


class Projector:
    """Settings, and what has been learned under them. `fit` and `load` make one."""

    def __init__(self, settings: Settings, model: SpanModel | None = None) -> None:
        self.settings = settings
        self._model = model

    @classmethod
    def fit(cls, sentences: Iterable[Sentence], settings: Settings | None = None) -> Self:
        """Learn from sentences. They need no phrases, and no annotation of the translation."""
        settings = settings or Settings()
        return cls._fit(_checked(sentences, settings, True), settings, settings.workers or 1)[0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the settings and what was learned. `load` and `--lexicon` read the file."""
        if self._model is None:
            raise InputError("this projector has learned nothing. Make it with Projector.fit")
        storage.save(self._model, self.settings.portable(), os.fspath(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], settings: Settings | None = None) -> Self:
        """Read a saved projector or lexicon. `settings` replace those that were saved."""
        with Source(os.fspath(path)) as source:
            model, stored = storage.load(source)
        try:
            settings = settings or Settings(**stored)
            return cls(settings, fitting.suited(model, settings))
        except (InputError, TypeError) as error:
            raise InputError(str(error), os.fspath(path), 1) from None

    def project(self, sentence: Sentence) -> Projection:
        return next(self.stream([sentence]))

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Projection]:
        """Project lazily and in order. Unless it is fitted, it learns from them if need be."""
        settings = self.settings
        batches = _checked(sentences, settings, False)
        held = deque(islice(batches, 1))
        projector, known = self, deque[Cosines]()
        linked = all(sentence.link_sets for batch in held for sentence in batch)
        if held and self._model is None and settings.needs_model(linked):

            def remembered() -> Iterator[list[Sentence]]:
                yield held[0]
                for batch in batches:
                    held.append(batch)
                    yield batch

            projector, cosines = self._fit(remembered(), settings, settings.workers or 1)
            known += cosines
            if settings.save_lexicon:
                projector.save(settings.save_lexicon)
        for batch in chain(held, batches):
            for outcome in projector._outcomes(batch, known.popleft() if known else None):
                yield from explain(outcome)

    # The rest is for the package: its sentences are already checked.

    @classmethod
    def _fit(
        cls, batches: Iterator[Sequence[Sentence]], settings: Settings, threads: int
    ) -> tuple[Self, list[Cosines]]:
        model, cosines = fitting.fit(batches, settings, threads)
        return cls(settings, model), cosines

    def _outcomes(
        self, sentences: Sequence[Sentence], cosines: Cosines | None, deadline: float = math.inf
    ) -> Iterator[Outcome]:
        """`deadline` is when the whole run's time is up, by `perf_counter`."""
        if self.settings.report_times:
            _ = self._warmed_up
        for batch, own in self._batches(sentences, cosines):
            yield self._outcome(batch, own, deadline)

    def _outcome(self, batch: Batch, cosines: Cosines, deadline: float) -> Outcome:
        started, settings = perf_counter(), self.settings
        wanted = batch.link_set_counts == 0
        if settings.objective == "logprob":
            wanted[batch.sentence_of] = True
        allowance = Allowance(np.full(len(batch), settings.time_limit), np.ones(len(batch), bool))
        allowance.spend(costs.ALIGN_TOKEN_PAIR * batch.token_pairs * wanted)
        pieces = whole(batch, wanted & allowance.complete)
        seen = None
        if len(pieces) or settings.objective == "logprob":
            seen = self._reader.align(batch, pieces, cosines)
        return solve(pose(batch, seen, allowance, settings), settings, started, deadline)

    def _links(
        self, sentences: Sequence[Sentence], cosines: Cosines | None
    ) -> Iterator[list[Link]]:
        bare = [Sentence(s.tokens, (), s.translation) for s in sentences]
        for batch, own in self._batches(bare, cosines):
            seen = self._reader.align(batch, whole(batch, np.ones(len(batch), bool)), own)
            keys = hard_links(seen.pieces, seen.forward, seen.backward, self.settings.symmetrize)
            yield from links_by_sentence(batch, keys)

    def _batches(
        self, sentences: Sequence[Sentence], cosines: Cosines | None
    ) -> Iterator[tuple[Batch, Cosines]]:
        """A sentence whose time is to be reported is a batch of its own."""
        name = self._model.encoder if self._model else None
        cosines = cosines or fitting.cosines(sentences, name, self.settings.device)
        least = _BATCH_TOKEN_PAIRS // (1 if self.settings.report_times else 2 * CHUNK_SENTENCES)
        pairs = [max(len(s[0]) * len(s[2]), least) for s in sentences]
        for some in runs(pairs, _BATCH_TOKEN_PAIRS):
            yield Batch(sentences[some]), cosines[some]

    @cached_property
    def _reader(self) -> Reader:
        if self._model is None:
            raise InputError(NO_LINKS)
        return Reader(self._model)

    @cached_property
    def _warmed_up(self) -> Outcome:
        """So that loading the libraries and the kernels is in no sentence's time."""
        backend.new_model(Effort(0))
        sentence = Sentence(["a"], [Phrase(0, 1)], ["a"], None if self._model else [])
        return self._outcome(Batch([sentence]), [None], math.inf)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.settings, self._model)


def _checked(
    sentences: Iterable[Sentence], settings: Settings, to_learn: bool
) -> Iterator[list[Sentence]]:
    checked = (checked_sentence(s, k, settings, to_learn) for k, s in enumerate(sentences, 1))
    return iter(lambda: list(islice(checked, CHUNK_SENTENCES)), [])


def project(sentence: Sentence, settings: Settings | None = None) -> Projection:
    """Project one sentence. One sentence teaches little, so give it links or a saved lexicon."""
    return Projector(settings or Settings()).project(sentence)


def project_stream(
    sentences: Iterable[Sentence], settings: Settings | None = None
) -> Iterator[Projection]:
    """Project sentences lazily and in order, learning from them if need be."""
    return Projector(settings or Settings()).stream(sentences)
