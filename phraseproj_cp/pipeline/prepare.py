"""The second stage, in a worker: parse and tokenise a chunk, and hand back its sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.kernels.arrays import Ids, Lists, offsets_of
from phraseproj_cp.core.sentence import NO_CONTEXT, Phrase, Sentence
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.corpus.pairs import Pairs, Parsed

Shelf = dict[int, Parsed]  # the chunks that a worker keeps parsed, by their first number


@dataclass(frozen=True)
class Prepare:
    """The stage. The records stay with the worker, as they cost more to send than to parse."""

    pairs: Pairs

    def __call__(self, chunk: Chunk, shelf: Shelf) -> "Prepared":
        parsed = shelf.get(chunk.first) or self.pairs.parse(chunk)
        if chunk.stays_parsed:
            shelf[chunk.first] = parsed
        return Prepared(
            [item.number for item in parsed.items], [item.sentence for item in parsed.items]
        )


@dataclass(frozen=True)
class Prepared:
    """The sentences of a chunk's sound records. Between processes they travel as arrays."""

    numbers: Sequence[int]
    sentences: Sequence[Sentence]

    def __iter__(self) -> Iterator[tuple[int, Sentence]]:
        return zip(self.numbers, self.sentences)

    def corrected(self, corrections: Corrections | None) -> Sequence[Sentence]:
        """The sentences, each with its correction if it has one."""
        if not corrections:
            return self.sentences
        return [corrections.applied(sentence, number) for number, sentence in self]

    def __reduce__(self) -> tuple[Any, ...]:
        return _AsArrays.unpack, (_AsArrays(self),)


class _AsArrays:
    """A chunk's sentences as arrays of word numbers, which are small and quick to send."""

    def __init__(self, prepared: Prepared) -> None:
        sentences = prepared.sentences
        self.numbers = prepared.numbers
        texts = [sentence.tokens for sentence in sentences]
        texts += [sentence.translation for sentence in sentences]
        tokens = list(chain.from_iterable(texts))
        self.words = list(dict.fromkeys(tokens))
        number_of_word = {word: number for number, word in enumerate(self.words)}
        word_numbers = np.fromiter(map(number_of_word.__getitem__, tokens), np.int32)
        self.texts = Lists(offsets_of(texts), word_numbers)
        self.phrase_starts = offsets_of([sentence.phrases for sentence in sentences])
        self.phrases = [
            (phrase.start, phrase.end, phrase.label, phrase.nodes, phrase.layer)
            for sentence in sentences
            for phrase in sentence.phrases
        ]
        self.links = [(sentence.links, sentence.more_links) for sentence in sentences]
        self.ids = [sentence.id for sentence in sentences]
        self.contexts = [None if s.context is NO_CONTEXT else s.context for s in sentences]

    def unpack(self) -> Prepared:
        count = len(self.numbers)
        texts = _split(np.array(self.words, object)[self.texts.items].tolist(), self.texts.starts)
        phrases = [
            Phrase(start, end, label, nodes, layer=layer)
            for start, end, label, nodes, layer in self.phrases
        ]
        sentences = [
            Sentence(
                tokens,
                its_phrases,
                translation,
                links,
                more_links,
                id=name,
                context=context or NO_CONTEXT,
            )
            for tokens, its_phrases, translation, (links, more_links), name, context in zip(
                texts[:count],
                _split(phrases, self.phrase_starts),
                texts[count:],
                self.links,
                self.ids,
                self.contexts,
            )
        ]
        return Prepared(self.numbers, sentences)


def _split(items: list[Any], starts: Ids) -> list[list[Any]]:
    return [items[start:end] for start, end in pairwise(starts.tolist())]
