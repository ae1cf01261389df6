"""P(span | phrase): a softmax over a phrase's candidate spans and its omission."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.arrays import Ids, Lists, Matrix, Table, offsets, runs, sizes, table
from phraseproj_cp.compiled import kernel
from phraseproj_cp.model.pieces import matrix, piece_at
from phraseproj_cp.model.signals import MAX_ENDPOINTS, SIGNALS, SPAN, SPARE_ENDPOINTS, UNIT, signals
from phraseproj_cp.model.span_model import Alignment
from phraseproj_cp.model.weights import PLAUSIBLE, SCORE_UNITS
from phraseproj_cp.solvers.batch import CANDIDATE
from phraseproj_cp.sorting import sort
from phraseproj_cp.units import Units

_ROWS_AT_ONCE = 8_000  # their signals stay in the processor's cache
_NO_SPAN = 0xFFFF  # as a length, it sorts after every span of the same score


class Scores(NamedTuple):
    """For each unit."""

    candidates: Lists
    """Of `CANDIDATE`: every span between its linked and proposed tokens, and none."""
    proposals: Lists
    """The keys of the links that `recover` adds."""

    def take(self, numbers: Ids) -> "Scores":
        return Scores(self.candidates.take(numbers), self.proposals.take(numbers))

    def then(self, more: "Scores") -> "Scores":
        return Scores(self.candidates.then(more.candidates), self.proposals.then(more.proposals))

    def best_spans(self) -> Table:
        """Each unit's best candidate that is a span, or else its only one."""
        starts, listed = self.candidates
        return listed[starts[:-1] + ((listed["end"][starts[:-1]] == 0) & (sizes(starts) > 1))]


class Scorer:
    """Of some units, given their links, each of which must lie within its unit's piece."""

    def __init__(self, alignment: Alignment, units: Units, links: Ids) -> None:
        self._alignment, self._tokens, self._links = alignment, units.tokens, units.links(links)
        tokens, own = self._tokens.starts, self._links.starts
        piece = piece_at(alignment.pieces, units.batch.starts[units.first])
        self.units = table(
            UNIT, len(units), piece=piece, first_token=tokens[:-1], end_token=tokens[1:],
            first_link=own[:-1], end_link=own[1:],
        )  # fmt: skip
        first, width = (np.append(alignment.pieces[name], 0)[piece] for name in "bm")
        self.shift = first - units.batch.translation[units.sentence]
        ends = np.minimum(sizes(tokens) + SPARE_ENDPOINTS, MAX_ENDPOINTS) + sizes(own)
        ends = np.minimum(ends, width)
        self.counts = ends * (ends + 1) // 2 + 1
        """At least the number of each unit's candidates."""

    def leave_unscored(self, numbers: Ids) -> None:
        self.units["piece"][numbers], self.counts[numbers] = -1, 1

    def signals(self) -> Iterator[tuple[slice, Table, Matrix]]:
        """Some units, their spans, and a row of signals for each of those."""
        for some in runs(self.counts, _ROWS_AT_ONCE):
            room = int(self.counts[some].sum())
            spans, out = np.zeros(room, SPAN), np.zeros(room, SIGNALS)
            count = signals(
                self.units[some], self._tokens.items, self._links.items, self._alignment, spans, out
            )
            yield some, spans[:count], out[:count].view(np.float32).reshape(count, -1)

    def scores(self, weights: Matrix, recover: bool, omission_cost: float = 0) -> Scores:
        propose_from = math.log(PLAUSIBLE) if recover else 1.0
        counts = np.zeros((len(self.units), 2), np.int64)
        candidates, proposals = [np.zeros(0, CANDIDATE)], [np.zeros(0, np.int64)]
        for some, spans, values in self.signals():
            listed, proposed = np.empty(len(spans), CANDIDATE), np.empty(len(spans), np.int64)
            _shortlist(
                self.units[some], self.shift[some], self._tokens.items, self._alignment, spans,
                _log_probabilities(spans, values, weights), propose_from,
                round(SCORE_UNITS * omission_cost), listed, proposed, counts[some],
            )  # fmt: skip
            candidates.append(listed[: counts[some, 0].sum()].copy())
            proposals.append(proposed[: counts[some, 1].sum()].copy())
        return Scores(
            Lists(offsets(counts[:, 0]), np.concatenate(candidates)),
            Lists(offsets(counts[:, 1]), np.concatenate(proposals)),
        )


@kernel
def _log_probabilities(spans: Table, values: Matrix, weights: Matrix) -> Table:
    score = np.zeros(len(spans))
    begin, top = 0, -np.inf
    for stop in range(len(spans)):
        for k in range(len(weights)):
            score[stop] += values[stop, k] * weights[k]
        top = max(top, score[stop])
        if spans[stop].end:
            continue
        total = 0.0
        for r in range(begin, stop + 1):
            total += np.exp(score[r] - top)
        top += np.log(total)
        for r in range(begin, stop + 1):
            score[r] -= top
        begin, top = stop + 1, -np.inf
    return score


@kernel
def _shortlist(
    units: Table,
    shift: Ids,
    tokens: Ids,
    seen: Any,
    spans: Table,
    score: Table,
    propose_from: float,
    omission_cost: int,
    listed: Table,
    proposed: Ids,
    counts: Ids,
) -> None:
    """List the spans between usable tokens, with 1000 log P, rounded, in the order of ties.

    A token is usable if it is linked, or ends the best span or one with log P of at least
    `propose_from` (none, above 0). If it is not linked, its likeliest link is proposed.
    """
    widest = 0
    for span in spans:
        widest = max(widest, span.end)
    usable = np.full(widest + 1, -1)  # holds the unit
    ranks = np.empty(len(spans), np.int64)  # loss, length and start, packed so that they sort
    count = proposals = begin = 0
    for stop in range(len(spans)):
        if spans[stop].end:
            continue
        unit = spans[stop].unit
        best = begin
        for r in range(begin, stop):
            if score[r] > score[best]:
                best = r
        for r in range(begin, stop):
            likely = propose_from <= 0 and (r == best or score[r] >= propose_from)
            if likely or spans[r].start_linked:
                usable[spans[r].start] = unit
            if likely or spans[r].end_linked:
                usable[spans[r].end - 1] = unit
        size = 0
        for r in range(begin, stop + 1):
            start, end = np.int64(spans[r].start), np.int64(spans[r].end)
            if r < stop and not usable[start] == usable[end - 1] == unit:
                continue
            loss = -int(np.floor(SCORE_UNITS * score[r] + 0.5))
            if r == stop and r > begin:
                loss += omission_cost
            ranks[size] = loss << 32 | (end - start if end else _NO_SPAN) << 16 | start
            size += 1
            if end == start + 1 and not spans[r].start_linked:
                own = tokens[units[unit].first_token : units[unit].end_token]
                proposed[proposals] = _likeliest_link(own, start, seen, units[unit].piece)
                proposals += 1
                counts[unit, 1] += 1
        sort(ranks[:size])
        for k in range(size):
            length, candidate = ranks[k] >> 16 & 0xFFFF, listed[count + k]
            candidate.start = 0 if length == _NO_SPAN else (ranks[k] & 0xFFFF) + shift[unit]
            candidate.end = 0 if length == _NO_SPAN else candidate.start + length
            candidate.gain = -(ranks[k] >> 32)
        count += size
        counts[unit, 0] = size
        begin = stop + 1


@kernel
def _likeliest_link(tokens: Ids, j: np.int64, seen: Any, number: int) -> int:
    piece = seen.pieces[number]
    forward, backward = matrix(seen.forward, piece), matrix(seen.backward, piece)
    best, most = 0, -1.0
    for token in tokens:
        both = forward[token - piece.a, j] + backward[token - piece.a, j]
        if both > most:
            best, most = token, both
    return best << 32 | piece.b + j
