"""A record that is to be translated, and its translations as they come out of the store."""

from collections.abc import Collection, Container, Sequence
from typing import NamedTuple, Self

from phraseproj_cp.core.files.source import Raw
from phraseproj_cp.core.letters import letters
from phraseproj_cp.core.sentence import LACKS_TERM, REJECTED, UNTRANSLATED
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.formats.record import Record
from phraseproj_cp.translation.asking import Alternatives, Asker
from phraseproj_cp.translation.passages import Passage, Steering
from phraseproj_cp.translation.prose import Prose, detokenized, natural


class Original(NamedTuple):
    raw: Raw
    texts: Sequence[Prose] = ()
    """Its own, and then its questions. A bad record has none."""
    phrases: Sequence[str] = ()
    """The words of its phrases, if its text has capitals that may need them."""
    verbatim: Sequence[str] = ()
    """The words of the phrases that are to stay as they are."""

    @classmethod
    def of(cls, raw: Raw, record: Record, language: str, verbatim_labels: Collection[str]) -> Self:
        prose = Prose.of(natural(record, language), language, record.annotation.characters or ())
        questions = [Prose.of(question, language) for question in record.questions]

        def words_of(index: int) -> str:
            if record.annotation.characters:
                return record.words.written[slice(*record.annotation.characters[index])]
            return detokenized(record.tokens[slice(*record.phrases[index].place)], language)

        phrases = list(enumerate(record.phrases))
        are_names = not record.annotation.node_count and any(
            token.isupper() for token in record.tokens
        )
        names = [words_of(k) for k, phrase in phrases if are_names and phrase.layer != ANCHORS]
        verbatim = [words_of(k) for k, phrase in phrases if phrase.label in verbatim_labels]
        return cls(raw, [prose, *questions], names, verbatim)

    def passages(self, steering: Steering) -> list[Passage]:
        """One for each sentence of each of its texts."""
        return [
            steering.passage(sentence, self.phrases, self.verbatim)
            for prose in self.texts
            for sentence in prose.sentences
        ]


class Versions(NamedTuple):
    """The translations of one record."""

    texts: Sequence[Prose]
    sentences: Sequence[Alternatives | None]
    """For each sentence of each text."""
    language: str
    lacks_term: bool = False

    @property
    def left_out(self) -> str:
        """Why the record is not to be written, if it is not."""
        if any(found and found.is_edited and not found.choices for found in self.sentences):
            return REJECTED  # by the person who has emptied its line in the store
        return UNTRANSLATED if not self.is_whole else LACKS_TERM if self.lacks_term else ""

    @property
    def is_whole(self) -> bool:
        return bool(self.texts) and all(found and found.choices for found in self.sentences)

    @property
    def is_edited(self) -> bool:
        return any(found and found.is_edited for found in self.sentences)

    def version(self, number: int) -> list[str]:
        """Its texts, from each sentence's choice of that number. Empty ones, if it is not whole."""
        if not self.is_whole:
            return [""] * max(len(self.texts), 1)
        picks = (
            found.choices[min(number, len(found.choices) - 1)] for found in self.sentences if found
        )
        return [
            prose.joined([next(picks) for _ in prose.sentences], self.language)
            for prose in self.texts
        ]


def worked_on(
    original: Original,
    passages: Sequence[Passage],
    reader: Reader,
    asker: Asker,
    corrected: Container[str],
) -> Versions | None:
    """A record's stored translation, if a person's work rests on it and it would else be replaced.

    That is an edit of a sentence that was stored in another form, or a correction of a translation
    that today's checks refuse. `corrected` has the `letters` of those translations.
    """
    store, (origin, to) = asker.store, asker.direction[:2]
    texts, old = original.texts, [passage.text for passage in passages]
    if store.earlier_texts:
        texts = store.earlier_texts(reader.read(original.raw[1]), origin)
        old = [sentence for prose in texts for sentence in prose.sentences]
    new = {passage.text for passage in passages}
    if any(store.edit(text) for text in new.difference(old)):
        return None

    def as_stored(text: str) -> Alternatives | None:
        if edit := store.edit(text):
            return Alternatives(edit.translations, is_edited=True)
        choices = [translation for line in store.lines(text) for translation in line.translations]
        if not any(map(str.isalpha, text)):
            choices = [text]
        return Alternatives(list(dict.fromkeys(choices))) if choices else None

    versions = Versions(texts, [as_stored(text) for text in old], to)
    if any(store.edit(text) for text in set(old) - new):
        return versions
    is_steered = any(passage.steering for passage in passages)
    is_corrected = versions.is_whole and letters(versions.version(0)[0]) in corrected
    return versions if is_corrected and not is_steered else None
