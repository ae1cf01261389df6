"""P(span | phrase): a softmax over a phrase's candidate spans and its omission."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.align.aligner import Alignment
from phraseproj_cp.align.words import key
from phraseproj_cp.data.pieces import matrix, piece_at
from phraseproj_cp.data.units import Units
from phraseproj_cp.kernels import network
from phraseproj_cp.kernels.arrays import (
    Doubles,
    Ids,
    Lists,
    Matrix,
    Table,
    offsets,
    runs,
    sizes,
    table,
)
from phraseproj_cp.kernels.compiled import inner, kernel
from phraseproj_cp.kernels.network import HIDDEN, add_signals, output_of
from phraseproj_cp.kernels.sorting import sort
from phraseproj_cp.solvers.batch import CANDIDATE
from phraseproj_cp.spans.lessons import Lessons, taught
from phraseproj_cp.spans.model import SpanModel
from phraseproj_cp.spans.signals import (
    MAX_ENDPOINTS,
    OF_PHRASE,
    OF_SPAN,
    OF_TOKEN,
    SPAN,
    SPARE_ENDPOINTS,
    UNIT,
    Signals,
    signals,
)

SCORE_UNITS = 1000  # to one nat
LIKELY_ENOUGH = 0.02  # a span this likely has links proposed for it

_ROWS_AT_ONCE = 4_000  # their signals stay in the processor's cache
_NO_SPAN = 0xFFFF  # as a length, it sorts after every span of the same score
_WORST = 1000 * SCORE_UNITS

_label_key = lru_cache(maxsize=1 << 12)(key)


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
    """Of some phrases, given their links, each of which must lie within its phrase's piece."""

    def __init__(self, model: SpanModel, alignment: Alignment, units: Units, links: Ids) -> None:
        self._model, self._alignment, self._links = model, alignment, units.links(links)
        batch, own = units.batch, self._links.starts
        starts, ends = batch.starts[units.first], batch.ends[units.first]
        piece = piece_at(alignment.pieces, starts)
        labels = [_label_key(batch.phrases[k][2]) for k in units.first.tolist()]
        self.units = table(
            UNIT, len(units), piece=piece, start=starts, end=ends, first_link=own[:-1],
            end_link=own[1:], label=labels,
        )  # fmt: skip
        first, width = (np.append(alignment.pieces[name], 0)[piece] for name in "bm")
        self.shift = first - batch.translation[units.sentence]
        tried = np.minimum(ends - starts + SPARE_ENDPOINTS, MAX_ENDPOINTS) + sizes(own)
        tried = np.minimum(tried, width)
        self._tokens = np.minimum(3 * tried, width)
        self.counts = tried * (tried + 1) // 2 + 1
        """At least the number of each unit's candidates."""

    def leave_unscored(self, numbers: Ids) -> None:
        self.units["piece"][numbers], self.counts[numbers] = -1, 1

    def signals(self) -> Iterator[Signals]:
        for some in runs(self.counts, _ROWS_AT_ONCE):
            units, room = self.units[some], int(self.counts[some].sum())
            spans, of_spans = np.zeros(room, SPAN), np.zeros(room, OF_SPAN)
            of_tokens = np.zeros(self._tokens[some].sum() + 1, OF_TOKEN)
            of_phrases = np.zeros(len(units), OF_PHRASE)
            count, tokens = signals(
                units, self._links.items, self._alignment, self._model.habits, spans, of_spans,
                of_tokens, of_phrases,
            )  # fmt: skip
            values = map(network.columns, (of_spans[:count], of_tokens[:tokens], of_phrases))
            yield Signals(some, units, spans[:count], *values)

    def log_probabilities(self, found: Signals, lessons: Lessons | None) -> Doubles:
        layers = _layers("spans by vectors" if self._alignment.static else "spans")
        score = _network(found.spans, found.of_spans, found.of_tokens, found.of_phrases, *layers)
        if lessons:
            score = taught(lessons, self._model.cues, found, self._alignment, score)
        return _normalised(found.spans, score)

    def scores(self, recover: bool, omission_costs: Doubles) -> Scores:
        """`omission_costs` are in nats, for each unit, on top of -log P(no span)."""
        propose_from = math.log(LIKELY_ENOUGH) if recover else 1.0
        costs = np.round(SCORE_UNITS * omission_costs).astype(np.int64)
        counts = np.zeros((len(self.units), 2), np.int64)
        candidates, proposals = [np.zeros(0, CANDIDATE)], [np.zeros(0, np.int64)]
        for found in self.signals():
            some, spans = found.some, found.spans
            listed, proposed = np.empty(len(spans), CANDIDATE), np.empty(len(spans), np.int64)
            _shortlist(
                found.units, self.shift[some], self._alignment, spans,
                self.log_probabilities(found, self._model.lessons), propose_from,
                costs[some], listed, proposed, counts[some],
            )  # fmt: skip
            candidates.append(listed[: counts[some, 0].sum()].copy())
            proposals.append(proposed[: counts[some, 1].sum()].copy())
        return Scores(
            Lists(offsets(counts[:, 0]), np.concatenate(candidates)),
            Lists(offsets(counts[:, 1]), np.concatenate(proposals)),
        )


@cache
def _layers(name: str) -> list[Matrix]:
    weights = network.fitted()[name]
    layers = [network.rows(weights, kind) for kind in (OF_SPAN, OF_TOKEN, OF_PHRASE)]
    return [*layers, np.array(weights["output"], np.float32)]


@partial(kernel, fastmath=True)
def _network(
    spans: Table,
    of_spans: Matrix,
    of_tokens: Matrix,
    of_phrases: Matrix,
    span_weights: Matrix,
    token_weights: Matrix,
    phrase_weights: Matrix,
    output: Matrix,
) -> Doubles:
    """What a token adds in a role is worked out once, for all the spans that share it."""
    score, hidden = np.empty(len(spans)), np.empty(HIDDEN, np.float32)
    phrase, roles = np.empty(HIDDEN, np.float32), np.empty((4, len(of_tokens), HIDDEN), np.float32)
    for role in range(4):
        weights = token_weights[role]
        for row in range(len(of_tokens)):
            hidden[:] = 0
            add_signals(of_tokens, row, weights, hidden)
            for h in range(len(output)):
                roles[role, row, h] = hidden[h]
    for r in range(len(spans)):
        span = spans[r]
        if not r or span.unit != spans[r - 1].unit:
            phrase[:] = 0
            add_signals(of_phrases, span.unit, phrase_weights, phrase)
        a, b, c, d = span.before, span.first, span.last, span.after
        for h in range(len(output)):
            hidden[h] = (
                phrase[h] + roles[0, a, h] + roles[1, b, h] + roles[2, c, h] + roles[3, d, h]
            )
        add_signals(of_spans, r, span_weights, hidden)
        score[r] = output_of(hidden, output)
    return score


@kernel
def _normalised(spans: Table, score: Doubles) -> Doubles:
    begin, top = 0, -np.inf
    for stop in range(len(spans)):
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
    seen: Any,
    spans: Table,
    score: Table,
    propose_from: float,
    omission_cost: Ids,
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
                loss += omission_cost[unit]
            ranks[size] = min(loss, _WORST) << 32 | (end - start if end else _NO_SPAN) << 16 | start
            size += 1
            if end == start + 1 and not spans[r].start_linked:
                proposed[proposals] = _likeliest_link(units[unit], start, seen)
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


@inner
def _likeliest_link(unit: Any, j: np.int64, seen: Any) -> int:
    piece = seen.pieces[unit.piece]
    forward, backward = matrix(seen.forward, piece), matrix(seen.backward, piece)
    best, most = 0, -1.0
    for token in range(unit.start, unit.end):
        both = forward[token - piece.a, j] + backward[token - piece.a, j]
        if both > most:
            best, most = token, both
    return best << 32 | piece.b + j
