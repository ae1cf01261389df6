"""Listing each phrase's candidate spans, and working out the signals of `signal_types.py`.

A candidate runs between two *endpoints*: tokens that are linked to the phrase, or appeal to it.
"""

from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.core.kernels.arrays import (
    Doubles,
    Ids,
    Matrix,
    SmallIds,
    Table,
    floats,
    record_type,
)
from phraseproj_cp.core.kernels.compiled import inlined, inner, kernel
from phraseproj_cp.core.kernels.hashing import joint_key
from phraseproj_cp.core.segments import cell_at
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.align.words import Tokens
from phraseproj_cp.model.spans.boundaries import CLOSES, OPENS, Boundaries, edge_odds
from phraseproj_cp.model.spans.signal_types import (
    OF_TOKEN,
    PhraseSignals,
    SpanRows,
    SpanSignals,
    TokenSignals,
    UnitRows,
)

# Sums over the translation's tokens before a position. A span's sum is a difference of two.
_PREFIX_SUMS = record_type(
    *floats(
        "held",
        "claimed",
        "unexplained",
        "similar",
        "backward",
        "letters",
        "brackets",
        "marks",
        "stops",
    )
)
# Sums over all the annotated tokens of a segment, for one translation token.
_COLUMN_TOTALS = record_type(*floats("backward", "similar"))

SPARE_ENDPOINTS = 5  # tried beyond the phrase's own length
MAX_ENDPOINTS = 40  # apart from linked tokens, which are always tried
_NEIGHBOURLY = 0.1  # the share of a token's appeal that those beside it get
_LEAST_AFFINITY = 0.02
_SMOOTHING_LETTERS = 21.0  # added to both sides, so that a short sentence has no extreme ratio
_NATS = 4  # lifts and cosines are divided by this, so that every signal is about 1 or less


class Signals(NamedTuple):
    """The candidates of a part of a scorer's units, with a column for each signal."""

    part: slice
    units: UnitRows
    spans: SpanRows
    of_spans: Matrix
    of_tokens: Matrix
    of_phrases: Matrix


@kernel
def fill_signals(
    units: UnitRows,
    links: Ids,
    alignment: Alignment,
    boundaries: Boundaries,
    spans: SpanRows,
    of_spans: SpanSignals,
    of_tokens: TokenSignals,
    of_phrases: PhraseSignals,
) -> tuple[int, int]:
    """Fill the last four tables, which start as zeros. Gives the numbers of spans and of tokens."""
    widest = 1
    for unit in units:
        if unit.segment >= 0:
            widest = max(widest, alignment.segments[unit.segment].columns, unit.end - unit.start)
    by_column = np.zeros(widest, OF_TOKEN)
    sums = np.zeros(widest + 1, _PREFIX_SUMS)
    totals = np.zeros(widest, _COLUMN_TOTALS)
    appeal = np.zeros(widest)
    is_linked = np.zeros(widest, np.int32)
    endpoints = np.zeros(widest, np.int64)
    token_rows = np.zeros(widest + 2, np.int32)  # in `of_tokens`, of each column from -1 on
    span_count, token_count = 0, 1
    totalled_segment, letter_ratio = -1, 1.0
    for number in range(len(units)):
        unit, of_phrase = units[number], of_phrases[number]
        if unit.segment >= 0:
            segment = alignment.segments[unit.segment]
            columns = segment.columns
            phrase = alignment.annotated[unit.start : unit.end]
            translation = alignment.translation[
                segment.first_column : segment.first_column + columns
            ]
            if totalled_segment != unit.segment:
                totalled_segment = unit.segment
                letter_ratio = _fill_totals(alignment, segment, totals)
            of_phrase.encoded = alignment.encoded[unit.segment]
            _fill_columns(alignment, segment, unit, totals, by_column, sums, of_phrase)
            _set_phrase_signals(phrase, of_phrase)

            is_linked[:columns] = 0
            for link in range(unit.first_link, unit.end_link):
                j = (links[link] & 0xFFFFFFFF) - segment.first_column
                assert 0 <= j < columns  # compiled code checks no bounds itself
                is_linked[j] = 1
            count = _choose_endpoints(
                by_column, translation, of_phrase, len(phrase), is_linked, appeal, endpoints
            )
            assert span_count + count * (count + 1) // 2 < len(spans)

            token_rows[: columns + 2] = 0
            for endpoint in endpoints[:count]:
                for j in range(max(endpoint - 1, 0), min(endpoint + 2, columns)):
                    if not token_rows[j + 1]:
                        token_rows[j + 1] = token_count
                        of_tokens[token_count] = by_column[j]
                        _set_edge_signals(
                            alignment, segment, unit, j, boundaries, of_tokens[token_count]
                        )
                        token_count += 1

            first_span = span_count
            for k in range(count):
                for last in endpoints[k:count]:
                    span, first = spans[span_count], endpoints[k]
                    span.unit, span.start, span.end = number, first, last + 1
                    span.start_linked, span.end_linked = is_linked[first], is_linked[last]
                    span.before, span.first = token_rows[first], token_rows[first + 1]
                    span.last, span.after = token_rows[last + 1], token_rows[last + 2]
                    span_count += 1
            unit_spans, unit_signals = spans[first_span:span_count], of_spans[first_span:span_count]
            _set_span_signals(
                phrase, translation, unit, letter_ratio, sums, unit_spans, unit_signals
            )
            if of_phrase.trust:
                _set_link_hull(by_column[:columns], of_phrase.trust, unit_spans, unit_signals)
        spans[span_count].unit = number
        of_spans[span_count].omitted = 1
        span_count += 1
    return span_count, token_count


@inner
def _fill_totals(alignment: Alignment, segment: Any, totals: Table) -> float:
    """Fill in a segment's `_COLUMN_TOTALS`, and give the ratio of its two sides' letters."""
    annotated_letters = translation_letters = _SMOOTHING_LETTERS
    for j in range(segment.columns):
        totals[j].backward = totals[j].similar = 0
        translation_letters += alignment.translation[segment.first_column + j].letters
    for i in range(segment.rows):
        annotated_letters += alignment.annotated[segment.first_row + i].letters
        for j in range(segment.columns):
            totals[j].backward += alignment.backward[cell_at(segment, i, j)]
            totals[j].similar += alignment.similar[cell_at(segment, i, j)]
    return translation_letters / annotated_letters


@inner
def _fill_columns(
    alignment: Alignment,
    segment: Any,
    unit: Any,
    totals: Table,
    by_column: TokenSignals,
    sums: Table,
    of_phrase: Any,
) -> None:
    """Set the signals that every translation token needs, their prefix sums, and their maxima."""
    for j in range(segment.columns):
        forward = backward = agreed = similar = held = spelt = vote = cosine = np.float32(0)
        for i in range(unit.start - segment.first_row, unit.end - segment.first_row):
            cell = cell_at(segment, i, j)
            forward += alignment.forward[cell]
            backward += alignment.backward[cell]
            agreed += alignment.forward[cell] * alignment.backward[cell]
            similar += alignment.similar[cell]
            held = max(held, alignment.held_out[cell])
            spelt = max(spelt, alignment.spelling[cell])
            vote = max(vote, alignment.votes[cell])
            cosine = max(cosine, alignment.cosine[cell])
        signals = by_column[j]
        signals.forward = forward
        signals.backward = min(backward, 1)
        signals.similar = min(similar, 1)
        signals.held = held / _NATS
        signals.cosine = cosine / _NATS
        signals.claimed = min(totals[j].backward - backward, 1)
        signals.similar_elsewhere = min(totals[j].similar - similar, 1)
        signals.spelt = spelt
        signals.vote = vote

        of_phrase.match = max(of_phrase.match, agreed)
        of_phrase.trust = max(of_phrase.trust, vote)
        of_phrase.best_held = max(of_phrase.best_held, signals.held)
        of_phrase.best_spelt = max(of_phrase.best_spelt, spelt)

        token = alignment.translation[segment.first_column + j]
        before, after = sums[j], sums[j + 1]
        after.held = before.held + signals.held
        after.claimed = before.claimed + signals.claimed
        after.similar = before.similar + signals.similar
        after.unexplained = before.unexplained + max(1 - totals[j].backward, 0)
        after.backward = before.backward + backward
        after.letters = before.letters + token.letters
        after.brackets = before.brackets + token.bracket
        after.marks = before.marks + token.punctuation
        after.stops = before.stops + token.stop


@inner
def _set_phrase_signals(phrase: Tokens, signals: Any) -> None:
    """Set the signals that the phrase's own tokens decide."""
    first, last = phrase[0], phrase[-1]
    signals.bias = 1
    signals.size = np.log(len(phrase))
    signals.first_empty, signals.last_empty = np.log(first.empty), np.log(last.empty)
    signals.first_numeric, signals.last_numeric = first.numeric, last.numeric
    signals.first_bracket, signals.last_bracket = first.bracket, last.bracket
    for token in phrase:
        signals.capitals += token.capital / len(phrase)
        signals.phrase_known += token.known / len(phrase)


@inner
def _choose_endpoints(
    by_column: TokenSignals,
    translation: Tokens,
    of_phrase: Any,
    phrase_size: int,
    is_linked: SmallIds,
    appeal: Doubles,
    endpoints: Ids,
) -> int:
    """Fill `endpoints` with the linked tokens and the most appealing, and give their count."""
    columns = len(translation)
    for j in range(columns):
        signals = by_column[j]
        appeal[j] = (
            signals.forward
            + signals.backward
            + signals.similar
            + signals.spelt / 2
            + signals.held / 4
        ) / 2
        appeal[j] += _NEIGHBOURLY * of_phrase.capitals * translation[j].capitals
    previous = 0.0
    for j in range(columns):
        unaided = appeal[j]
        following = appeal[j + 1] if j + 1 < columns else 0.0
        appeal[j] += _NEIGHBOURLY * max(previous, following)
        previous = unaided
    chosen = -1.0  # in place of an appeal
    for _ in range(min(columns, phrase_size + SPARE_ENDPOINTS, MAX_ENDPOINTS)):
        best = 0
        for j in range(columns):
            if appeal[j] > appeal[best]:
                best = j
        appeal[best] = chosen
    count = 0
    for j in range(columns):
        if is_linked[j] or appeal[j] == chosen:
            endpoints[count] = j
            count += 1
    return count


@inlined
def _link_probability(alignment: Alignment, segment: Any, token: int, column: int) -> float:
    """The mean of the two directions, or 0 if the annotated token is outside the segment."""
    row = token - segment.first_row
    cell = cell_at(segment, row, column)
    is_inside = 0 <= row < segment.rows
    return (alignment.forward[cell] + alignment.backward[cell]) / 2 if is_inside else 0.0


@inner
def _set_edge_signals(
    alignment: Alignment, segment: Any, unit: Any, column: int, boundaries: Boundaries, signals: Any
) -> None:
    """Set the signals that only a token at or beside an endpoint needs."""
    token = alignment.translation[segment.first_column + column]
    signals.present = 1
    signals.anchored = (
        np.log(1 + (signals.forward + signals.backward) / 2 / _LEAST_AFFINITY) / _NATS
    )
    signals.first_word = _link_probability(alignment, segment, unit.start, column)
    signals.last_word = _link_probability(alignment, segment, unit.end - 1, column)
    signals.word_before = _link_probability(alignment, segment, unit.start - 1, column)
    signals.word_after = _link_probability(alignment, segment, unit.end, column)
    signals.common = token.common / 2
    signals.empty = np.log(token.empty)
    signals.punctuation = token.punctuation
    signals.capital = token.capital * (column > 0)
    signals.opens = edge_odds(boundaries, OPENS, token.form)
    signals.closes = edge_odds(boundaries, CLOSES, token.form)
    signals.label_opens = edge_odds(boundaries, joint_key(OPENS, unit.label), token.form)
    signals.label_closes = edge_odds(boundaries, joint_key(CLOSES, unit.label), token.form)
    signals.follows, signals.leads = token.follows, token.leads
    signals.numeric, signals.bracket = token.numeric, token.bracket
    signals.joins, signals.stop = token.joins, token.stop
    unclaimed = token.unspaced * (1 - signals.claimed)
    signals.unit_after = unclaimed * token.after_number
    signals.unit_before = unclaimed * token.before_number
    if column + 1 < segment.columns:
        following = alignment.translation[segment.first_column + column + 1]
        signals.next_follows, signals.next_leads = following.follows, following.leads


@inner
def _set_span_signals(
    phrase: Tokens,
    translation: Tokens,
    unit: Any,
    letter_ratio: float,
    sums: Table,
    spans: SpanRows,
    of_spans: SpanSignals,
) -> None:
    """Set the signals of one phrase's spans, and the `text` keys of the phrase and the spans."""
    phrase_code = phrase_text = capitalised = 0
    letters = brackets = marks = stops = 0.0
    for token in phrase:
        phrase_code = phrase_code * token.shift + token.code
        phrase_text = joint_key(phrase_text, token.form)
        letters += token.letters
        brackets += token.bracket
        marks += token.punctuation
        stops += token.stop
        capitalised += int(token.capital)
    unit.text = phrase_text
    whole = sums[len(translation)]
    span_code = span_text = reached = 0  # these carry over between spans with one start
    for k in range(len(spans)):
        span, signals = spans[k], of_spans[k]
        if not k or span.start != spans[k - 1].start:
            span_code, span_text, reached = 0, 0, span.start
        for token in translation[reached : span.end]:
            span_code = span_code * token.shift + token.code
            span_text = joint_key(span_text, token.form)
        span.text, reached = span_text, span.end

        low, high, size = sums[span.start], sums[span.end], span.end - span.start
        log_tokens = np.log(np.float32(size / len(phrase)))
        log_letters = np.log(
            np.float32((high.letters - low.letters + 3) / (letters * letter_ratio + 3))
        )
        signals.single = size == 1
        signals.longer, signals.shorter = max(log_tokens, 0), max(-log_tokens, 0)
        signals.more_letters, signals.fewer_letters = max(log_letters, 0), max(-log_letters, 0)
        signals.span_held = (high.held - low.held) / len(phrase)
        signals.span_claimed = high.claimed - low.claimed
        signals.unexplained = high.unexplained - low.unexplained
        signals.span_similar = (high.similar - low.similar) / len(phrase)
        signals.missed_backward = whole.backward - high.backward + low.backward
        signals.copy = span_code == phrase_code != 0
        first = translation[span.start]
        abbreviates = size == 1 and first.capitals > 0 and capitalised > 1
        spells_out = len(phrase) == 1 and phrase[0].capitals > 0 and size > 1 and first.capital > 0
        signals.abbreviation = abbreviates or spells_out
        signals.unbalanced = high.brackets - low.brackets != brackets
        signals.more_marks = min(abs(high.marks - low.marks - marks), 2)
        signals.more_stops = min(max(high.stops - low.stops - stops, 0), 2)


@inner
def _set_link_hull(
    by_column: TokenSignals, trust: float, spans: SpanRows, of_spans: SpanSignals
) -> None:
    """Mark the span from the first to the last token that has over half of the best vote."""
    first = last = -1
    for j in range(len(by_column)):
        if by_column[j].vote > trust / 2:
            if first < 0:
                first = j
            last = j
    for k in range(len(spans)):
        is_hull = spans[k].start == first and spans[k].end == last + 1
        of_spans[k].link_hull = trust if is_hull else 0.0
