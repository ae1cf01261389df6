"""Everything that is learned from a corpus, and its alignment of a batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.align import cutting, evidence, trust
from phraseproj_cp.align.counts import HABIT
from phraseproj_cp.align.lexicon import Aligner, Lexicon
from phraseproj_cp.align.spelling import likeness
from phraseproj_cp.align.words import Tokens, tokens_of
from phraseproj_cp.data import concepts
from phraseproj_cp.data.batch import Batch
from phraseproj_cp.doubts.judging import Gauge
from phraseproj_cp.encoders.running import EncoderName
from phraseproj_cp.kernels.arrays import Flags, Matrix, Table
from phraseproj_cp.kernels.hashing import hashed
from phraseproj_cp.spans.lessons import CUE, Lessons


class Model(NamedTuple):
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
        return trust.weights(self.agreement, link_sets)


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
        if sentence._context.graph
        for token, word in concepts.lemmas(sentence)
    ]
    if found:
        places, words = zip(*found)
        a["stem"][list(places)] = tokens_of([words])["stem"]
    return a, tokens_of(s.translation for s in batch.sentences)


class SpanModel:
    """A model, made ready to be applied."""

    def __init__(self, model: Model) -> None:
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
