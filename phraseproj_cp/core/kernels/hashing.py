"""Hash tables of records, with open addressing.

A record's first field is its `key`, which is never 0. An absent record reads as all zeros.
"""

from typing import Any

import numpy as np

from phraseproj_cp.core.kernels.arrays import (
    IdMatrix,
    Ids,
    Table,
    floats,
    integers,
    record_type,
    table,
)
from phraseproj_cp.core.kernels.compiled import inlined, inner, kernel

_SCATTER = 0x1E3779B97F4A7C15  # the golden ratio's bits, which spread neighbouring keys apart
_POSITION = record_type(*integers("key", "position"))


def keyed(*names: str) -> np.dtype[Any]:
    """The type of a record that has a key, and a float under each name."""
    return record_type(*integers("key"), *floats(*names), align=True)


def joint_keys(first: Any, second: Any) -> Any:
    """One odd key for each two. The product overflows by design, so one must be an array."""
    scattered = first * _SCATTER
    return ((scattered >> 29) ^ scattered ^ second) * 2 + 1


joint_key = inlined(joint_keys)  # the same for two numbers, in a kernel


@inlined
def home_slot(key: int, slot_count: int) -> int:
    """Where the search for a key starts. The count is a power of two."""
    return (key * _SCATTER >> 32) & (slot_count - 1)


@inner
def find(hash_table: Table, key: int) -> Any:
    """The record of one key, in a kernel."""
    slot = home_slot(key, len(hash_table))
    while (hash_table[slot].key != key) & (hash_table[slot].key != 0):
        slot = (slot + 1) & (len(hash_table) - 1)
    return hash_table[slot]


def hashed(records: Table) -> Table:
    """A hash table of the records, at most half full."""
    slot_count = 1 << (2 * len(records) + 1).bit_length()
    hash_table = np.zeros(slot_count, records.dtype)
    hash_table[_slots(hash_table, records["key"], claim=True)] = records
    return hash_table


def look_up(hash_table: Table, keys: Ids) -> Table:
    """The record of each key."""
    return hash_table.take(_slots(hash_table, keys, claim=False))


def positions_in(known_keys: Ids, keys: Ids) -> Ids:
    """The index in `known_keys` of each key. This is far faster than a binary search."""
    count = len(known_keys)
    numbered = table(_POSITION, count, key=known_keys, position=np.arange(count))
    return look_up(hashed(numbered), keys)["position"]


def _slots(hash_table: Table, keys: Ids, claim: bool) -> Ids:
    """The slot of each key, or the free one that it would take. `claim` takes it."""
    slots = np.array(keys, np.int64, order="C")
    # As plain integers, tables of every record type share one compiled kernel.
    as_integers = hash_table.view(np.int64).reshape(len(hash_table), -1)
    _replace_keys_by_slots(as_integers, slots.reshape(-1), claim)
    return slots


@kernel
def _replace_keys_by_slots(hash_table: IdMatrix, keys: Ids, claim: bool) -> None:
    stored_keys = hash_table[:, 0]
    for k in range(len(keys)):
        slot = home_slot(keys[k], len(stored_keys))
        while (stored_keys[slot] != keys[k]) & (stored_keys[slot] != 0):
            slot = (slot + 1) & (len(stored_keys) - 1)
        if claim:
            stored_keys[slot] = keys[k]
        keys[k] = slot
