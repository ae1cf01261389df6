"""Learning a lexicon by EM, with the two directions trained to agree (Liang et al., 2006)."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phraseproj_cp.arrays import Ids, Matrix
from phraseproj_cp.model import em
from phraseproj_cp.model.hmm import EMPTY, initial_jumps, to_posteriors
from phraseproj_cp.model.lexicon import NO_PAIR, Lexicon, Side, pair_keys
from phraseproj_cp.model.words import Word

Counts = NDArray[Any]  # expected counts, in double precision

# Word order joins only in the last round: earlier, it teaches small corpora a false monotony.
_ROUNDS = 8
_DISCOUNT = 0.4  # a count c is believed as c * c / (c + this), so that one sighting proves little
_UNSEEN_MASS = 0.1
_EMPTY_PRIOR = 2.0
_JUMP_PRIOR = 50.0
_ENTRY_LIFT = 300.0  # of a dictionary entry with probability 1
_LEAST_LIFT = 0.01  # pairs below this in both directions are pruned


class _Language:
    """One side of the training text, its sentences laid end to end."""

    def __init__(self, sentences: Sequence[Sequence[Word]], listed: Iterable[Word]) -> None:
        self.ids: dict[str, int] = {}
        self.tokens = self._encode(w for sentence in sentences for w in sentence)
        self.listed = self._encode(listed)
        self.offsets = np.cumsum([0, *map(len, sentences)])
        self.size = len(self.ids) + 1
        self.seen = np.bincount(self.tokens.ravel(), minlength=self.size)
        self.rarity = self.tokens.shape[1] / np.maximum(self.seen, 1)
        self.commonness = np.log1p(300 * self.seen / (self.tokens.shape[1] + 200))

    def _encode(self, words: Iterable[Word]) -> NDArray[np.int32]:
        ids = self.ids
        flat = [ids.setdefault(key, len(ids) + 1) for w in words for key in (w.form, w.stem)]
        return np.array(flat, np.int32).reshape(-1, 2).T.copy()

    def side(self, backoff: Counts, aligned: Counts, jumps: Counts) -> Side:
        unaligned = np.maximum(1 - aligned, 0)
        rate = (unaligned.sum() + EMPTY) / (len(unaligned) + 1)
        own = np.bincount(self.tokens[0], unaligned, self.size)
        empty = (own / rate + _EMPTY_PRIOR) / (self.seen + _EMPTY_PRIOR)
        jumps = jumps + _JUMP_PRIOR * initial_jumps()
        return Side(
            self.ids,
            backoff.astype(np.float32),
            empty.astype(np.float32),
            self.commonness.astype(np.float32),
            jumps / jumps.sum(),
        )


class Bitext:
    """Sentence pairs, flattened to cells: each sentence's token pairs, row by row."""

    def __init__(
        self,
        sentences: Sequence[tuple[Sequence[Word], Sequence[Word]]],
        entries: Sequence[tuple[Word, Word, float]] = (),
    ) -> None:
        self.a = a = _Language([s[0] for s in sentences], (entry[0] for entry in entries))
        self.b = b = _Language([s[1] for s in sentences], (entry[1] for entry in entries))
        heights, widths = np.diff(a.offsets), np.diff(b.offsets)
        self.offsets = np.append(0, np.cumsum(heights * widths))
        row_widths = np.repeat(widths, heights)
        shift = np.cumsum(row_widths) - row_widths - np.repeat(b.offsets[:-1], heights)
        self.row = np.repeat(np.arange(len(row_widths), dtype=np.int32), row_widths)
        self.column = (np.arange(len(self.row)) - shift[self.row]).astype(np.int32)
        # The odds of the empty word against any one position, for each token.
        self.a_empty_odds = row_widths * EMPTY / (1 - EMPTY)
        self.b_empty_odds = np.repeat(heights, widths) * EMPTY / (1 - EMPTY)

        listed = pair_keys(a.listed.astype(np.int64), b.listed.astype(np.int64))
        self.pairs = np.empty((2, len(self.row)), np.int32)
        known = []
        for view in (0, 1):
            keys, self.pairs[view] = np.unique(self._cell_keys(view), return_inverse=True)
            known.append(keys)
        merged = np.sort(np.concatenate([*known, listed.ravel(), [NO_PAIR]]))
        self.keys: Ids = merged[np.append(True, merged[1:] != merged[:-1])]
        for view, keys in enumerate(known):
            self.pairs[view] = self.keys.searchsorted(keys)[self.pairs[view]]
        self.pair_ids = np.array([self.keys >> 32, self.keys & 0xFFFFFFFF], np.int32)
        self.pair_ids[:, -1] = 0
        self.listed_lift = np.zeros(len(self.keys), np.float32)
        lifts = np.tile([_ENTRY_LIFT * probability for _, _, probability in entries], 2)
        np.maximum.at(self.listed_lift, self.keys.searchsorted(listed.ravel()), lifts)

    def _cell_keys(self, view: int) -> Ids:
        return pair_keys(
            self.a.tokens[view, self.row].astype(np.int64),
            self.b.tokens[view, self.column].astype(np.int64),
        )

    def train(self, evidence: Matrix) -> tuple[Lexicon, Matrix]:
        """The lexicon, and for each cell the probability that both directions link it."""
        boost = np.exp(evidence)
        jumps = np.zeros((2, len(initial_jumps())))
        agreed = np.zeros(len(self.row), np.float32)
        lexicon = self._maximise(agreed, jumps)
        for round_ in range(1, _ROUNDS + 1):
            if round_ < _ROUNDS:
                agreed = self._expect_in_any_order(lexicon, boost)
            else:
                agreed = self._expect_in_order(lexicon, boost, jumps)
            lexicon = self._maximise(agreed, jumps)
        keep = np.maximum(lexicon.forward, lexicon.backward) >= _LEAST_LIFT
        keep[-1] = True
        return lexicon._replace(
            keys=self.keys[keep], forward=lexicon.forward[keep], backward=lexicon.backward[keep]
        ), agreed

    def _emissions(self, lexicon: Lexicon, boost: Matrix) -> tuple[Matrix, Matrix, Matrix, Matrix]:
        a, b = lexicon.annotated, lexicon.translation
        a_backoff, b_backoff = a.backoff.take(self.a.tokens), b.backoff.take(self.b.tokens)
        return (
            em.emissions(self.pairs, self.row, lexicon.forward, a_backoff, boost),
            em.emissions(self.pairs, self.column, lexicon.backward, b_backoff, boost),
            a.empty[self.a.tokens[0]],
            b.empty[self.b.tokens[0]],
        )

    def _expect_in_any_order(self, lexicon: Lexicon, boost: Matrix) -> Matrix:
        """IBM model 1."""
        forward, backward, a_empty, b_empty = self._emissions(lexicon, boost)
        a_total, b_total = a_empty * self.a_empty_odds, b_empty * self.b_empty_odds
        em.add_up(self.column, forward, b_total)
        em.add_up(self.row, backward, a_total)
        forward /= b_total.astype(np.float32).take(self.column)
        backward /= a_total.astype(np.float32).take(self.row)
        return np.sqrt(forward * backward)

    def _expect_in_order(self, lexicon: Lexicon, boost: Matrix, jumps: Counts) -> Matrix:
        forward, backward, a_empty, b_empty = self._emissions(lexicon, boost)
        a_jumps, b_jumps = lexicon.annotated.jumps, lexicon.translation.jumps
        agreed = np.empty_like(forward)
        stretches = (pairwise(side.offsets.tolist()) for side in (self, self.a, self.b))
        for (c0, c1), (a0, a1), (b0, b1) in zip(*stretches):
            shape = (a1 - a0, b1 - b0)
            one, other = forward[c0:c1].reshape(shape).T.copy(), backward[c0:c1].reshape(shape)
            to_posteriors(one, b_empty[b0:b1], b_jumps, jumps[1])
            to_posteriors(other, a_empty[a0:a1], a_jumps, jumps[0])
            agreed[c0:c1] = (one.T * other).ravel()
        return agreed

    def _maximise(self, agreed: Matrix, jumps: Counts) -> Lexicon:
        count = np.zeros(len(self.keys))
        for pairs in self.pairs:
            em.add_up(pairs, agreed, count)
        a_ids, b_ids = self.pair_ids
        sides, lifts = [], []
        for given, ids, cells, other, other_ids, own_jumps in (
            (self.a, a_ids, self.row, self.b, b_ids, jumps[0]),
            (self.b, b_ids, self.column, self.a, a_ids, jumps[1]),
        ):
            mass = np.full(given.size, _UNSEEN_MASS)
            lift, backoff = em.lifts(count, ids, other_ids, other.rarity, mass, _DISCOUNT)
            aligned = np.zeros(given.tokens.shape[1])
            em.add_up(cells, agreed, aligned)
            sides.append(given.side(backoff, aligned, own_jumps))
            lift += self.listed_lift
            lifts.append(lift)
        return Lexicon(sides[0], sides[1], self.keys, lifts[0], lifts[1])
