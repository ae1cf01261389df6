"""Learning the span model from a sample of the corpus, without labels on the translation."""

from collections.abc import Iterable, Sequence

import numpy as np

from phraseproj_cp.arrays import Matrix, Table
from phraseproj_cp.batch import Batch
from phraseproj_cp.model import evidence
from phraseproj_cp.model.pieces import cells_of, whole
from phraseproj_cp.model.scoring import Scorer
from phraseproj_cp.model.span_model import PRIOR_AGREEMENT, Reader, SpanModel
from phraseproj_cp.model.spelling import SPELLING_BYTES
from phraseproj_cp.model.training import Bitext
from phraseproj_cp.model.weights import weights
from phraseproj_cp.model.word_table import Entry
from phraseproj_cp.model.words import word
from phraseproj_cp.sentence import Sentence
from phraseproj_cp.units import Units, outermost

MAX_CELLS = 4_000_000  # token pairs in a sample; this is what bounds the memory of learning
MAX_SENTENCE_CELLS = 250_000
_SURE = 0.8
_PRIOR_LINKS = 30
_WORST_JUDGE = 0.4  # how far right links agree with a lexicon that is sure of almost nothing


class Sample:
    """Distinct sentence pairs, in the order offered, until `MAX_CELLS` is reached."""

    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.full = False
        self._cells = 0
        self._seen: set[tuple[tuple[str, ...], tuple[str, ...]]] = set()

    def offer(self, sentences: Iterable[Sentence]) -> None:
        for sentence in sentences:
            cells = len(sentence.tokens) * len(sentence.translation)
            key = (tuple(sentence.tokens), tuple(sentence.translation))
            if not self.full and 0 < cells <= MAX_SENTENCE_CELLS and key not in self._seen:
                self._seen.add(key)
                self.sentences.append(sentence)
                self._cells += cells
                self.full = self._cells >= MAX_CELLS


def learn(
    sentences: Sequence[Sentence], cosines: evidence.Cosines, entries: Sequence[Entry], neural: bool
) -> SpanModel:
    scale = _scale(cosines) if neural else None
    batch = Batch(sentences)
    pieces = whole(batch, np.ones(len(batch), np.bool_))
    texts = [([*map(word, s.tokens)], [*map(word, s.translation)]) for s in sentences]
    bitext = Bitext(texts, [(word(a), word(b), probability) for a, b, probability in entries])
    a, b = (
        np.frombuffer(b"".join([w.spelling for t in texts for w in t[k]]), f"S{SPELLING_BYTES}")
        for k in (0, 1)
    )
    z = evidence.standard_cosines(batch, pieces, cosines, scale)
    log_odds = evidence.log_odds(pieces, a, b, z)
    lexicon, agreed = bitext.train(log_odds)
    boundaries = np.zeros((2, len(lexicon.translation.empty)), np.float32)
    model = SpanModel(lexicon, _agreement(batch, pieces, bitext, agreed > _SURE), boundaries, scale)
    trust = model.trust(len(model.agreement))
    if any(trust):
        votes = evidence.votes(batch, pieces, trust)
        lexicon, _ = bitext.train(log_odds + np.float32(evidence.VOTE_WEIGHT) * votes)
        model = model._replace(lexicon=lexicon)
    return model._replace(boundaries=_boundaries(model, batch, pieces, cosines))


def _scale(seen: evidence.Cosines) -> evidence.Scale:
    """Cosines are centred and scaled on the corpus, so that the weights suit any encoder."""
    cosines = np.concatenate([np.zeros(0, np.float32), *(c.ravel() for c in seen if c is not None)])
    cosines = cosines[np.isfinite(cosines)]
    if len(cosines) < 4:
        return evidence.Scale(0.3, 0.15)
    return evidence.Scale(float(cosines.mean()), max(float(cosines.std()), 0.01))


def _agreement(batch: Batch, pieces: Table, bitext: Bitext, sure: np.ndarray) -> tuple[float, ...]:
    """Judge each aligner's links where the lexicon, learned without them, is sure.

    The verdict is the worse of their precision there, and their recall where word order changes:
    links that merely follow word order are right elsewhere, but have nothing to add. A lexicon
    that is sure of few tokens is often wrong about those too, so less agreement is asked for.
    """
    places = np.flatnonzero(sure)
    steps_back = np.flatnonzero(np.diff(bitext.column[places]) < 0)
    reordered = places[np.union1d(steps_back, steps_back + 1)]
    judged = (np.bincount(bitext.row, sure) > 0)[bitext.row]
    judged |= (np.bincount(bitext.column, sure) > 0)[bitext.column]
    tokens = int(bitext.a.offsets[-1] + bitext.b.offsets[-1])
    attainable = min(1.0, _WORST_JUDGE + 2 * len(places) / max(tokens, 1))
    shares = []
    for links in batch.link_sets:
        given = np.zeros(len(sure), np.bool_)
        given[cells_of(pieces, links)[1]] = True
        tests = (sure[given & judged], given[reordered])
        prior = PRIOR_AGREEMENT * _PRIOR_LINKS
        share = min((int(t.sum()) + prior) / (len(t) + _PRIOR_LINKS) for t in tests)
        shares.append(min(share / attainable, PRIOR_AGREEMENT))
    return tuple(shares)


def _boundaries(model: SpanModel, batch: Batch, pieces: Table, cosines: evidence.Cosines) -> Matrix:
    """Project the sample once; count how often each word is just inside or just outside an edge."""
    inside, outside = np.zeros((2, *model.boundaries.shape), np.float32)
    alignment = Reader(model).align(batch, pieces, cosines)
    units = Units.plain(batch, outermost(batch))
    scores = Scorer(alignment, units, batch.links).scores(weights(model.scale is not None), True)
    best = scores.candidates.items[scores.candidates.starts[:-1]]
    best, sentence = best[best["end"] > 0], units.sentence[best["end"] > 0]
    first, past = batch.translation[sentence], batch.translation[sentence + 1]
    ids, start, end = alignment.translation["form"], first + best["start"], first + best["end"]
    for edge, within, beyond in ((0, start, start - 1), (1, end - 1, end)):
        np.add.at(inside[edge], ids[within], 1)
        np.add.at(outside[edge], ids[beyond[(first <= beyond) & (beyond < past)]], 1)
    # A count of one is the sentence's own first guess, and says nothing new.
    odds: Matrix = np.log(np.maximum(inside, 1) / np.maximum(outside, 1))
    return odds
