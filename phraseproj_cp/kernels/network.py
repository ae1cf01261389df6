"""The small networks, for spans and for links. `python -m benchmarks.weights` fits them.

Each signal has a row of weights, which it adds to the hidden units. The score is the first unit as
it is, plus a weighted sum of the positive parts of the others.
"""

from functools import cache, partial
from importlib.resources import files
from typing import Any

import numba
import numpy as np
import orjson
from llvmlite import ir
from numba.core.cgutils import alloca_once_value, for_range
from numba.extending import intrinsic

from phraseproj_cp.kernels.arrays import Matrix, Table
from phraseproj_cp.kernels.compiled import inlined, kernel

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


@intrinsic  # type: ignore[untyped-decorator]
def add_signals(typing: Any, values: Any, row: Any, weights: Any, hidden: Any) -> Any:
    """hidden += values[row] @ weights, for contiguous arrays.

    Numba unrolls so short a loop into single numbers, which is nine times as slow as one vector.
    Unlike a library's product, this gives the same sum whatever else is in the batch.
    """

    def build(context: Any, code: Any, signature: Any, given: Any) -> None:
        v, w, h = (
            context.make_array(signature.args[k])(context, code, given[k]) for k in (0, 2, 3)
        )
        vector, lanes = (ir.VectorType(kind, HIDDEN) for kind in (ir.FloatType(), ir.IntType(32)))
        rows, out = (code.bitcast(array.data, vector.as_pointer()) for array in (w, h))
        width, total = (
            code.extract_value(v.shape, 1),
            alloca_once_value(code, code.load(out, align=4)),
        )
        with for_range(code, width) as loop:
            value = code.load(code.gep(v.data, [code.add(code.mul(given[1], width), loop.index)]))
            first = code.insert_element(vector(None), value, ir.IntType(32)(0))
            spread = code.shuffle_vector(first, first, lanes(None))
            term = code.fmul(spread, code.load(code.gep(rows, [loop.index]), align=4))
            code.store(code.fadd(code.load(total), term), total)
        code.store(code.load(total), out, align=4)

    if values.layout == weights.layout == hidden.layout == "C":
        return numba.void(values, numba.int64, weights, hidden), build
    return None


@inlined
def output_of(hidden: Matrix, output: Matrix) -> float:
    score = hidden[0]
    for h in range(len(output)):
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
