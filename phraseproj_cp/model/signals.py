"""The signals of each candidate span. docs/method.md defines every one."""

from typing import Any

import numpy as np

from phraseproj_cp.arrays import Ids, Table, row
from phraseproj_cp.compiled import kernel
from phraseproj_cp.model.pieces import matrix
from phraseproj_cp.model.weights import WEIGHTS

SIGNALS = np.dtype([(name, "f4") for name in WEIGHTS])
# Positions count within the piece. A unit's spans end with one for leaving it out, whose end is 0.
SPAN = np.dtype([(name, "i4") for name in ("unit", "start", "end", "start_linked", "end_linked")])
UNIT = row("piece first_token end_token first_link end_link")

SPARE_ENDPOINTS = 5  # tried beyond the phrase's own length
MAX_ENDPOINTS = 40  # apart from linked tokens, which are always tried
_NEIGHBOURLY = 0.1  # the share of a token's appeal that those beside it get
_LEAST_AFFINITY = 0.02


@kernel
def signals(units: Table, tokens: Ids, links: Ids, seen: Any, spans: Table, out: Table) -> int:
    """Fill `spans` and `out`, which start as zeros, and give the number of rows.

    `seen` is the `Alignment`. Sums over a span are differences of prefix sums, so a candidate
    costs O(phrase length).
    """
    widest = 1
    for unit in units:
        if unit.piece >= 0:
            widest = max(widest, seen.pieces[unit.piece].m, unit.end_token - unit.first_token)
    totals, sums = np.zeros((2, widest)), np.zeros((4, widest + 1))
    covered, affinity, anchor = np.zeros(widest), np.zeros(widest), np.zeros(widest)
    vote, appeal = np.zeros(widest), np.zeros(widest)
    is_linked, ends = np.zeros(widest, np.int64), np.zeros(widest, np.int64)
    members = np.zeros(widest, np.int64)
    logs = np.zeros(widest + 1)
    for k in range(1, len(logs)):
        logs[k] = np.log(k)
    at, summed = 0, -1
    for number in range(len(units)):
        unit = units[number]
        if unit.piece < 0:
            spans[at].unit = number
            at += 1
            continue
        piece = seen.pieces[unit.piece]
        m, size = piece.m, unit.end_token - unit.first_token
        forward, backward = matrix(seen.forward, piece), matrix(seen.backward, piece)
        association, votes = matrix(seen.association, piece), matrix(seen.votes, piece)
        similar = matrix(seen.similar, piece)
        b = seen.translation[piece.b : piece.b + m]
        if summed != unit.piece:
            summed = unit.piece
            for j in range(m):
                totals[0, j] = totals[1, j] = 0
            for i in range(piece.n):
                for j in range(m):
                    totals[0, j] += backward[i, j]
                    totals[1, j] += similar[i, j]
        for k in range(size):
            members[k] = tokens[unit.first_token + k] - piece.a
        first, last = (
            seen.annotated[piece.a + members[0]],
            seen.annotated[piece.a + members[size - 1]],
        )

        match = top_vote = 0.0
        for j in range(m):
            ahead = back = both = lift = soft = 0.0
            vote[j] = is_linked[j] = 0
            for k in range(size):
                i = members[k]
                ahead += forward[i, j]
                back += backward[i, j]
                both += forward[i, j] * backward[i, j]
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
        for link in range(unit.first_link, unit.end_link):
            j = (links[link] & 0xFFFFFFFF) - piece.b
            assert 0 <= j < m  # compiled code checks no bounds itself
            is_linked[j] = 1

        # Endpoints: every linked token, and those that appeal most or stand beside one that does.
        before = 0.0
        for j in range(m):
            own = appeal[j]
            appeal[j] += _NEIGHBOURLY * max(before, appeal[j + 1] if j + 1 < m else 0.0)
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
                ends[count], anchor[count] = j, np.log(affinity[j] + _LEAST_AFFINITY)
                count += 1
            if vote[j] > top_vote / 2:
                hull_first, hull_last = (j if hull_first < 0 else hull_first), j

        assert at + count * (count + 1) // 2 < len(spans)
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
                span, f = spans[at], out[at]
                span.unit, span.start, span.end = number, u, v + 1
                span.start_linked, span.end_linked = is_linked[u], is_linked[v]
                f.association = sums[0, v + 1] - sums[0, u]
                f.claimed = sums[1, v + 1] - sums[1, u]
                f.anchored = anchor[x] + anchor[y]
                f.longer = max(stretch, 0.0)
                f.shorter = max(-stretch, 0.0)
                f.common_first = max(0.0, b[u].common - first.common)
                f.common_last = max(0.0, b[v].common - last.common)
                f.link_hull = top_vote if u == hull_first and v == hull_last else 0.0
                f.link_cover = cover
                f.opens = b[u].opens
                f.closes = b[v].closes
                f.similar = sums[2, v + 1] - sums[2, u]
                f.similar_elsewhere = sums[3, v + 1] - sums[3, u]
                if u > 0:
                    f.previous_opens = b[u - 1].opens
                if v + 1 < m:
                    f.common_next = b[v + 1].common
                    f.next_closes = b[v + 1].closes
                at += 1
        spans[at].unit = number
        out[at].omitted = 1.0
        out[at].omitted_despite_match = match
        at += 1
    return at
