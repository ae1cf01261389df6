"""What the pipeline takes: pairs of a record and its translation, a chunk at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Link, Sentence
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.conll.words import Rows
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.words import Words

Place = tuple[str, int]  # a file and a line, for an error
NOWHERE: Place = ("", 0)


class Pair(NamedTuple):
    """A record and its translation, as they are given. That may not have its tokens yet."""

    record: Record
    translation: Translation
    place: Place = NOWHERE
    translation_place: Place = NOWHERE
    link_sets: Sequence[tuple[list[Link], Place]] = ()
    parse: tuple[Rows, Place] | None = None
    """The translation's rows of CoNLL-U."""


@dataclass(slots=True)
class Item:
    """A pair that is checked and tokenised, beside the sentence that the model sees of it."""

    number: int
    record: Record
    translation: Translation
    sentence: Sentence
    place: Place = NOWHERE
    parse: Rows | None = None

    @classmethod
    def of_sentence(cls, number: int, sentence: Sentence, text: str | None = None) -> "Item":
        """For a sentence that no record was read for. `text` is that of its translation."""
        record = Record(Words(sentence.tokens), Annotation(sentence.phrases), sentence.id)
        return cls(number, record, Translation(Words(sentence.translation, text)), sentence)

    def corrected(self, corrections: Corrections | None) -> "Item":
        """The item with its correction, if it has one."""
        sentence = corrections.applied(self.sentence, self.number) if corrections else self.sentence
        return self if sentence is self.sentence else self.with_sentence(sentence)

    def with_sentence(self, sentence: Sentence) -> "Item":
        """For its corrected sentence, whose translation may be cut finer, or rewritten."""
        correction, tokens = sentence.context.correction, sentence.translation
        if not (correction and correction.rewritten):
            return replace(self, sentence=sentence, translation=self.translation.cut_into(tokens))
        if self.parse:
            raise InputError(
                f"the translation of sentence {self.number} is rewritten, so its parse no longer "
                "fits. Put the new text into the translations, and parse it"
            )
        text, _ = correction.rewritten
        translation = self.translation._replace(
            words=Words(tokens, text, is_raw=True), offered_cuts=(), columns=None
        )
        return replace(self, sentence=sentence, translation=translation)


class BadRecord(NamedTuple):
    name: str | int
    """Its id, or else its number."""
    error: InputError


class Parsed(NamedTuple):
    """A chunk's records."""

    items: list[Item]
    skipped: dict[int, BadRecord]
    """By number."""


class Pairs(ABC):
    """Where pairs come from. Each kind has its own rows in a chunk, and is sent to the workers."""

    @abstractmethod
    def parse(self, chunk: Chunk) -> Parsed:
        """Raises the error of the chunk's first bad row, unless those are to be skipped."""

    def require_sound_links(self, chunk: Chunk, parsed: Parsed) -> None:  # noqa: B027
        """Refuse links that are wrong throughout, though some or all of them are in range."""
