"""Compiled kernels: the signals of each candidate span, and their softmax.

docs/method.md defines every signal. A row of `rows` is (unit, start, end, whether the first token
is linked, whether the last is); each unit's rows end with one for leaving it out, where end is 0.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from phraseproj_cp.aligners.hmm import Matrix
from phraseproj_cp.aligners.lexicon import Tokens
from phraseproj_cp.scoring.weights import SCORE_UNITS

Rows = NDArray[np.int64]

SIGNALS = (
    "association", "claimed", "anchored", "longer", "shorter", "common_first", "common_last",
    "common_next", "link_hull", "link_cover", "opens",
    "closes", "previous_opens", "next_closes", "similar", "similar_elsewhere", "omitted",
    "omitted_despite_match",
)  # fmt: skip
_WIDTH = len(SIGNALS)

SPARE_ENDPOINTS = 5  # tried beyond the phrase's own length
MAX_ENDPOINTS = 40  # apart from linked tokens, which are always tried


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def signals(
    owner: Rows,
    linked: bytearray,
    forward: Matrix,
    backward: Matrix,
    association: Matrix,
    votes: Matrix,
    similar: Matrix,
    a: Tokens,
    b: Tokens,
    rows: Rows,
    out: Matrix,
) -> int:
    """Fill `rows` and `out`, which start as zeros, and give the number of rows.

    `linked` has a flag for each unit and translation token.
    Sums over a span are differences of prefix sums, so a candidate costs O(phrase length).
    """
    n, m = backward.shape
    totals = np.zeros((2, m))
    for i in range(n):
        for j in range(m):
            totals[0, j] += backward[i, j]
            totals[1, j] += similar[i, j]
    members = np.zeros(n, np.int64)
    covered = np.zeros(n)
    affinity, anchor, vote, appeal = np.zeros(m), np.zeros(m), np.zeros(m), np.zeros(m)
    logs = np.zeros(max(n, m) + 1)
    for k in range(1, len(logs)):
        logs[k] = np.log(k)
    is_linked, ends = np.zeros(m, np.int64), np.zeros(m, np.int64)
    sums = np.zeros((4, m + 1))
    row = 0
    for unit in range(len(linked) // m):
        size = 0
        for i in range(n):
            if owner[i] == unit:
                members[size] = i
                size += 1
        first, last = members[0], members[size - 1]

        match = top_vote = 0.0
        for j in range(m):
            ahead = back = both = lift = soft = 0.0
            vote[j], is_linked[j] = 0, linked[unit * m + j]
            for k in range(size):
                i = members[k]
                ahead += forward[j, i]
                back += backward[i, j]
                both += forward[j, i] * backward[i, j]
                soft += similar[i, j]
                lift = max(lift, association[i, j])
                vote[j] = max(vote[j], votes[i, j])
            affinity[j] = (ahead + min(back, 1.0)) / 2
            appeal[j] = affinity[j] + soft / 2
            match, top_vote = max(match, both), max(top_vote, vote[j])
            sums[0, j + 1] = sums[0, j] + lift
            sums[1, j + 1] = sums[1, j] + min(totals[0, j] - back, 1.0)
            sums[2, j + 1] = sums[2, j] + min(soft, 1.0)
            sums[3, j + 1] = sums[3, j] + min(totals[1, j] - soft, 1.0)

        # Endpoints: every linked token, and those that appeal most or stand beside one that does.
        before = 0.0
        for j in range(m):
            own = appeal[j]
            appeal[j] += 0.1 * max(before, appeal[j + 1] if j + 1 < m else 0.0)
            before = own
        for _ in range(min(m, size + SPARE_ENDPOINTS, MAX_ENDPOINTS)):
            best = 0
            for j in range(m):
                if appeal[j] > appeal[best]:
                    best = j
            appeal[best] = -1.0
        count = 0
        hull_first = hull_last = -1
        for j in range(m):
            if is_linked[j] or appeal[j] < 0:
                ends[count], anchor[count] = j, np.log(affinity[j] + 0.02)
                count += 1
            if vote[j] > top_vote / 2:
                hull_first, hull_last = (j if hull_first < 0 else hull_first), j

        assert row + count * (count + 1) // 2 < len(rows)  # compiled code checks no bounds itself
        for x in range(count):
            u = ends[x]
            cover = 0.0
            for k in range(size):
                covered[k] = 0.0
            for y in range(x, count):
                v = ends[y]
                for k in range(size if is_linked[v] else 0):
                    more = max(0.0, votes[members[k], v] - covered[k])
                    covered[k] += more
                    cover += more
                stretch = logs[v + 1 - u] - logs[size]
                rows[row, 0], rows[row, 1], rows[row, 2] = unit, u, v + 1
                rows[row, 3], rows[row, 4] = is_linked[u], is_linked[v]
                out[row, 0] = sums[0, v + 1] - sums[0, u]
                out[row, 1] = sums[1, v + 1] - sums[1, u]
                out[row, 2] = anchor[x] + anchor[y]
                out[row, 3] = max(stretch, 0.0)
                out[row, 4] = max(-stretch, 0.0)
                out[row, 5] = max(0.0, b[u].common - a[first].common)
                out[row, 6] = max(0.0, b[v].common - a[last].common)
                out[row, 8] = top_vote if u == hull_first and v == hull_last else 0.0
                out[row, 9] = cover
                out[row, 10] = b[u].opens
                out[row, 11] = b[v].closes
                out[row, 14] = sums[2, v + 1] - sums[2, u]
                out[row, 15] = sums[3, v + 1] - sums[3, u]
                if u > 0:
                    out[row, 12] = b[u - 1].opens
                if v + 1 < m:
                    out[row, 7] = b[v + 1].common
                    out[row, 13] = b[v + 1].closes
                row += 1
        rows[row, 0] = unit
        out[row, 16] = 1.0
        out[row, 17] = match
        row += 1
    return row


@njit(cache=True, nogil=True, error_model="numpy")  # type: ignore[untyped-decorator]
def shortlist(rows: Rows, values: Matrix, weights: Matrix, m: int, propose_from: float) -> Rows:
    """The starts, the ends and the scores of spans, a score being 1000 log P, rounded.

    Only spans between usable tokens are listed, as `Problem.scores` orders them. A token is
    usable if it is linked, or ends the best span or one with log P of at least `propose_from`
    (none, above 0).
    """
    score = np.zeros(len(rows))
    usable = np.zeros(m + 1, np.int64)  # holds unit + 1
    ranks = np.empty(len(rows), np.int64)  # loss, length and start, packed so that they sort
    count = begin = 0
    for stop in range(len(rows)):
        for k in range(_WIDTH):
            score[stop] += values[stop, k] * weights[k]
        if rows[stop, 2]:
            continue
        unit = rows[stop, 0]
        best = begin
        for r in range(begin, stop):
            if score[r] > score[best]:
                best = r
        top = max(score[best], score[stop])
        total = 0.0
        for r in range(begin, stop + 1):
            total += np.exp(score[r] - top)
        top += np.log(total)
        for r in range(begin, stop + 1):
            score[r] -= top
        for r in range(begin, stop):
            likely = propose_from <= 0 and (r == best or score[r] >= propose_from)
            if likely or rows[r, 3]:
                usable[rows[r, 1]] = unit + 1
            if likely or rows[r, 4]:
                usable[rows[r, 2] - 1] = unit + 1
        lead = count
        for r in range(begin, stop + 1):
            if r == stop or usable[rows[r, 1]] == usable[rows[r, 2] - 1] == unit + 1:
                loss = -int(np.floor(SCORE_UNITS * score[r] + 0.5))
                ranks[count] = loss << 32 | (rows[r, 2] - rows[r, 1]) << 16 | rows[r, 1]
                count += 1
        ranks[lead : count - 1].sort()
        begin = stop + 1
    listed = np.empty((3, count), np.int64)
    for r in range(count):
        listed[0, r] = ranks[r] & 0xFFFF
        listed[1, r] = listed[0, r] + (ranks[r] >> 16 & 0xFFFF)
        listed[2, r] = -(ranks[r] >> 32)
    return listed
