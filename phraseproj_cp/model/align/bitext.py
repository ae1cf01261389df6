"""Counting links by EM, with the two directions trained to agree (Liang et al., 2006)."""

from functools import partial
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import link_keys
from phraseproj_cp.core.kernels.arrays import (
    Doubles,
    Floats,
    Ids,
    Lists,
    SmallIds,
    Table,
    distinct,
    slices_within,
    table,
)
from phraseproj_cp.core.kernels.hashing import positions_in
from phraseproj_cp.core.kernels.threads import call_in_threads, map_in_threads
from phraseproj_cp.core.segments import BATCH_TOKEN_PAIRS, Segments, cell_count, cell_counts
from phraseproj_cp.model.align import em, rates
from phraseproj_cp.model.align.counts import (
    BIGRAM_COUNT,
    BOUNDARY_COUNT,
    PAIR_COUNT,
    WORD_COUNT,
    Counts,
    SideCounts,
    add_tables,
    rows_at,
)
from phraseproj_cp.model.align.hmm import initial_jumps
from phraseproj_cp.model.align.words import NUMBER, Sides, Tokens

# Word order joins only in the last round: earlier, it teaches small corpora a false monotony.
_ROUNDS = 7
_FEW_ROUNDS = 4  # will do where there is much text, or earlier text to start from
_MUCH_TEXT = 200_000  # tokens
_LEAST_LIFT = 0.02  # pairs below this in both directions are pruned


class Counted(NamedTuple):
    """What EM has found in some segments."""

    counts: Counts
    with_prior: Counts
    """The same, plus the prior's counts for the same words."""
    expected_links: Floats
    """For each cell."""


class _LinkSums(NamedTuple):
    """The sums of a value over the cells of each word pair, and of each token."""

    by_pair: Floats
    by_annotated_token: Doubles
    by_translation_token: Doubles


class _Language:
    """The words of one side of the segments. A word is a form or a stem."""

    def __init__(self, tokens: Tokens, segment_starts: Ids, segment_sizes: Ids) -> None:
        self.forms = tokens["form"].copy()
        self.stems = tokens["stem"].copy()
        token_keys = np.column_stack([self.forms, self.stems]).ravel()
        self.keys = distinct(token_keys)
        self._words = positions_in(self.keys, token_keys)
        """The rows in `keys` of the first token's form and stem, then the second's, and so on."""
        members = Lists.ranges(segment_starts, segment_starts + segment_sizes)
        self._is_in_segment = np.bincount(members.items, minlength=len(tokens)).clip(max=1)
        not_first = np.delete(members.items, members.starts[:-1])
        self._bigrams = self._count_bigrams(not_first, tokens["numeric"] > 0)
        self._sightings = self._sum_by_word(1.0)

    def _count_bigrams(self, second_tokens: Ids, is_number: Table) -> Table:
        """Count each of these tokens with the one before. A number also counts as any number."""
        first, second = self.forms[second_tokens - 1], self.forms[second_tokens]
        bigrams = (
            link_keys(first, second),
            link_keys(NUMBER, second[is_number[second_tokens - 1]]),
            link_keys(first[is_number[second_tokens]], NUMBER),
        )
        keys, sightings = np.unique(np.concatenate(bigrams), return_counts=True)
        return table(BIGRAM_COUNT, len(keys), key=keys, seen=sightings)

    def _sum_by_word(self, token_values: Doubles | float) -> Table:
        for_form_and_stem = (token_values * self._is_in_segment).repeat(2)
        return np.bincount(self._words, for_form_and_stem, len(self.keys))

    def counts(self, token_links: Doubles, jump_counts: Doubles) -> SideCounts:
        """This side's counts, given each token's expected links."""
        words = table(
            WORD_COUNT,
            len(self.keys),
            key=self.keys,
            seen=self._sightings,
            aligned=self._sum_by_word(token_links),
            unaligned=self._sum_by_word(np.maximum(1 - token_links, 0)),
        )
        return SideCounts(
            float(self._is_in_segment.sum()), words, self._bigrams, jump_counts.copy()
        )

    def token_rates(self, counts: SideCounts, backoffs: Floats) -> em.TokenRates:
        form_rows, stem_rows = self._words[::2], self._words[1::2]
        return table(
            em.TOKEN_RATE,
            len(form_rows),
            form_backoff=backoffs[form_rows],
            stem_backoff=backoffs[stem_rows],
            empty=rates.emptiness(counts)[form_rows],
        )


class Bitext:
    """Segments to learn from, and the `prior` counts that were known before."""

    def __init__(
        self, segments: Segments, sides: Sides, prior: Counts | None, threads: int = 1
    ) -> None:
        self._segments = segments
        self._threads = threads
        annotated, translation = call_in_threads(
            threads,
            partial(_Language, sides.annotated, segments["first_row"], segments["rows"]),
            partial(_Language, sides.translation, segments["first_column"], segments["columns"]),
        )
        self._annotated, self._translation = annotated, translation
        (form_keys, form_pairs), (stem_keys, stem_pairs) = call_in_threads(
            threads,
            partial(_number_pairs, segments, annotated.forms, translation.forms),
            partial(_number_pairs, segments, annotated.stems, translation.stems),
        )
        stem_pairs += len(form_keys)
        self._cell_pairs = em.CellPairs(form_pairs, stem_pairs)
        self._pair_keys = np.append(form_keys, stem_keys)
        self._pair_words = rates.pair_words(self._pair_keys, annotated.keys, translation.keys)
        token_count = segments["rows"].sum() + (prior.annotated.tokens if prior else 0)
        self._rounds = _FEW_ROUNDS if token_count > _MUCH_TEXT else _ROUNDS
        self._prior = self._in_our_rows(prior) if prior else None

    def _in_our_rows(self, prior: Counts) -> Counts:
        """The prior with a row for each word and pair of these segments, in their order."""
        annotated_words = rows_at(prior.annotated.words, self._annotated.keys)
        translation_words = rows_at(prior.translation.words, self._translation.keys)
        return Counts(
            prior.annotated._replace(words=annotated_words),
            prior.translation._replace(words=translation_words),
            rows_at(prior.pairs, self._pair_keys),
            prior.boundaries,
        )

    def count(self, outside_log_odds: Floats) -> Counted:
        """Run EM. `outside_log_odds` has the other evidence for each cell, and is overwritten."""
        outside_odds = np.exp(outside_log_odds, out=outside_log_odds)
        expected_links = np.zeros(len(outside_odds), np.float32)
        sums, jump_counts = self._zero_sums(), _no_jumps()
        for round_number in range(self._rounds + 1):
            annotated, translation = call_in_threads(
                self._threads,
                partial(self._annotated.counts, sums.by_annotated_token, jump_counts.annotated),
                partial(
                    self._translation.counts, sums.by_translation_token, jump_counts.translation
                ),
            )
            totals = self._plus_prior(annotated, translation)
            estimate = self._maximise(sums.by_pair, *totals)
            if round_number == self._rounds:
                break
            model = self._parameters(estimate, *totals, in_order=round_number == self._rounds - 1)
            jump_counts = self._expect(outside_odds, model, expected_links)
            sums = self._sums(expected_links)

        best_lifts = np.maximum(estimate.lifts["forward"], estimate.lifts["backward"])
        kept = np.flatnonzero(best_lifts >= _LEAST_LIFT)
        kept = kept[np.argsort(self._pair_keys[kept])]
        outside_odds[:] = 1  # its memory is free to count sightings with
        pairs = table(
            PAIR_COUNT,
            len(kept),
            key=self._pair_keys[kept],
            linked=sums.by_pair[kept],
            together=self._sums(outside_odds).by_pair[kept],
        )
        counts = Counts(annotated, translation, pairs, np.zeros(0, BOUNDARY_COUNT))
        if not self._prior:
            return Counted(counts, counts, expected_links)
        annotated_total, translation_total = totals
        with_prior = Counts(
            _plus_prior_bigrams(annotated_total, self._prior.annotated),
            _plus_prior_bigrams(translation_total, self._prior.translation),
            add_tables(pairs, self._prior.pairs[kept]),
            self._prior.boundaries,
        )
        return Counted(counts, with_prior, expected_links)

    def _plus_prior(
        self, annotated: SideCounts, translation: SideCounts
    ) -> tuple[SideCounts, SideCounts]:
        if not self._prior:
            return annotated, translation
        return (
            _plus_prior_words(annotated, self._prior.annotated),
            _plus_prior_words(translation, self._prior.translation),
        )

    def _maximise(
        self, link_counts: Floats, annotated: SideCounts, translation: SideCounts
    ) -> rates.Estimate:
        """The lifts that follow from these link counts, the prior's, and its dictionary."""
        if not self._prior:
            return rates.estimate(link_counts, self._pair_words, annotated, translation)
        known = self._prior.pairs
        estimate = rates.estimate(
            link_counts + known["linked"], self._pair_words, annotated, translation
        )
        estimate.lifts["forward"] += known["listed"]
        estimate.lifts["backward"] += known["listed"]
        return estimate

    def _parameters(
        self,
        estimate: rates.Estimate,
        annotated: SideCounts,
        translation: SideCounts,
        in_order: bool,
    ) -> em.Parameters:
        annotated_rates, translation_rates = call_in_threads(
            self._threads,
            partial(self._annotated.token_rates, annotated, estimate.annotated_backoffs),
            partial(self._translation.token_rates, translation, estimate.translation_backoffs),
        )
        jumps = em.Jumps(rates.jump_rates(annotated), rates.jump_rates(translation))
        return em.Parameters(estimate.lifts, annotated_rates, translation_rates, jumps, in_order)

    def _expect(
        self, outside_odds: Floats, model: em.Parameters, expected_links: Floats
    ) -> em.Jumps:
        """Fill `expected_links`, and give the expected jumps."""

        def expect_in(part: slice) -> em.Jumps:
            jumps = _no_jumps()
            em.expect(
                self._segments[part], self._cell_pairs, outside_odds, model, expected_links, jumps
            )
            return jumps

        parts = slices_within(cell_counts(self._segments), BATCH_TOKEN_PAIRS)
        annotated, translation = _no_jumps()
        for jumps in map_in_threads(expect_in, parts, self._threads):
            annotated += jumps.annotated
            translation += jumps.translation
        return em.Jumps(annotated, translation)

    def _zero_sums(self) -> _LinkSums:
        return _LinkSums(
            np.zeros(len(self._pair_keys), np.float32),
            np.zeros(len(self._annotated.forms)),
            np.zeros(len(self._translation.forms)),
        )

    def _sums(self, cells: Floats) -> _LinkSums:
        """Add up a value of the cells. The two calls write to different rows, so need no lock."""
        sums, pairs = self._zero_sums(), self._cell_pairs
        add_up = partial(em.add_up, self._segments)
        call_in_threads(
            self._threads,
            partial(add_up, pairs.forms, cells, sums.by_pair, False, sums.by_annotated_token),
            partial(add_up, pairs.stems, cells, sums.by_pair, True, sums.by_translation_token),
        )
        return sums


def _number_pairs(
    segments: Segments, annotated_keys: Ids, translation_keys: Ids
) -> tuple[Ids, SmallIds]:
    """The keys of the distinct word pairs, and each cell's index among them."""
    cell_pairs = np.empty(cell_count(segments), np.int32)
    room = 1 << max(len(cell_pairs) // 8, 1 << 15).bit_length()
    while True:
        slots, pair_keys = np.full(2 * room, -1, np.int32), np.empty(room, np.int64)
        count = em.number_pairs(
            segments, annotated_keys, translation_keys, slots, pair_keys, cell_pairs
        )
        if count >= 0:
            return pair_keys[:count].copy(), cell_pairs
        room *= 2


def _no_jumps() -> em.Jumps:
    size = len(initial_jumps())
    return em.Jumps(np.zeros(size), np.zeros(size))


def _plus_prior_words(side: SideCounts, prior: SideCounts) -> SideCounts:
    """The sum of two sides' counts, whose words are in one order. The bigrams are left."""
    words = side.words.copy()
    for name in ("seen", "aligned", "unaligned"):
        words[name] += prior.words[name]
    return SideCounts(side.tokens + prior.tokens, words, side.bigrams, side.jumps + prior.jumps)


def _plus_prior_bigrams(side: SideCounts, prior: SideCounts) -> SideCounts:
    known = rows_at(prior.bigrams, side.bigrams["key"])
    return side._replace(bigrams=add_tables(side.bigrams, known))
