"""Making one sentence of a record and its translation."""

from collections.abc import Sequence
from dataclasses import dataclass

from phraseproj_cp.data.limits import MAX_LINKS, MAX_TOKENS, refuse_past
from phraseproj_cp.data.sentence import Context, Link, Sentence, validate_whole
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.characters import from_text, words_and_marks
from phraseproj_cp.formats.record import Record
from phraseproj_cp.pairing import cuts
from phraseproj_cp.settings import Settings
from phraseproj_cp.tokenizers import tokenized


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


def with_tokens(
    form: Format, record: Record, translation: Record, settings: Settings
) -> tuple[Record, list[Sentence]]:
    """The translation, tokenised if it is raw; and the further pairs, such as questions."""
    # Where offsets count characters, punctuation is split off, as on the annotated side.
    loose = record.raw and record.characters is not None and record.links is None
    loose = loose and settings.tokenize is None and not form.options.keeps_words

    def tokens(text: str) -> Sequence[str]:
        return words_and_marks(text) if loose else tokenized(text, settings.tokenize)

    asides = []
    for ours, theirs in form.paired(record, translation):
        if len(ours) + len(theirs) < MAX_TOKENS:
            plain = form.options._replace(has_links=False, for_links=False)
            asides.append(Sentence(from_text(ours, (), plain).tokens, (), tokens(theirs)))
    if translation.raw:
        translation.tokens = tokens(translation.text or "")
        translation.places = translation.counted = None
    return translation, asides


def paired(
    form: Format,
    record: Record,
    translation: Record,
    link_sets: Sequence[Sequence[Link]],
    asides: Sequence[Sentence],
    settings: Settings,
    may_cut: bool = True,
) -> tuple[Record, Sentence]:
    """The translation, with any cuts that the spans ask for; and the sentence."""
    cut_here = translation.raw and settings.tokenize and not record.nodes and settings.language
    if may_cut and (record.characters or cut_here):
        translation = cuts.offer(record, translation)
        link_sets = [cuts.relinked(own, record, translation) for own in link_sets]
        refuse_past(len(translation.tokens), MAX_TOKENS, "translation tokens")
        refuse_past(sum(map(len, link_sets)), MAX_LINKS, "links")
    links = link_sets[0] if link_sets else None
    sentence = Sentence(
        record.tokens, record.phrases, translation.tokens, links, link_sets[1:], id=record.id
    )
    if record.graph or form.keeps_overlaps or record.released or asides:
        sentence._context = Context(record.graph, form.keeps_overlaps, record.released, asides)
    scored = settings.needs_model(links is not None)
    validate_whole(sentence, scored, sentence._keeps_overlaps(settings.overlaps))
    return translation, sentence
