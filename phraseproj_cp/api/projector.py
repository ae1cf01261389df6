"""The pipeline for programs: in the calling process, and on sentences in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from phraseproj_cp.api import objects
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus.files import corrections_in
from phraseproj_cp.corpus.given import GivenSentences, checked_chunks
from phraseproj_cp.model.learning import storage
from phraseproj_cp.model.learning.corpus import Fitted
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.project import Projected
from phraseproj_cp.pipeline.projection.projection import Projection
from phraseproj_cp.pipeline.run import Pipeline
from phraseproj_cp.pipeline.workers.executors import Caller
from phraseproj_cp.settings import Settings


class Projector:
    """Settings, and what has been learned under them. `fit` and `load` make one."""

    def __init__(self, settings: Settings, _model: CorpusModel | None = None) -> None:
        self.settings = settings
        self._learned = _model or CorpusModel(settings)

    @property
    def _model(self) -> CorpusModel:
        """What has been learned, under the settings as they now are.

        A program may replace those.
        """
        if self._learned.settings is not self.settings:
            self._learned = replace(self._learned, settings=self.settings)
        return self._learned

    @classmethod
    def fit(cls, sentences: Iterable[Sentence], settings: Settings | None = None) -> Self:
        """Learn from sentences. They need no phrases, and no annotation of the translation."""
        settings = settings or Settings()
        with ExitStack() as stack:
            pipeline = cls(settings)._pipeline(sentences, stack, must_learn=True)
            pipeline.learn_the_rest()
        model, fitted = pipeline.model, pipeline.model.fitted
        if model.corrections:
            model.corrections.forget_numbers()
        assert fitted
        # Without its counts, the model is used as it is, whatever sentences it meets.
        return cls(settings, replace(model, fitted=Fitted(fitted.model)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the settings and what was learned. `load` and `--lexicon` read the file."""
        if self._model.fitted is None:
            raise InputError("this projector has learned nothing. Make it with Projector.fit")
        self._model.save(os.fspath(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], settings: Settings | None = None) -> Self:
        """Read a saved projector or lexicon. `settings` replace those that were saved."""
        with Source(os.fspath(path)) as source:
            model, stored = storage.load(source)
        try:
            settings = settings or Settings(**stored)
            fitted = Fitted(storage.for_settings(model, settings))
        except (InputError, TypeError) as error:
            raise InputError(str(error), os.fspath(path), 1) from None
        corrections = corrections_in(settings)
        if corrections:  # they are met one sentence at a time
            corrections.are_matched = True
        return cls(settings, CorpusModel(settings, fitted, corrections))

    def project(self, sentence: Sentence) -> Projection:
        return next(self.stream([sentence]))

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Projection]:
        """Project lazily and in order. Unless it is fitted, it learns from them if need be."""
        lexicon_path = None if self._model.fitted else self.settings.save_lexicon
        with ExitStack() as stack:
            pipeline = self._pipeline(sentences, stack)
            if lexicon_path:  # now too, as a program may stop before the end
                pipeline.model.save(lexicon_path)
            for projections in pipeline.project(_projections, keeps_counts=bool(lexicon_path)):
                yield from projections
        if lexicon_path:
            pipeline.model.save(lexicon_path)

    def project_text(self, text: str, spans: Iterable[Any], translation: str) -> list[Any]:
        """Spans over the characters of `text`, as those of `translation`, each in its own form."""
        return objects.text_spans(self.stream, self._model, text, spans, translation)

    def project_tags(
        self, tokens: Sequence[str], tags: Sequence[Any], translation: str | Sequence[str]
    ) -> objects.Tagged:
        """The translation's tokens, and their tags in the scheme of those given."""
        return objects.tagged(self.stream, self._model, tokens, tags, translation)

    def project_doc(self, doc: Any, translation: Any) -> Any:
        """A spaCy `Doc` of the translation, which is a string or a `Doc`."""
        return objects.document(self.stream, self._model, doc, translation)

    def project_dataset(self, dataset: Any, translation_column: str) -> Any:
        """A Hugging Face `Dataset` or `DatasetDict`, in its own layout and with its features."""
        return objects.data_set(self._model, dataset, translation_column)

    def _pipeline(
        self, sentences: Iterable[Sentence], stack: ExitStack, must_learn: bool = False
    ) -> Pipeline:
        """It learns from the first sentences, unless there is a model."""
        chunks = checked_chunks(sentences, self.settings, self._model.tokenizing, must_learn)
        executor = Caller(threads=self.settings.workers or 1)
        return Pipeline(GivenSentences(), chunks, self._model, executor, stack, must_learn)


def _projections(projected: Projected) -> list[Projection]:
    return [
        projection for stretch in projected.stretches for _, projection in stretch.projections()
    ]


def project(sentence: Sentence, settings: Settings | None = None) -> Projection:
    """Project one sentence. One sentence teaches little, so give it links or a saved lexicon."""
    return Projector(settings or Settings()).project(sentence)


def project_stream(
    sentences: Iterable[Sentence], settings: Settings | None = None
) -> Iterator[Projection]:
    """Project sentences lazily and in order, learning from them if need be."""
    return Projector(settings or Settings()).stream(sentences)
