"""What the corpus teaches about words, and the alignment of one sentence that follows from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phraseproj_cp.aligners.hmm import Matrix, posteriors
from phraseproj_cp.aligners.words import Word

Ids = NDArray[np.signedinteger[Any]]

NO_PAIR = np.iinfo(np.int64).max  # the last key of every table; its lifts are zero


class Side(NamedTuple):
    """One language. Arrays are indexed by the ids of forms and stems; id 0 is any unknown one."""

    ids: dict[str, int]
    backoff: Matrix
    """The lift of a word of the other language that was never seen with this one."""
    empty: Matrix
    """How much more often than most words it is left unaligned."""
    commonness: Matrix
    jumps: NDArray[np.float64]
    """Of the HMM that emits this language."""

    def encode(self, words: Sequence[Word]) -> Ids:
        """Row 0 holds the forms' ids and row 1 the stems'."""
        find = self.ids.get
        rows = [[find(w.form, 0) for w in words], [find(w.stem, 0) for w in words]]
        return np.array(rows, np.int64)


class Lexicon(NamedTuple):
    """A pair's lift is P(word | other word) / P(word); `forward` predicts the translation's."""

    annotated: Side
    translation: Side
    keys: Ids
    forward: Matrix
    backward: Matrix

    def lifts(self, pairs: Ids, annotated: Ids, translation: Ids) -> tuple[Matrix, Matrix]:
        """Forward and backward lifts, each the geometric mean of the forms' and the stems'."""
        forward = self.forward[pairs] + self.annotated.backoff[annotated]
        backward = self.backward[pairs] + self.translation.backoff[translation]
        return np.sqrt(forward[0] * forward[1]), np.sqrt(backward[0] * backward[1])


class Alignment(NamedTuple):
    """Matrices are indexed [annotated token, translation token]."""

    forward: Matrix
    """The probability that the translation token comes from the annotated one."""
    backward: Matrix
    """The probability that the annotated token comes from the translation one."""
    association: Matrix
    """The positive part of the mean log lift."""


def pair_keys(annotated: Ids, translation: Ids) -> Ids:
    return annotated << 32 | translation


def align(lexicon: Lexicon, annotated: Ids, translation: Ids, evidence: Matrix) -> Alignment:
    """Align two non-empty sentences. `evidence` holds log odds from outside the lexicon."""
    rows, columns = annotated[:, :, None], translation[:, None, :]
    keys = pair_keys(rows, columns)
    pairs = lexicon.keys.searchsorted(keys)
    pairs[lexicon.keys[pairs] != keys] = -1
    forward, backward = lexicon.lifts(pairs, rows, columns)
    boost = np.exp(evidence)
    a, b = lexicon.annotated, lexicon.translation
    unused = np.zeros(len(a.jumps))
    return Alignment(
        posteriors((forward * boost).T.copy(), b.empty[translation[0]], b.jumps, unused).T.copy(),
        posteriors(backward * boost, a.empty[annotated[0]], a.jumps, unused),
        np.log(np.maximum(forward * backward, 1)) / np.float32(2),
    )
