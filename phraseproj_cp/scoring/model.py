"""P(span | phrase): a softmax over a phrase's candidate spans and its omission."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from phraseproj_cp.aligners.hmm import Matrix
from phraseproj_cp.aligners.lexicon import TOKEN, Aligner, Alignment, Lexicon, Side, Tokens
from phraseproj_cp.aligners.words import word
from phraseproj_cp.problem import Link, Span
from phraseproj_cp.scoring import evidence
from phraseproj_cp.scoring.signals import (
    MAX_ENDPOINTS,
    SIGNALS,
    SPARE_ENDPOINTS,
    Rows,
    shortlist,
    signals,
)
from phraseproj_cp.scoring.weights import PLAUSIBLE, SCORE_UNITS, WEIGHTS
from phraseproj_cp.sentence import Sentence

PRIOR_AGREEMENT = 0.9  # of given links, until the corpus shows otherwise; it is also the most
_USELESS_AGREEMENT = 0.65  # links no better than this add nothing to the corpus's own lexicon
_REMEMBERED_TOKENS = 100_000
_PROPOSE_FROM = math.log(PLAUSIBLE)


class SpanModel(NamedTuple):
    """Everything that is learned from a corpus. It reads no label of the translation."""

    lexicon: Lexicon
    agreement: tuple[float, ...]
    """For each set of given links, how far it agrees with what the lexicon alone is sure of."""
    boundaries: Matrix
    """For each translation id, the log odds that it opens (row 0) or closes (row 1) a span."""
    scale: evidence.Scale | None

    def trust(self, link_sets: int) -> list[float]:
        shares = zip(range(link_sets), chain(self.agreement, repeat(PRIOR_AGREEMENT)))
        return [
            0.75 * max(0.0, _log_odds(share) - _log_odds(_USELESS_AGREEMENT)) for _, share in shares
        ]


def _log_odds(share: float) -> float:
    return math.log(share / (1 - share))


def weights(neural: bool, merged: bool = False) -> Matrix:
    """Phrases merge because they share a token, so their span is not penalised for being short."""
    ignored = "shorter" if merged else None
    return np.array([WEIGHTS[name][neural] * (name != ignored) for name in SIGNALS], np.float32)


def candidate_count(owner: Sequence[int], positions: Sequence[Sequence[int]], m: int) -> int:
    """At least the number of rows that scoring these units makes."""
    sizes = [SPARE_ENDPOINTS] * (len(positions) + 1)
    for unit in owner:
        sizes[unit] += 1
    total = 0
    for size, own in zip(sizes, positions):
        ends = (size if size < MAX_ENDPOINTS else MAX_ENDPOINTS) + len(own)
        ends = ends if ends < m else m
        total += ends * (ends + 1) // 2 + 1
    return total


class Reader:
    """Applies a model to sentences, and remembers the tokens that it has looked up."""

    def __init__(self, model: SpanModel) -> None:
        self.model = model
        self._annotated = _Tokens(model.lexicon.annotated, None)
        self._translation = _Tokens(model.lexicon.translation, model.boundaries)
        self._aligner = Aligner(model.lexicon)
        self._trust = cache(model.trust)

    def read(self, sentence: Sentence, similarity: Matrix | None) -> "Reading":
        """Both sides must have tokens."""
        a_packed = b"".join(map(self._annotated.__getitem__, sentence.tokens))
        b_packed = b"".join(map(self._translation.__getitem__, sentence.translation))
        a, b = np.frombuffer(a_packed, TOKEN), np.frombuffer(b_packed, TOKEN)
        link_sets, scale = sentence.link_sets, self.model.scale
        trust = self._trust(len(link_sets))
        votes = evidence.vote(link_sets, trust, (len(a), len(b)))
        z = None if similarity is None or scale is None else scale.standardise(similarity)
        similar = np.zeros(votes.shape, np.float32) if z is None else evidence.mutual_choice(z)
        log_odds = evidence.log_odds(a_packed, b_packed, (len(a), len(b)), z)
        log_odds += evidence.VOTE_WEIGHT * votes
        return Reading(self._aligner.align(a, b, log_odds), votes, similar, a, b)


class _Tokens(dict[str, bytes]):
    """Each token's `TOKEN` record. A bare table is much faster here than `lru_cache`."""

    def __init__(self, side: Side, boundaries: Matrix | None) -> None:
        self._side, self._boundaries = side, boundaries

    def __missing__(self, token: str) -> bytes:
        side, own = self._side, word(token)
        form, stem = side.ids.get(own.form, 0), side.ids.get(own.stem, 0)
        learned = side.backoff[form], side.backoff[stem], side.empty[form], side.commonness[form]
        edges = (0, 0) if self._boundaries is None else self._boundaries[:, form].tolist()
        if len(self) >= _REMEMBERED_TOKENS:
            self.clear()
        record = np.array((own.spelling, form, stem, *learned, *edges), TOKEN)
        return self.setdefault(token, record.tobytes())


class Reading(NamedTuple):
    """The model's view of one sentence."""

    alignment: Alignment
    votes: Matrix
    similar: Matrix
    annotated: Tokens
    translation: Tokens

    def signals(
        self, owner: Sequence[int], positions: Sequence[Sequence[int]], capacity: int
    ) -> tuple[Rows, Matrix]:
        """`positions` are each unit's linked ones, and `capacity` is their `candidate_count`."""
        m = len(self.translation)
        linked = bytearray(len(positions) * m)
        for unit, own in enumerate(positions):
            for j in own:
                linked[unit * m + j] = 1
        rows = np.zeros((capacity, 5), np.int64)
        values = np.zeros((capacity, len(SIGNALS)), np.float32)
        count = signals(
            np.array(owner, np.int64), linked, *self.alignment,
            self.votes, self.similar, self.annotated, self.translation, rows, values,
        )  # fmt: skip
        return rows[:count], values[:count]

    def scores(
        self, rows: Rows, values: Matrix, weights: Matrix, recover: bool, omission_cost: float = 0
    ) -> list[dict[Span | None, int]]:
        """Each unit's score for every span between its linked and proposed tokens, best first."""
        propose_from = _PROPOSE_FROM if recover else 1.0
        cost = round(SCORE_UNITS * omission_cost)
        tables: list[dict[Span | None, int]] = []
        table: dict[Span | None, int] = {}
        listed = shortlist(rows, values, weights, self.votes.shape[1], propose_from)
        for start, end, score in zip(*listed.tolist()):
            if end:
                table[start, end] = score
            else:
                table[None] = score - cost
                tables.append(table)
                table = {}
        return tables

    def best_link(self, tokens: Sequence[int], position: int) -> Link:
        """The likeliest link from one of these annotated tokens to a translation position."""
        if len(tokens) == 1:
            return tokens[0], position
        forward, backward, _ = self.alignment
        return max(tokens, key=lambda i: forward[position, i] + backward[i, position]), position
