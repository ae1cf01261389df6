"""Everything that is learned from a corpus, and its alignment of a batch."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from phraseproj_cp.arrays import Matrix, Table
from phraseproj_cp.batch import Batch
from phraseproj_cp.model import evidence
from phraseproj_cp.model.lexicon import TOKEN, Aligner, Lexicon, Side, Tokens
from phraseproj_cp.model.words import word

PRIOR_AGREEMENT = 0.9  # of given links, until the corpus shows otherwise; it is also the most
_USELESS_AGREEMENT = 0.65  # links no better than this add nothing to the corpus's own lexicon
_REMEMBERED_TOKENS = 100_000


class EncoderName(NamedTuple):
    model: str
    layer: int | None
    """None for the default of lexicon format 1: two thirds of any model but the default one."""


class SpanModel(NamedTuple):
    """Everything that is learned from a corpus. It reads no label of the translation."""

    lexicon: Lexicon
    agreement: tuple[float, ...]
    """For each set of given links, how far it agrees with what the lexicon alone is sure of."""
    boundaries: Matrix
    """For each translation id, the log odds that it opens (row 0) or closes (row 1) a span."""
    scale: evidence.Scale | None
    encoder: EncoderName | None = None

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
    votes: Matrix
    similar: Matrix


class Reader:
    """Applies a model to sentences, and remembers the tokens that it has looked up."""

    def __init__(self, model: SpanModel) -> None:
        self.model = model
        self._annotated = _Tokens(model.lexicon.annotated, None)
        self._translation = _Tokens(model.lexicon.translation, model.boundaries)
        self._aligner = Aligner(model.lexicon)

    def align(self, batch: Batch, pieces: Table, cosines: evidence.Cosines) -> Alignment:
        a = self._annotated.records(s.tokens for s in batch.sentences)
        b = self._translation.records(s.translation for s in batch.sentences)
        votes = evidence.votes(batch, pieces, self.model.trust(len(batch.link_sets)))
        z = evidence.standard_cosines(batch, pieces, cosines, self.model.scale)
        similar = np.zeros_like(votes) if z is None else evidence.mutual_choice(pieces, z)
        log_odds = evidence.log_odds(pieces, a, b, z) + evidence.VOTE_WEIGHT * votes
        forward, backward, association = self._aligner.align(pieces, a, b, log_odds)
        return Alignment(pieces, a, b, forward, backward, association, votes, similar)


class _Tokens(dict[str, bytes]):
    """Each token's `TOKEN` record. A bare table is much faster here than `lru_cache`."""

    def __init__(self, side: Side, boundaries: Matrix | None) -> None:
        self._side, self._boundaries = side, boundaries

    def records(self, sentences: Iterable[Sequence[str]]) -> Tokens:
        return np.frombuffer(b"".join(map(self.__getitem__, chain.from_iterable(sentences))), TOKEN)

    def __missing__(self, token: str) -> bytes:
        side, own = self._side, word(token)
        form, stem = side.ids.get(own.form, 0), side.ids.get(own.stem, 0)
        learned = side.backoff[form], side.backoff[stem], side.empty[form], side.commonness[form]
        edges = (0, 0) if self._boundaries is None else self._boundaries[:, form].tolist()
        if len(self) >= _REMEMBERED_TOKENS:
            self.clear()
        record = np.array((own.spelling, form, stem, *learned, *edges), TOKEN)
        return self.setdefault(token, record.tobytes())
