"""Learning the model from one block, without labels on the translation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch, link_keys
from phraseproj_cp.core.kernels.arrays import Doubles, Flags, Floats, among, distinct, slices_within
from phraseproj_cp.core.kernels.threads import map_in_threads
from phraseproj_cp.core.segments import (
    BATCH_TOKEN_PAIRS,
    MAX_SEGMENT_CELLS,
    Segments,
    cell_counts,
    with_cells_renumbered,
)
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus import copies
from phraseproj_cp.model import parallel
from phraseproj_cp.model.align import cutting, evidence, trust
from phraseproj_cp.model.align.aligner import Aligner, sides_of
from phraseproj_cp.model.align.bitext import Bitext, Counted
from phraseproj_cp.model.align.counts import Counts, add_tables, no_counts
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.align.rates import lexicon_of
from phraseproj_cp.model.align.words import Sides
from phraseproj_cp.model.learning.block import Block, CosinesByPair, pair_of
from phraseproj_cp.model.learning.first_projection import count_boundaries
from phraseproj_cp.model.parallel import Calibration
from phraseproj_cp.model.spans import boundaries
from phraseproj_cp.model.spans.model import Model, SpanModel

_DECOYS = 1_000  # enough to measure how unrelated pairs match
_JUDGED_SEGMENTS = 3_000  # enough to measure how given links agree with the corpus
_LEAST_GOOD = 0.2  # with a smaller share of good pairs, a lexicon of those could judge nothing
_TOLERATED = 0.01  # the share of bad pairs, or of changed cuts, that is not worth a second pass
_MOST_PASSES = 2
_SAMPLED_COSINES = 20_000  # of one sentence


class Learned(NamedTuple):
    model: Model
    counts: Counts
    """Of the block alone, without those that it started from."""


class LearnedWords(NamedTuple):
    """What a block teaches whatever its phrases: the lexicon, and which pairs are translations."""

    model: Model
    """It has no boundary counts yet."""
    counts: Counts
    is_used: Flags
    """For each sentence of the block, whether it was learned from."""


class _BlockText(NamedTuple):
    """All the sentences of a block."""

    batch: Batch
    sides: Sides
    cosines: Cosines
    threads: int

    def segments_by(self, aligner: Aligner) -> Segments:
        return aligner.segments(self.batch, self.batch.all_sentences(), self.sides, self.cosines)


def blank_model() -> Model:
    return Model(lexicon_of(no_counts()))


def learn(
    block: Block, known_cosines: CosinesByPair, start: Model, prior: Counts | None, threads: int
) -> Learned:
    """Learn the lexicon, the calibration and the boundary counts."""
    words = learn_words(block, known_cosines, start, prior, threads)
    return with_boundaries(words, block, known_cosines, prior, threads)


def _cosines_of(sentences: Sequence[Sentence], known: CosinesByPair) -> Cosines:
    return (
        [known.get(pair_of(sentence)) for sentence in sentences]
        if known
        else [None] * len(sentences)
    )


def learn_words(
    block: Block, known_cosines: CosinesByPair, start: Model, prior: Counts | None, threads: int
) -> LearnedWords:
    """Learn the lexicon and the calibration.

    `start` has the encoder's scale, any correction weights, and the lexicon that first cuts long
    records. The words are learned again if the new lexicon changes those cuts, or shows that some
    pairs are not translations.
    """
    sentences = block.all
    cosines = _cosines_of(sentences, known_cosines)
    batch = Batch(sentences)
    text = _BlockText(batch, sides_of(batch), cosines, threads)
    first_lexicon = start.lexicon if cutting.is_long(batch).any() else blank_model().lexicon
    no_trust = (0.5,) * len(batch.link_sets)
    segments = text.segments_by(Aligner(first_lexicon, no_trust, start.scale))
    is_eligible = ~copies.untranslated(sentences)
    if is_eligible.sum() < _LEAST_GOOD * len(batch):
        is_eligible[:] = True
    is_used = is_eligible.copy()
    for _ in range(_MOST_PASSES):
        model, counts = _count_words(text, segments[is_used[segments["sentence"]]], start, prior)
        span_model = SpanModel(model)
        earlier_segments, segments = segments, text.segments_by(span_model)
        eligible_segments = segments[is_eligible[segments["sentence"]]]
        calibration, probabilities = _judge_block(
            span_model, text, eligible_segments, block, start.calibration
        )
        is_good = (probabilities >= 0.5) & is_eligible[: len(probabilities)]
        if is_good.sum() >= _LEAST_GOOD * is_eligible.sum():
            is_used[: len(is_good)] = is_good
        is_clean = is_used.sum() >= (1 - _TOLERATED) * is_eligible.sum()
        if is_clean and _share_recut(earlier_segments, segments) <= _TOLERATED:
            break
    return LearnedWords(model._replace(calibration=calibration), counts, is_used)


def with_boundaries(
    words: LearnedWords,
    block: Block,
    known_cosines: CosinesByPair,
    prior: Counts | None,
    threads: int,
) -> Learned:
    """The whole model, once a first projection has shown which words open and close spans."""
    sentences, is_later_block = block.all, bool(prior and len(prior.boundaries))
    cosines = _cosines_of(sentences, known_cosines)
    new_boundaries = count_boundaries(
        SpanModel(words.model), sentences, cosines, words.is_used, is_later_block, threads
    )
    all_boundaries = add_tables(new_boundaries, prior.boundaries) if prior else new_boundaries
    model = words.model._replace(boundaries=boundaries.repeated(all_boundaries))
    return Learned(model, words.counts._replace(boundaries=new_boundaries))


def _share_recut(before: Segments, after: Segments) -> float:
    """The share of segments that start elsewhere than they did."""
    if not len(after):
        return 0
    old_corners = link_keys(before["first_row"], before["first_column"])
    new_corners = link_keys(after["first_row"], after["first_column"])
    return 1 - among(new_corners, old_corners).sum() / max(len(before), len(after))


def scale_of(cosines: Cosines, static: bool) -> evidence.Scale:
    """Cosines are centred and scaled on the corpus, so that the weights suit any encoder."""
    samples = [c.ravel()[:: 1 + c.size // _SAMPLED_COSINES] for c in cosines if c is not None]
    sample = np.concatenate([np.zeros(0, np.float32), *samples])
    sample = sample[np.isfinite(sample)]
    if len(sample) < 4:
        return evidence.Scale(mean=0.3, deviation=0.15, static=static)
    return evidence.Scale(float(sample.mean()), max(float(sample.std()), 0.01), static)


def _in_batches(segments: Segments) -> list[Segments]:
    parts = slices_within(cell_counts(segments), BATCH_TOKEN_PAIRS)
    return [with_cells_renumbered(segments[part]) for part in parts]


def _count_words(
    text: _BlockText, segments: Segments, start: Model, prior: Counts | None
) -> Learned:
    """Learn the lexicon. Given links are judged first, by one that has not seen them."""
    batch = text.batch

    def run_em(some_segments: Segments, link_trust: Sequence[float]) -> Counted:
        def outside_log_odds(part: Segments) -> Floats:
            return evidence.gather(
                batch, part, text.sides, text.cosines, start.scale, link_trust
            ).log_odds

        parts = map_in_threads(outside_log_odds, _in_batches(some_segments), text.threads)
        log_odds = np.concatenate([np.zeros(0, np.float32), *parts])
        del parts  # as large as all the cells
        return Bitext(some_segments, text.sides, prior, text.threads).count(log_odds)

    segments = segments[cell_counts(segments) <= MAX_SEGMENT_CELLS]
    agreement = start.agreement
    if len(agreement) < len(batch.link_sets):
        linked = segments[batch.link_set_counts[segments["sentence"]] > 0]
        sample = linked[:_JUDGED_SEGMENTS] if len(linked) > _JUDGED_SEGMENTS else segments
        sample = with_cells_renumbered(sample)
        agreement = trust.agreement(batch, sample, run_em(sample, ()).expected_links)
    link_trust = trust.weights(agreement, len(batch.link_sets))
    counts, with_prior, _ = run_em(with_cells_renumbered(segments), link_trust)
    model = start._replace(
        lexicon=lexicon_of(with_prior), agreement=agreement, boundaries=counts.boundaries
    )
    return Learned(model, counts)


def _judge_block(
    aligner: Aligner,
    text: _BlockText,
    segments: Segments,
    block: Block,
    earlier: Calibration | None,
) -> tuple[Calibration | None, Doubles]:
    """The block's calibration, and P(translation) of all but its corrected pairs.

    Questions are not like their paragraphs, so the extra text is calibrated apart.
    """
    main = slice(0, len(block.sentences))
    extra = slice(main.stop, main.stop + len(block.extra_text))
    calibration, of_main = _judge(aligner, text, segments, main, earlier)
    extra_calibration, of_extra = _judge(
        aligner, text, segments, extra, None if block.sentences else earlier
    )
    if not calibration and not any(sentence.context.questions for sentence in block.sentences):
        calibration = extra_calibration
    return calibration, np.append(of_main, of_extra)


def _judge(
    aligner: Aligner,
    text: _BlockText,
    segments: Segments,
    sentences: slice,
    fallback: Calibration | None,
) -> tuple[Calibration | None, Doubles]:
    """The calibration of these sentences, and the probability that each is a translation."""
    numbers = segments["sentence"]
    segments = segments[(sentences.start <= numbers) & (numbers < sentences.stop)]
    measures = _measure(aligner, text, segments)[sentences]
    calibration = (
        parallel.calibrate(measures, _measure(aligner, text, _decoys(segments))) or fallback
    )
    return calibration, parallel.probabilities(calibration, measures)


def _measure(aligner: Aligner, text: _BlockText, segments: Segments) -> parallel.Measures:
    """The measures of every sentence of the text, from these of its segments."""

    def sums_of(part: Segments) -> parallel.Sums:
        held_out, spelling = aligner.held_out_and_spelling(part, text.sides)
        return parallel.segment_sums(
            part, text.sides.annotated, text.sides.translation, held_out, spelling
        )

    parts = map_in_threads(sums_of, _in_batches(segments), text.threads)
    sums = np.concatenate([np.zeros(0, parallel.SUMS), *parts])
    return parallel.measures(parallel.by_sentence(segments, sums, len(text.batch)))


def _decoys(segments: Segments) -> Segments:
    """A sample of the segments, each with the translation of one a little further on."""
    if len(distinct(segments["sentence"])) < 2:
        return segments[:0]
    sample = np.arange(len(segments))[:: 1 + len(segments) // _DECOYS]
    decoys = segments[sample]
    others = segments[(sample + 1 + sample % 5) % len(segments)]
    decoys["first_column"], decoys["columns"] = others["first_column"], others["columns"]
    return decoys[cell_counts(decoys) <= MAX_SEGMENT_CELLS]
