"""Aligning a batch: the lexicon, with all the other evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.align import cutting, evidence, trust
from phraseproj_cp.align.lexicon import HashedLexicon, Lexicon
from phraseproj_cp.align.spelling import likeness
from phraseproj_cp.align.words import Tokens, stem_key, tokens_of
from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.concepts import lemmas
from phraseproj_cp.kernels.arrays import Flags, Matrix, Table


class Alignment(NamedTuple):
    """Of a batch. The matrices are over the cells of `pieces`."""

    pieces: Table
    annotated: Tokens
    translation: Tokens
    forward: Matrix
    """The probability that the translation token comes from the annotated one."""
    backward: Matrix
    held: Matrix
    """The positive part of the mean log lift, with one sighting of the pair held out."""
    spelt: Matrix
    votes: Matrix
    cosine: Matrix
    similar: Matrix
    encoded: Flags
    static: bool


def sides_of(batch: Batch) -> tuple[Tokens, Tokens]:
    """A token that has an AMR node takes the stem of its concept."""
    a = tokens_of(s.tokens for s in batch.sentences)
    stems = {
        first + token: stem_key(word)
        for first, sentence in zip(batch.annotated.tolist(), batch.sentences)
        if sentence._context.graph
        for token, word in lemmas(sentence)
    }
    a["stem"][[*stems]] = [*stems.values()]
    return a, tokens_of(s.translation for s in batch.sentences)


class Aligner:
    def __init__(
        self, lexicon: Lexicon, agreement: Sequence[float], scale: evidence.Scale | None
    ) -> None:
        self._lexicon, self._agreement, self._scale = HashedLexicon(lexicon), agreement, scale

    def align(
        self, batch: Batch, wanted: Flags, cosines: evidence.Cosines, may_cut: Flags | bool = True
    ) -> Alignment:
        sides = sides_of(batch)
        pieces = self.pieces(batch, wanted, sides, cosines, may_cut)
        return self._look(batch, pieces, sides, cosines, True)[0]

    def pieces(
        self,
        batch: Batch,
        wanted: Flags,
        sides: Sequence[Tokens],
        cosines: evidence.Cosines,
        may_cut: Flags | bool = True,
    ) -> Table:
        """It first fills in what the lexicon knows of the tokens of `sides`."""

        def odds(bands: Table) -> Matrix:
            seen, log_odds = self._look(batch, bands, sides, cosines, False)
            return np.expm1(seen.held) + np.exp(log_odds)

        self._lexicon.describe(0, sides[0], batch.annotated)
        self._lexicon.describe(1, sides[1], batch.translation)
        long = cutting.is_long(batch) & may_cut
        return cutting.cut(batch, wanted, long, sides[0], sides[1], odds)

    def likeness(self, pieces: Table, sides: Sequence[Tokens]) -> tuple[Matrix, Matrix]:
        """Only `held` and `spelt`."""
        spelt = likeness(pieces, sides[0], sides[1])
        return self._lexicon.align(pieces, sides[0], sides[1], 0 * spelt, False)[-1], spelt

    def _look(
        self,
        batch: Batch,
        pieces: Table,
        sides: Sequence[Tokens],
        cosines: evidence.Cosines,
        in_order: bool,
    ) -> tuple[Alignment, Matrix]:
        """And the log odds from outside the lexicon. Only `in_order` gives probabilities."""
        weights = trust.weights(self._agreement, len(batch.link_sets))
        known = evidence.gather(batch, pieces, sides, cosines, self._scale, weights)
        found = self._lexicon.align(pieces, sides[0], sides[1], known.log_odds, in_order)
        static = bool(self._scale and self._scale.static)
        return Alignment(pieces, *sides, *found, *known[:4], known.encoded, static), known.log_odds  # type: ignore[call-arg, arg-type]
