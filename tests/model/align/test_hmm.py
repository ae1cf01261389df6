from itertools import product

import numpy as np
import pytest

from phraseproj_cp.model.align.hmm import EMPTY, REACH, initial_jumps, to_posteriors
from phraseproj_cp.model.align.symmetrize import grow_diag_final_and


def by_enumeration(emit, empty, jumps):
    """The kernel's plain twin: a sum over every path, where 0 is the empty word."""
    m, n = emit.shape

    def weight(i, k):
        return jumps[-1] / n + (jumps[k - i + REACH] if abs(k - i) <= REACH else 0)

    marginals, total = np.zeros((m, n + 1)), 0
    for path in product(range(n + 1), repeat=m):
        p, at = 1.0, 0
        for j, k in enumerate(path):
            if k:
                p *= (
                    (1 - EMPTY)
                    * weight(at, k)
                    / sum(weight(at, x) for x in range(1, n + 1))
                    * emit[j, k - 1]
                )
                at = k
            else:
                p *= EMPTY * empty[j]
        p *= weight(at, n + 1)
        marginals[range(m), path] += p
        total += p
    return marginals[:, 1:] / total


@pytest.mark.parametrize("shape", [(1, 1), (4, 2), (3, 9)])
def test_forward_backward_equals_a_sum_over_all_paths(shape):
    rng = np.random.default_rng(0)
    emit, empty = (
        rng.exponential(size=shape).astype("f"),
        rng.exponential(size=shape[0]).astype("f"),
    )
    jumps = initial_jumps()
    counts = np.zeros_like(jumps)
    expected = by_enumeration(emit, empty, jumps)
    to_posteriors(emit, empty, jumps, counts)
    np.testing.assert_allclose(emit, expected, rtol=1e-4)
    assert counts.sum() == pytest.approx(expected.sum(), rel=1e-4)


def test_growing_takes_neighbours_then_pairs_of_unlinked_tokens():
    row_of, column_of = np.array([0, 0, -1, -1, -1, 5]), np.array([0, -1, -1, 0, -1, -1])
    queue = np.zeros(12, np.int64)  # which starts with the intersection, 0-0
    count = grow_diag_final_and(row_of, column_of, queue, 1)
    assert [divmod(key, 1 << 32) for key in queue[:count]] == [(0, 0), (0, 1), (5, 5)]
