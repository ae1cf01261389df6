"""Forward-backward for the HMM word aligner of Vogel et al. (1996), with empty states.

Each emitted token comes from one position of the other sentence, or from none. From position i
the next token stays at i unaligned with probability `EMPTY`, or else jumps to position k with
weight jumps[k - i + REACH] (within REACH) plus jumps[-1] / n (anywhere). The band keeps a
sentence's cost linear in its token pairs.
"""

import numpy as np

from phraseproj_cp.core.kernels.arrays import Doubles, Floats, Matrix
from phraseproj_cp.core.kernels.compiled import inlined, kernel

REACH = 5
EMPTY = 0.2
_BAND = 2 * REACH + 1


def initial_jumps() -> Doubles:
    """The weights of the jumps before anything is learned: one step on is the likeliest."""
    jumps = np.append(0.5 ** np.abs(np.arange(-REACH, REACH + 1) - 1.0), 1.0)
    return jumps / float(jumps.sum())


# No fastmath: kernels that call it would round one way when just compiled, and another when loaded.
@kernel
def to_posteriors(emissions: Matrix, empty: Floats, jumps: Doubles, jump_counts: Doubles) -> None:
    """Replace emissions[j, i] by P(token j comes from position i). empty[j] is the empty word's.

    forward[j + 1, k] = emissions[j, k] * sum_i forward[j, i] * move(i, k)
                        + empty[j] * EMPTY * forward[j, k]

    Position 0 of the tables is the start, before the sentence. `padded` has REACH zeros at each
    end, so that every band is whole. Adds the expected jumps to `jump_counts`, unless it is empty.
    """
    tokens, positions = emissions.shape
    far_jump = jumps[-1] / max(positions, 1)
    padded = np.zeros(positions + _BAND)
    padded[REACH + 1 : REACH + 1 + positions] = 1
    leave = np.empty(positions + 1)  # (1 - EMPTY) over the total weight of a position's jumps
    for i in range(positions + 1):
        leave[i] = (1 - EMPTY) / (jumps[-1] + _sum_leaving(padded, i, jumps))

    # The forward pass. Each row is scaled to sum to 1.
    aligned = np.empty((tokens, positions), np.float32)
    forward = np.zeros((tokens + 1, positions + 1), np.float32)
    forward[0, 0] = 1
    scale = np.empty(tokens)
    for j in range(tokens):
        anywhere = 0.0
        for i in range(positions + 1):
            padded[REACH + i] = forward[j, i] * leave[i]
            anywhere += padded[REACH + i]
        stay = EMPTY * empty[j]
        total = stay
        for k in range(positions):
            arriving = anywhere * far_jump + _sum_reaching(padded, k + 1, jumps)
            aligned[j, k] = arriving * emissions[j, k]
            total += aligned[j, k]
        scale[j] = 1 / total
        forward[j + 1, 0] = stay * forward[j, 0] * scale[j]
        for k in range(positions):
            forward[j + 1, k + 1] = (aligned[j, k] + stay * forward[j, k + 1]) * scale[j]

    # The sentence ends with a jump to just past its last position.
    backward = np.empty(positions + 1)
    total = 0.0
    for i in range(positions + 1):
        distance = positions + 1 - i
        backward[i] = far_jump + (jumps[distance + REACH] if distance <= REACH else 0.0)
        total += backward[i] * forward[tokens, i]
    for i in range(positions + 1):
        backward[i] /= total

    # The backward pass, which writes the posteriors.
    padded[REACH] = 0
    for j in range(tokens - 1, -1, -1):
        anywhere = 0.0
        for k in range(positions):
            onward = backward[k + 1] * scale[j]
            padded[REACH + k + 1] = emissions[j, k] * onward
            anywhere += padded[REACH + k + 1] * far_jump
            emissions[j, k] = aligned[j, k] * onward
        stay = EMPTY * empty[j] * scale[j]
        for i in range(positions + 1):
            backward[i] = (
                leave[i] * (anywhere + _sum_leaving(padded, i, jumps)) + stay * backward[i]
            )
            if len(jump_counts):
                leaving = forward[j, i] * leave[i]
                jump_counts[-1] += leaving * anywhere
                for jump in range(_BAND):
                    jump_counts[jump] += leaving * padded[i + jump] * jumps[jump]


@inlined
def _sum_leaving(padded: Doubles, i: int, jumps: Doubles) -> float:
    """The sum of the positions' values, weighted by the jumps that leave position i."""
    total = 0.0
    for jump in range(_BAND):
        total += padded[i + jump] * jumps[jump]
    return total


@inlined
def _sum_reaching(padded: Doubles, k: int, jumps: Doubles) -> float:
    """The sum of the positions' values, weighted by the jumps that reach position k."""
    total = 0.0
    for jump in range(_BAND):
        total += padded[k + jump] * jumps[_BAND - 1 - jump]
    return total
