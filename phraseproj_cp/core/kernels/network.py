"""The small networks, for spans and for links. `python -m benchmarks.weights.fit` fits them.

Each signal has a row of weights, which it adds to the hidden units. The score is the first unit as
it is, plus a weighted sum of the positive parts of all units.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import numba
import numpy as np
import orjson
from llvmlite import ir
from numba.core.cgutils import alloca_once_value, for_range
from numba.extending import intrinsic

from phraseproj_cp.core.kernels.arrays import JIT_IS_OFF, Floats, Matrix, Table, field_names
from phraseproj_cp.core.kernels.compiled import fastmath_kernel, inlined

HIDDEN = 32  # units

Weights = dict[str, Any]  # by the name of the signal, and under `output`


@cache
def fitted() -> dict[str, Weights]:
    """The weights that ship, by the name of the network."""
    return orjson.loads(files(__package__).joinpath("networks.json").read_bytes())


def as_matrix(signals: Table) -> Matrix:
    """A view of a table of signals, with a column for each signal."""
    return signals.view(np.float32).reshape(len(signals), len(field_names(signals.dtype)))


def weight_matrix(weights: Weights, signal_type: np.dtype[Any], roles: int = 0) -> Matrix:
    """A row of weights for each signal; with `roles`, such a matrix for each role.

    A signal that is newer than the weights gets zeros, and so changes nothing until the next fit.
    """
    zeros = np.zeros((roles, HIDDEN) if roles else HIDDEN)
    rows = np.array([weights.get(name, zeros) for name in field_names(signal_type)], np.float32)
    return rows.swapaxes(0, 1).copy() if roles else rows


def _add_signals_in_python(signals: Matrix, row: int, weights: Matrix, hidden: Floats) -> None:
    hidden += signals[row] @ weights


@intrinsic  # type: ignore[untyped-decorator]
def _add_signals_as_vector(typing: Any, signals: Any, row: Any, weights: Any, hidden: Any) -> Any:
    """hidden += signals[row] @ weights, for contiguous arrays, with the units as one LLVM vector.

    Numba unrolls so short a loop into single numbers, which is nine times as slow. Unlike a
    library's product, this gives the same sum whatever else is in the batch.
    """

    def generate(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        def array(index: int) -> Any:
            return context.make_array(signature.args[index])(context, code, arguments[index])

        signal_array, row_number, weight_array, hidden_array = (
            array(0),
            arguments[1],
            array(2),
            array(3),
        )
        vector = ir.VectorType(ir.FloatType(), HIDDEN)
        all_from_first_lane = ir.VectorType(ir.IntType(32), HIDDEN)(None)
        weight_rows = code.bitcast(weight_array.data, vector.as_pointer())
        hidden_units = code.bitcast(hidden_array.data, vector.as_pointer())
        signal_count = code.extract_value(signal_array.shape, 1)
        row_start = code.mul(row_number, signal_count)
        total = alloca_once_value(code, code.load(hidden_units, align=4))
        with for_range(code, signal_count) as loop:
            signal = code.load(code.gep(signal_array.data, [code.add(row_start, loop.index)]))
            in_first_lane = code.insert_element(vector(None), signal, ir.IntType(32)(0))
            in_all_lanes = code.shuffle_vector(in_first_lane, in_first_lane, all_from_first_lane)
            weight_row = code.load(code.gep(weight_rows, [loop.index]), align=4)
            term = code.fmul(in_all_lanes, weight_row)
            code.store(code.fadd(code.load(total), term), total)
        code.store(code.load(total), hidden_units, align=4)

    if signals.layout == weights.layout == hidden.layout == "C":
        return numba.void(signals, numba.int64, weights, hidden), generate
    return None


add_signals = _add_signals_in_python if JIT_IS_OFF else _add_signals_as_vector


@inlined
def output_of(hidden: Floats, output_weights: Floats) -> float:
    score = hidden[0]
    for unit in range(len(output_weights)):
        score += output_weights[unit] * max(hidden[unit], np.float32(0))
    return score


@fastmath_kernel
def scores(signals: Matrix, weights: Matrix, output_weights: Floats) -> Floats:
    """The network's score for each row of signals."""
    row_scores = np.empty(len(signals), np.float32)
    hidden = np.empty(HIDDEN, np.float32)
    for row in range(len(signals)):
        hidden[:] = 0
        add_signals(signals, row, weights, hidden)
        row_scores[row] = output_of(hidden, output_weights)
    return row_scores
