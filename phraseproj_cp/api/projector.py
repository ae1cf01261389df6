"""The driver, for programs: in the calling process, and on sentences in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from phraseproj_cp.align.counts import merged
from phraseproj_cp.api import objects
from phraseproj_cp.corrections.matching import Corrections
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.driver import Driver, Part
from phraseproj_cp.encoders import running
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.learning import storage
from phraseproj_cp.learning.corpus import Fitted
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.pairing.given import checked_chunks, numbered
from phraseproj_cp.projection.explanation import explain
from phraseproj_cp.projection.projection import Projection
from phraseproj_cp.settings import Settings


class Projector:
    """Settings, and what has been learned under them. `fit` and `load` make one."""

    def __init__(self, settings: Settings, _driver: Driver | None = None) -> None:
        self.settings = settings
        self._learned = _driver or Driver(settings)

    @property
    def _driver(self) -> Driver:
        """A program may have put other settings in place."""
        if self._learned.settings is not self.settings:
            self._learned = replace(self._learned, settings=self.settings)
        return self._learned

    @classmethod
    def fit(cls, sentences: Iterable[Sentence], settings: Settings | None = None) -> Self:
        """Learn from sentences. They need no phrases, and no annotation of the translation."""
        settings, later = settings or Settings(), None
        with ExitStack() as stack:
            driver, parts = cls(settings)._parts(sentences, stack, only_to_learn=True)
            for part in parts:
                later = merged(later, part.counts)
        if driver.corrections:
            driver.corrections.forget_numbers()
        whole = driver.finished(later).fitted
        return cls(settings, replace(driver, fitted=whole and Fitted(whole.model)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the settings and what was learned. `load` and `--lexicon` read the file."""
        if self._driver.fitted is None:
            raise InputError("this projector has learned nothing. Make it with Projector.fit")
        self._driver.save(os.fspath(path))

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
        given = settings.correction_files
        corrections = Corrections(given, reader_options(settings)) if given else None
        return cls(settings, Driver(settings, fitted, corrections))

    def project(self, sentence: Sentence) -> Projection:
        return next(self.stream([sentence]))

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Projection]:
        """Project lazily and in order. Unless it is fitted, it learns from them if need be."""
        saved, later = None if self._driver.fitted else self.settings.save_lexicon, None
        with ExitStack() as stack:
            driver, parts = self._parts(sentences, stack)
            if saved:  # as a program may stop before the end
                driver.save(saved)
            for part in parts:
                later = merged(later, part.counts) if saved else None
                for outcome in part.outcomes():
                    yield from explain(outcome)
        if saved and later:
            driver.finished(later).save(saved)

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
        return objects.data_set(self._driver, dataset, translation_column)

    def _parts(
        self, sentences: Iterable[Sentence], stack: ExitStack, only_to_learn: bool = False
    ) -> tuple[Driver, Iterator[Part]]:
        driver, chunks = self._driver, checked_chunks(sentences, self.settings, only_to_learn)
        if not driver.fitted:
            threads = self.settings.workers or 1
            driver, chunks = driver.start(chunks, numbered, stack, only_to_learn, threads)
        return driver, (
            part
            for chunk in chunks
            if chunk.is_block or not only_to_learn
            for part in driver.parts(chunk, [s for _, s in numbered(chunk, driver.corrections)])
        )


def project(sentence: Sentence, settings: Settings | None = None) -> Projection:
    """Project one sentence. One sentence teaches little, so give it links or a saved lexicon."""
    return Projector(settings or Settings()).project(sentence)


def project_stream(
    sentences: Iterable[Sentence], settings: Settings | None = None
) -> Iterator[Projection]:
    """Project sentences lazily and in order, learning from them if need be."""
    return Projector(settings or Settings()).stream(sentences)
