"""Forward-backward for the HMM word aligner of Vogel et al. (1996), with empty states.

Each emitted token comes from one position of the other sentence, or from none. From position i
the next token stays at i unaligned with probability `EMPTY`, or else jumps to position k with
weight jumps[k - i + REACH] (within REACH) plus jumps[-1] / n (anywhere). The band keeps a
sentence's cost linear in its token pairs.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

REACH = 5
EMPTY = 0.2


def initial_jumps() -> NDArray[np.float64]:
    jumps = np.append(0.5 ** np.abs(np.arange(-REACH, REACH + 1) - 1.0), 1.0)
    return jumps / float(jumps.sum())


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def posteriors(
    emit: Matrix, empty: Matrix, jumps: NDArray[np.float64], jump_counts: NDArray[np.float64]
) -> Matrix:
    """P(token j comes from position i) as [j, i], given emit[j, i] and the empty word's empty[j].

    forward[j + 1, k] = emit[j, k] * sum_i forward[j, i] * move(i, k)
                        + empty[j] * EMPTY * forward[j, k]

    Position 0 of the tables is the start, before the sentence. Adds to `jump_counts`.
    """
    m, n = emit.shape
    far = jumps[-1] / max(n, 1)
    leave = np.zeros(n + 1)  # (1 - EMPTY) over the total weight of the jumps from each position
    for i in range(n + 1):
        total = jumps[-1]
        for k in range(max(1, i - REACH), min(n, i + REACH) + 1):
            total += jumps[k - i + REACH]
        leave[i] = (1 - EMPTY) / total

    aligned = np.zeros((m, n), np.float32)
    forward = np.zeros((m + 1, n + 1), np.float32)
    forward[0, 0] = 1
    scale = np.zeros(m)
    row = np.zeros(n + 1)
    for j in range(m):
        anywhere = 0.0
        for i in range(n + 1):
            row[i] = forward[j, i] * leave[i]
            anywhere += row[i]
        stay = EMPTY * empty[j]
        total = stay
        for k in range(1, n + 1):
            arriving = anywhere * far
            for i in range(max(0, k - REACH), min(n, k + REACH) + 1):
                arriving += row[i] * jumps[k - i + REACH]
            aligned[j, k - 1] = arriving * emit[j, k - 1]
            total += aligned[j, k - 1]
        scale[j] = 1 / total
        forward[j + 1, 0] = stay * forward[j, 0] * scale[j]
        for k in range(1, n + 1):
            forward[j + 1, k] = (aligned[j, k - 1] + stay * forward[j, k]) * scale[j]

    backward = np.zeros(n + 1)  # the sentence ends with a jump to just past its last position
    total = 0.0
    for i in range(n + 1):
        backward[i] = far + (jumps[n + 1 - i + REACH] if n + 1 - i <= REACH else 0.0)
        total += backward[i] * forward[m, i]
    for i in range(n + 1):
        backward[i] /= total
    for j in range(m - 1, -1, -1):
        anywhere = 0.0
        for k in range(1, n + 1):
            row[k] = emit[j, k - 1] * backward[k] * scale[j]
            anywhere += row[k] * far
            aligned[j, k - 1] *= backward[k] * scale[j]
        stay = EMPTY * empty[j] * scale[j]
        for i in range(n + 1):
            here = forward[j, i] * leave[i]
            onward = anywhere
            jump_counts[-1] += here * anywhere
            for k in range(max(1, i - REACH), min(n, i + REACH) + 1):
                step = row[k] * jumps[k - i + REACH]
                onward += step
                jump_counts[k - i + REACH] += here * step
            backward[i] = leave[i] * onward + stay * backward[i]
    return aligned
