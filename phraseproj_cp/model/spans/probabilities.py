"""From a phrase's candidates' signals to their probabilities: the network, and a softmax."""

from functools import cache
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phraseproj_cp.core.kernels import network
from phraseproj_cp.core.kernels.arrays import ArrayOf, Doubles, Floats, Matrix
from phraseproj_cp.core.kernels.compiled import fastmath_kernel, kernel
from phraseproj_cp.core.kernels.network import HIDDEN, add_signals, output_of
from phraseproj_cp.model.spans.signal_types import OF_PHRASE, OF_SPAN, OF_TOKEN, ROLES, SpanRows

MatrixByRole = Annotated[NDArray[np.float32], ArrayOf(np.float32, 3)]

_ROLE_COUNT = len(ROLES)
_BEFORE, _FIRST, _LAST, _AFTER = range(_ROLE_COUNT)


class SpanWeights(NamedTuple):
    of_spans: Matrix
    of_tokens: MatrixByRole
    of_phrases: Matrix
    output: Floats


@cache
def span_weights(for_word_vectors: bool) -> SpanWeights:
    weights = network.fitted()["spans by vectors" if for_word_vectors else "spans"]
    return SpanWeights(
        network.weight_matrix(weights, OF_SPAN),
        network.weight_matrix(weights, OF_TOKEN, _ROLE_COUNT),
        network.weight_matrix(weights, OF_PHRASE),
        np.array(weights["output"], np.float32),
    )


@fastmath_kernel
def network_scores(
    spans: SpanRows,
    of_spans: Matrix,
    of_tokens: Matrix,
    of_phrases: Matrix,
    span_weights: Matrix,
    token_weights: MatrixByRole,
    phrase_weights: Matrix,
    output: Floats,
) -> Doubles:
    """Each span's score. What a token adds in a role is worked out once, for all its spans."""
    scores = np.empty(len(spans))
    hidden = np.empty(HIDDEN, np.float32)
    from_phrase = np.empty(HIDDEN, np.float32)
    from_token = np.empty((_ROLE_COUNT, len(of_tokens), HIDDEN), np.float32)
    for role in range(_ROLE_COUNT):
        weights = token_weights[role]
        for row in range(len(of_tokens)):
            hidden[:] = 0
            add_signals(of_tokens, row, weights, hidden)
            for h in range(len(output)):
                from_token[role, row, h] = hidden[h]
    for row in range(len(spans)):
        span = spans[row]
        if not row or span.unit != spans[row - 1].unit:
            from_phrase[:] = 0
            add_signals(of_phrases, span.unit, phrase_weights, from_phrase)
        before, first, last, after = span.before, span.first, span.last, span.after
        for h in range(len(output)):
            hidden[h] = (
                from_phrase[h]
                + from_token[_BEFORE, before, h]
                + from_token[_FIRST, first, h]
                + from_token[_LAST, last, h]
                + from_token[_AFTER, after, h]
            )
        add_signals(of_spans, row, span_weights, hidden)
        scores[row] = output_of(hidden, output)
    return scores


@kernel
def log_softmax(spans: SpanRows, scores: Doubles) -> Doubles:
    """Turn each unit's scores into log probabilities, in place."""
    first, best = 0, -np.inf
    for last in range(len(spans)):
        best = max(best, scores[last])
        if spans[last].end:  # only a unit's last candidate has the end 0
            continue
        total = 0.0
        for row in range(first, last + 1):
            total += np.exp(scores[row] - best)
        log_total = best + np.log(total)
        for row in range(first, last + 1):
            scores[row] -= log_total
        first, best = last + 1, -np.inf
    return scores
