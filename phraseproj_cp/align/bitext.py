"""Counting links by EM, with the two directions trained to agree (Liang et al., 2006)."""

import numpy as np

from phraseproj_cp.align import em, rates
from phraseproj_cp.align.counts import (
    BIGRAM_COUNT,
    HABIT,
    PAIR_COUNT,
    WORD_COUNT,
    Counts,
    SideCounts,
    added,
    counted,
    rows_at,
)
from phraseproj_cp.align.hmm import initial_jumps
from phraseproj_cp.align.pieces import cell_count
from phraseproj_cp.align.words import Tokens
from phraseproj_cp.data.batch import link_ends, link_keys
from phraseproj_cp.kernels.arrays import Doubles, Ids, Lists, Matrix, Table, table

# Word order joins only in the last round: earlier, it teaches small corpora a false monotony.
_ROUNDS = 7
_LEAST_LIFT = 0.02  # pairs below this in both directions are pruned


class _Language:
    """One side of the pieces. `views` has the keys of each token's form and stem."""

    def __init__(self, tokens: Tokens, firsts: Ids, sizes: Ids) -> None:
        self.views = np.stack([tokens["form"], tokens["stem"]], axis=1)
        self.keys, ids = np.unique(self.views, return_inverse=True)
        self.ids = ids.reshape(-1, 2)
        starts, members = Lists.ranges(firsts, firsts + sizes)
        self.weights = np.bincount(members, minlength=len(tokens)).clip(max=1)
        """1 for a token that is in a piece."""
        later = np.delete(members, starts[:-1])
        bigrams = link_keys(self.views[later - 1, 0], self.views[later, 0])
        self.bigrams = counted(BIGRAM_COUNT, bigrams, seen=1)
        self._seen = self._by_word(1.0)

    def _by_word(self, values: Doubles | float) -> Table:
        return np.bincount(self.ids.ravel(), (values * self.weights).repeat(2), len(self.keys))

    def counts(self, aligned: Doubles, jumps: Doubles) -> SideCounts:
        words = table(
            WORD_COUNT, len(self.keys), key=self.keys, seen=self._seen,
            aligned=self._by_word(aligned), unaligned=self._by_word(np.maximum(1 - aligned, 0)),
        )  # fmt: skip
        return SideCounts(float(self.weights.sum()), words, self.bigrams, jumps.copy())

    def rates(self, counts: SideCounts, backoff: Matrix) -> Matrix:
        """As `em.expect` takes them."""
        return np.column_stack([backoff[self.ids], rates.emptiness(counts)[self.ids[:, 0]]])


class Bitext:
    """Pieces to learn from, and the counts that were known before."""

    def __init__(self, pieces: Table, a: Tokens, b: Tokens, prior: Counts | None) -> None:
        self._pieces = pieces
        self._sides = (
            _Language(a, pieces["a"], pieces["n"]),
            _Language(b, pieces["b"], pieces["m"]),
        )
        self._pairs = np.empty((cell_count(pieces), 2), np.int32)
        count, room = -1, 1 << max(len(self._pairs) // 4, 1 << 16).bit_length()
        while count < 0:
            slots, keys = np.full(2 * room, -1, np.int32), np.empty(room, np.int64)
            views = self._sides[0].views, self._sides[1].views
            count, room = em.number_pairs(pieces, *views, slots, keys, self._pairs), 2 * room
        self._keys = keys[:count].copy()
        rows = [side.keys.searchsorted(k) for side, k in zip(self._sides, link_ends(self._keys))]
        self._ids = np.stack(rows, axis=1, dtype=np.int32)
        self._prior = None
        if prior:
            one, other = (
                known._replace(words=rows_at(known.words, side.keys))
                for known, side in zip(prior[:2], self._sides)
            )
            self._prior = Counts(one, other, rows_at(prior.pairs, self._keys), prior.habits)

    def train(self, evidence: Matrix) -> tuple[Counts, Counts, Matrix]:
        """Its own counts; those with the prior's for the same words; and each cell's links."""
        boost, agreed = np.exp(evidence), np.zeros(len(evidence), np.float32)
        jumps = np.zeros((2, len(initial_jumps())))
        for number in range(_ROUNDS + 1):
            linked, aligned = self._sums(agreed)
            own = [side.counts(*found) for side, *found in zip(self._sides, aligned, jumps)]
            sides, total, listed = self._with_prior(own, linked)
            lifts, backoffs = rates.lifts(total, self._ids, sides)
            lifts += listed
            if number < _ROUNDS:
                one, other = map(_Language.rates, self._sides, sides, backoffs)
                em.expect(
                    self._pieces, self._pairs, lifts, boost, one, other, number == _ROUNDS - 1,
                    np.array([*map(rates.jump_rates, sides)]), agreed, jumps,
                )  # fmt: skip
        kept = np.flatnonzero(np.maximum(lifts[:, 0], lifts[:, 1]) >= _LEAST_LIFT)
        kept = kept[np.argsort(self._keys[kept])]
        boost[:] = 1
        pairs = table(
            PAIR_COUNT, len(kept), key=self._keys[kept], linked=linked[kept],
            together=self._sums(boost)[0][kept],
        )  # fmt: skip
        counts = Counts(own[0], own[1], pairs, np.zeros(0, HABIT))
        if not self._prior:
            return counts, counts, agreed
        a, b = (
            side._replace(bigrams=added(side.bigrams, rows_at(known.bigrams, side.bigrams["key"])))
            for side, known in zip(sides, self._prior[:2])
        )
        return (
            counts,
            Counts(a, b, added(pairs, self._prior.pairs[kept]), self._prior.habits),
            agreed,
        )

    def _sums(self, cells: Matrix) -> tuple[Matrix, list[Doubles]]:
        by_pair = np.zeros(len(self._keys), np.float32)
        by_token = [np.zeros(len(side.ids)) for side in self._sides]
        em.add_up(self._pieces, self._pairs, cells, by_pair, *by_token)
        return by_pair, by_token

    def _with_prior(
        self, own: list[SideCounts], linked: Matrix
    ) -> tuple[list[SideCounts], Matrix, Matrix | float]:
        if not self._prior:
            return own, linked, 0.0
        sides = []
        for side, known in zip(own, self._prior[:2]):
            words = side.words.copy()
            for name in ("seen", "aligned", "unaligned"):
                words[name] += known.words[name]
            tokens, jumps = side.tokens + known.tokens, side.jumps + known.jumps
            sides.append(SideCounts(tokens, words, side.bigrams, jumps))
        pairs = self._prior.pairs
        return sides, linked + pairs["linked"], pairs["listed"][:, None]
