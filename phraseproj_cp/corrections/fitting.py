"""Fitting lessons to phrases whose right spans are known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.align.aligner import Alignment
from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.corrections.phrases import corrected_spans
from phraseproj_cp.data.batch import Batch, link_keys
from phraseproj_cp.data.pieces import BATCH_TOKEN_PAIRS, cells_of
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.data.units import Units
from phraseproj_cp.kernels import network
from phraseproj_cp.kernels.arrays import Doubles, Flags, Table, among, distinct, runs, table
from phraseproj_cp.spans.lessons import CUE, Lessons, cues
from phraseproj_cp.spans.model import SpanModel
from phraseproj_cp.spans.scoring import Scorer
from phraseproj_cp.spans.signals import OF_SPAN, ROLES, Signals

# The deviations of the priors, which keep a few corrections from doing harm.
_OF_CUE, _OF_SIGNAL, _OF_SHARPNESS = 0.5, 0.03, 0.1
_FLOOR = 1e-4  # under a span's probability, so that a slip of the corrector's has bounded pull
_MOST_ROWS = 300_000


class Choices(NamedTuple):
    """Candidates of phrases whose right one is known."""

    found: Signals
    seen: Alignment
    scores: Doubles
    right: Flags


def choices(
    model: SpanModel, sentences: Sequence[Sentence], cosines: Cosines, pairs: list[Sentence]
) -> Iterator[Choices]:
    """The right span's edges count as linked, which makes it a candidate. It adds to `pairs`."""
    for some in runs([len(s.tokens) * len(s.translation) for s in sentences], BATCH_TOKEN_PAIRS):
        batch = Batch(sentences[some])
        seen = model.align(batch, np.ones(len(batch), np.bool_), cosines[some])
        known, spans, *_ = corrected_spans(batch, seen)
        units, spans = Units.plain(batch, np.flatnonzero(known)), spans[known]
        for k, (start, end) in zip(units.first, spans.tolist()):
            sentence, phrase = batch.sentences[batch.sentence_of[k]], batch.phrases[k]
            words = sentence.tokens[phrase.start : phrase.end], sentence.translation[start:end]
            pairs.append(Sentence(words[0], (), words[1]))
        edges = spans - np.array([0, 1]) + batch.translation[units.sentence, None]
        keys = link_keys(batch.starts[units.first, None], edges)[spans[:, 1] > 0]
        links = distinct(np.append(batch.links, keys))
        scorer = Scorer(model, seen, units, links[cells_of(seen.pieces, links)[0]])
        spans = np.where(spans[:, 1:] > 0, spans - scorer.shift[:, None], 0)
        for found in scorer.signals():
            wanted = spans[found.some][found.spans["unit"]]
            right = (found.spans["start"] == wanted[:, 0]) & (found.spans["end"] == wanted[:, 1])
            yield Choices(found, seen, scorer.log_probabilities(found, None), right)


def fit_lessons(
    model: SpanModel, sentences: Sequence[Sentence], cosines: Cosines
) -> tuple[Lessons | None, list[Sentence]]:
    """The lessons; and for the lexicon, each phrase with its span as a pair of its own."""
    pairs: list[Sentence] = []
    clear = [k for k, sentence in enumerate(sentences) if not _may_join_phrases(sentence)]
    chosen = [sentences[k] for k in clear], [cosines[k] for k in clear]
    return _fit(choices(model, *chosen, pairs)), pairs


def _may_join_phrases(sentence: Sentence) -> bool:
    """A label has spans, but fewer than phrases. One may stand for two, and so mislead on edges."""
    marks = sentence._context.correction and sentence._context.correction.whole
    counts = Counter(mark.label for mark in marks or () if not mark.nodes)
    return any(
        0 < counts[label] < n for label, n in Counter(p.label for p in sentence.phrases).items()
    )


def _fit(given: Iterator[Choices]) -> Lessons | None:
    """The likeliest lessons, under a prior that centres on no change."""
    from scipy.optimize import minimize

    parts: list[tuple[Table, ...]] = []
    for found, seen, scores, right in given:
        spans = found.spans
        kept = among(spans["unit"], spans["unit"][right]) & (
            right | (scores > -14) | (spans["end"] == 0)
        )
        if len(seen.pieces) and sum(len(part[0]) for part in parts) < _MOST_ROWS:
            dense = np.hstack([found.of_spans, *(found.of_tokens[spans[role]] for role in ROLES)])
            columns = cues(found, seen), dense, scores, right, spans["end"] == 0
            parts.append(tuple(column[kept] for column in columns))
    if not any(part[3].any() for part in parts):
        return None
    keys, dense, scores, right, last = map(np.concatenate, zip(*parts))
    names, ids = np.unique(keys, return_inverse=True)
    ids, width = ids.reshape(keys.shape), dense.shape[1]
    phrase = last.cumsum() - last
    starts = np.append(0, np.flatnonzero(last)[:-1] + 1)
    spread = np.concatenate([[_OF_SHARPNESS], [_OF_SIGNAL] * width, _OF_CUE * (names != 0)])

    def loss(z: Doubles) -> tuple[float, Doubles]:
        sharper, signals, words = np.split(z * spread, [1, 1 + width])
        score = (1 + sharper) * scores + words[ids].sum(axis=1)
        score += np.einsum("rk,k->r", dense, signals.astype(np.float32))
        p = np.exp(score - np.maximum.reduceat(score, starts)[phrase])
        p /= np.add.reduceat(p, starts)[phrase]
        pull = (p - right) * (p[right] / (p[right] + _FLOOR))[phrase]
        by_signal = np.einsum("r,rk->k", pull.astype(np.float32), dense)
        by_cue = np.bincount(ids.ravel(), pull.repeat(keys.shape[1]))
        gradient = np.concatenate([[(pull * scores).sum()], by_signal, by_cue])
        return (z * z).sum() / 2 - np.log(p[right] + _FLOOR).sum(), z + spread * gradient

    best = minimize(
        loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", options={"maxiter": 80}
    )
    sharper, of_spans, of_tokens, words = np.split(
        (best.x * spread).astype(np.float32), [1, 1 + network.width(OF_SPAN), 1 + width]
    )
    telling = abs(words) > 0.003
    return Lessons(
        table(CUE, int(telling.sum()), key=names[telling], weight=words[telling]),
        of_spans,
        of_tokens.reshape(len(ROLES), -1),
        1 + float(sharper[0]),
    )
