"""Which phrase each corrected span belongs to. A *mark* is a span that a corrector has given."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.kernels.arrays import Doubles, Flags
from phraseproj_cp.core.segments import each_segment, matrices
from phraseproj_cp.core.sentence import Phrase, Sentence, Span
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.solvers.batch import PLACE, Places

# Of a mark's fit with a phrase, which is about 1 where each word has its link.
_UNRELATED = 0.02  # below it, they share nothing but their label
_RELATED = 0.2  # above it, the mark is the phrase's even under another label
_PAIR_WORTH = 10  # more than any fit, so that as many marks as possible get a phrase


class Corrected(NamedTuple):
    """The corrections of a batch. The dictionaries go by the number of the sentence."""

    is_known: Flags
    """For each phrase, whether a correction gives its span, or gives it none."""
    spans: Places
    without_phrase: dict[int, list[Phrase]]
    """The marks that have no phrase, for each sentence that is corrected whole or has some."""
    new_labels: dict[int, dict[int, str]]
    """The changed labels by the index of the phrase, for each corrected sentence."""
    mark_indexes: dict[int, dict[int, int]]
    """For a whole correction, each mark's index among the phrases and then `without_phrase`."""


def corrected_spans(batch: Batch, alignment: Alignment | None) -> Corrected:
    count = len(batch.phrases)
    corrected = Corrected(np.zeros(count, np.bool_), np.zeros(count, PLACE), {}, {}, {})
    for number, sentence in enumerate(batch.sentences):
        correction = sentence.context.correction
        if correction is None:
            continue
        first, end = batch.first_phrase[number : number + 2]
        spans, marks = correction.spans, correction.whole
        corrected.new_labels[number] = dict(correction.labels)
        if correction.added:
            corrected.without_phrase[number] = list(correction.added)
        if marks is not None:
            corrected.is_known[first:end] = True
            if any(mark.nodes for mark in marks):
                spans, corrected.without_phrase[number] = _pair_by_nodes(sentence, marks)
            else:
                phrase_of = _pair_by_label(sentence, marks, _strengths(batch, number, alignment))
                spans = {phrase: marks[mark].place for mark, phrase in phrase_of.items()}
                _enter_pairs(corrected, number, sentence.phrases, marks, phrase_of)
        for index, span in spans.items():
            if first + index < end:  # or else it is an unaligned node, and those are not looked for
                corrected.is_known[first + index] = True
                corrected.spans[first + index] = span or (0, 0)
    return corrected


def _enter_pairs(
    corrected: Corrected,
    number: int,
    phrases: Sequence[Phrase],
    marks: list[Phrase],
    phrase_of: dict[int, int],
) -> None:
    """Enter a sentence's unpaired marks, and the labels that its paired ones change."""
    unpaired = [mark for mark in range(len(marks)) if mark not in phrase_of]
    corrected.without_phrase[number] = [marks[mark] for mark in unpaired]
    after_phrases = {mark: index for index, mark in enumerate(unpaired, len(phrases))}
    corrected.mark_indexes[number] = phrase_of | after_phrases
    corrected.new_labels[number] = {
        phrase: marks[mark].label
        for mark, phrase in phrase_of.items()
        if marks[mark].label != phrases[phrase].label
    }


def _pair_by_nodes(
    sentence: Sentence, marks: list[Phrase]
) -> tuple[dict[int, Span | None], list[Phrase]]:
    """The span of each phrase whose nodes all have one; and the marks of the other nodes."""
    unclaimed = {(mark.label, node): mark.place for mark in marks for node in mark.nodes}
    spans: dict[int, Span | None] = {}
    for index, phrase in enumerate(sentence.phrases):
        places = {unclaimed.get((phrase.label, node)) for node in phrase.nodes}
        if len(places) == 1 and None not in places:
            spans[index] = places.pop()
            for node in phrase.nodes:
                unclaimed.pop((phrase.label, node), None)
    others = []
    for mark in marks:
        if nodes := tuple(node for node in mark.nodes if (mark.label, node) in unclaimed):
            others.append(replace(mark, nodes=nodes))
    return spans, others


def _pair_by_label(sentence: Sentence, marks: list[Phrase], strengths: Doubles) -> dict[int, int]:
    """Each mark's phrase, by the best total fit: of its own label, or else of another."""
    (annotated_size, translation_size), shape = strengths.shape, (len(marks), len(sentence.phrases))
    marks_have_layers = any(mark.layer for mark in marks)
    fit, distance = np.zeros(shape), np.zeros(shape)
    same_layer, same_label = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    for (row, mark), (column, phrase) in product(enumerate(marks), enumerate(sentence.phrases)):
        total = strengths[phrase.start : phrase.end, mark.start : mark.end].sum()
        fit[row, column] = total / (phrase.end - phrase.start + mark.end - mark.start)
        # The distance only breaks ties.
        distance[row, column] = (
            0.01 * (phrase.start / annotated_size - mark.start / translation_size) ** 2
        )
        may_pair = phrase.layer != ANCHORS and (not marks_have_layers or phrase.layer == mark.layer)
        same_layer[row, column] = may_pair
        same_label[row, column] = may_pair and phrase.label == mark.label

    least_fit = _RELATED if sentence.context.is_of_tagger else _UNRELATED
    of_one_label = _best_pairs(same_label, _PAIR_WORTH + fit - distance)
    pairs = {mark: phrase for mark, phrase in of_one_label.items() if fit[mark, phrase] > least_fit}
    is_free = same_layer & (fit > _RELATED)
    if not sentence.context.is_of_tagger:  # whose phrase may be wrong, and the mark one it missed
        is_free |= same_label
    is_free[list(pairs), :] = False
    is_free[:, list(pairs.values())] = False
    return pairs | _best_pairs(is_free, fit + _RELATED / 2 * same_label - distance)


def _best_pairs(is_allowed: Flags, worth: Doubles) -> dict[int, int]:
    """A column for each of some rows, with the greatest total worth."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(np.where(is_allowed, worth, 0), maximize=True)
    return {int(row): int(column) for row, column in zip(rows, columns) if is_allowed[row, column]}


def _strengths(batch: Batch, number: int, alignment: Alignment | None) -> Doubles:
    """For each token pair of one sentence, the sum of its given and its expected links."""
    sentence = batch.sentences[number]
    strengths = np.zeros((len(sentence.tokens), len(sentence.translation)))
    for links in sentence.link_sets:
        for link in links:
            strengths[link] += 1 / len(sentence.link_sets)
    if alignment:
        segments = alignment.segments[alignment.segments["sentence"] == number]
        forwards, backwards = (
            matrices(segments, alignment.forward),
            matrices(segments, alignment.backward),
        )
        for segment, forward, backward in zip(each_segment(segments), forwards, backwards):
            segment.block_of(strengths, batch)[:] += forward + backward
    return strengths
