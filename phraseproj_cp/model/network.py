"""The two small networks, for spans and for links. `python -m benchmarks.weights` fits them.

Each signal has a row of weights, which it adds to the hidden units. The score is the first unit as
it is, plus a weighted sum of the positive parts of the others.
"""

from functools import cache, partial
from importlib.resources import files
from typing import Any

import numpy as np
import orjson

from phraseproj_cp.arrays import Matrix, Table
from phraseproj_cp.compiled import inlined, kernel

HIDDEN = 32

Weights = dict[str, Any]  # of each signal, and of `output`


def named(names: str) -> np.dtype[Any]:
    return np.dtype([(name, "f4") for name in names.split()])


def width(kind: np.dtype[Any]) -> int:
    return len(kind.names or ())


def columns(signals: Table) -> Matrix:
    return signals.view(np.float32).reshape(len(signals), width(signals.dtype))


@cache
def fitted() -> dict[str, Weights]:
    return orjson.loads(files(__package__).joinpath("networks.json").read_bytes())


def rows(weights: Weights, kind: np.dtype[Any]) -> Matrix:
    """A row of token signals has weights for each of the token's four roles, which come first."""
    found = np.array([weights[name] for name in kind.names or ()], np.float32)
    return found if found.ndim == 2 else found.swapaxes(0, 1).copy()


@inlined
def add_signals(values: Matrix, row: int, weights: Matrix, hidden: Matrix) -> None:
    """A plain loop, so that a score is the same whatever else is in the batch."""
    for k in range(values.shape[1]):
        value = values[row, k]
        if value:
            for h in range(HIDDEN):
                hidden[h] += value * weights[k, h]


@inlined
def output_of(hidden: Matrix, output: Matrix) -> float:
    score = hidden[0]
    for h in range(HIDDEN):
        score += output[h] * max(hidden[h], np.float32(0))
    return score


@partial(kernel, fastmath=True)
def scores(values: Matrix, weights: Matrix, output: Matrix) -> Matrix:
    found, hidden = np.empty(len(values), np.float32), np.empty(HIDDEN, np.float32)
    for row in range(len(values)):
        hidden[:] = 0
        add_signals(values, row, weights, hidden)
        found[row] = output_of(hidden, output)
    return found
