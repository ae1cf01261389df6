"""Hash tables of records. A record starts with its `key`, and one that is absent is all zeros."""

from typing import Any

import numpy as np

from phraseproj_cp.kernels.arrays import Ids, Table
from phraseproj_cp.kernels.compiled import inlined, inner, kernel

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


@inner
def find(table: Table, key: int) -> Any:
    slot = home(key, len(table))
    while (table[slot].key != key) & (table[slot].key != 0):
        slot = (slot + 1) & (len(table) - 1)
    return table[slot]


def hashed(records: Table) -> Table:
    table = np.zeros(1 << (2 * len(records) + 1).bit_length(), records.dtype)
    table[_slots(table, records["key"], True)] = records
    return table


def look_up(table: Table, keys: Ids) -> Table:
    return table.take(_slots(table, keys, False))


def places(known: Ids, keys: Ids) -> Ids:
    """Where each of the keys stands among the `known`. It is far faster than a binary search."""
    numbered = np.zeros(len(known), [("key", "i8"), ("place", "i8")])
    numbered["key"], numbered["place"] = known, np.arange(len(known))
    return look_up(hashed(numbered), keys)["place"]


def _slots(table: Table, keys: Ids, claim: bool) -> Ids:
    found = np.array(keys, np.int64, order="C")
    _probe(table.view(np.int64).reshape(len(table), -1), found.reshape(-1), claim)
    return found


@kernel
def _probe(table: Ids, keys: Ids, claim: bool) -> None:
    """Replace each key by its slot."""
    for k in range(len(keys)):
        slot = home(keys[k], len(table))
        while (table[slot, 0] != keys[k]) & (table[slot, 0] != 0):
            slot = (slot + 1) & (len(table) - 1)
        if claim:
            table[slot, 0] = keys[k]
        keys[k] = slot
