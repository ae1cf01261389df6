"""Cutting a long record into segments that correspond, such as its sentences.

The annotated side is first divided into *stretches*, at the *bounds* where it may be cut. The
search then finds where the translation is cut for each bound, or passes the bound over.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels.arrays import Doubles, Flags, Floats, Ids, Matrix, offsets, sizes
from phraseproj_cp.core.kernels.compiled import kernel
from phraseproj_cp.core.segments import (
    SEGMENT,
    Segment,
    Segments,
    each_segment,
    matrices,
    segments_of,
    whole_sentences,
    with_cells_renumbered,
)
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.model.align.words import Sides, Tokens, sentence_ends

LONG = 50  # annotated tokens
_SHORTEST_STRETCH = 3  # tokens
_LONGEST_STRETCH = 120
_MOST_JOINED = 4  # stretches in one segment, where the translator has joined or reordered them
_BAND = 80  # tokens either side of a cut's expected place, plus a tenth of the translation
_SLACK = 6  # tokens that two segments share, at a cut that is not at the end of a sentence

# Prices, in nats.
_JOINING = 1.5
_CUT_AT_MARK = 6.0
_CUT_IN_CLAUSE = 10.0
_CUT_WITHOUT_STOPS = 1.0
_WORST_LENGTH = 12.0

LinkOdds = Callable[[Segments], Floats]  # the odds of a link in each cell of any segments


class _Bounds(NamedTuple):
    """For each place at which the annotated side may be cut."""

    token: Ids
    expected_letters: Doubles
    """How many of the translation's letters are expected before the cut."""
    earliest: Ids
    """The first translation position that is tried for the cut."""
    latest: Ids


def is_long(batch: Batch) -> Flags:
    """The sentences that are worth cutting. An unaligned node may belong anywhere, so not those."""
    return (sizes(batch.annotated) > LONG) & (batch.added == 0)


def cut(
    batch: Batch, wanted: Flags, to_be_cut: Flags, sides: Sides, link_odds: LinkOdds
) -> Segments:
    """The segments of the wanted sentences."""
    uncut = whole_sentences(batch, wanted)
    if not to_be_cut[uncut["sentence"]].any():
        return uncut
    segments: list[Segment] = []
    for whole in each_segment(uncut):
        if to_be_cut[whole.sentence]:
            segments += _cut_sentence(batch.sentences[whole.sentence], whole, sides, link_odds)
        else:
            segments.append(whole)
    return with_cells_renumbered(np.array(segments, SEGMENT))


def _cut_sentence(
    sentence: Sentence, whole: Segment, sides: Sides, link_odds: LinkOdds
) -> Iterator[Segment]:
    """The segments of one long sentence. Their `first_cell` is yet to be set."""
    annotated_stops = set(sentence_ends(sentence.tokens))
    bound_tokens = _bound_tokens(sentence, annotated_stops)
    if len(bound_tokens) == 2:
        yield whole
        return
    annotated = sides.annotated[whole.first_row : whole.first_row + whole.rows]
    translation = sides.translation[whole.first_column : whole.first_column + whole.columns]
    letters_before = _letters_before(translation).astype(float)
    bounds = _bounds(np.array(bound_tokens), annotated, letters_before)
    translation_stops = sentence_ends(sentence.translation, by_case=False)
    prices = _cut_prices(translation, translation_stops, len(annotated_stops))
    positions = _best_cuts(_stretch_odds(whole, bounds, link_odds), bounds, letters_before, prices)
    cuts = [(token, at) for token, at in zip(bound_tokens, positions.tolist()) if at >= 0]

    def slack(token: int, position: int) -> int:
        return 0 if token in annotated_stops and position in translation_stops else _SLACK

    for (top, left), (bottom, right) in pairwise(cuts or [(0, 0), (whole.rows, whole.columns)]):
        left = max(left - slack(top, left), 0)
        right = min(right + slack(bottom, right), whole.columns)
        yield whole._replace(
            first_row=whole.first_row + top,
            rows=bottom - top,
            first_column=whole.first_column + left,
            columns=right - left,
        )


def _bound_tokens(sentence: Sentence, stops: set[int]) -> list[int]:
    """Where the annotated side may be cut: at its stops, within long runs, and in no phrase."""
    size = len(sentence.tokens)
    is_in_phrase = np.zeros(size + 1, np.bool_)
    for phrase in sentence.phrases:
        is_in_phrase[phrase.start + 1 : phrase.end] = True
    bounds = [0]
    for start, end in pairwise([0, *sorted(stops), size]):
        forced = (
            range(start + LONG, end - LONG // 2, LONG) if end - start > _LONGEST_STRETCH else ()
        )
        for token in (*forced, end):
            leaves_room = bounds[-1] + _SHORTEST_STRETCH <= token <= size - _SHORTEST_STRETCH
            if leaves_room and not is_in_phrase[token]:
                bounds.append(token)
    return [*bounds, size]


def _letters_before(tokens: Tokens) -> Ids:
    """The length of the text before each token, with a space after each."""
    return offsets(tokens["letters"].astype(int) + 1)


def _bounds(tokens: Ids, annotated: Tokens, translation_letters: Doubles) -> _Bounds:
    """The band in which each cut is looked for, round where the two sides' lengths put it."""
    annotated_letters = _letters_before(annotated)[tokens]
    expected = annotated_letters * (translation_letters[-1] / annotated_letters[-1])
    size = len(translation_letters) - 1
    middle, band = translation_letters.searchsorted(expected), _BAND + size // 10
    return _Bounds(
        tokens, expected, np.clip(middle - band, 0, size - 1), np.minimum(middle + band, size)
    )


def _stretch_odds(whole: Segment, bounds: _Bounds, link_odds: LinkOdds) -> Matrix:
    """For each stretch and translation token, the sum of the odds of their links."""
    bands = segments_of(
        sentence=np.full(len(bounds.token) - 1, whole.sentence),
        first_row=whole.first_row + bounds.token[:-1],
        rows=sizes(bounds.token),
        first_column=whole.first_column + bounds.earliest[:-1],
        columns=bounds.latest[1:] - bounds.earliest[:-1],
    )
    odds = np.zeros((len(bands), whole.columns), np.float32)
    for row, first, cells in zip(odds, bounds.earliest, matrices(bands, link_odds(bands))):
        row[first : first + cells.shape[1]] = cells.sum(axis=0)
    return odds


def _cut_prices(translation: Tokens, stops: Sequence[int], annotated_stop_count: int) -> Doubles:
    """The price of a cut before each token. Some languages, such as Thai, mark no stops."""
    prices = np.append(0, np.where(translation["punctuation"], _CUT_AT_MARK, _CUT_IN_CLAUSE))
    if 2 * len(stops) < annotated_stop_count or not annotated_stop_count:
        prices[:] = _CUT_WITHOUT_STOPS
    prices[[*stops, -1]] = 0
    return prices


@kernel
def _best_cuts(odds: Matrix, bounds: _Bounds, letters_before: Doubles, prices: Doubles) -> Ids:
    """For each bound, where the translation is cut, or -1 if the best cuts pass it over.

    best[bound, end] = max over earlier bounds and start < end of best[earlier, start]
        + Σ log(mean odds of a token of start..end with the stretches between the bounds)
        - misfit of the two lengths (after Gale and Church, 1993) - prices
    """
    stretches, size = odds.shape
    tokens, expected_letters, earliest, latest = bounds
    best = np.full((stretches + 1, size + 1), -np.inf)
    came_from = np.zeros((stretches + 1, size + 1), np.int64)  # a bound and a position, packed
    summed_odds, gain_before = np.zeros(size), np.zeros(size + 1)
    best[0, 0] = 0
    for bound in range(1, stretches + 1):
        summed_odds[:] = 0
        for earlier in range(bound - 1, max(bound - _MOST_JOINED, 0) - 1, -1):
            token_count = tokens[bound] - tokens[earlier]
            gain_before[earliest[earlier]] = 0
            for j in range(earliest[earlier], latest[bound]):
                summed_odds[j] += odds[earlier, j]
                gain_before[j + 1] = gain_before[j] + np.log(0.5 + summed_odds[j] / token_count)
            length = expected_letters[bound] - expected_letters[earlier]
            twice_variance = 2 * (6 * length + (0.1 * length) ** 2)
            for start in range(earliest[earlier], latest[earlier] + 1):
                if best[earlier, start] == -np.inf:
                    continue
                before = (
                    best[earlier, start] - gain_before[start] - _JOINING * (bound - earlier - 1)
                )
                for end in range(max(start + 1, earliest[bound]), latest[bound] + 1):
                    excess = letters_before[end] - letters_before[start] - length
                    if excess > 3 * length + 100:
                        break
                    misfit = min(excess**2 / twice_variance, _WORST_LENGTH)
                    value = before + gain_before[end] - prices[end] - misfit
                    if value > best[bound, end]:
                        best[bound, end] = value
                        came_from[bound, end] = earlier << 32 | start
    cuts = np.full(stretches + 1, -1)
    bound, end = stretches, size
    while best[stretches, size] > -np.inf and cuts[0] < 0:
        cuts[bound] = end
        bound, end = divmod(int(came_from[bound, end]), 1 << 32)
    return cuts
