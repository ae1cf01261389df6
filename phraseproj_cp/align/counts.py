"""What is counted in a corpus. The counts of two corpora add up."""

from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.align.hmm import initial_jumps
from phraseproj_cp.kernels.arrays import Doubles, Ids, Table, table
from phraseproj_cp.kernels.hashing import hashed, keyed, look_up

WORD_COUNT = keyed("seen aligned unaligned")
PAIR_COUNT = keyed("linked together listed")  # `listed` is the lift that a dictionary gives
BIGRAM_COUNT = keyed("seen")
HABIT = keyed("inside outside")

_MOST_ROWS = 1_000_000  # of each table, when counts are added up


class SideCounts(NamedTuple):
    tokens: float
    words: Table
    """Forms and stems."""
    bigrams: Table
    jumps: Doubles
    """Of the HMM that emits this language."""


class Counts(NamedTuple):
    """Tables are sorted by key."""

    annotated: SideCounts
    translation: SideCounts
    pairs: Table
    habits: Table


def counted(kind: np.dtype[Any], keys: Ids, **columns: Any) -> Table:
    """A row for each distinct key, with the sums of the columns."""
    distinct, rows = np.unique(keys, return_inverse=True)
    sums = {
        name: np.bincount(rows, np.broadcast_to(column, len(rows)), len(distinct))
        for name, column in columns.items()
    }
    return table(kind, len(distinct), key=distinct, **sums)


def rows_at(rows: Table, keys: Ids) -> Table:
    """A row for each key, of zeros where `rows` has none."""
    found = look_up(hashed(rows), keys)
    found["key"] = keys
    return found


def added(one: Table, other: Table) -> Table:
    """Past `_MOST_ROWS`, those with the most evidence stay, so that memory is flat."""
    both = np.concatenate([one, other])
    names = list(both.dtype.names or ())[1:]
    rows = counted(both.dtype, both["key"], **{name: both[name] for name in names})
    if len(rows) <= _MOST_ROWS:
        return rows
    worth = sum(rows[name] for name in names if name != "together")
    return rows[np.sort(np.argsort(-worth, kind="stable")[:_MOST_ROWS])]


def merged(one: Counts | None, other: Counts | None) -> Counts | None:
    if one is None or other is None:
        return one or other
    a, b = (
        SideCounts(
            x.tokens + y.tokens,
            added(x.words, y.words),
            added(x.bigrams, y.bigrams),
            x.jumps + y.jumps,
        )
        for x, y in zip(one[:2], other[:2])
    )
    return Counts(a, b, added(one.pairs, other.pairs), added(one.habits, other.habits))


def nothing() -> Counts:
    side = SideCounts(0, np.zeros(0, WORD_COUNT), np.zeros(0, BIGRAM_COUNT), 0 * initial_jumps())
    return Counts(side, side, np.zeros(0, PAIR_COUNT), np.zeros(0, HABIT))
