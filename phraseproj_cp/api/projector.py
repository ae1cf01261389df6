"""The pipeline for programs: in the calling process, and on sentences in memory."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from phraseproj_cp.api import objects
from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus.files import corrections_in
from phraseproj_cp.corpus.given import checked_chunks
from phraseproj_cp.model.align.counts import add_counts
from phraseproj_cp.model.learning import storage
from phraseproj_cp.model.learning.corpus import Fitted, Learner
from phraseproj_cp.pipeline.learn import CorpusModel, gather, learn
from phraseproj_cp.pipeline.prepare import Prepared
from phraseproj_cp.pipeline.project import Stretch, parts_of
from phraseproj_cp.pipeline.projection.explanation import explain
from phraseproj_cp.pipeline.projection.projection import Projection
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
        later_counts = None
        with ExitStack() as stack:
            model, chunks = cls(settings)._learn(sentences, stack, must_learn=True)
            for part in _parts(model, (chunk for chunk in chunks if chunk.is_block)):
                later_counts = add_counts(later_counts, part.counts)
        if model.corrections:
            model.corrections.forget_numbers()
        fitted = model.with_counts(later_counts).fitted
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
        later_counts = None
        with ExitStack() as stack:
            model, chunks = self._learn(sentences, stack)
            if lexicon_path:  # now too, as a program may stop before the end
                model.save(lexicon_path)
            for part in _parts(model, chunks):
                if lexicon_path:
                    later_counts = add_counts(later_counts, part.counts)
                for outcome in part.outcomes():
                    yield from explain(outcome)
        if lexicon_path and later_counts:
            model.with_counts(later_counts).save(lexicon_path)

    def project_text(self, text: str, spans: Iterable[Any], translation: str) -> list[Any]:
        """Spans over the characters of `text`, as those of `translation`, each in its own form."""
        return objects.text_spans(self.stream, self.settings, text, spans, translation)

    def project_tags(
        self, tokens: Sequence[str], tags: Sequence[Any], translation: str | Sequence[str]
    ) -> objects.Tagged:
        """The translation's tokens, and their tags in the scheme of those given."""
        return objects.tagged(self.stream, self.settings, tokens, tags, translation)

    def project_doc(self, doc: Any, translation: Any) -> Any:
        """A spaCy `Doc` of the translation, which is a string or a `Doc`."""
        return objects.document(self.stream, self.settings, doc, translation)

    def project_dataset(self, dataset: Any, translation_column: str) -> Any:
        """A Hugging Face `Dataset` or `DatasetDict`, in its own layout and with its features."""
        return objects.data_set(self._model, dataset, translation_column)

    def _learn(
        self, sentences: Iterable[Sentence], stack: ExitStack, must_learn: bool = False
    ) -> tuple[CorpusModel, Iterator[Chunk]]:
        """The model, learned from the first sentences unless there is one; and their chunks."""
        chunks = checked_chunks(sentences, self.settings, must_learn)
        if self._model.fitted:
            return self._model, chunks
        material = gather(self._model, chunks, _prepare, stack, must_learn)
        return learn(material, Learner(self.settings, threads=self.settings.workers or 1))


def _prepare(chunks: Iterable[Chunk]) -> Generator[Prepared, None, None]:
    return (Prepared.of_given(chunk) for chunk in chunks)


def _parts(model: CorpusModel, chunks: Iterable[Chunk]) -> Iterator[Stretch]:
    for chunk in chunks:
        yield from parts_of(model, chunk, Prepared.of_given(chunk).corrected(model.corrections))


def project(sentence: Sentence, settings: Settings | None = None) -> Projection:
    """Project one sentence. One sentence teaches little, so give it links or a saved lexicon."""
    return Projector(settings or Settings()).project(sentence)


def project_stream(
    sentences: Iterable[Sentence], settings: Settings | None = None
) -> Iterator[Projection]:
    """Project sentences lazily and in order, learning from them if need be."""
    return Projector(settings or Settings()).stream(sentences)
