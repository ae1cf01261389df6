"""Learning the model from one block, without labels on the translation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.align import cutting, evidence, trust
from phraseproj_cp.align.aligner import Aligner, sides_of
from phraseproj_cp.align.bitext import Bitext
from phraseproj_cp.align.counts import Counts, added, nothing
from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.align.rates import lexicon_of
from phraseproj_cp.align.words import Tokens
from phraseproj_cp.data.batch import Batch, link_keys
from phraseproj_cp.data.pieces import BATCH_TOKEN_PAIRS, MAX_PIECE_CELLS, pieces_of
from phraseproj_cp.doubts import copies, judging
from phraseproj_cp.kernels.arrays import Doubles, Flags, Matrix, Table, among, distinct, runs
from phraseproj_cp.kernels.threads import mapped
from phraseproj_cp.learning.block import Block, Seen, pair_of
from phraseproj_cp.learning.guesses import habits_of
from phraseproj_cp.spans import habits
from phraseproj_cp.spans.model import Model, SpanModel

_SHIFTED_PAIRS = 1_000  # enough to measure how unrelated pairs match
_JUDGED_PIECES = 3_000  # enough to measure how given links agree with the corpus
_LEAST_GOOD = 0.2  # with a smaller share of good pairs, a lexicon of those could judge nothing
_TOLERATED = 0.01  # the share of bad pairs that is not worth learning again for


class Learned(NamedTuple):
    model: Model
    counts: Counts
    """Of the block alone."""


class _Text(NamedTuple):
    batch: Batch
    sides: Sequence[Tokens]
    cosines: Cosines
    threads: int


def blank() -> Model:
    return Model(lexicon_of(nothing()))


def learn(block: Block, seen: Seen, start: Model, prior: Counts | None, threads: int) -> Learned:
    """`start` has the encoder's scale, any lessons, and the lexicon that first cuts long records.

    It learns again if that changes the cuts, or shows that some pairs are not translations.
    """
    sentences = block.all
    cosines = [seen.get(pair_of(s)) for s in sentences] if seen else [None] * len(sentences)
    batch, doubted = Batch(sentences), len(sentences) - len(block.sure)
    text, everyone = _Text(batch, sides_of(batch), cosines, threads), np.ones(len(batch), np.bool_)
    lexicon = start.lexicon if cutting.is_long(batch).any() else blank().lexicon
    unjudged = (0.5,) * len(batch.link_sets)
    pieces = Aligner(lexicon, unjudged, start.scale).pieces(batch, everyone, text.sides, cosines)
    eligible = ~copies.untranslated(sentences)
    eligible |= eligible.sum() < _LEAST_GOOD * len(batch)
    usable = eligible.copy()
    for last in (False, True):
        model, counts = _words(text, pieces, start, prior, usable)
        ready = SpanModel(model)
        before, pieces = pieces, ready.pieces(batch, everyone, text.sides, cosines)
        tested = pieces[eligible[pieces["sentence"]]]
        # Questions are not like their paragraphs, so each part of the block has its own scale.
        (gauge, likely), (other, more) = (
            _judged(ready, text, tested, part, start.gauge)
            for part in (slice(0, len(block.sentences)), slice(len(block.sentences), doubted))
        )
        gauge = gauge or (None if any(s._context.asides for s in block.sentences) else other)
        good = (np.append(likely, more) >= 0.5) & eligible[:doubted]
        if good.sum() >= _LEAST_GOOD * eligible.sum():
            usable[:doubted] = good
        clean = usable.sum() >= (1 - _TOLERATED) * eligible.sum()
        if last or (clean and _share_recut(before, pieces) <= _TOLERATED):
            break
    later = bool(prior and len(prior.habits))
    own = habits_of(ready, sentences, cosines, usable, later, threads)
    both = added(own, prior.habits) if prior else own
    model = model._replace(habits=habits.telling(both), gauge=gauge)
    return Learned(model, counts._replace(habits=own))


def _share_recut(before: Table, after: Table) -> float:
    old, new = (link_keys(own["a"], own["b"]) for own in (before, after))
    return 1 - among(new, old).sum() / max(len(old), len(new), 1) if len(new) else 0


def scale_of(seen: Cosines, static: bool) -> evidence.Scale:
    """Cosines are centred and scaled on the corpus, so that the weights suit any encoder."""
    some = [c.ravel()[:: 1 + c.size // 20_000] for c in seen if c is not None]
    cosines = np.concatenate([np.zeros(0, np.float32), *some])
    cosines = cosines[np.isfinite(cosines)]
    if len(cosines) < 4:
        return evidence.Scale(0.3, 0.15, static)
    return evidence.Scale(float(cosines.mean()), max(float(cosines.std()), 0.01), static)


def _packed(pieces: Table) -> Table:
    return pieces_of(*(pieces[name] for name in ("sentence", "a", "n", "b", "m")))


def _batches(pieces: Table) -> list[Table]:
    return [_packed(pieces[some]) for some in runs(pieces["n"] * pieces["m"], BATCH_TOKEN_PAIRS)]


def _words(
    text: _Text, pieces: Table, start: Model, prior: Counts | None, usable: Flags
) -> tuple[Model, Counts]:
    """Given links are judged once, on a sample, by a lexicon that has not seen them."""
    batch, sides, cosines, threads = text

    def counted(some: Table, weights: Sequence[float]) -> tuple[Counts, Counts, Matrix]:
        def log_odds(own: Table) -> Matrix:
            return evidence.gather(batch, own, sides, cosines, start.scale, weights).log_odds

        cells = np.concatenate([np.zeros(0, "f"), *mapped(log_odds, _batches(some), threads)])
        return Bitext(some, sides, prior, threads).count(cells)

    pieces = pieces[(pieces["n"] * pieces["m"] <= MAX_PIECE_CELLS) & usable[pieces["sentence"]]]
    agreement = start.agreement
    if len(agreement) < len(batch.link_sets):
        linked = pieces[batch.link_set_counts[pieces["sentence"]] > 0]
        sample = _packed(linked[:_JUDGED_PIECES] if len(linked) > _JUDGED_PIECES else pieces)
        agreement = trust.agreement(batch, sample, counted(sample, ())[2])
    counts, total, _ = counted(_packed(pieces), trust.weights(agreement, len(batch.link_sets)))
    model = start._replace(lexicon=lexicon_of(total), agreement=agreement, habits=counts.habits)
    return model, counts


def _judged(
    aligner: Aligner, text: _Text, pieces: Table, part: slice, earlier: judging.Gauge | None
) -> tuple[judging.Gauge | None, Doubles]:
    """The scale of these sentences, and the probability that each is a translation."""
    pieces = pieces[(part.start <= pieces["sentence"]) & (pieces["sentence"] < part.stop)]
    measured = _measured(aligner, text, pieces)[part]
    gauge = judging.gauge(measured, _unrelated(aligner, text, pieces))
    gauge = gauge or (None if part.start else earlier)
    return gauge, judging.probabilities(gauge, measured)


def _measured(aligner: Aligner, text: _Text, pieces: Table) -> Doubles:
    def of_some(own: Table) -> Doubles:
        return judging.sums(own, *text.sides, *aligner.likeness(own, text.sides))  # type: ignore[call-arg]

    found = [np.zeros((0, judging.SUMS)), *mapped(of_some, _batches(pieces), text.threads)]
    return judging.measures(judging.by_sentence(pieces, np.vstack(found), len(text.batch)))


def _unrelated(aligner: Aligner, text: _Text, pieces: Table) -> Doubles:
    """The measures of pieces that are paired with the translation of one a little further on."""
    if len(distinct(pieces["sentence"])) < 2:
        return np.zeros((0, 3))
    own = np.arange(len(pieces))[:: 1 + len(pieces) // _SHIFTED_PAIRS]
    shifted, others = pieces[own], pieces[(own + 1 + own % 5) % len(pieces)]
    shifted["b"], shifted["m"] = others["b"], others["m"]
    return _measured(aligner, text, shifted[shifted["n"] * shifted["m"] <= MAX_PIECE_CELLS])
