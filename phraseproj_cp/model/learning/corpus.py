"""Learning from a corpus. Its first block gives the base model, and each later one adapts that."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.concepts import with_unaligned_nodes
from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus.files import Inputs, open_corpus
from phraseproj_cp.model.align import trust
from phraseproj_cp.model.align.counts import Counts, add_counts
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.align.rates import lexicon_of
from phraseproj_cp.model.align.words import form_of
from phraseproj_cp.model.encoders import running
from phraseproj_cp.model.encoders.running import EncoderName
from phraseproj_cp.model.learning import dictionary, passes, storage
from phraseproj_cp.model.learning.block import Block, CosinesByPair, pair_of
from phraseproj_cp.model.learning.first_projection import most_doubtful
from phraseproj_cp.model.learning.from_corrections import fit_corrections
from phraseproj_cp.model.spans import boundaries
from phraseproj_cp.model.spans.model import Model, SpanModel
from phraseproj_cp.settings.groups import LearningSettings, ReadingSettings

_ENOUGH_SENTENCES = 200
_USUAL_SENTENCE = 25  # tokens; a paragraph counts as several sentences
_POOR_AGREEMENT = 0.3


class Fitted(NamedTuple):
    model: Model
    counts: Counts | None = None
    """What later blocks start from. A model that has none is used as it is."""

    def with_counts(self, later: Counts | None) -> "Fitted":
        """One model of the whole corpus, given the sum of the later blocks' counts."""
        counts = later and add_counts(self.counts, later)
        if not counts:
            return self
        model = self.model._replace(
            lexicon=lexicon_of(counts), boundaries=boundaries.repeated(counts.boundaries)
        )
        return Fitted(model, counts)


class FirstBlock(NamedTuple):
    """What the text of a first block has taught. The same text with other phrases needs no more."""

    sentences: Sequence[Sentence]
    words: passes.LearnedWords
    cosines: CosinesByPair
    prior: Counts | None
    """The counts of further text, and of tables of words."""

    def words_for(self, block: Block) -> passes.LearnedWords | None:
        """None if the block has a pair that is new. Its words may be cut in another way."""
        is_used = dict(zip(map(_letters_of, self.sentences), self.words.is_used.tolist()))
        texts = list(map(_letters_of, block.all))
        if not is_used.keys() >= set(texts):
            return None
        return self.words._replace(is_used=np.array([is_used[text] for text in texts], np.bool_))


def _letters_of(sentence: Sentence) -> tuple[str, str]:
    return "".join(sentence.tokens), "".join(sentence.translation)


class Learner(NamedTuple):
    """Learns under some settings, in a number of threads."""

    settings: LearningSettings
    threads: int = 1
    deadline: float = math.inf
    """When the encoder stops, by `time.time`."""

    def with_unaligned_nodes(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        """The sentences as the model sees them, if the settings look for such nodes."""
        if not self.settings.adds_nodes:
            return sentences
        return [with_unaligned_nodes(sentence) for sentence in sentences]

    def encode(self, sentences: Sequence[Sentence], encoder: EncoderName | None) -> Cosines:
        return running.cosines(
            sentences, encoder, self.settings.device, self.threads, self.deadline
        )

    def from_saved(self, source: Source, corrected: Sequence[Sentence]) -> Fitted:
        """A saved lexicon's model, with what the corrected sentences teach."""
        if self.settings.dictionary or self.settings.parallel_text:
            log.warning("a saved lexicon is used as it is: no other table or text is read")
        try:
            model = storage.for_settings(storage.load(source).model, self.settings)
        except InputError as error:
            raise error.at(source.path, 1) from None
        if corrected:
            cosines = self.encode(corrected, model.encoder)
            weights, _ = fit_corrections(SpanModel(model), corrected, cosines)
            model = model._replace(correction_weights=weights)
        return Fitted(model)

    def from_first_block(
        self,
        block: Block,
        corrected: Sequence[Sentence],
        tables: Sequence[Source],
        earlier: FirstBlock | None = None,
    ) -> tuple[Fitted, FirstBlock]:
        """The base model, from the block, the corrections, further text and tables of words."""
        words = earlier and earlier.words_for(block)
        if earlier and words and not corrected:
            first = earlier._replace(sentences=block.all, words=words)
        else:
            first = self._from_text(block, corrected, tables)
        _, words, cosines, prior = first
        model, counts = passes.with_boundaries(words, block, cosines, prior, self.threads)
        if corrected:
            corrected_cosines = [cosines.get(pair_of(sentence)) for sentence in corrected]
            weights, phrase_pairs = fit_corrections(SpanModel(model), corrected, corrected_cosines)
            block.add_corrected(phrase_pairs)
            start = model._replace(correction_weights=weights)
            model, counts = passes.learn(block, cosines, start, prior, self.threads)
        if not earlier:  # or else this has been said
            _warn_if_small(model, block, bool(tables))
            _judge_links(model, self.settings)
        return Fitted(model, add_counts(prior, counts)), first

    def _from_text(
        self, block: Block, corrected: Sequence[Sentence], tables: Sequence[Source]
    ) -> FirstBlock:
        block.add_corrected(corrected)
        prior = self._from_parallel_text(block)
        if entries := _table_entries(tables, block):
            prior = add_counts(prior, dictionary.as_counts(entries))
        start = passes.blank_model()._replace(encoder=running.chosen(self.settings, block.all))
        start, cosines = self._encoded(block, corrected, start, prior)
        words = passes.learn_words(block, cosines, start, prior, self.threads)
        return FirstBlock(block.all, words, cosines, prior)

    def from_later_block(
        self, base: Fitted, sentences: Sequence[Sentence]
    ) -> tuple[passes.Learned, CosinesByPair]:
        """The base model, adapted to sentences that already have their unaligned nodes."""
        block = Block()
        block.offer(sentences)
        start, cosines = self._encoded(block, (), base.model, base.counts)
        return passes.learn(block, cosines, start, base.counts, self.threads), cosines

    def _encoded(
        self, block: Block, corrected: Sequence[Sentence], start: Model, prior: Counts | None
    ) -> tuple[Model, CosinesByPair]:
        """Show the encoder, if there is one, its share of the block. The model gets its scale."""
        cosines: CosinesByPair = {}
        if start.encoder:
            shown = block.sentences
            if self.settings.encoder_share < 1:
                unaided = passes.learn(block, {}, start, prior, self.threads).model
                shown = most_doubtful(SpanModel(unaided), shown, self.settings.encoder_share)
            is_static = start.encoder.layer == 0
            if is_static:  # word vectors cost so little that questions get them too
                shown = [*shown, *block.extra_text]
            by_pair = {pair_of(sentence): sentence for sentence in (*corrected, *shown)}
            cosines = dict.fromkeys(map(pair_of, block.sentences))
            cosines.update(zip(by_pair, self.encode(list(by_pair.values()), start.encoder)))
            scale = start.scale or passes.scale_of(list(cosines.values()), is_static)
            start = start._replace(scale=scale)
        return start, cosines

    def _from_parallel_text(self, first_block: Block) -> Counts | None:
        """Fill the first block from `--parallel-text`, and give the counts of the rest of that."""
        settings = self.settings
        if not settings.parallel_text:
            return None
        plain = ReadingSettings(
            tokenize=settings.tokenize,
            from_language=settings.from_language,
            skip_invalid=settings.skip_invalid,
        )
        counts = None
        with ExitStack() as stack:
            pairing, chunks = open_corpus(
                Inputs(*settings.parallel_text), plain, stack, may_be_text=True
            )
            sentences = (item.sentence for chunk in chunks for item in pairing.parse(chunk).items)
            first_block.offer(sentences, as_extra_text=True)
            for block in _blocks_of(sentences):
                learned = passes.learn(block, {}, passes.blank_model(), counts, self.threads)
                counts = add_counts(counts, learned.counts)
        return counts


def _blocks_of(sentences: Iterator[Sentence]) -> Iterable[Block]:
    while True:
        block = Block()
        block.offer(sentences)
        if not block.sentences:
            return
        yield block


def _table_entries(tables: Sequence[Source], block: Block) -> list[dictionary.WordPair]:
    """The entries of dictionaries and the like, turned the way that suits the block's words."""
    if not tables:
        return []
    annotated_words = {token for sentence in block.all for token in sentence.tokens}
    translation_words = {token for sentence in block.all for token in sentence.translation}
    forms = set(map(form_of, annotated_words)), set(map(form_of, translation_words))
    return [entry for source in tables for entry in dictionary.read_table(source, *forms)]


def _warn_if_small(model: Model, block: Block, has_dictionary: bool) -> None:
    size = sum(max(1, len(sentence.tokens) // _USUAL_SENTENCE) for sentence in block.all)
    if size < _ENOUGH_SENTENCES and not (model.agreement or model.scale or has_dictionary):
        log.warning(
            f"{size} sentences are too few to learn word translations from, so spans "
            "rest on spelling and word order. Add --aligner neural, --parallel-text, "
            "--dictionary or --links"
        )


def _judge_links(model: Model, settings: LearningSettings) -> None:
    """Refuse links that the corpus contradicts, unless the spans are free to ignore them."""
    if model.agreement and min(model.agreement) < _POOR_AGREEMENT:
        fault = (
            f"only {min(model.agreement):.0%} of the links agree with the corpus where it is "
            "clear. Check that they are not shifted by a line, swapped, or made on other tokens"
        )
        links_decide = settings.objective == "links" or settings.recover is False
        if links_decide and not settings.believes_files:
            raise InputError(f"{fault}. If they are right, pass --min-parallel 0")
        log.warning(fault)
    elif 0 in trust.weights(model.agreement, len(model.agreement)):
        log.info(
            f"links that agree only {min(model.agreement):.0%} with the corpus add nothing to its "
            "lexicon, and get no weight. --no-recover keeps the spans on them regardless"
        )
