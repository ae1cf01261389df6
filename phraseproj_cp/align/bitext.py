"""Counting links by EM, with the two directions trained to agree (Liang et al., 2006)."""

from collections.abc import Sequence
from typing import Any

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
    rows_at,
)
from phraseproj_cp.align.hmm import initial_jumps
from phraseproj_cp.align.words import NUMBER, Tokens
from phraseproj_cp.data.batch import link_ends, link_keys
from phraseproj_cp.data.pieces import BATCH_TOKEN_PAIRS, cell_count
from phraseproj_cp.kernels.arrays import Doubles, Ids, Lists, Matrix, Table, distinct, runs, table
from phraseproj_cp.kernels.hashing import places
from phraseproj_cp.kernels.threads import mapped

# Word order joins only in the last round: earlier, it teaches small corpora a false monotony.
_ROUNDS = 7
_FEW_ROUNDS = 4  # will do where there is much text, or earlier text to start from
_MUCH_TEXT = 200_000  # tokens
_LEAST_LIFT = 0.02  # pairs below this in both directions are pruned


class _Language:
    """One side of the pieces. `views` has the keys of each token's form and stem."""

    def __init__(self, tokens: Tokens, firsts: Ids, sizes: Ids) -> None:
        self.views = np.stack([tokens["form"], tokens["stem"]])
        self.keys = distinct(self.views.ravel())
        self.ids = places(self.keys, self.views).T.copy()
        starts, members = Lists.ranges(firsts, firsts + sizes)
        self.weights = np.bincount(members, minlength=len(tokens)).clip(max=1)
        """1 for a token that is in a piece."""
        later = np.delete(members, starts[:-1])
        first, second = self.views[0, later - 1], self.views[0, later]
        numbers = tokens["numeric"] > 0
        bigrams = (
            link_keys(first, second),
            link_keys(NUMBER, second[numbers[later - 1]]),
            link_keys(first[numbers[later]], NUMBER),
        )
        keys, seen = np.unique(np.concatenate(bigrams), return_counts=True)
        self.bigrams = table(BIGRAM_COUNT, len(keys), key=keys, seen=seen)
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

    def __init__(
        self, pieces: Table, sides: Sequence[Tokens], prior: Counts | None, threads: int = 1
    ) -> None:
        self._pieces, self._threads = pieces, threads
        columns = [(sides[0], pieces["a"], pieces["n"]), (sides[1], pieces["b"], pieces["m"])]
        self._sides = mapped(lambda own: _Language(*own), columns, threads)
        self._pairs = np.empty((2, cell_count(pieces)), np.int32)
        forms, stems = mapped(self._numbered, (0, 1), threads)
        self._pairs[1] += len(forms)
        self._keys = np.append(forms, stems)
        rows = [places(side.keys, k) for side, k in zip(self._sides, link_ends(self._keys))]
        self._ids = np.stack(rows, axis=1, dtype=np.int32)
        text = pieces["n"].sum() + (prior.annotated.tokens if prior else 0)
        self._rounds = _FEW_ROUNDS if text > _MUCH_TEXT else _ROUNDS
        self._prior = None
        if prior:
            one, other = (
                known._replace(words=rows_at(known.words, side.keys))
                for known, side in zip(prior[:2], self._sides)
            )
            self._prior = Counts(one, other, rows_at(prior.pairs, self._keys), prior.habits)

    def _numbered(self, view: int) -> Ids:
        """The keys of the pairs of forms, or of stems."""
        count, room = -1, 1 << max(self._pairs.shape[1] // 8, 1 << 15).bit_length()
        while count < 0:
            slots, keys = np.full(2 * room, -1, np.int32), np.empty(room, np.int64)
            a, b = (side.views[view] for side in self._sides)
            count = em.number_pairs(self._pieces, a, b, slots, keys, self._pairs[view])
            room *= 2
        return keys[:count].copy()

    def _expect(self, agreed: Matrix, *model: Any) -> Doubles:
        """It gives the expected jumps."""

        def of_some(some: slice) -> Doubles:
            jumps = np.zeros((2, len(initial_jumps())))
            em.expect(self._pieces[some], self._pairs, *model, agreed, jumps)  # type: ignore[call-arg]
            return jumps

        parts = runs(self._pieces["n"] * self._pieces["m"], BATCH_TOKEN_PAIRS)
        return sum(mapped(of_some, parts, self._threads), np.zeros((2, len(initial_jumps()))))

    def count(self, evidence: Matrix) -> tuple[Counts, Counts, Matrix]:
        """Its own counts; those with the prior's for the same words; and each cell's links.

        `evidence` is each cell's log odds, and is used up.
        """
        boost, agreed = np.exp(evidence, out=evidence), np.zeros(len(evidence), np.float32)
        jumps = np.zeros((2, len(initial_jumps())))
        for number in range(self._rounds + 1):
            linked, aligned = self._sums(agreed if number else None)
            own = [side.counts(*found) for side, *found in zip(self._sides, aligned, jumps)]
            sides, total, listed = self._with_prior(own, linked)
            lifts, backoffs = rates.lifts(total, self._ids, sides)
            lifts += listed
            if number < self._rounds:
                one, other = map(_Language.rates, self._sides, sides, backoffs)
                moves = np.array([*map(rates.jump_rates, sides)])
                in_order = number == self._rounds - 1
                jumps = self._expect(agreed, lifts, boost, one, other, in_order, moves)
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

    def _sums(self, cells: Matrix | None) -> tuple[Matrix, list[Doubles]]:
        """One thread takes the forms and the annotated side, and another the rest."""
        by_pair = np.zeros(len(self._keys), np.float32)
        by_token = [np.zeros(len(side.ids)) for side in self._sides]
        if cells is not None:
            parts = [(self._pairs[k], cells, by_pair, k, by_token[k]) for k in (0, 1)]
            mapped(lambda own: em.add_up(self._pieces, *own), parts, self._threads)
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
