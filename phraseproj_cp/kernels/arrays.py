"""Lists of lists, held as one flat array and the offsets at which each list starts."""

from collections.abc import Iterable, Iterator, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Matrix = NDArray[np.float32]
Doubles = NDArray[np.float64]
Table = NDArray[Any]  # of records, whose fields have names


def row(names: str, *more: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype([*((name, "i8") for name in names.split()), *more])


def table(kind: np.dtype[Any], size: int, **columns: Any) -> Table:
    made = np.zeros(size, kind)
    for name, column in columns.items():
        made[name] = column
    return made


def offsets(sizes: Any) -> Ids:
    found = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=found[1:])
    return found


def offsets_of(lists: Iterable[Sized]) -> Ids:
    return offsets(np.fromiter(map(len, lists), np.int64))


def sizes(starts: Ids) -> Ids:
    return starts[1:] - starts[:-1]


def owners(starts: Ids) -> Ids:
    """For each item, the number of its list."""
    return np.arange(len(starts) - 1).repeat(sizes(starts))


def totals(values: Any, starts: Ids) -> Ids:
    """The sum of each list of whole numbers."""
    return sizes(offsets(values)[starts])


def distinct(keys: Ids) -> Ids:
    """Sorted."""
    keys = np.sort(keys)
    return keys[np.append(True, keys[1:] != keys[:-1])] if len(keys) else keys


def among(keys: Ids, ordered: Ids) -> Flags:
    return np.append(ordered, -1)[ordered.searchsorted(keys)] == keys


def runs(costs: Any, most: float) -> Iterator[slice]:
    """Consecutive items whose costs add up to at most `most`, or else one item."""
    reached = offsets(costs)
    start = 0
    while start < len(costs):
        stop = max(start + 1, int(reached.searchsorted(reached[start] + most, "right")) - 1)
        yield slice(start, stop)
        start = stop


class Lists(NamedTuple):
    starts: Ids
    items: Table

    @classmethod
    def ranges(cls, firsts: Ids, ends: Ids) -> "Lists":
        lengths = ends - firsts
        starts = offsets(lengths)
        return cls(starts, np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(lengths))

    def take(self, numbers: Ids) -> "Lists":
        starts, places = Lists.ranges(self.starts[numbers], self.starts[numbers + 1])
        return Lists(starts, self.items[places])

    def then(self, more: "Lists") -> "Lists":
        starts = np.append(self.starts, more.starts[1:] + self.starts[-1])
        return Lists(starts, np.concatenate([self.items, more.items]))

    def at(self, number: int) -> Table:
        return self.items[self.starts[number] : self.starts[number + 1]]
