"""Which phrase each corrected span belongs to."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.pieces import matrices
from phraseproj_cp.data.sentence import Phrase, Sentence, Span
from phraseproj_cp.formats.record import ANCHORS
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids

# Of a span's strength with a phrase, which is about 1 where each word has its link.
_UNRELATED = 0.02  # below it, they share nothing but their label
_RELATED = 0.2  # above it, the span is the phrase's even under another label


class Corrected(NamedTuple):
    known: Flags
    """For each phrase of the batch."""
    spans: Ids
    spare: dict[int, list[Phrase]]
    """For each sentence that is corrected whole or has spans added: those with no phrase."""
    labels: dict[int, dict[int, str]]
    """For each sentence, by the index of the phrase, the labels that are changed."""
    marks: dict[int, dict[int, int]]
    """For each whole one, the index of each of its spans among the phrases and then the spare."""


def corrected_spans(batch: Batch, seen: Any) -> Corrected:
    """`seen` is the `Alignment`, if there is one."""
    known, spans = np.zeros(len(batch.phrases), np.bool_), np.zeros((len(batch.phrases), 2), int)
    found = Corrected(known, spans, {}, {}, {})
    for number, sentence in enumerate(batch.sentences):
        if (correction := sentence._context.correction) is None:
            continue
        first, end = batch.first_phrase[number : number + 2]
        given = correction.spans
        found.labels[number] = dict(correction.labels)
        if correction.added:
            found.spare[number] = [*correction.added]
        if (whole := correction.whole) is not None:
            known[first:end] = True
            if any(mark.nodes for mark in whole):
                given, found.spare[number] = _by_nodes(sentence, whole)
            else:
                pairs = _by_label(sentence, whole, _strengths(batch, number, seen))
                given, own = {k: whole[m][:2] for m, k in pairs.items()}, sentence.phrases
                left = [m for m in range(len(whole)) if m not in pairs]
                found.spare[number] = [whole[m] for m in left]
                found.marks[number] = pairs | {m: k for k, m in enumerate(left, len(own))}
                changed = ((k, whole[m].label) for m, k in pairs.items())
                found.labels[number] = {k: label for k, label in changed if label != own[k].label}
        for k, span in given.items():
            if first + k < end:  # or else it is an unaligned node, and those are not looked for
                known[first + k], spans[first + k] = True, span or (0, 0)
    return found


def _by_nodes(
    sentence: Sentence, marks: list[Phrase]
) -> tuple[dict[int, Span | None], list[Phrase]]:
    free = {(mark.label, node): mark[:2] for mark in marks for node in mark.nodes}
    given: dict[int, Span | None] = {}
    for k, (_, _, label, nodes) in enumerate(sentence.phrases):
        places = {free.get((label, node)) for node in nodes}
        if len(places) == 1 and (span := places.pop()):
            given[k] = span
            for node in nodes:
                free.pop((label, node), None)
    left = [m._replace(nodes=tuple(n for n in m.nodes if (m.label, n) in free)) for m in marks]
    return given, [mark for mark in left if mark.nodes]


def _by_label(sentence: Sentence, marks: list[Phrase], strengths: Doubles) -> dict[int, int]:
    """Each mark's phrase, by the best total strength: of its own label, or else of another."""
    from scipy.optimize import linear_sum_assignment

    (n, m), phrases = strengths.shape, sentence.phrases
    layered = any(mark.layer for mark in marks)
    fit, order, same, near = np.zeros((4, len(marks), len(phrases)))
    for (row, mark), (column, p) in product(enumerate(marks), enumerate(phrases)):
        total = strengths[p.start : p.end, mark.start : mark.end].sum()
        fit[row, column] = total / (p.end - p.start + mark.end - mark.start)
        order[row, column] = 0.01 * (p.start / n - mark.start / m) ** 2  # which breaks ties
        near[row, column] = p.layer != ANCHORS and (not layered or p.layer == mark.layer)
        same[row, column] = near[row, column] and p.label == mark.label

    def best(allowed: Flags, worth: Doubles) -> dict[int, int]:
        rows, columns = linear_sum_assignment(np.where(allowed, worth, 0), maximize=True)
        return {int(r): int(c) for r, c in zip(rows, columns) if allowed[r, c]}

    pairs = {r: c for r, c in best(same > 0, 10 + fit - order).items() if fit[r, c] > _UNRELATED}
    free = (same > 0) | (near * fit > _RELATED)
    free[[*pairs], :] = free[:, [*pairs.values()]] = False
    return pairs | best(free, fit + _RELATED / 2 * same - order)


def _strengths(batch: Batch, number: int, seen: Any) -> Doubles:
    sentence = batch.sentences[number]
    found = np.zeros((len(sentence.tokens), len(sentence.translation)))
    for links in sentence.link_sets:
        for link in links:
            found[link] += 1 / len(sentence.link_sets)
    if seen:
        pieces = seen.pieces[seen.pieces["sentence"] == number]
        both = zip(matrices(pieces, seen.forward), matrices(pieces, seen.backward))
        for (_, a, n, b, m, _), (forward, backward) in zip(pieces.tolist(), both):
            i, j = a - batch.annotated[number], b - batch.translation[number]
            found[i : i + n, j : j + m] += forward + backward
    return found
