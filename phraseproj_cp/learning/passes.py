"""Learning the span model from a block of sentences, without labels on the translation."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.align import cutting, evidence, trust
from phraseproj_cp.align.bitext import Bitext
from phraseproj_cp.align.counts import HABIT, Counts, added, counted, nothing
from phraseproj_cp.align.evidence import Cosines
from phraseproj_cp.align.pieces import BATCH_TOKEN_PAIRS, cells_of, pieces_of
from phraseproj_cp.align.rates import lexicon_of
from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.data.units import Units
from phraseproj_cp.doubts import copies, judging
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids, Matrix, Table, distinct, runs, sizes
from phraseproj_cp.spans import habits
from phraseproj_cp.spans.model import Alignment, Model, SpanModel
from phraseproj_cp.spans.scoring import Scorer
from phraseproj_cp.spans.signals import Signals

MAX_CELLS = 6_000_000  # token pairs in a block; this is what bounds the memory of learning
_MAX_PIECE_CELLS = 250_000
_SHIFTED_PAIRS = 1_000
_LEAST_GOOD = (
    0.2  # the share of good pairs below which a lexicon of those alone could judge nothing
)
_TOLERATED = 0.01  # the share of bad pairs that is not worth learning again for


Pair = tuple[tuple[str, ...], tuple[str, ...]]
Seen = dict[Pair, Matrix | None]  # the encoder's cosines


def pair_of(sentence: Sentence) -> Pair:
    return tuple(sentence.tokens), tuple(sentence.translation)


class Block:
    """Distinct sentence pairs, in the order offered, until `MAX_CELLS` is reached."""

    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.asides: list[Sentence] = []
        """More text to learn from, which is not to be projected."""
        self.sure: list[Sentence] = []
        """Pairs from corrections, which are not doubted."""
        self._cells = 0
        self._seen: set[Pair] = set()

    @property
    def all(self) -> list[Sentence]:
        return [*self.sentences, *self.asides, *self.sure]

    @property
    def full(self) -> bool:
        return self._cells >= MAX_CELLS

    def offer(self, sentences: Iterable[Sentence], aside: bool = False) -> None:
        """It takes no more from `sentences` than it has room for."""
        for sentence in () if self.full else sentences:
            if self._is_new(sentence):
                n, m = len(sentence.tokens), len(sentence.translation)
                (self.asides if aside else self.sentences).append(sentence)
                self._cells += m * (n if sentence._context.added else min(n, cutting.LONG))
                if sentence._context.asides:
                    self.offer(sentence._context.asides, True)
                if self._cells >= MAX_CELLS:
                    return

    def insist(self, sentences: Iterable[Sentence]) -> None:
        self.sure += filter(self._is_new, sentences)

    def _is_new(self, sentence: Sentence) -> bool:
        before, pair = len(self._seen), pair_of(sentence)
        self._seen.add(pair)
        return len(self._seen) > before and all(pair)


class Learned(NamedTuple):
    model: Model
    counts: Counts
    """Of the block alone."""


def learn(block: Block, seen: Seen, start: Model, prior: Counts | None) -> Learned:
    """`start` has the encoder's scale, any lessons, and the lexicon that first cuts long records.

    It learns again if that changes the cuts, or shows that some pairs are not translations.
    """
    sentences = block.all
    cosines = [seen.get(pair_of(s)) for s in sentences] if seen else [None] * len(sentences)
    batch, doubted = Batch(sentences), len(sentences) - len(block.sure)
    reader = SpanModel(start._replace(agreement=(0.5,) * len(batch.link_sets)))
    sides = reader.described(batch)
    pieces = reader.pieces(batch, np.ones(len(batch), np.bool_), sides, cosines)
    translated = ~copies.untranslated(sentences)
    usable = (
        translated.copy()
        if translated.sum() >= _LEAST_GOOD * len(batch)
        else np.ones(len(batch), np.bool_)
    )
    eligible = usable.copy()
    for last in (False, True):
        model, counts = _words(batch, pieces, sides, cosines, start, prior, usable)
        reader = SpanModel(model)
        sides = reader.described(batch)
        before, pieces = pieces, reader.pieces(batch, np.ones(len(batch), np.bool_), sides, cosines)
        tested = pieces[eligible[pieces["sentence"]]]
        # Questions are not like their paragraphs, so each part of the block has its own scale.
        (gauge, likely), (other, more) = (
            _judged(reader, batch, tested, sides, part, start.gauge)
            for part in (slice(0, len(block.sentences)), slice(len(block.sentences), doubted))
        )
        gauge = gauge or (None if any(s._context.asides for s in block.sentences) else other)
        good = (np.append(likely, more) >= 0.5) & eligible[:doubted]
        if good.sum() >= _LEAST_GOOD * eligible.sum():
            usable[:doubted] = good
        if last or (
            np.array_equal(before, pieces) and usable.sum() >= (1 - _TOLERATED) * eligible.sum()
        ):
            break
    own = _habits(reader, sentences, cosines, usable)
    both = added(own, prior.habits) if prior else own
    model = model._replace(habits=habits.telling(both), gauge=gauge)
    return Learned(model, counts._replace(habits=own))


def blank() -> Model:
    return Model(lexicon_of(nothing()))


def scale_of(seen: Cosines) -> evidence.Scale:
    """Cosines are centred and scaled on the corpus, so that the weights suit any encoder."""
    some = [c.ravel()[:: 1 + c.size // 20_000] for c in seen if c is not None]
    cosines = np.concatenate([np.zeros(0, np.float32), *some])
    cosines = cosines[np.isfinite(cosines)]
    if len(cosines) < 4:
        return evidence.Scale(0.3, 0.15)
    return evidence.Scale(float(cosines.mean()), max(float(cosines.std()), 0.01))


def _packed(pieces: Table) -> Table:
    return pieces_of(*(pieces[name] for name in ("sentence", "a", "n", "b", "m")))


def _words(
    batch: Batch,
    pieces: Table,
    sides: Sequence[Table],
    cosines: Cosines,
    start: Model,
    prior: Counts | None,
    usable: Flags,
) -> tuple[Model, Counts]:
    """Given links are first judged by a lexicon that has not seen them."""
    small = pieces["n"] * pieces["m"] <= _MAX_PIECE_CELLS
    pieces = _packed(pieces[small & usable[pieces["sentence"]]])
    bitext = Bitext(pieces, sides[0], sides[1], prior)
    log_odds = evidence.gather(batch, pieces, sides, cosines, start.scale, ()).log_odds
    counts, total, linked = bitext.train(log_odds)
    model = start._replace(agreement=trust.agreement(batch, pieces, linked), habits=counts.habits)
    if any(trusted := model.trust(len(model.agreement))):
        log_odds += np.float32(evidence.VOTE_WEIGHT) * evidence.votes(batch, pieces, trusted)
        counts, total, _ = bitext.train(log_odds)
    return model._replace(lexicon=lexicon_of(total)), counts


def _judged(
    reader: SpanModel,
    batch: Batch,
    pieces: Table,
    sides: Sequence[Table],
    part: slice,
    earlier: judging.Gauge | None,
) -> tuple[judging.Gauge | None, Doubles]:
    """The scale of these sentences, and the probability that each is a translation."""
    pieces = pieces[(part.start <= pieces["sentence"]) & (pieces["sentence"] < part.stop)]
    measured = _measured(reader, batch, pieces, sides)[part]
    gauge = judging.gauge(measured, _unrelated(reader, batch, pieces, sides))
    gauge = gauge or (None if part.start else earlier)
    return gauge, judging.probabilities(gauge, measured)


def _measured(reader: SpanModel, batch: Batch, pieces: Table, sides: Sequence[Table]) -> Doubles:
    sums = np.zeros((len(batch), judging.SUMS))
    for some in runs(pieces["n"] * pieces["m"], BATCH_TOKEN_PAIRS):
        own = _packed(pieces[some])
        judging.add_up(own, sides[0], sides[1], *reader.likeness(own, sides), sums)
    return judging.measures(sums)


def _unrelated(reader: SpanModel, batch: Batch, pieces: Table, sides: Sequence[Table]) -> Doubles:
    """The measures of pieces that are paired with the translation of one a little further on."""
    if len(distinct(pieces["sentence"])) < 2:
        return np.zeros((0, 3))
    own = np.arange(len(pieces))[:: 1 + len(pieces) // _SHIFTED_PAIRS]
    shifted, others = pieces[own], pieces[(own + 1 + own % 5) % len(pieces)]
    shifted["b"], shifted["m"] = others["b"], others["m"]
    return _measured(reader, batch, shifted[shifted["n"] * shifted["m"] <= _MAX_PIECE_CELLS], sides)


def _alone(
    reader: SpanModel, sentences: Sequence[Sentence], cosines: Cosines, wanted: Iterable[int]
) -> Iterator[tuple[Ids, Alignment, Signals, Doubles]]:
    """Score each phrase alone. Gives each span's sentence, and last its probability."""
    numbers = np.array([k for k in wanted if sentences[k].phrases], int)
    cells = [len(sentences[k].tokens) * len(sentences[k].translation) for k in numbers]
    for some in runs(cells, BATCH_TOKEN_PAIRS):
        batch = Batch([sentences[k] for k in numbers[some]])
        seen = reader.align(batch, sizes(batch.annotated) > 0, [cosines[k] for k in numbers[some]])
        units = Units.plain(batch, np.arange(len(batch.phrases)))
        scorer = Scorer(reader, seen, units, batch.links[cells_of(seen.pieces, batch.links)[0]])
        scorer.leave_unscored(np.flatnonzero(scorer.counts > _MAX_PIECE_CELLS))
        for found in scorer.signals():
            owners = numbers[some][units.sentence[found.some][found.spans["unit"]]]
            yield owners, seen, found, np.exp(scorer.log_probabilities(found, reader.model.lessons))


def _habits(
    reader: SpanModel, sentences: Sequence[Sentence], cosines: Cosines, good: Flags
) -> Table:
    found = [np.zeros(0, HABIT)]
    for _, seen, signals, p in _alone(reader, sentences, cosines, np.flatnonzero(good).tolist()):
        spans = signals.spans[(p > 1 / 3) & (signals.spans["end"] > 0)]
        found.append(habits.count(signals.units, spans, seen.pieces, seen.translation["form"]))
    rows = np.concatenate(found)
    return counted(HABIT, rows["key"], inside=rows["inside"], outside=rows["outside"])


def most_doubtful(reader: SpanModel, sentences: Sequence[Sentence], share: float) -> list[Sentence]:
    """Those with the most expected errors for their size, up to that share of the tokens."""
    doubt = np.zeros(len(sentences))
    for owners, _, _, p in _alone(reader, sentences, [None] * len(doubt), range(len(doubt))):
        doubt += np.bincount(owners, p * (1 - p), len(doubt))
    tokens = np.array([len(s.tokens) + len(s.translation) for s in sentences])
    order = np.argsort(-doubt / tokens, kind="stable")
    return [sentences[k] for k in np.sort(order[tokens[order].cumsum() <= share * tokens.sum()])]
