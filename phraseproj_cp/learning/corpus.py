"""Learning from a corpus. Its first block gives the base, and each later block adapts that."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from phraseproj_cp.align import trust
from phraseproj_cp.align.counts import Counts, merged
from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.align.rates import lexicon_of
from phraseproj_cp.align.words import form_of
from phraseproj_cp.corrections.fitting import fit_lessons
from phraseproj_cp.data.concepts import with_unaligned_nodes
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.encoders import running
from phraseproj_cp.encoders.running import EncoderName
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.learning import dictionary, passes, storage
from phraseproj_cp.learning.block import Block, Seen, pair_of
from phraseproj_cp.learning.guesses import most_doubtful
from phraseproj_cp.learning.passes import Learned
from phraseproj_cp.pairing.files import Inputs, open_corpus
from phraseproj_cp.settings import Settings
from phraseproj_cp.spans import habits
from phraseproj_cp.spans.model import Model, SpanModel

# Of the first block, repeats included. No output is written until it has been learned from.
_BASE_SENTENCES, _BASE_WITH_NETWORK = 32_768, 8_192
_ENOUGH_SENTENCES = 200
_POOR_AGREEMENT = 0.3


class Fitted(NamedTuple):
    model: Model
    counts: Counts | None = None
    """What later blocks start from. A model that has none is used as it is."""

    def with_counts(self, later: Counts | None) -> "Fitted":
        """One model, given the sum of the later blocks' counts."""
        if not (counts := later and merged(self.counts, later)):
            return self
        lexicon, telling = lexicon_of(counts), habits.telling(counts.habits)
        return Fitted(self.model._replace(lexicon=lexicon, habits=telling), counts)


class Run(NamedTuple):
    settings: Settings
    threads: int = 1
    deadline: float = math.inf
    """When the encoder stops, by `time.time`."""

    def expanded(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        return [*map(with_unaligned_nodes, sentences)] if self.settings.adds_nodes else sentences

    def encode(self, sentences: Sequence[Sentence], name: EncoderName | None) -> Cosines:
        return running.cosines(sentences, name, self.settings.device, self.threads, self.deadline)


def base(
    chunks: Iterator[tuple[int, Sequence[Sentence]]], corrected: Sequence[Sentence], run: Run
) -> tuple[Fitted, Seen]:
    """Takes only the chunks of the first block. Each comes after its number of records."""
    settings, corrected = run.settings, run.expanded(corrected)
    with ExitStack() as stack:
        paths = [path for path in (settings.lexicon, settings.dictionary) if path]
        tables = [stack.enter_context(Source(path)) for path in paths]
        if settings.lexicon and storage.is_saved_lexicon(tables[0]):
            return Fitted(_saved(tables[0], corrected, run)), {}
        block, room = Block(), _BASE_WITH_NETWORK if settings.runs_network else _BASE_SENTENCES
        for size, sentences in chunks:
            block.offer(run.expanded(sentences))
            room -= size
            if block.full or room <= 0:
                break
        block.insist(corrected)
        prior = _parallel_text(block, run, stack)
        sides = zip(*map(pair_of, block.all)) if tables and block.all else ((), ())
        a, b = ({*map(form_of, set().union(*side))} for side in sides)
        if entries := [e for table in tables for e in dictionary.read_table(table, a, b)]:
            prior = merged(prior, dictionary.as_counts(entries))
    start = passes.blank()._replace(encoder=running.chosen(settings, block.all))
    (model, counts), seen = _learned(block, corrected, start, prior, run)
    if corrected:
        cosines = [seen.get(pair_of(sentence)) for sentence in corrected]
        lessons, pairs = fit_lessons(SpanModel(model), corrected, cosines)
        block.insist(pairs)
        taught = model._replace(lessons=lessons)
        model, counts = passes.learn(block, seen, taught, prior, run.threads)
    _warn(model, block, bool(entries))
    return Fitted(model, merged(prior, counts)), seen


def adapted(fitted: Fitted, sentences: Sequence[Sentence], run: Run) -> tuple[Learned, Seen]:
    """The sentences have their unaligned nodes."""
    block = Block()
    block.offer(sentences)
    return _learned(block, (), fitted.model, fitted.counts, run)


def _learned(
    block: Block, corrected: Sequence[Sentence], start: Model, prior: Counts | None, run: Run
) -> tuple[Learned, Seen]:
    seen: Seen = {}
    if start.encoder:
        chosen, share = block.sentences, run.settings.encoder_share
        if share < 1:
            unaided = passes.learn(block, seen, start, prior, run.threads).model
            chosen = most_doubtful(SpanModel(unaided), chosen, share)
        static = start.encoder.layer == 0  # which costs so little that questions get it too
        chosen = [*{pair_of(s): s for s in (*corrected, *chosen, *block.asides * static)}.values()]
        seen = dict.fromkeys(map(pair_of, block.sentences))
        seen.update(zip(map(pair_of, chosen), run.encode(chosen, start.encoder)))
        start = start._replace(scale=start.scale or passes.scale_of([*seen.values()], static))
    return passes.learn(block, seen, start, prior, run.threads), seen


def _saved(source: Source, corrected: Sequence[Sentence], run: Run) -> Model:
    if run.settings.dictionary or run.settings.parallel_text:
        log.warning("a saved lexicon is used as it is: no other table or text is read")
    try:
        model = storage.load(source)[0]
        model = model._replace(encoder=running.suited(model.encoder, run.settings))
    except InputError as error:
        raise error.at(source.path, 1) from None
    if not corrected:
        return model
    lessons, _ = fit_lessons(SpanModel(model), corrected, run.encode(corrected, model.encoder))
    return model._replace(lessons=lessons)


def _parallel_text(block: Block, run: Run, stack: ExitStack) -> Counts | None:
    """It fills the first block. The counts of the rest, which is learned block by block."""
    settings = run.settings
    if not settings.parallel_text:
        return None
    plain = Settings(
        tokenize=settings.tokenize,
        from_language=settings.from_language,
        skip_invalid=settings.skip_invalid,
    )
    pairing, chunks = open_corpus(Inputs(*settings.parallel_text), plain, stack, may_be_text=True)
    sentences = (item.sentence for chunk in chunks for item in pairing.items(chunk)[0])
    block.offer(sentences, aside=True)
    counts = None
    for more in _blocks(sentences):
        counts = merged(counts, passes.learn(more, {}, passes.blank(), counts, run.threads).counts)
    return counts


def _blocks(sentences: Iterator[Sentence]) -> Iterable[Block]:
    while True:
        block = Block()
        block.offer(sentences)
        if not block.sentences:
            return
        yield block


def _warn(model: Model, block: Block, has_dictionary: bool) -> None:
    size = sum(max(1, len(sentence.tokens) // 25) for sentence in block.all)
    if size < _ENOUGH_SENTENCES and not (model.agreement or model.scale or has_dictionary):
        log.warning(
            f"{size} sentences are too few to learn word translations from, so spans "
            "rest on spelling and word order. Add --aligner neural, --parallel-text, "
            "--dictionary or --links"
        )
    if model.agreement and min(model.agreement) < _POOR_AGREEMENT:
        log.warning(
            f"only {min(model.agreement):.0%} of the links agree with the corpus where it is "
            "clear. Check that they are not shifted by a line, swapped, or made on other tokens"
        )
    elif 0 in trust.weights(model.agreement, len(model.agreement)):
        log.info(
            f"links that agree only {min(model.agreement):.0%} with the corpus add nothing to its "
            "lexicon, and get no weight. --no-recover keeps the spans on them regardless"
        )
