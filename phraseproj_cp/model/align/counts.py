"""What is counted in a corpus. The counts of two corpora add up."""

from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.core.kernels.arrays import Doubles, Ids, Table, field_names, table
from phraseproj_cp.core.kernels.hashing import hashed, keyed, look_up
from phraseproj_cp.model.align.hmm import initial_jumps

# How often a form or a stem occurs, and how often it is expected to have a link, or none.
WORD_COUNT = keyed("seen", "aligned", "unaligned")
PAIR_COUNT = keyed(
    "linked",  # the expected number of links between the two words
    "together",  # how often they stand in one segment
    "listed",  # the lift that a dictionary gives them
)
BIGRAM_COUNT = keyed("seen")
# How often a word stands just inside an edge of a span, and how often just outside.
BOUNDARY_COUNT = keyed("inside", "outside")

_MOST_ROWS = 1_000_000  # of each table, when counts are added up


class SideCounts(NamedTuple):
    """The counts of one language."""

    tokens: float
    words: Table
    """Forms and stems."""
    bigrams: Table
    jumps: Doubles
    """Of the HMM that emits this language."""


class Counts(NamedTuple):
    """The counts of a corpus. Each table is sorted by key."""

    annotated: SideCounts
    translation: SideCounts
    pairs: Table
    boundaries: Table


def summed_by_key(dtype: np.dtype[Any], keys: Ids, **columns: Any) -> Table:
    """A row for each distinct key, with the sums of the columns."""
    distinct_keys, rows = np.unique(keys, return_inverse=True)
    sums = {
        name: np.bincount(rows, np.broadcast_to(column, len(rows)), len(distinct_keys))
        for name, column in columns.items()
    }
    return table(dtype, len(distinct_keys), key=distinct_keys, **sums)


def rows_at(rows: Table, keys: Ids) -> Table:
    """A row for each key, of zeros where `rows` has none."""
    selected = look_up(hashed(rows), keys)
    selected["key"] = keys
    return selected


def add_tables(first: Table, second: Table) -> Table:
    """The sum of two tables. Past `_MOST_ROWS`, the best attested stay, so that memory is flat."""
    both = np.concatenate([first, second])
    names = [name for name in field_names(both.dtype) if name != "key"]
    rows = summed_by_key(both.dtype, both["key"], **{name: both[name] for name in names})
    if len(rows) <= _MOST_ROWS:
        return rows
    evidence = sum(rows[name] for name in names if name != "together")
    best = np.argsort(-evidence, kind="stable")[:_MOST_ROWS]
    return rows[np.sort(best)]


def add_counts(first: Counts | None, second: Counts | None) -> Counts | None:
    if first is None or second is None:
        return first or second
    return Counts(
        _add_sides(first.annotated, second.annotated),
        _add_sides(first.translation, second.translation),
        add_tables(first.pairs, second.pairs),
        add_tables(first.boundaries, second.boundaries),
    )


def _add_sides(first: SideCounts, second: SideCounts) -> SideCounts:
    return SideCounts(
        first.tokens + second.tokens,
        add_tables(first.words, second.words),
        add_tables(first.bigrams, second.bigrams),
        first.jumps + second.jumps,
    )


def no_counts() -> Counts:
    """The counts of an empty corpus."""
    no_jumps = np.zeros_like(initial_jumps())
    side = SideCounts(0, np.zeros(0, WORD_COUNT), np.zeros(0, BIGRAM_COUNT), no_jumps)
    return Counts(side, side, np.zeros(0, PAIR_COUNT), np.zeros(0, BOUNDARY_COUNT))
