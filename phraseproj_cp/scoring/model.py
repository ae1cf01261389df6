"""P(span | phrase): a softmax over a phrase's candidate spans and its omission."""

import math
from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from phraseproj_cp.aligners.hmm import Matrix
from phraseproj_cp.aligners.lexicon import Alignment, Ids, Lexicon, align
from phraseproj_cp.aligners.words import Word, word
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
from phraseproj_cp.scoring.weights import WEIGHTS
from phraseproj_cp.sentence import Sentence

PRIOR_AGREEMENT = 0.9  # of given links, until the corpus shows otherwise
_USELESS_AGREEMENT = 0.65  # links no better than this add nothing to the corpus's own lexicon
_PROPOSE_FROM = math.log(0.02)


class SpanModel(NamedTuple):
    """Everything that is learned from a corpus. It reads no label of the translation."""

    lexicon: Lexicon
    agreement: tuple[float, ...]
    """For each set of given links, the share that is right where the lexicon alone is sure."""
    boundaries: Matrix
    """For each translation id, the log odds that it opens (row 0) or closes (row 1) a span."""
    scale: evidence.Scale | None

    def trust(self, link_sets: int) -> list[float]:
        shares = zip(range(link_sets), chain(self.agreement, repeat(PRIOR_AGREEMENT)))
        return [
            1.5 * max(0.0, _log_odds(share) - _log_odds(_USELESS_AGREEMENT)) for _, share in shares
        ]


def _log_odds(share: float) -> float:
    return math.log(share / (1 - share))


def weights(neural: bool) -> Matrix:
    return np.array([WEIGHTS[name][neural] for name in SIGNALS], np.float32)


def candidate_count(owner: Sequence[int], positions: Sequence[Sequence[int]], m: int) -> int:
    """At least the number of rows that scoring these units makes."""
    sizes = [SPARE_ENDPOINTS] * (len(positions) + 1)
    for unit in owner:
        sizes[unit] += 1
    ends = [min(m, min(size, MAX_ENDPOINTS) + len(own)) for size, own in zip(sizes, positions)]
    return sum([count * (count + 1) // 2 + 1 for count in ends])


class Reading:
    """The model's view of one sentence whose two sides both have tokens."""

    def __init__(self, model: SpanModel, sentence: Sentence, similarity: Matrix | None) -> None:
        lexicon = model.lexicon
        a, b = list(map(word, sentence.tokens)), list(map(word, sentence.translation))
        a_ids, b_ids = lexicon.annotated.encode(a), lexicon.translation.encode(b)
        link_sets = sentence.link_sets
        self.votes = evidence.vote(link_sets, model.trust(len(link_sets)), (len(a), len(b)))
        z = None
        if similarity is not None and model.scale is not None:
            z = model.scale.standardise(similarity)
        self.similar = (
            np.zeros(self.votes.shape, np.float32) if z is None else evidence.mutual_choice(z)
        )
        log_odds = evidence.log_odds(a, b, z) + np.float32(evidence.VOTE_WEIGHT) * self.votes
        self.alignment: Alignment = align(lexicon, a_ids, b_ids, log_odds)
        self.translation_ids: Ids = b_ids[0]
        self._a = _traits(a, lexicon.annotated.commonness[a_ids[0]])
        self._b = np.concatenate(
            [_traits(b, lexicon.translation.commonness[b_ids[0]]), model.boundaries[:, b_ids[0]]]
        )

    def signals(
        self, owner: Sequence[int], units: int, links: Sequence[Link], capacity: int
    ) -> tuple[Rows, Matrix]:
        linked = evidence.link_mask(links, self.votes.shape)
        rows, values = signals(
            np.array(owner, np.int64), units, capacity, *self.alignment,
            self.votes, self.similar, linked, self._a, self._b,
        )  # fmt: skip
        return rows, values

    def scores(
        self, rows: Rows, values: Matrix, weights: Matrix, recover: bool, omission_cost: float = 0
    ) -> list[dict[Span | None, int]]:
        """Each unit's score for every span between its linked and proposed tokens."""
        propose_from = _PROPOSE_FROM if recover else 1.0
        tables: list[dict[Span | None, int]] = []
        table: dict[Span | None, int] = {}
        listed = shortlist(rows, values, weights, self.votes.shape[1], propose_from)
        for _, start, end, score in listed.tolist():
            if end:
                table[start, end] = score
            else:
                table[None] = score - round(1000 * omission_cost)
                tables.append(table)
                table = {}
        return tables

    def best_link(self, tokens: Sequence[int], position: int) -> Link:
        """The likeliest link from one of these annotated tokens to a translation position."""
        if len(tokens) == 1:
            return tokens[0], position
        forward, backward, _ = self.alignment
        both = forward[tokens, position] + backward[tokens, position]
        return tokens[int(both.argmax())], position


def _traits(words: Sequence[Word], commonness: Matrix) -> Matrix:
    rows = [commonness.tolist(), [w.capitalised for w in words], [w.ends_clause for w in words]]
    return np.array(rows, np.float32)
