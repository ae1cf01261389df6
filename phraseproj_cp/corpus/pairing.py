"""Making one sentence of a record and its translation."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Self

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.limits import MAX_LINKS, MAX_TOKENS, refuse_past
from phraseproj_cp.core.sentence import (
    UNTRANSLATED,
    Context,
    Link,
    Sentence,
    keeps_overlaps,
    validate_links,
    validate_whole,
)
from phraseproj_cp.corpus import copies, cuts
from phraseproj_cp.corpus.pairs import BadRecord, Item, Pair, Pairs, Parsed
from phraseproj_cp.corpus.punctuation import clinging_excess
from phraseproj_cp.formats.characters import from_text, words_and_marks
from phraseproj_cp.formats.conll.words import FORM, Rows
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.tokenizers import (
    ALL_CUTS,
    ANY_LANGUAGE,
    Tokenizing,
    on_spaces,
    tokenized,
)
from phraseproj_cp.formats.tokenizers.addresses import keeping_whole
from phraseproj_cp.formats.words import Words
from phraseproj_cp.settings.groups import ReadingSettings


@dataclass(frozen=True)
class Pairing(Pairs):
    """Pairs of records. A subclass says how a row becomes a `Pair`, and all the rest is shared."""

    schema: Schema
    settings: ReadingSettings
    _: KW_ONLY
    tokenizing: Tokenizing = ALL_CUTS
    splits_punctuation: bool = False
    """Whether raw translations are tokenised, though the settings name no language."""

    @abstractmethod
    def pair(self, row: Any) -> Pair:
        """Raises an InputError that names the file and the line at fault."""

    def id_in(self, row: Any) -> str | int | None:
        """The id of a row that may be too damaged to read."""
        return None

    def explained(self, error: InputError, chunk: Chunk) -> InputError:
        """The error of a row, with what the rest of its chunk shows of the cause."""
        return error

    def __str__(self) -> str:
        """What was recognised, for the summary."""
        return str(self.schema)

    def parse(self, chunk: Chunk) -> Parsed:
        parsed = Parsed([], {})
        for number, row in enumerate(chunk.rows, chunk.first):
            try:
                parsed.items.append(self.item(number, self.pair(row)))
            except InputError as error:
                if not self.settings.skip_invalid:
                    raise self.explained(error, chunk) from None
                name = self.id_in(row)
                parsed.skipped[number] = BadRecord(number if name is None else name, error)
        return parsed

    def skim(self, rows: Sequence[Any]) -> list[Item]:
        """The rows that can be read if the range of their links is not checked."""
        items = []
        for row in rows:
            with suppress(InputError):
                items.append(self.item(0, self.pair(row), checks_links=False))
        return items

    def with_tokenizer_for(self, rows: Sequence[Any]) -> Self:
        """The pairing that tokenises raw translations like the annotated side of these rows.

        Links and parses count the words between spaces, so those then stay.
        """
        if self.settings.tokenize or self.settings.parses or self.schema.options.keeps_words:
            return self
        items = [item for item in self.skim(rows) if item.translation.words.is_raw]
        if not items or any(item.record.links is not None for item in items):
            return self
        spaced = (on_spaces(item.translation.words.written) for item in items)
        is_raw = clinging_excess(spaced) > 0
        is_tokenised = clinging_excess(item.record.tokens for item in items) <= 0
        return replace(self, splits_punctuation=is_raw and is_tokenised)

    def item(self, number: int, pair: Pair, checks_links: bool = True) -> Item:
        """Tokenise a pair, and check it."""
        record, blamed = pair.record, pair.translation_place
        try:
            questions = self._questions(record, pair.translation)
            translation = self._tokenised(record, pair.translation)
            sizes = record.words.uncut_count, len(translation.tokens)
            refuse_past(len(translation.tokens), MAX_TOKENS, "translation tokens")
            link_sets: list[Sequence[Link]] = []
            for links, blamed in pair.link_sets:  # noqa: B007
                link_sets.append(links)
                if checks_links:
                    validate_links(links, *sizes)
            parse = None
            if pair.parse:
                parse, blamed = pair.parse
                _require_same_words(parse, translation.tokens)
            blamed = pair.place
            if checks_links and self._may_cut(record, translation):
                translation, link_sets = _with_offered_cuts(record, translation, link_sets)
            sentence = self._sentence(record, translation, link_sets, questions)
        except InputError as error:
            raise error.at(*blamed) from None
        return Item(number, record, translation, sentence, pair.place, parse)

    def _is_counted(self, record: Record) -> bool:
        """Whether links or a parse count the translation's tokens, so that no others will do."""
        has_links = record.links is not None or self.schema.options.keeps_words
        return has_links or bool(self.settings.parses)

    def _tokens_of(self, text: str, record: Record) -> list[str]:
        """The tokens of a translation of the record, or of one of its questions."""
        has_links = record.links is not None or self.schema.options.keeps_words
        counts_characters = record.words.is_raw and record.annotation.characters is not None
        if counts_characters and not has_links and self.settings.tokenize is None:
            return list(words_and_marks(text))  # punctuation is split off, as on the other side
        if self.splits_punctuation and not has_links:
            return tokenized(text, ANY_LANGUAGE)
        return self.tokenizing.of_translation(text, self.settings.tokenize)

    def _tokenised(self, record: Record, translation: Translation) -> Translation:
        words = translation.words
        if words.is_raw:
            text = words.text or ""
            if (self.settings.tokenize or self.splits_punctuation) and not self._is_counted(record):
                tokens_of = partial(self._tokens_of, record=record)
                tokens = keeping_whole(text, set(record.tokens), tokens_of)
            else:
                tokens = self._tokens_of(text, record)
            words = Words(tokens, words.text, is_raw=True)
        return translation._replace(words=words, language=self.settings.language)

    def _questions(self, record: Record, translation: Translation) -> list[Sentence]:
        """The record's questions with their translations, to be learned from."""
        questions = []
        for question, translated in self.schema.paired(record, translation):
            if len(question) + len(translated) < MAX_TOKENS:
                plain = self.schema.options._replace(has_links=False, for_links=False)
                tokens = from_text(question, (), plain).tokens
                questions.append(Sentence(tokens, (), self._tokens_of(translated, record)))
        return questions

    def _may_cut(self, record: Record, translation: Translation) -> bool:
        """Whether the translation's words may be cut where the annotated ones are."""
        if self.schema.options.for_links:
            return False
        is_tokenised_here = translation.words.is_raw and translation.language
        annotation = record.annotation
        return bool(annotation.characters or (is_tokenised_here and not annotation.node_count))

    def _sentence(
        self,
        record: Record,
        translation: Translation,
        link_sets: Sequence[Sequence[Link]],
        questions: Sequence[Sentence],
    ) -> Sentence:
        words, annotation, settings = record.words, record.annotation, self.settings
        left_out = record.left_out or translation.left_out
        if record.questions and not (left_out or settings.believes_files):
            left_out = "" if _has_sound_questions(record, translation) else UNTRANSLATED
        context = Context(
            graph=annotation.graph,
            text=words.text if words.is_raw else None,
            questions=questions or (),
            is_vouched_for=translation.is_vouched_for,
            has_answers=bool(record.questions),
            left_out=left_out,
            probabilities=annotation.probabilities,
        )
        links = link_sets[0] if link_sets else None
        sentence = Sentence(
            words.tokens,
            annotation.phrases,
            translation.tokens,
            links,
            link_sets[1:] or (),
            id=record.id,
            context=context,
        )
        scored = settings.needs_model(links is not None)
        validate_whole(sentence, scored, keeps_overlaps(sentence, settings.overlaps))
        return sentence


class HeldPairing(Pairing):
    """Its rows are pairs already."""

    def pair(self, row: Pair) -> Pair:
        return row


def _with_offered_cuts(
    record: Record, translation: Translation, link_sets: Sequence[Sequence[Link]]
) -> tuple[Translation, list[Sequence[Link]]]:
    translation = cuts.offer(record, translation)
    relinked = [cuts.relinked(links, record, translation) for links in link_sets]
    refuse_past(len(translation.tokens), MAX_TOKENS, "translation tokens")
    refuse_past(sum(map(len, relinked)), MAX_LINKS, "links")
    return translation, relinked


def _require_same_words(parse: Rows, tokens: Sequence[str]) -> None:
    if [row[FORM] for row in parse] != list(tokens):
        raise InputError(
            f"the {len(parse)} words of this parse are not the translation's {len(tokens)} tokens. "
            "Parse those tokens as they are, or give this file as the translation too"
        )


def _has_sound_questions(record: Record, translation: Translation) -> bool:
    """False if a question has come back empty, or as it was in a text that has not."""
    if translation.is_vouched_for or record.words.written == translation.words.written:
        return True
    return not any(
        copies.is_copied_prose(question, translated)
        or (question.strip() and not translated.strip())
        for question, translated in zip(record.questions, translation.questions)
    )
