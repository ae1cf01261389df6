"""Which phrase each corrected span belongs to."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.pieces import matrices
from phraseproj_cp.data.sentence import Phrase, Sentence, Span
from phraseproj_cp.kernels.arrays import Doubles, Flags, Ids


class Corrected(NamedTuple):
    known: Flags
    """For each phrase of the batch."""
    spans: Ids
    spare: dict[int, list[Phrase]]
    """For each sentence that is corrected whole, the spans for which it has no phrase."""


def corrected_spans(batch: Batch, seen: Any) -> Corrected:
    """`seen` is the `Alignment`, if there is one."""
    known, spans = np.zeros(len(batch.phrases), np.bool_), np.zeros((len(batch.phrases), 2), int)
    spare = {}
    for number, sentence in enumerate(batch.sentences):
        if (correction := sentence._context.correction) is None:
            continue
        first, end = batch.first_phrase[number : number + 2]
        given = correction.spans
        if correction.whole is not None:
            known[first:end] = True
            if any(mark.nodes for mark in correction.whole):
                given, spare[number] = _by_nodes(sentence, correction.whole)
            else:
                pairs = dict(_by_label(sentence, correction.whole, _strengths(batch, number, seen)))
                given = {k: correction.whole[m][:2] for m, k in pairs.items()}
                spare[number] = [mark for m, mark in enumerate(correction.whole) if m not in pairs]
        for k, span in given.items():
            if first + k < end:  # or else it is an unaligned node, and those are not looked for
                known[first + k], spans[first + k] = True, span or (0, 0)
    return Corrected(known, spans, spare)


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


def _by_label(
    sentence: Sentence, marks: list[Phrase], strengths: Doubles
) -> Iterator[tuple[int, int]]:
    """Pairs of a mark and a phrase, with the best total strength. Word order breaks ties."""
    from scipy.optimize import linear_sum_assignment

    n, m = strengths.shape
    layered = any(mark.layer for mark in marks)
    groups: dict[tuple[str, str], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, listed in enumerate((marks, sentence.phrases)):
        for k, phrase in enumerate(listed):
            groups[phrase.label, phrase.layer * layered][side].append(k)
    for own_marks, own_phrases in groups.values():
        fit = [
            strengths[p.start : p.end, mark.start : mark.end].sum()
            / (p.end - p.start + mark.end - mark.start)
            - 0.01 * (p.start / n - mark.start / m) ** 2
            for mark in map(marks.__getitem__, own_marks)
            for p in map(sentence.phrases.__getitem__, own_phrases)
        ]
        table = np.reshape(fit, (len(own_marks), len(own_phrases)))
        for row, column in zip(*linear_sum_assignment(table, maximize=True)):
            yield own_marks[row], own_phrases[column]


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
