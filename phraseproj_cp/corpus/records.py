"""Making one sentence of a record and its translation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.limits import MAX_LINKS, MAX_TOKENS, refuse_past
from phraseproj_cp.core.sentence import (
    UNTRANSLATED,
    Context,
    Link,
    Sentence,
    keeps_overlaps,
    validate_whole,
)
from phraseproj_cp.corpus import copies, cuts
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.characters import from_text, words_and_marks
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import ANY_LANGUAGE, tokenized
from phraseproj_cp.formats.tokenizers.addresses import keeping_whole
from phraseproj_cp.formats.tokenizers.catalan import with_enclitics_apart
from phraseproj_cp.settings import Settings


@dataclass(slots=True)
class Item:
    """A sentence beside the records that it was made of."""

    number: int
    line: int
    record: Record
    translation: Record
    sentence: Sentence
    parse: list[list[str]] | None = None
    """The translation's rows of CoNLL-U."""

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
        old, (text, _) = self.translation, correction.rewritten
        translation = Record(
            tokens, id=old.id, text=text, raw=True, questions=old.questions, rest=old.rest
        )
        return replace(self, sentence=sentence, translation=translation)


def tokenise(
    form: Format,
    record: Record,
    translation: Record,
    settings: Settings,
    keeps_addresses: bool = False,
    splits_punctuation: bool = False,
) -> list[Sentence]:
    """Give a raw translation its tokens, in place. Gives the pairs of the record's questions."""
    counts_characters = record.raw and record.characters is not None
    has_links = record.links is not None or form.options.keeps_words

    def tokens_of(text: str) -> list[str]:
        if counts_characters and not has_links and settings.tokenize is None:
            return list(words_and_marks(text))  # punctuation is split off, as on the other side
        if splits_punctuation and not has_links:
            return tokenized(text, ANY_LANGUAGE)
        tokens = tokenized(text, settings.tokenize)
        # Links and lexicons that were made for Moses's tokens keep their meaning.
        is_catalan = (settings.tokenize or "").lower().partition("-")[0] in ("ca", "cat")
        return (
            with_enclitics_apart(tokens)
            if is_catalan and not (has_links or settings.lexicon)
            else tokens
        )

    questions = []
    for question, translated in form.paired(record, translation):
        if len(question) + len(translated) < MAX_TOKENS:
            plain = form.options._replace(has_links=False, for_links=False)
            tokens = from_text(question, (), plain).tokens
            questions.append(Sentence(tokens, (), tokens_of(translated)))
    if translation.raw:
        text = translation.text or ""
        addresses = set(record.tokens) if keeps_addresses or splits_punctuation else set()
        translation.tokens = (
            keeping_whole(text, addresses, tokens_of) if addresses else tokens_of(text)
        )
        translation.places = translation.word_of_token = None
    return questions


def paired(
    form: Format,
    record: Record,
    translation: Record,
    link_sets: Sequence[Sequence[Link]],
    questions: Sequence[Sentence],
    settings: Settings,
    may_cut: bool = True,
) -> tuple[Record, Sentence]:
    """The translation, with any cuts that the spans ask for; and the sentence."""
    is_tokenised_here = (
        translation.raw and settings.tokenize and not record.nodes and settings.language
    )
    if may_cut and (record.characters or is_tokenised_here):
        translation = cuts.offer(record, translation)
        link_sets = [cuts.relinked(links, record, translation) for links in link_sets]
        refuse_past(len(translation.tokens), MAX_TOKENS, "translation tokens")
        refuse_past(sum(map(len, link_sets)), MAX_LINKS, "links")
    links = link_sets[0] if link_sets else None
    left_out = record.left_out or translation.left_out
    if record.questions and not (left_out or settings.believes_files):
        left_out = "" if _has_sound_questions(record, translation) else UNTRANSLATED
    context = Context(
        graph=record.graph,
        text=record.text if record.raw else None,
        questions=questions or (),
        is_vouched_for=translation.is_vouched_for,
        has_answers=bool(record.questions),
        left_out=left_out,
        probabilities=record.probabilities,
    )
    sentence = Sentence(
        record.tokens,
        record.phrases,
        translation.tokens,
        links,
        link_sets[1:] or (),
        id=record.id,
        context=context,
    )
    scored = settings.needs_model(links is not None)
    validate_whole(sentence, scored, keeps_overlaps(sentence, settings.overlaps))
    return translation, sentence


def _has_sound_questions(record: Record, translation: Record) -> bool:
    """False if a question has come back empty, or as it was in a text that has not."""
    if translation.is_vouched_for or record.written == translation.written:
        return True
    return not any(
        copies.is_copied_prose(question, translated)
        or (question.strip() and not translated.strip())
        for question, translated in zip(record.questions, translation.questions)
    )
