"""A first projection of a block, each phrase alone. It gives boundary counts, and doubts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels.arrays import Doubles, Flags, Ids, Table, slices_within
from phraseproj_cp.core.kernels.threads import map_in_threads
from phraseproj_cp.core.segments import BATCH_TOKEN_PAIRS, MAX_SEGMENT_CELLS, links_within
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.core.units import Units
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.align.counts import BOUNDARY_COUNT, summed_by_key
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.spans import boundaries
from phraseproj_cp.model.spans.model import SpanModel
from phraseproj_cp.model.spans.scoring import Scorer
from phraseproj_cp.model.spans.signals import Signals

# Boundary counts are of common words, so a sample shows them. These are sentences for each label.
_FIRST_SAMPLE = 2_000
_LATER_SAMPLE = 300  # a later block only adds to the first block's counts
_SURE_ENOUGH = 1 / 3


class _Guesses(NamedTuple):
    """The candidates of some phrases. The arrays have an item for each candidate."""

    alignment: Alignment
    signals: Signals
    sentence: Ids
    probability: Doubles


def count_boundaries(
    model: SpanModel,
    sentences: Sequence[Sentence],
    cosines: Cosines,
    is_used: Flags,
    is_later_block: bool,
    threads: int,
) -> Table:
    """The boundary counts of the likely spans, in a sample of the sentences that are used."""

    def count_in(numbers: Ids) -> list[Table]:
        tables = []
        for alignment, signals, _, probability in _guess(model, sentences, cosines, numbers):
            spans = signals.spans[(probability > _SURE_ENOUGH) & (signals.spans["end"] > 0)]
            forms = alignment.translation["form"]
            tables.append(boundaries.count(signals.units, spans, alignment.segments, forms))
        return tables

    sample = _sample(sentences, is_used, _LATER_SAMPLE if is_later_block else _FIRST_SAMPLE)
    by_batch = map_in_threads(count_in, _in_batches(sentences, sample), threads)
    rows = np.concatenate([np.zeros(0, BOUNDARY_COUNT), *chain.from_iterable(by_batch)])
    return summed_by_key(
        BOUNDARY_COUNT, rows["key"], inside=rows["inside"], outside=rows["outside"]
    )


def _sample(sentences: Sequence[Sentence], is_used: Flags, size: int) -> list[int]:
    """The numbers of random sentences, enough for each label to be in `size` of them."""
    sentences_with: Counter[str] = Counter()
    sample = []
    for number in np.random.default_rng(0).permutation(np.flatnonzero(is_used)).tolist():
        labels = {phrase.label for phrase in sentences[number].phrases}
        if any(sentences_with[label] < size for label in labels):
            sample.append(number)
            sentences_with.update(labels)
    return sorted(sample)


def most_doubtful(model: SpanModel, sentences: Sequence[Sentence], share: float) -> list[Sentence]:
    """The sentences with the most expected errors for their size, up to that share of tokens."""
    doubt = np.zeros(len(sentences))
    no_cosines = [None] * len(sentences)
    with_phrases = [number for number, sentence in enumerate(sentences) if sentence.phrases]
    for numbers in _in_batches(sentences, with_phrases):
        for guesses in _guess(model, sentences, no_cosines, numbers):
            variance = guesses.probability * (1 - guesses.probability)
            doubt += np.bincount(guesses.sentence, variance, len(doubt))
    tokens = np.array([len(sentence.tokens) + len(sentence.translation) for sentence in sentences])
    ranked = np.argsort(-doubt / tokens, kind="stable")
    chosen = ranked[tokens[ranked].cumsum() <= share * tokens.sum()]
    return [sentences[number] for number in np.sort(chosen)]


def _in_batches(sentences: Sequence[Sentence], numbers: list[int]) -> Iterator[Ids]:
    cells = [len(sentences[k].tokens) * len(sentences[k].translation) for k in numbers]
    return (np.array(numbers[part]) for part in slices_within(cells, BATCH_TOKEN_PAIRS))


def _guess(
    model: SpanModel, sentences: Sequence[Sentence], cosines: Cosines, numbers: Ids
) -> Iterator[_Guesses]:
    """Score each phrase of the sentences with these numbers."""
    batch = Batch([sentences[k] for k in numbers])
    alignment = model.align(batch, batch.all_sentences(), [cosines[k] for k in numbers])
    units = Units.plain(batch, np.arange(len(batch.phrases)))
    scorer = Scorer(model, alignment, units, links_within(alignment.segments, batch.links))
    scorer.leave_unscored(np.flatnonzero(scorer.most_candidates > MAX_SEGMENT_CELLS))
    for signals in scorer.signals():
        sentence = numbers[units.sentence[signals.part][signals.spans["unit"]]]
        probability = np.exp(scorer.log_probabilities(signals, model.correction_weights))
        yield _Guesses(alignment, signals, sentence, probability)
