"""Compiled steps of expectation-maximisation (EM), by which links are counted without labels.

A *lift* is P(word | other word) / P(word). A cell has two word pairs: its forms, and its stems.
"""

from typing import Annotated, NamedTuple

import numpy as np

from phraseproj_cp.core.kernels.arrays import (
    ArrayOf,
    Doubles,
    Floats,
    Ids,
    SmallIds,
    Table,
    floats,
    record_type,
)
from phraseproj_cp.core.kernels.compiled import kernel
from phraseproj_cp.core.kernels.hashing import home_slot
from phraseproj_cp.core.segments import Segments, cell_at, matrix
from phraseproj_cp.model.align.hmm import EMPTY, to_posteriors

# A word pair's two rows in the tables of words.
PAIR_WORDS = record_type(("annotated", "i4"), ("translation", "i4"))
PairWords = Annotated[Table, ArrayOf(PAIR_WORDS)]

# `forward` predicts the translation's word from the annotated one, and `backward` the reverse.
LIFT = record_type(*floats("forward", "backward"))
Lifts = Annotated[Table, ArrayOf(LIFT)]

WORD_RATE = record_type(
    *floats(
        "mass",  # how often the word was linked, plus a little for partners never seen
        "rarity",  # 1 / P(word)
        "unbelieved",  # the part of `mass` that no pair is given
    )
)
WordRates = Annotated[Table, ArrayOf(WORD_RATE)]

# These three are as in `words.TOKEN`.
TOKEN_RATE = record_type(*floats("form_backoff", "stem_backoff", "empty"))
TokenRates = Annotated[Table, ArrayOf(TOKEN_RATE)]


class CellPairs(NamedTuple):
    """For each cell, the numbers of its two word pairs."""

    forms: SmallIds
    stems: SmallIds


class Jumps(NamedTuple):
    """The weights or the counts of the jumps, of the HMM that emits each side."""

    annotated: Doubles
    translation: Doubles


class Parameters(NamedTuple):
    """The model of one round."""

    lifts: Lifts
    annotated: TokenRates
    translation: TokenRates
    jumps: Jumps
    in_order: bool
    """Whether word order counts, as in the HMM, or not, as in IBM model 1."""


# Of the product of the two directions. A lower power keeps more doubt, and so more to learn from.
_POWER_IN_ORDER = 0.75


@kernel
def number_pairs(
    segments: Segments,
    annotated_keys: Ids,
    translation_keys: Ids,
    slots: SmallIds,
    pair_keys: Ids,
    cell_pairs: SmallIds,
) -> int:
    """List the distinct word pairs in `pair_keys`, and give each cell its pair's number.

    Gives their count, or -1 if `pair_keys` is too short. `slots` is a hash table, at first all -1.
    """
    count = 0
    for segment in segments:
        for i in range(segment.rows):
            row_key = annotated_keys[segment.first_row + i] << 32
            for j in range(segment.columns):
                key = row_key | translation_keys[segment.first_column + j]
                slot = home_slot(key, len(slots))
                while slots[slot] >= 0 and pair_keys[slots[slot]] != key:
                    slot = (slot + 1) & (len(slots) - 1)
                if slots[slot] < 0:
                    if count == len(pair_keys):
                        return -1
                    slots[slot] = count
                    pair_keys[count] = key
                    count += 1
                cell_pairs[cell_at(segment, i, j)] = slots[slot]
    return count


@kernel
def expect(
    segments: Segments,
    pairs: CellPairs,
    outside_odds: Floats,
    model: Parameters,
    expected_links: Floats,
    jump_counts: Jumps,
) -> None:
    """Fill `expected_links` with how far both directions agree on a link in each cell.

    Emissions are those of `lexicon.py`. Under the HMM, the expected jumps are added up too.
    """
    lifts, in_order = model.lifts, model.in_order
    annotated, translation = model.annotated, model.translation
    form_pairs, stem_pairs = pairs
    for segment in segments:
        rows, columns = segment.rows, segment.columns
        forward = np.empty((columns, rows), np.float32)
        backward = matrix(expected_links, segment)
        # A total starts as the empty word's emission. Model 1 adds the other words' to it.
        row_totals, column_totals = np.empty(rows, np.float32), np.empty(columns, np.float32)
        for j in range(columns):
            empty_weight = 1 if in_order else rows * EMPTY / (1 - EMPTY)
            column_totals[j] = translation[segment.first_column + j].empty * empty_weight
        for i in range(rows):
            word = annotated[segment.first_row + i]
            row_totals[i] = word.empty * (1 if in_order else columns * EMPTY / (1 - EMPTY))
            for j in range(columns):
                other, cell = translation[segment.first_column + j], cell_at(segment, i, j)
                form, stem = lifts[form_pairs[cell]], lifts[stem_pairs[cell]]
                forward_lift = (form.forward + word.form_backoff) * (
                    stem.forward + word.stem_backoff
                )
                backward_lift = (form.backward + other.form_backoff) * (
                    stem.backward + other.stem_backoff
                )
                forward_emission = outside_odds[cell] * np.sqrt(forward_lift)
                backward_emission = outside_odds[cell] * np.sqrt(backward_lift)
                forward[j, i], backward[i, j] = forward_emission, backward_emission
                if not in_order:
                    column_totals[j] += forward_emission
                    row_totals[i] += backward_emission
        if in_order:
            to_posteriors(forward, column_totals, model.jumps.translation, jump_counts.translation)
            to_posteriors(backward, row_totals, model.jumps.annotated, jump_counts.annotated)
        for i in range(rows):
            for j in range(columns):
                both = forward[j, i] * backward[i, j]
                if in_order:
                    backward[i, j] = both**_POWER_IN_ORDER if both > 1e-6 else 0
                else:
                    backward[i, j] = np.sqrt(both / (row_totals[i] * column_totals[j]))


@kernel
def add_up(
    segments: Segments,
    cell_pairs: SmallIds,
    cells: Floats,
    by_pair: Floats,
    by_column: bool,
    by_token: Doubles,
) -> None:
    """Add each cell to its word pair, and to its translation token or else its annotated one."""
    for segment in segments:
        for i in range(segment.rows):
            row_sum = 0.0
            for j in range(segment.columns):
                cell = cell_at(segment, i, j)
                by_pair[cell_pairs[cell]] += cells[cell]
                row_sum += cells[cell]
                if by_column:
                    by_token[segment.first_column + j] += cells[cell]
            if not by_column:
                by_token[segment.first_row + i] += row_sum


@kernel
def fill_lifts(
    link_counts: Floats,
    pair_words: PairWords,
    annotated: WordRates,
    translation: WordRates,
    discount: float,
    lifts: Lifts,
) -> None:
    """lift = count² / (count + discount) / mass(given word) * rarity(other word), both ways.

    What the discount takes from a count is added to both words' `unbelieved`.
    """
    for pair in range(len(link_counts)):
        word = annotated[pair_words[pair].annotated]
        other = translation[pair_words[pair].translation]
        count = link_counts[pair]
        believed = count * count / (count + discount)
        lifts[pair].forward = believed / word.mass * other.rarity
        lifts[pair].backward = believed / other.mass * word.rarity
        word.unbelieved += count - believed
        other.unbelieved += count - believed
