"""Everything that is learned from a corpus, and its alignment of a batch."""

import math
from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from phraseproj_cp import concepts
from phraseproj_cp.arrays import Flags, Matrix, Table
from phraseproj_cp.batch import Batch
from phraseproj_cp.model import cutting, evidence
from phraseproj_cp.model.counts import HABIT
from phraseproj_cp.model.hashing import hashed
from phraseproj_cp.model.lessons import CUE, Lessons
from phraseproj_cp.model.lexicon import Aligner, Lexicon
from phraseproj_cp.model.parallel import Gauge
from phraseproj_cp.model.spelling import likeness
from phraseproj_cp.model.words import Tokens, tokens_of

PRIOR_AGREEMENT = 0.9  # of given links, until the corpus shows otherwise; it is also the most
_USELESS_AGREEMENT = 0.65  # links no better than this add nothing to the corpus's own lexicon


class EncoderName(NamedTuple):
    model: str
    layer: int | None
    """None for the default of lexicon format 1: 4 of LaBSE, and two thirds of other models."""


class SpanModel(NamedTuple):
    """Only `lessons` rest on labels of the translation, which are the user's corrections."""

    lexicon: Lexicon
    agreement: tuple[float, ...] = ()
    """For each set of given links, how far it agrees with what the lexicon alone is sure of."""
    habits: Table = np.zeros(0, HABIT)
    scale: evidence.Scale | None = None
    encoder: EncoderName | None = None
    gauge: Gauge | None = None
    lessons: Lessons | None = None

    def trust(self, link_sets: int) -> list[float]:
        shares = zip(range(link_sets), chain(self.agreement, repeat(PRIOR_AGREEMENT)))
        return [
            0.75 * max(0.0, _log_odds(share) - _log_odds(_USELESS_AGREEMENT)) for _, share in shares
        ]


def _log_odds(share: float) -> float:
    return math.log(share / (1 - share))


class Alignment(NamedTuple):
    """The model's view of a batch. The matrices are over the cells of `pieces`."""

    pieces: Table
    annotated: Tokens
    translation: Tokens
    forward: Matrix
    """The probability that the translation token comes from the annotated one."""
    backward: Matrix
    association: Matrix
    """The positive part of the mean log lift."""
    held: Matrix
    """The same, with one sighting of the pair held out."""
    spelt: Matrix
    votes: Matrix
    cosine: Matrix
    similar: Matrix
    encoded: Flags


def sides_of(batch: Batch) -> tuple[Tokens, Tokens]:
    """A token that has an AMR node takes the stem of its concept."""
    a = tokens_of(s.tokens for s in batch.sentences)
    found = [
        (first + token, word)
        for first, sentence in zip(batch.annotated.tolist(), batch.sentences)
        if sentence._graph
        for token, word in concepts.lemmas(sentence)
    ]
    if found:
        places, words = zip(*found)
        a["stem"][list(places)] = tokens_of([words])["stem"]
    return a, tokens_of(s.translation for s in batch.sentences)


class Reader:
    """A model, made ready to be applied."""

    def __init__(self, model: SpanModel) -> None:
        self.model = model
        self.habits = hashed(model.habits)
        self.lessons = hashed(model.lessons.cues if model.lessons else np.zeros(0, CUE))
        self._aligner = Aligner(model.lexicon)

    def align(
        self, batch: Batch, wanted: Flags, cosines: evidence.Cosines, may_cut: Flags | bool = True
    ) -> Alignment:
        sides = self.described(batch)
        pieces = self.pieces(batch, wanted, sides, cosines, may_cut)
        return self.look(batch, pieces, sides, cosines, True)[0]

    def described(self, batch: Batch) -> tuple[Tokens, Tokens]:
        a, b = sides_of(batch)
        self._aligner.describe(0, a, batch.annotated)
        self._aligner.describe(1, b, batch.translation)
        return a, b

    def pieces(
        self,
        batch: Batch,
        wanted: Flags,
        sides: Sequence[Tokens],
        cosines: evidence.Cosines,
        may_cut: Flags | bool = True,
    ) -> Table:
        def odds(bands: Table) -> Matrix:
            seen, log_odds = self.look(batch, bands, sides, cosines, False)
            return np.expm1(seen.held) + np.exp(log_odds)

        return cutting.cut(
            batch, wanted, cutting.is_long(batch) & may_cut, sides[0], sides[1], odds
        )

    def likeness(self, pieces: Table, sides: Sequence[Tokens]) -> tuple[Matrix, Matrix]:
        """Only `held` and `spelt`."""
        spelt = likeness(pieces, sides[0], sides[1])
        return self._aligner.align(pieces, sides[0], sides[1], 0 * spelt, False)[3], spelt

    def look(
        self,
        batch: Batch,
        pieces: Table,
        sides: Sequence[Tokens],
        cosines: evidence.Cosines,
        in_order: bool,
    ) -> tuple[Alignment, Matrix]:
        """And the log odds from outside the lexicon. Only `in_order` gives probabilities."""
        trust = self.model.trust(len(batch.link_sets))
        known = evidence.gather(batch, pieces, sides, cosines, self.model.scale, trust)
        found = self._aligner.align(pieces, sides[0], sides[1], known.log_odds, in_order)
        forward, backward, association, held = found
        seen = Alignment(
            pieces, sides[0], sides[1], forward, backward, association, held, *known[:4],
            known.encoded,
        )  # fmt: skip
        return seen, known.log_odds
