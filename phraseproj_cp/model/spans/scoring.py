"""P(span | phrase) for the units of a batch, and the shortlist of spans that solvers get."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.core.kernels import network
from phraseproj_cp.core.kernels.arrays import (
    Doubles,
    Ids,
    Lists,
    Table,
    offsets,
    sizes,
    slices_within,
    table,
)
from phraseproj_cp.core.kernels.compiled import inner, kernel
from phraseproj_cp.core.kernels.sorting import sort
from phraseproj_cp.core.segments import field_at, matrix, segment_at
from phraseproj_cp.core.units import Units
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.align.words import word_key
from phraseproj_cp.model.spans.correction_weights import CorrectionWeights, adjusted
from phraseproj_cp.model.spans.model import SpanModel
from phraseproj_cp.model.spans.probabilities import log_softmax, network_scores, span_weights
from phraseproj_cp.model.spans.signal_types import (
    OF_PHRASE,
    OF_SPAN,
    OF_TOKEN,
    SPAN,
    UNIT,
    SpanRows,
    UnitRows,
)
from phraseproj_cp.model.spans.signals import MAX_ENDPOINTS, SPARE_ENDPOINTS, Signals, fill_signals
from phraseproj_cp.solvers.batch import CANDIDATE, Candidates

SCORE_UNITS = 1000  # to one nat
LIKELY_ENOUGH = 0.02  # a span this likely has links proposed for it

_ROWS_AT_ONCE = 4_000  # their signals stay in the processor's cache
_NO_SPAN = 0xFFFF  # as a length, it sorts after every span of the same score
_WORST_LOSS = 1000 * SCORE_UNITS
_LOG_LIKELY_ENOUGH = math.log(LIKELY_ENOUGH)

_label_key = lru_cache(maxsize=1 << 12)(word_key)


class UnitScores(NamedTuple):
    """A list of each kind for each unit."""

    candidates: Lists
    """Of `CANDIDATE`: every span between its linked and proposed tokens, and none."""
    proposals: Lists
    """The keys of the links that `recover` adds."""

    def take(self, numbers: Ids) -> "UnitScores":
        return UnitScores(self.candidates.take(numbers), self.proposals.take(numbers))

    def then(self, more: "UnitScores") -> "UnitScores":
        return UnitScores(
            self.candidates.then(more.candidates), self.proposals.then(more.proposals)
        )

    def best_spans(self) -> Table:
        """Each unit's best candidate that is a span, or else its only one."""
        starts, candidates = self.candidates
        best = starts[:-1]
        takes_second = (candidates["end"][best] == 0) & (sizes(starts) > 1)
        return candidates[best + takes_second]


class _Shortlist(NamedTuple):
    """What `_fill_shortlist` fills. The counts are for each unit."""

    candidates: Candidates
    candidate_counts: Ids
    proposals: Ids
    proposal_counts: Ids


class Scorer:
    """Scores some units, given their links, each of which must lie within its unit's segment."""

    def __init__(self, model: SpanModel, alignment: Alignment, units: Units, links: Ids) -> None:
        self._model = model
        self._alignment = alignment
        self._links = units.links(links)
        batch, link_starts = units.batch, self._links.starts
        starts, ends = batch.starts[units.first_phrase], batch.ends[units.first_phrase]
        segment = segment_at(alignment.segments, starts)
        self.units = table(
            UNIT,
            len(units),
            segment=segment,
            start=starts,
            end=ends,
            first_link=link_starts[:-1],
            end_link=link_starts[1:],
            label=[_label_key(batch.phrases[k].label) for k in units.first_phrase.tolist()],
        )
        first_column = field_at(alignment.segments, "first_column", segment)
        self.shift = first_column - batch.translation[units.sentence]
        """What makes a position in a unit's segment one in its sentence."""
        columns = field_at(alignment.segments, "columns", segment)
        unlinked_endpoints = np.minimum(ends - starts + SPARE_ENDPOINTS, MAX_ENDPOINTS)
        endpoints = np.minimum(unlinked_endpoints + sizes(link_starts), columns)
        self._most_tokens = np.minimum(3 * endpoints, columns)
        self.most_candidates = endpoints * (endpoints + 1) // 2 + 1
        """For each unit, a bound on the number of its candidates."""

    def leave_unscored(self, numbers: Ids) -> None:
        """Give these units no candidate but to be left out."""
        self.units["segment"][numbers] = -1
        self.most_candidates[numbers] = 1

    def signals(self) -> Iterator[Signals]:
        """The candidates and their signals, for a few units at a time."""
        for part in slices_within(self.most_candidates, _ROWS_AT_ONCE):
            units, room = self.units[part], int(self.most_candidates[part].sum())
            spans, of_spans = np.zeros(room, SPAN), np.zeros(room, OF_SPAN)
            of_tokens = np.zeros(self._most_tokens[part].sum() + 1, OF_TOKEN)
            of_phrases = np.zeros(len(units), OF_PHRASE)
            span_count, token_count = fill_signals(
                units,
                self._links.items,
                self._alignment,
                self._model.boundaries,
                spans,
                of_spans,
                of_tokens,
                of_phrases,
            )
            yield Signals(
                part,
                units,
                spans[:span_count],
                network.as_matrix(of_spans[:span_count]),
                network.as_matrix(of_tokens[:token_count]),
                network.as_matrix(of_phrases),
            )

    def log_probabilities(self, signals: Signals, weights: CorrectionWeights | None) -> Doubles:
        """log P(span | phrase) of each candidate."""
        scores = network_scores(
            signals.spans,
            signals.of_spans,
            signals.of_tokens,
            signals.of_phrases,
            *span_weights(self._alignment.static),
        )
        if weights:
            scores = adjusted(scores, weights, self._model.cues, signals, self._alignment)
        return log_softmax(signals.spans, scores)

    def scores(self, recover: bool, omission_costs: Doubles) -> UnitScores:
        """Each unit's shortlist. `omission_costs` are in nats, on top of -log P(no span)."""
        costs = np.round(SCORE_UNITS * omission_costs).astype(np.int64)
        candidate_counts, proposal_counts = np.zeros((2, len(self.units)), np.int64)
        candidates, proposals = [np.zeros(0, CANDIDATE)], [np.zeros(0, np.int64)]
        for signals in self.signals():
            part, room = signals.part, len(signals.spans)
            log_p = self.log_probabilities(signals, self._model.correction_weights)
            filled = _Shortlist(
                np.empty(room, CANDIDATE),
                candidate_counts[part],
                np.empty(room, np.int64),
                proposal_counts[part],
            )
            _fill_shortlist(
                signals.units,
                self.shift[part],
                costs[part],
                self._alignment,
                signals.spans,
                log_p,
                recover,
                filled,
            )
            candidates.append(filled.candidates[: filled.candidate_counts.sum()].copy())
            proposals.append(filled.proposals[: filled.proposal_counts.sum()].copy())
        return UnitScores(
            Lists(offsets(candidate_counts), np.concatenate(candidates)),
            Lists(offsets(proposal_counts), np.concatenate(proposals)),
        )


@kernel
def _fill_shortlist(
    units: UnitRows,
    shifts: Ids,
    omission_costs: Ids,
    alignment: Alignment,
    spans: SpanRows,
    log_p: Doubles,
    recover: bool,
    shortlist: _Shortlist,
) -> None:
    """List each unit's spans between usable tokens, with their rounded scores, the best first.

    A token is usable if it is linked. With `recover`, so is an end of the best span or of one that
    is likely enough, and its likeliest link is then proposed.
    """
    widest = 0
    for span in spans:
        widest = max(widest, span.end)
    usable_by = np.full(widest + 1, -1)  # the last unit that could use each token
    ranks = np.empty(len(spans), np.int64)  # loss, length and start, packed so that they sort
    candidate_count = proposal_count = first = 0
    for omission in range(len(spans)):
        if spans[omission].end:  # a unit's spans run from `first` to its omission, whose end is 0
            continue
        unit = spans[omission].unit
        best = first
        for row in range(first, omission):
            if log_p[row] > log_p[best]:
                best = row
        for row in range(first, omission):
            is_likely = recover and (row == best or log_p[row] >= _LOG_LIKELY_ENOUGH)
            if is_likely or spans[row].start_linked:
                usable_by[spans[row].start] = unit
            if is_likely or spans[row].end_linked:
                usable_by[spans[row].end - 1] = unit

        size = 0
        for row in range(first, omission + 1):
            start, end = np.int64(spans[row].start), np.int64(spans[row].end)
            if row < omission and not usable_by[start] == usable_by[end - 1] == unit:
                continue
            loss = -int(np.floor(SCORE_UNITS * log_p[row] + 0.5))
            if first < row == omission:
                loss += omission_costs[unit]
            length = end - start if end else _NO_SPAN
            ranks[size] = min(loss, _WORST_LOSS) << 32 | length << 16 | start
            size += 1
            if length == 1 and not spans[row].start_linked:
                shortlist.proposals[proposal_count] = _likeliest_link(units[unit], start, alignment)
                shortlist.proposal_counts[unit] += 1
                proposal_count += 1

        sort(ranks[:size])
        for rank in ranks[:size]:
            loss, length, start = rank >> 32, rank >> 16 & 0xFFFF, rank & 0xFFFF
            candidate = shortlist.candidates[candidate_count]
            candidate.start = 0 if length == _NO_SPAN else start + shifts[unit]
            candidate.end = 0 if length == _NO_SPAN else candidate.start + length
            candidate.gain = -loss
            candidate_count += 1
        shortlist.candidate_counts[unit] = size
        first = omission + 1


@inner
def _likeliest_link(unit: Any, column: np.int64, alignment: Alignment) -> int:
    """The key of the likeliest link between the unit's tokens and a column of its segment."""
    segment = alignment.segments[unit.segment]
    forward, backward = matrix(alignment.forward, segment), matrix(alignment.backward, segment)
    best_token, best_sum = 0, -1.0
    for token in range(unit.start, unit.end):
        row = token - segment.first_row
        both = forward[row, column] + backward[row, column]
        if both > best_sum:
            best_token, best_sum = token, both
    return best_token << 32 | (segment.first_column + column)
