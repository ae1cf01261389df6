"""Fitting correction weights to phrases whose right spans are known."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch, link_keys
from phraseproj_cp.core.kernels.arrays import (
    Doubles,
    Flags,
    IdMatrix,
    Ids,
    Matrix,
    among,
    distinct,
    field_names,
    slices_within,
    table,
)
from phraseproj_cp.core.segments import BATCH_TOKEN_PAIRS, links_within
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.core.units import Units
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.corrected import corrected_spans
from phraseproj_cp.model.spans.correction_weights import CUE, CorrectionWeights, cue_keys
from phraseproj_cp.model.spans.model import SpanModel
from phraseproj_cp.model.spans.scoring import Scorer
from phraseproj_cp.model.spans.signal_types import OF_SPAN, ROLES
from phraseproj_cp.model.spans.signals import Signals
from phraseproj_cp.solvers.batch import Places

# The deviations of the priors, which keep a few corrections from doing harm.
_CUE_DEVIATION = 0.5
_SIGNAL_DEVIATION = 0.03
_SHARPNESS_DEVIATION = 0.1
_FLOOR = 1e-4  # under a span's probability, so that a slip of the corrector's has bounded pull
_LEAST_LOG_PROBABILITY = -14  # of a wrong candidate that is worth fitting to
_LEAST_CUE_WEIGHT = 0.003
_MOST_ROWS = 300_000


class KnownPhrases(NamedTuple):
    """A batch's phrases whose spans are corrected."""

    units: Units
    spans: Places
    alignment: Alignment


class KnownChoices(NamedTuple):
    """The candidates of phrases whose right one is known."""

    signals: Signals
    alignment: Alignment
    log_probabilities: Doubles
    is_right: Flags


class _Examples(NamedTuple):
    """A row for each candidate. A phrase's last one is for leaving it out."""

    cues: IdMatrix
    signals: Matrix
    log_probabilities: Doubles
    is_right: Flags
    is_last: Flags


def fit_corrections(
    model: SpanModel, sentences: Sequence[Sentence], cosines: Cosines
) -> tuple[CorrectionWeights | None, list[Sentence]]:
    """The weights; and for the lexicon, each corrected phrase and its span as a pair of its own."""
    clear = [k for k, sentence in enumerate(sentences) if not _may_join_phrases(sentence)]
    phrase_pairs: list[Sentence] = []
    examples: list[_Examples] = []
    for known in known_phrases(model, [sentences[k] for k in clear], [cosines[k] for k in clear]):
        phrase_pairs += _as_sentence_pairs(known)
        for choices in choices_of(model, known):
            has_room = sum(len(part.cues) for part in examples) < _MOST_ROWS
            if has_room and len(known.alignment.segments):
                examples.append(_examples_of(choices))
    if not any(part.is_right.any() for part in examples):
        return None, phrase_pairs
    return _fit(_Examples(*map(np.concatenate, zip(*examples)))), phrase_pairs


def _may_join_phrases(sentence: Sentence) -> bool:
    """Whether a label has spans, but fewer than phrases. One may stand for two, and so mislead."""
    marks = sentence.context.correction and sentence.context.correction.whole
    mark_counts = Counter(mark.label for mark in marks or () if not mark.nodes)
    phrase_counts = Counter(phrase.label for phrase in sentence.phrases)
    return any(0 < mark_counts[label] < count for label, count in phrase_counts.items())


def known_phrases(
    model: SpanModel, sentences: Sequence[Sentence], cosines: Cosines
) -> Iterator[KnownPhrases]:
    """Align corrected sentences, a batch at a time."""
    cells = [len(sentence.tokens) * len(sentence.translation) for sentence in sentences]
    for part in slices_within(cells, BATCH_TOKEN_PAIRS):
        batch = Batch(sentences[part])
        alignment = model.align(batch, batch.all_sentences(), cosines[part])
        corrected = corrected_spans(batch, alignment)
        is_of_tagger = np.array([s.context.is_of_tagger for s in batch.sentences])
        teaches = corrected.is_known & ~(
            is_of_tagger[batch.sentence_of] & (corrected.spans["end"] == 0)
        )
        units = Units.plain(batch, np.flatnonzero(teaches))
        yield KnownPhrases(units, corrected.spans[teaches], alignment)


def _as_sentence_pairs(known: KnownPhrases) -> Iterable[Sentence]:
    batch = known.units.batch
    for number, (start, end) in zip(known.units.first_phrase, known.spans.tolist()):
        sentence, phrase = batch.sentences[batch.sentence_of[number]], batch.phrases[number]
        yield Sentence(
            sentence.tokens[phrase.start : phrase.end], (), sentence.translation[start:end]
        )


def choices_of(model: SpanModel, known: KnownPhrases) -> Iterator[KnownChoices]:
    """Score the phrases. The right span's edges count as linked, which makes it a candidate."""
    links = distinct(np.append(known.units.batch.links, _edge_links(known)))
    scorer = Scorer(
        model, known.alignment, known.units, links_within(known.alignment.segments, links)
    )
    has_span = known.spans["end"] > 0
    right_starts = np.where(has_span, known.spans["start"] - scorer.shift, 0)
    right_ends = np.where(has_span, known.spans["end"] - scorer.shift, 0)
    for signals in scorer.signals():
        spans = signals.spans
        unit = signals.part.start + spans["unit"]
        is_right = (spans["start"] == right_starts[unit]) & (spans["end"] == right_ends[unit])
        yield KnownChoices(
            signals, known.alignment, scorer.log_probabilities(signals, None), is_right
        )


def _edge_links(known: KnownPhrases) -> Ids:
    """Links from each phrase's first token to the first and the last token of its span."""
    batch, has_span = known.units.batch, known.spans["end"] > 0
    tokens = batch.starts[known.units.first_phrase][has_span]
    spans, shifts = known.spans[has_span], batch.translation[known.units.sentence][has_span]
    return np.append(
        link_keys(tokens, spans["start"] + shifts), link_keys(tokens, spans["end"] - 1 + shifts)
    )


def _examples_of(choices: KnownChoices) -> _Examples:
    """The candidates worth fitting to, of the phrases whose right one is among them."""
    signals, spans = choices.signals, choices.signals.spans
    is_last = spans["end"] == 0
    is_rival = choices.log_probabilities > _LEAST_LOG_PROBABILITY
    has_right_one = among(spans["unit"], spans["unit"][choices.is_right])
    is_kept = has_right_one & (choices.is_right | is_rival | is_last)
    values = np.hstack([signals.of_spans, *(signals.of_tokens[spans[role]] for role in ROLES)])
    everything = _Examples(
        cue_keys(signals, choices.alignment),
        values,
        choices.log_probabilities,
        choices.is_right,
        is_last,
    )
    return _Examples(*(column[is_kept] for column in everything))


def _fit(examples: _Examples) -> CorrectionWeights:
    """The likeliest weights, under a prior that centres on no change.

    The parameters are the change in sharpness, the signals' weights, and the cues' weights. The
    optimiser sees each in units of its prior's deviation.
    """
    from scipy.optimize import minimize

    cues, signals, base_scores, is_right, is_last = examples
    distinct_cues, cue_numbers = np.unique(cues, return_inverse=True)
    cue_numbers = cue_numbers.reshape(cues.shape)
    signal_count = signals.shape[1]
    phrase_of = is_last.cumsum() - is_last
    phrase_starts = np.append(0, np.flatnonzero(is_last)[:-1] + 1)
    deviations = np.concatenate(
        [
            [_SHARPNESS_DEVIATION],
            [_SIGNAL_DEVIATION] * signal_count,
            _CUE_DEVIATION * (distinct_cues != 0),
        ]
    )

    def loss_and_gradient(standardised: Doubles) -> tuple[float, Doubles]:
        sharper, signal_weights, cue_weights = np.split(
            standardised * deviations, [1, 1 + signal_count]
        )
        scores = (1 + sharper) * base_scores + cue_weights[cue_numbers].sum(axis=1)
        scores += np.einsum("rk,k->r", signals, signal_weights.astype(np.float32))
        probabilities = np.exp(scores - np.maximum.reduceat(scores, phrase_starts)[phrase_of])
        probabilities /= np.add.reduceat(probabilities, phrase_starts)[phrase_of]
        of_right = probabilities[is_right]
        by_score = (probabilities - is_right) * (of_right / (of_right + _FLOOR))[phrase_of]
        by_sharpness = (by_score * base_scores).sum()
        by_signal = np.einsum("r,rk->k", by_score.astype(np.float32), signals)
        by_cue = np.bincount(cue_numbers.ravel(), by_score.repeat(cues.shape[1]))
        gradient = np.concatenate([[by_sharpness], by_signal, by_cue])
        loss = (standardised * standardised).sum() / 2 - np.log(of_right + _FLOOR).sum()
        return loss, standardised + deviations * gradient

    no_change = np.zeros(len(deviations))
    best = minimize(
        loss_and_gradient, no_change, jac=True, method="L-BFGS-B", options={"maxiter": 80}
    )
    sharper, of_spans, of_tokens, cue_weights = np.split(
        (best.x * deviations).astype(np.float32),
        [1, 1 + len(field_names(OF_SPAN)), 1 + signal_count],
    )
    matters = abs(cue_weights) > _LEAST_CUE_WEIGHT
    return CorrectionWeights(
        table(CUE, int(matters.sum()), key=distinct_cues[matters], weight=cue_weights[matters]),
        of_spans,
        of_tokens.reshape(len(ROLES), -1),
        1 + float(sharper[0]),
    )
