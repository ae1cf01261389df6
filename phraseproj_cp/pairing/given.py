"""Checking a sentence that a program gives, as those of a file are checked."""

import inspect
from collections.abc import Callable, Generator, Iterable, Iterator

from phraseproj_cp.corrections.matching import Corrections
from phraseproj_cp.data.chunks import Chunk, in_chunks
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Phrase, Sentence, validate
from phraseproj_cp.settings import Settings
from phraseproj_cp.tokenizers import tokenized


class Reread(Iterator[Sentence]):
    """An iterator over files, of which `fit`, `stream` and `write` each take their own pass."""

    def __init__(self, opened: Callable[[], Generator[Sentence, None, None]], once: bool) -> None:
        self._opened, self._once = opened, once
        self._own, self._taken = opened(), False

    def __next__(self) -> Sentence:
        return next(self._own)

    def close(self) -> None:
        self._own.close()

    def own_pass(self) -> Iterator[Sentence]:
        """The rest, if the program is in the middle of it; or else all."""
        state = inspect.getgeneratorstate(self._own)
        if self._once and (self._taken or state == inspect.GEN_CLOSED):
            raise InputError(
                "these sentences come from a pipe, and are used up. Keep them in list(read(...))"
            )
        self._taken = True
        return self._own if self._once or state == inspect.GEN_SUSPENDED else self._opened()


def own_pass(sentences: Iterable[Sentence]) -> Iterable[Sentence]:
    return sentences.own_pass() if isinstance(sentences, Reread) else sentences


def checked_chunks(
    sentences: Iterable[Sentence], settings: Settings, to_learn: bool
) -> Iterator[Chunk]:
    given = enumerate(own_pass(sentences), 1)
    return in_chunks(_checked(sentence, number, settings, to_learn) for number, sentence in given)


def numbered(chunk: Chunk, corrections: Corrections | None) -> list[tuple[int, Sentence]]:
    own = enumerate(chunk.rows, chunk.first)
    return [(k, corrections.applied(s, k) if corrections else s) for k, s in own]


def _checked(given: Sentence, number: int, settings: Settings, to_learn: bool) -> Sentence:
    try:
        translation = given.translation
        if isinstance(translation, str) and settings.tokenize:
            translation = tokenized(translation, settings.tokenize)
        if isinstance(given.tokens, str) or isinstance(translation, str):
            raise InputError(
                "tokens and translation must be lists of tokens, not strings. "
                "With the setting 'tokenize', the translation may be one"
            )
        link_sets = [[(int(i), int(j)) for i, j in links] for links in given.link_sets]
        sentence = given._replace(
            phrases=[p if isinstance(p, Phrase) else Phrase(*p) for p in given.phrases],
            translation=translation,
            links=link_sets[0] if link_sets else None,
            more_links=link_sets[1:],
        )
        scored = to_learn or settings.needs_model(bool(link_sets))
        validate(sentence, scored, sentence._keeps_overlaps(settings.overlaps))
    except InputError as error:
        raise InputError(f"sentence {number}: {error}") from None
    return sentence
