"""Hash tables of records. A record starts with its `key`, and one that is absent is all zeros."""

from typing import Any

import numpy as np

from phraseproj_cp.kernels.arrays import Ids, Table
from phraseproj_cp.kernels.compiled import inlined, kernel

_SCATTER = 0x1E3779B97F4A7C15  # the golden ratio's bits, which spread neighbouring keys apart


def keyed(names: str) -> np.dtype[Any]:
    return np.dtype([("key", "i8"), *((name, "f4") for name in names.split())], align=True)


def mixed(a: Any, b: Any) -> Any:
    """One key for two. It overflows by design, so one of the two must be an array."""
    return ((a * _SCATTER >> 29) ^ a * _SCATTER ^ b) * 2 + 1


mix = inlined(mixed)


@inlined
def home(key: int, size: int) -> int:
    return (key * _SCATTER >> 32) & (size - 1)


@inlined
def find(table: Table, key: int) -> Any:
    slot = home(key, len(table))
    while (table[slot].key != key) & (table[slot].key != 0):
        slot = (slot + 1) & (len(table) - 1)
    return table[slot]


def hashed(records: Table) -> Table:
    table = np.zeros(1 << (2 * len(records) + 1).bit_length(), records.dtype)
    table[_slots(_words(table), records["key"].copy(), True)] = records
    return table


def look_up(table: Table, keys: Ids) -> Table:
    return table.take(_slots(_words(table), keys.ravel().astype(np.int64), False)).reshape(
        keys.shape
    )


def _words(table: Table) -> Ids:
    return table.view(np.int64).reshape(len(table), -1)


@kernel
def _slots(table: Ids, keys: Ids, claim: bool) -> Ids:
    found = np.empty(len(keys), np.int64)
    for k in range(len(keys)):
        slot = home(keys[k], len(table))
        while (table[slot, 0] != keys[k]) & (table[slot, 0] != 0):
            slot = (slot + 1) & (len(table) - 1)
        if claim:
            table[slot, 0] = keys[k]
        found[k] = slot
    return found
