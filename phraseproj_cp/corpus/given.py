"""Checking a sentence that a program gives, as those of a file are checked."""

import inspect
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import partial

from phraseproj_cp.core.chunks import Chunk, in_chunks
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Phrase, Sentence, keeps_overlaps, validate, with_translation
from phraseproj_cp.corpus.pairs import Item, Pairs, Parsed
from phraseproj_cp.formats.tokenizers import Tokenizing
from phraseproj_cp.formats.tokenizers.addresses import keeping_whole
from phraseproj_cp.settings.groups import ReadingSettings


class Reread(Iterator[Sentence]):
    """An iterator over files, of which `fit`, `stream` and `write` each take their own pass."""

    def __init__(
        self, open_files: Callable[[], Generator[Sentence, None, None]], is_pipe: bool
    ) -> None:
        self._open, self._is_pipe = open_files, is_pipe
        self._sentences, self._taken = open_files(), False

    def __next__(self) -> Sentence:
        return next(self._sentences)

    def close(self) -> None:
        self._sentences.close()

    def fresh_pass(self) -> Iterator[Sentence]:
        """All the sentences; or the rest, if the program is in the middle of them."""
        state = inspect.getgeneratorstate(self._sentences)
        if self._is_pipe and (self._taken or state == inspect.GEN_CLOSED):
            raise InputError(
                "these sentences come from a pipe, and are used up. Keep them in list(read(...))"
            )
        self._taken = True
        return self._sentences if self._is_pipe or state == inspect.GEN_SUSPENDED else self._open()


class GivenSentences(Pairs):
    """Its rows are a program's sentences, from `checked_chunks`."""

    def parse(self, chunk: Chunk) -> Parsed:
        numbered = enumerate(chunk.rows, chunk.first)
        return Parsed([Item.of_sentence(number, sentence) for number, sentence in numbered], {})


def fresh_pass(sentences: Iterable[Sentence]) -> Iterable[Sentence]:
    return sentences.fresh_pass() if isinstance(sentences, Reread) else sentences


def checked_chunks(
    sentences: Iterable[Sentence], settings: ReadingSettings, tokenizing: Tokenizing, to_learn: bool
) -> Iterator[Chunk]:
    """The sentences in chunks, each checked as it is read."""
    given = enumerate(fresh_pass(sentences), 1)
    return in_chunks(
        _checked(sentence, number, settings, tokenizing, to_learn) for number, sentence in given
    )


def _checked(
    given: Sentence, number: int, settings: ReadingSettings, tokenizing: Tokenizing, to_learn: bool
) -> Sentence:
    try:
        translation = given.translation
        if isinstance(translation, str) and settings.tokenize:
            tokens_of = partial(tokenizing.of_translation, language=settings.tokenize)
            addresses = () if given.link_sets else set(given.tokens)  # links count other tokens
            translation = keeping_whole(translation, addresses, tokens_of)
        if isinstance(given.tokens, str) or isinstance(translation, str):
            raise InputError(
                "tokens and translation must be lists of tokens, not strings. "
                "With the setting 'tokenize', the translation may be one"
            )
        link_sets = [[(int(i), int(j)) for i, j in links] for links in given.link_sets]
        phrases = [item if isinstance(item, Phrase) else Phrase(*item) for item in given.phrases]
        sentence = with_translation(replace(given, phrases=phrases), translation, link_sets)
        scored = to_learn or settings.needs_model(bool(link_sets))
        validate(sentence, scored, keeps_overlaps(sentence, settings.overlaps))
    except InputError as error:
        raise InputError(f"sentence {number}: {error}") from None
    return sentence
