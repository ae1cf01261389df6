"""The probability that a pair is a translation, from its words, its lengths and its neighbours.

A token's *match* is the log odds that the other side has its partner. It rests on held-out lifts,
so a pair is not believed for what was learned from itself. *Decoys* are pairs of the same corpus
that were shifted on purpose, and so show how unrelated pairs measure.
"""

from typing import Annotated, NamedTuple

import numpy as np

from phraseproj_cp.core.kernels.arrays import (
    ArrayOf,
    Doubles,
    Floats,
    Table,
    field_names,
    record_type,
    table,
)
from phraseproj_cp.core.kernels.compiled import kernel
from phraseproj_cp.core.segments import Segments, cell_at
from phraseproj_cp.model.align.words import Tokens

# Over the tokens of both sides of a segment, or of a sentence.
SUMS = record_type(
    ("match", "f8"), ("tokens", "f8"), ("annotated_letters", "f8"), ("translation_letters", "f8")
)
Sums = Annotated[Table, ArrayOf(SUMS)]
# Of a sentence: its tokens' mean match, and the log ratio of its two sides' letters.
MEASURES = record_type(("match", "f8"), ("ratio", "f8"), ("tokens", "f8"))
Measures = Table

_FEWEST = 30  # sentences, below which unrelated pairs cannot be told from related ones
_LEAST_KNOWLEDGE = 0.1  # how far below 0 decoys must match, for the words to tell anything
_LEAK = 1.6  # the most that an unrelated pair gains from being learned from, in those units
_WIDEST_RATIO = 0.3  # the deviation of a translation's log length; a free novel's is 0.22
_DECOY_WEIGHT = 10  # how many of the corpus's own bad pairs all the decoys count as
_CALIBRATION_ROUNDS = 5
_TAILS = 8  # degrees of freedom; free translations make the tails heavy
_USUAL_SIZE = 30  # tokens of both sides

# A stretch of the corpus is in one of three states: good, mixed or bad.
_STATES = 3
_SHARES = np.array([0.997, 0.5, 0.003])  # of translations among its pairs
_STARTS = np.array([0.97, 1e-4, 0.03])  # how likely a corpus is to start in it
_SWITCHES = np.array([3e-4, 1e-6, 3e-4])  # the chance of entering it at a sentence
_USUAL_SHARE = _SHARES[0]
_STAYING = 1 - _SWITCHES.sum()


class Spread(NamedTuple):
    mean: float
    deviation: float


class Calibration(NamedTuple):
    """How this corpus's pairs measure: those that are translations, and those that are not."""

    match: Spread
    unrelated_match: Spread
    ratio: Spread
    unrelated_ratio: Spread


def segment_sums(
    segments: Segments, annotated: Tokens, translation: Tokens, held_out: Floats, spelling: Floats
) -> Sums:
    sums = np.zeros(len(segments), SUMS)
    _add_up(segments, annotated, translation, held_out, spelling, sums)
    return sums


def by_sentence(segments: Segments, sums: Sums, sentence_count: int) -> Sums:
    """The sums of each sentence, from those of its segments."""
    columns = {
        name: np.bincount(segments["sentence"], sums[name], sentence_count)
        for name in field_names(SUMS)
    }
    return table(SUMS, sentence_count, **columns)


def measures(sums: Sums) -> Measures:
    return table(
        MEASURES,
        len(sums),
        match=sums["match"] / np.maximum(sums["tokens"], 1),
        ratio=np.log((sums["translation_letters"] + 8) / (sums["annotated_letters"] + 8)),
        tokens=sums["tokens"],
    )


@kernel
def _add_up(
    segments: Segments,
    annotated: Tokens,
    translation: Tokens,
    held_out: Floats,
    spelling: Floats,
    all_sums: Sums,
) -> None:
    """Fill `all_sums`. A token's match rests on its best lift and its best spelling."""
    for number, segment in enumerate(segments):
        sums = all_sums[number]
        for is_translation in range(2):
            size = segment.columns if is_translation else segment.rows
            others = segment.rows if is_translation else segment.columns
            for k in range(size):
                lift = likeness = np.float32(0)
                for other in range(others):
                    cell = (
                        cell_at(segment, other, k) if is_translation else cell_at(segment, k, other)
                    )
                    lift = max(lift, held_out[cell])
                    likeness = max(likeness, spelling[cell])
                if is_translation:
                    token = translation[segment.first_column + k]
                    sums.translation_letters += token.letters
                else:
                    token = annotated[segment.first_row + k]
                    sums.annotated_letters += token.letters
                odds = (np.exp(lift) - 1 + 100 * likeness * likeness * likeness) / (others + 5)
                sums.match += np.log(1 - 0.75 * token.known + odds)
                sums.tokens += 1


def calibrate(corpus: Measures, decoys: Measures) -> Calibration | None:
    """Tell good pairs from bad ones by EM, or give None if there are too few.

    The corpus may have no good pair at all, so the scale has bounds that do not come from it.
    A match is log odds: translations score as far above 0 as decoys do below it, or more.
    Their lengths agree too.
    """
    corpus, decoys = corpus[corpus["tokens"] > 0], decoys[decoys["tokens"] > 0]
    if min(len(corpus), len(decoys)) < _FEWEST:
        return None
    decoy_match, decoy_ratio = _spread(decoys, "match"), _spread(decoys, "ratio")
    knowledge = -decoy_match.mean if -decoy_match.mean > _LEAST_KNOWLEDGE else 0.0
    is_good = (corpus["match"] >= np.median(corpus["match"])).astype(float)
    is_bad = (corpus["match"] < knowledge / 2).astype(float)
    with_decoys = np.concatenate([corpus, decoys])
    decoy_weights = np.full(len(decoys), _DECOY_WEIGHT / len(decoys))
    for _ in range(_CALIBRATION_ROUNDS):
        bad = _spread(with_decoys, "match", np.append(is_bad, decoy_weights))
        bad_mean = min(max(bad.mean, decoy_match.mean), decoy_match.mean + _LEAK * knowledge)
        good = _spread(corpus, "match", is_good)
        ratio = _spread(corpus, "ratio", is_good)
        calibration = Calibration(
            match=Spread(max(good.mean, knowledge, bad_mean + knowledge), good.deviation),
            unrelated_match=Spread(bad_mean, max(bad.deviation, decoy_match.deviation)),
            ratio=Spread(ratio.mean, min(ratio.deviation, decoy_ratio.deviation, _WIDEST_RATIO)),
            unrelated_ratio=Spread(ratio.mean, decoy_ratio.deviation),
        )
        is_good = probabilities(calibration, corpus) + 1e-6
        is_bad = np.maximum(1 - is_good, 0)
    return calibration


def _noise(pairs: Measures) -> Doubles:
    """How much each pair's measures vary, against one of the usual size. Short ones vary more."""
    return np.sqrt(0.4 + 0.6 * _USUAL_SIZE / np.maximum(pairs["tokens"], 4))


def _spread(pairs: Measures, name: str, weights: Doubles | None = None) -> Spread:
    mean = np.average(pairs[name], weights=weights)
    variance = np.average(((pairs[name] - mean) / _noise(pairs)) ** 2, weights=weights)
    return Spread(float(mean), max(float(variance) ** 0.5, 0.02))


def probabilities(calibration: Calibration | None, pairs: Measures) -> Doubles:
    """P(translation) for consecutive pairs. One that was not measured takes after the others."""
    if calibration is None:
        return np.full(len(pairs), _USUAL_SHARE)

    def log_density(values: Doubles, spread: Spread) -> Doubles:
        """Of Student's t, but for a constant."""
        z = (values - spread.mean) / spread.deviation / _noise(pairs)
        return -(_TAILS + 1) / 2 * np.log1p(z * z / _TAILS) - np.log(spread.deviation)

    low, high = sorted((calibration.unrelated_match.mean, calibration.match.mean))
    match = np.clip(pairs["match"], low, high)  # past the means, more is no less telling
    ratio = pairs["ratio"]
    log_odds = log_density(match, calibration.match) - log_density(
        match, calibration.unrelated_match
    )
    log_odds += log_density(ratio, calibration.ratio) - log_density(
        ratio, calibration.unrelated_ratio
    )
    return _smoothed(np.exp(log_odds * (pairs["tokens"] > 0)))


@kernel
def _smoothed(odds: Doubles) -> Doubles:
    """Each pair's probability, from its own odds and its neighbours', by forward-backward.

    belief[k, state] rests on every pair but k.
    """
    size = len(odds)
    belief, carried = np.ones((size, _STATES)), np.empty(_STATES)
    for first, step in ((0, 1), (size - 1, -1)):
        for state in range(_STATES):
            carried[state] = _STARTS[state]
        for k in range(first, first + step * size, step):
            total = 0.0
            for state in range(_STATES):
                belief[k, state] *= carried[state] / (1 if step > 0 else _SWITCHES[state])
                carried[state] *= _SHARES[state] * odds[k] + 1 - _SHARES[state]
                total += carried[state]
            for state in range(_STATES):
                carried[state] = _STAYING * carried[state] / total + _SWITCHES[state]
    smoothed = np.empty(size)
    for k in range(size):
        good = bad = 0.0
        for state in range(_STATES):
            good += belief[k, state] * _SHARES[state] * odds[k]
            bad += belief[k, state] * (1 - _SHARES[state])
        smoothed[k] = good / (good + bad)
    return smoothed
