"""Learning the span model from a sample of the corpus, without labels on the translation."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from phraseproj_cp.aligners.hmm import Matrix
from phraseproj_cp.aligners.training import Bitext
from phraseproj_cp.aligners.words import Word, word
from phraseproj_cp.posed import positions
from phraseproj_cp.scoring import evidence
from phraseproj_cp.scoring.model import (
    PRIOR_AGREEMENT,
    Reader,
    SpanModel,
    candidate_count,
    weights,
)
from phraseproj_cp.sentence import Sentence
from phraseproj_cp.units import outermost

MAX_CELLS = 4_000_000  # token pairs in a sample; this is what bounds the memory of learning
MAX_SENTENCE_CELLS = 250_000
_SURE = 0.8
_PRIOR_LINKS = 30
_WORST_JUDGE = 0.4  # how far right links agree with a lexicon that is sure of almost nothing

Entry = tuple[str, str, float]  # annotated word, translation word, probability


class Example(NamedTuple):
    sentence: Sentence
    similarity: Matrix | None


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


def learn(examples: Sequence[Example], entries: Sequence[Entry], neural: bool) -> SpanModel:
    scale = _scale(examples) if neural else None
    texts = [([*map(word, s.tokens)], [*map(word, s.translation)]) for s, _ in examples]
    bitext = Bitext(texts, [(word(a), word(b), probability) for a, b, probability in entries])
    log_odds = _flat([_log_odds(*text, cos, scale) for text, (_, cos) in zip(texts, examples)])
    lexicon, agreed = bitext.train(log_odds)
    boundaries = np.zeros((2, len(lexicon.translation.empty)), np.float32)
    model = SpanModel(lexicon, _agreement(examples, bitext, agreed > _SURE), boundaries, scale)
    trust = model.trust(len(model.agreement))
    if any(trust):
        votes = _flat([evidence.vote(s.link_sets, trust, _shape(s)) for s, _ in examples])
        lexicon, _ = bitext.train(log_odds + np.float32(evidence.VOTE_WEIGHT) * votes)
        model = model._replace(lexicon=lexicon)
    return model._replace(boundaries=_boundaries(model, examples))


def _log_odds(
    a: Sequence[Word], b: Sequence[Word], cosines: Matrix | None, scale: evidence.Scale | None
) -> Matrix:
    z = None if cosines is None or scale is None else scale.standardise(cosines)
    a_spelt, b_spelt = (b"".join(w.spelling for w in side) for side in (a, b))
    return evidence.log_odds(a_spelt, b_spelt, (len(a), len(b)), z)


def _shape(sentence: Sentence) -> tuple[int, int]:
    return len(sentence.tokens), len(sentence.translation)


def _flat(matrices: Sequence[np.ndarray]) -> Matrix:
    return np.concatenate([np.zeros(0, np.float32), *(matrix.ravel() for matrix in matrices)])


def _scale(examples: Sequence[Example]) -> evidence.Scale:
    """Cosines are centred and scaled on the corpus, so that the weights suit any encoder."""
    cosines = _flat([cos for _, cos in examples if cos is not None])
    cosines = cosines[np.isfinite(cosines)]
    if len(cosines) < 4:
        return evidence.Scale(0.3, 0.15)
    return evidence.Scale(float(cosines.mean()), max(float(cosines.std()), 0.01))


def _agreement(examples: Sequence[Example], bitext: Bitext, sure: np.ndarray) -> tuple[float, ...]:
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
    for k in range(max((len(s.link_sets) for s, _ in examples), default=0)):
        sets = [(s.link_sets[k] if k < len(s.link_sets) else (), _shape(s)) for s, _ in examples]
        given = _flat([evidence.vote([links], [1], shape) for links, shape in sets]) > 0
        tests = (sure[given & judged], given[reordered])
        prior = PRIOR_AGREEMENT * _PRIOR_LINKS
        share = min((int(t.sum()) + prior) / (len(t) + _PRIOR_LINKS) for t in tests)
        shares.append(min(share / attainable, PRIOR_AGREEMENT))
    return tuple(shares)


def _boundaries(model: SpanModel, examples: Sequence[Example]) -> Matrix:
    """Project the sample once; count how often each word is just inside or just outside an edge."""
    inside, outside = np.zeros((2, *model.boundaries.shape), np.float32)
    reader = Reader(model)
    first_pass = weights(model.scale is not None)
    for sentence, similarity in examples:
        units, owner = outermost(sentence.phrases, len(sentence.tokens))
        if not units:
            continue
        own = positions([*chain(*sentence.link_sets)], owner, len(units))
        reading = reader.read(sentence, similarity)
        ids = reading.translation["form"].tolist()
        rows, values = reading.signals(owner, own, candidate_count(owner, own, len(ids)))
        for table in reading.scores(rows, values, first_pass, recover=True):
            span = max(table, key=table.__getitem__)
            if span is None:
                continue
            for edge, within, beyond in ((0, span[0], span[0] - 1), (1, span[1] - 1, span[1])):
                inside[edge, ids[within]] += 1
                if 0 <= beyond < len(ids):
                    outside[edge, ids[beyond]] += 1
    # A count of one is the sentence's own first guess, and says nothing new.
    odds: Matrix = np.log(np.maximum(inside, 1) / np.maximum(outside, 1))
    return odds
