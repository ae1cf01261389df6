"""Array types that kernels share, and lists of lists held as flat arrays.

The lists [7, 8], [] and [9] are held as the `items` [7, 8, 9] and the `starts` [0, 2, 2, 3].
"""

import os
from collections.abc import Iterable, Iterator, Sized
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

# Numba's own switch, which makes every kernel plain Python that a debugger can step through.
JIT_IS_OFF = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


class ArrayOf(NamedTuple):
    """The exact type of a kernel's array, so that it can be compiled before its first call."""

    dtype: DTypeLike
    dimensions: int = 1


Table = NDArray[Any]  # an array of records, whose fields have names
Flags = Annotated[NDArray[np.bool_], ArrayOf(np.bool_)]
Ids = Annotated[NDArray[np.signedinteger[Any]], ArrayOf(np.int64)]
IdMatrix = Annotated[NDArray[np.int64], ArrayOf(np.int64, 2)]
SmallIds = Annotated[NDArray[np.int32], ArrayOf(np.int32)]
Floats = Annotated[NDArray[np.float32], ArrayOf(np.float32)]
Matrix = Annotated[NDArray[np.float32], ArrayOf(np.float32, 2)]
Doubles = Annotated[NDArray[np.float64], ArrayOf(np.float64)]

Field = tuple[Any, ...]  # a name, a type, and perhaps a shape


def integers(*names: str) -> list[Field]:
    return [(name, "i8") for name in names]


def floats(*names: str) -> list[Field]:
    return [(name, "f4") for name in names]


def record_type(*fields: Field, align: bool = False) -> np.dtype[Any]:
    """The type of a table's rows. Kernels read a field as `row.name`, and others as `row[name]`."""
    dtype = np.dtype(list(fields), align=align)
    return np.dtype((np.record, dtype)) if JIT_IS_OFF else dtype


def field_names(dtype: np.dtype[Any]) -> tuple[str, ...]:
    return dtype.names or ()


def table(dtype: np.dtype[Any], length: int, /, **columns: Any) -> Table:
    """A table with the given columns. Its other columns are zeros."""
    rows = np.zeros(length, dtype)
    for name, column in columns.items():
        rows[name] = column
    return rows


def offsets(lengths: Any) -> Ids:
    """The `starts` of lists with these lengths."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def offsets_of(lists: Iterable[Sized]) -> Ids:
    """The `starts` of these lists."""
    return offsets(np.fromiter(map(len, lists), np.int64))


def sizes(starts: Ids) -> Ids:
    """The length of each list."""
    return starts[1:] - starts[:-1]


def owners(starts: Ids) -> Ids:
    """For each item, the number of its list."""
    return np.arange(len(starts) - 1).repeat(sizes(starts))


def totals(items: Any, starts: Ids) -> Ids:
    """The sum of each list of whole numbers."""
    running_sums = offsets(items)
    return sizes(running_sums[starts])


def distinct(keys: Ids) -> Ids:
    """The keys, sorted and without repeats. This is several times as fast as `np.unique`."""
    if not len(keys):
        return keys
    keys = np.sort(keys)
    is_new = np.append(True, keys[1:] != keys[:-1])
    return keys[is_new]


def among(keys: Ids, sorted_keys: Ids) -> Flags:
    """Which of the `keys` are in `sorted_keys`. No key is negative."""
    padded = np.append(sorted_keys, -1)
    return padded[sorted_keys.searchsorted(keys)] == keys


def slices_within(costs: Any, budget: float) -> Iterator[slice]:
    """Cut items into consecutive slices that each cost at most `budget`, or hold one item."""
    spent = offsets(costs)
    start = 0
    while start < len(costs):
        last_affordable = int(spent.searchsorted(spent[start] + budget, "right")) - 1
        stop = max(start + 1, last_affordable)
        yield slice(start, stop)
        start = stop


class Lists(NamedTuple):
    """A list of lists."""

    starts: Ids
    items: Table

    @classmethod
    def empty(cls, count: int, dtype: DTypeLike) -> "Lists":
        """So many empty lists."""
        return cls(np.zeros(count + 1, np.int64), np.zeros(0, dtype))

    @classmethod
    def ranges(cls, firsts: Ids, ends: Ids) -> "Lists":
        """The list `range(first, end)` for each pair."""
        lengths = ends - firsts
        starts = offsets(lengths)
        shifts = (firsts - starts[:-1]).repeat(lengths)
        return cls(starts, np.arange(starts[-1]) + shifts)

    def take(self, numbers: Ids) -> "Lists":
        """The lists with these numbers, in that order."""
        starts, positions = Lists.ranges(self.starts[numbers], self.starts[numbers + 1])
        return Lists(starts, self.items[positions])

    def then(self, more: "Lists") -> "Lists":
        """These lists, followed by `more`."""
        starts = np.append(self.starts, more.starts[1:] + self.starts[-1])
        return Lists(starts, np.concatenate([self.items, more.items]))

    def at(self, number: int) -> Table:
        return self.items[self.starts[number] : self.starts[number + 1]]
