"""A first projection of a block, phrase by phrase: its habits, and its doubts."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from phraseproj_cp.align.aligner import Alignment
from phraseproj_cp.align.counts import HABIT, counted
from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.pieces import BATCH_TOKEN_PAIRS, MAX_PIECE_CELLS, cells_of
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.data.units import Units
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids, Table, runs
from phraseproj_cp.kernels.threads import mapped
from phraseproj_cp.spans import habits
from phraseproj_cp.spans.model import SpanModel
from phraseproj_cp.spans.scoring import Scorer
from phraseproj_cp.spans.signals import Signals

# Habits are of common words, so a sample shows them. These are its sentences for each label.
_FIRST_SAMPLE, _LATER_SAMPLE = 2_000, 300
_SURE_ENOUGH = 1 / 3


def habits_of(
    model: SpanModel,
    sentences: Sequence[Sentence],
    cosines: Cosines,
    good: Flags,
    later: bool,
    threads: int,
) -> Table:
    """A `later` block only adds to the habits of the first."""

    def of_some(numbers: Ids) -> list[Table]:
        found = []
        for _, seen, signals, p in _alone(model, sentences, cosines, numbers):
            spans = signals.spans[(p > _SURE_ENOUGH) & (signals.spans["end"] > 0)]
            found.append(habits.count(signals.units, spans, seen.pieces, seen.translation["form"]))
        return found

    chosen = _sample(sentences, good, _LATER_SAMPLE if later else _FIRST_SAMPLE)
    parts = mapped(of_some, _batches(sentences, chosen), threads)
    rows = np.concatenate([np.zeros(0, HABIT), *(own for part in parts for own in part)])
    return counted(HABIT, rows["key"], inside=rows["inside"], outside=rows["outside"])


def _sample(sentences: Sequence[Sentence], good: Flags, size: int) -> list[int]:
    seen: Counter[str] = Counter()
    chosen = []
    for k in np.random.default_rng(0).permutation(np.flatnonzero(good)).tolist():
        labels = {phrase[2] for phrase in sentences[k].phrases}
        if any(seen[label] < size for label in labels):
            chosen.append(k)
            seen.update(labels)
    return sorted(chosen)


def most_doubtful(model: SpanModel, sentences: Sequence[Sentence], share: float) -> list[Sentence]:
    """Those with the most expected errors for their size, up to that share of the tokens."""
    doubt, none = np.zeros(len(sentences)), [None] * len(sentences)
    for numbers in _batches(sentences, [k for k, s in enumerate(sentences) if s.phrases]):
        for owners, _, _, p in _alone(model, sentences, none, numbers):
            doubt += np.bincount(owners, p * (1 - p), len(doubt))
    tokens = np.array([len(s.tokens) + len(s.translation) for s in sentences])
    order = np.argsort(-doubt / tokens, kind="stable")
    return [sentences[k] for k in np.sort(order[tokens[order].cumsum() <= share * tokens.sum()])]


def _batches(sentences: Sequence[Sentence], numbers: list[int]) -> Iterator[Ids]:
    cells = [len(sentences[k].tokens) * len(sentences[k].translation) for k in numbers]
    return (np.array(numbers[some]) for some in runs(cells, BATCH_TOKEN_PAIRS))


def _alone(
    model: SpanModel, sentences: Sequence[Sentence], cosines: Cosines, numbers: Ids
) -> Iterator[tuple[Ids, Alignment, Signals, Doubles]]:
    """Score each phrase alone. Gives each span's sentence, and last its probability."""
    batch = Batch([sentences[k] for k in numbers])
    seen = model.align(batch, np.ones(len(batch), np.bool_), [cosines[k] for k in numbers])
    units = Units.plain(batch, np.arange(len(batch.phrases)))
    scorer = Scorer(model, seen, units, batch.links[cells_of(seen.pieces, batch.links)[0]])
    scorer.leave_unscored(np.flatnonzero(scorer.counts > MAX_PIECE_CELLS))
    for found in scorer.signals():
        owners = numbers[units.sentence[found.some][found.spans["unit"]]]
        yield owners, seen, found, np.exp(scorer.log_probabilities(found, model.lessons))
