"""Forward-backward for the HMM word aligner of Vogel et al. (1996), with empty states.

Each emitted token comes from one position of the other sentence, or from none. From position i
the next token stays at i unaligned with probability `EMPTY`, or else jumps to position k with
weight jumps[k - i + REACH] (within REACH) plus jumps[-1] / n (anywhere). The band keeps a
sentence's cost linear in its token pairs.
"""

import numpy as np

from phraseproj_cp.kernels.arrays import Doubles, Matrix
from phraseproj_cp.kernels.compiled import inlined, kernel

REACH = 5
EMPTY = 0.2
_BAND = 2 * REACH + 1


def initial_jumps() -> Doubles:
    jumps = np.append(0.5 ** np.abs(np.arange(-REACH, REACH + 1) - 1.0), 1.0)
    return jumps / float(jumps.sum())


# No fastmath: kernels that call it would round one way when just compiled, and another when loaded.
@kernel
def to_posteriors(emit: Matrix, empty: Matrix, jumps: Doubles, jump_counts: Doubles) -> None:
    """Replace emit[j, i] by P(token j comes from position i). empty[j] is the empty word's.

    forward[j + 1, k] = emit[j, k] * sum_i forward[j, i] * move(i, k)
                        + empty[j] * EMPTY * forward[j, k]

    Position 0 of the tables is the start, before the sentence. `row` has REACH zeros at each end,
    so that every band is whole. Adds the expected jumps to `jump_counts`, unless it is empty.
    """
    m, n = emit.shape
    far = jumps[-1] / max(n, 1)
    row, leave, backward = np.zeros(n + _BAND), np.empty(n + 1), np.empty(n + 1)
    row[REACH + 1 : REACH + 1 + n] = 1
    for i in range(n + 1):  # (1 - EMPTY) over the total weight of the jumps from each position
        leave[i] = (1 - EMPTY) / (jumps[-1] + _ahead(row, i, jumps))

    aligned = np.empty((m, n), np.float32)
    forward = np.zeros((m + 1, n + 1), np.float32)
    forward[0, 0] = 1
    scale = np.empty(m)
    for j in range(m):
        anywhere = 0.0
        for i in range(n + 1):
            row[REACH + i] = forward[j, i] * leave[i]
            anywhere += row[REACH + i]
        stay = EMPTY * empty[j]
        total = stay
        for k in range(n):
            aligned[j, k] = (anywhere * far + _behind(row, k + 1, jumps)) * emit[j, k]
            total += aligned[j, k]
        scale[j] = 1 / total
        forward[j + 1, 0] = stay * forward[j, 0] * scale[j]
        for k in range(n):
            forward[j + 1, k + 1] = (aligned[j, k] + stay * forward[j, k + 1]) * scale[j]

    total = 0.0
    for i in range(n + 1):  # the sentence ends with a jump to just past its last position
        backward[i] = far + (jumps[n + 1 - i + REACH] if n + 1 - i <= REACH else 0.0)
        total += backward[i] * forward[m, i]
    for i in range(n + 1):
        backward[i] /= total
    row[REACH] = 0
    for j in range(m - 1, -1, -1):
        anywhere = 0.0
        for k in range(n):
            onward = backward[k + 1] * scale[j]
            row[REACH + k + 1] = emit[j, k] * onward
            anywhere += row[REACH + k + 1] * far
            emit[j, k] = aligned[j, k] * onward
        stay = EMPTY * empty[j] * scale[j]
        for i in range(n + 1):
            backward[i] = leave[i] * (anywhere + _ahead(row, i, jumps)) + stay * backward[i]
            if len(jump_counts):
                here = forward[j, i] * leave[i]
                jump_counts[-1] += here * anywhere
                for d in range(_BAND):
                    jump_counts[d] += here * row[i + d] * jumps[d]


@inlined
def _ahead(row: Doubles, i: int, jumps: Doubles) -> float:
    """The row, weighted by the jumps that leave position i."""
    total = 0.0
    for d in range(_BAND):
        total += row[i + d] * jumps[d]
    return total


@inlined
def _behind(row: Doubles, k: int, jumps: Doubles) -> float:
    """The row, weighted by the jumps that reach position k."""
    total = 0.0
    for d in range(_BAND):
        total += row[k + d] * jumps[_BAND - 1 - d]
    return total
