"""What corrections add to a span's score: a weight for each cue, and a change to each signal's.

A cue is a fact about a span's words, such as "under the label datetime, the word before is i".
"""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.kernels.arrays import Doubles, Floats, IdMatrix, Ids, Matrix, Table
from phraseproj_cp.core.kernels.hashing import joint_keys, keyed, look_up
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.spans.boundaries import EdgeWords, edge_words
from phraseproj_cp.model.spans.signal_types import ROLES
from phraseproj_cp.model.spans.signals import Signals

CUE = keyed("weight")

_MOST_STRETCH = 3  # tokens more or fewer than the phrase has
_NO_SPAN_STRETCH = 9


class CorrectionWeights(NamedTuple):
    cues: Table
    of_spans: Floats
    """What is added to the weight of each signal of `OF_SPAN`."""
    of_tokens: Matrix
    """The same for `OF_TOKEN`, in a row for each role."""
    sharpness: float
    """It multiplies the network's score."""


def cue_keys(signals: Signals, alignment: Alignment) -> IdMatrix:
    """A row of cues for each span. Their order is part of the saved lexicon's format."""
    spans = signals.spans
    if not len(alignment.segments):
        return np.zeros((len(spans), 0), np.int64)
    unit = signals.units[spans["unit"]]
    label, is_placed = unit["label"], spans["end"] > 0

    def words_by(field: str) -> EdgeWords:
        keys = edge_words(signals.units, spans, alignment.segments, alignment.translation[field])
        return EdgeWords(*(column * is_placed for column in keys))

    forms, endings = words_by("form"), words_by("ending")
    stretch = (spans["end"] - spans["start"]) - (unit["end"] - unit["start"])
    stretch = np.where(is_placed, np.clip(stretch, -_MOST_STRETCH, _MOST_STRETCH), _NO_SPAN_STRETCH)
    of_any_choice: list[Ids] = [joint_keys(unit["text"], spans["text"]), joint_keys(label, stretch)]
    of_words = [joint_keys(forms.before, forms.first), joint_keys(forms.last, forms.after)]
    phrase_first = alignment.annotated["form"][unit["start"]]
    phrase_last = alignment.annotated["form"][unit["end"] - 1]
    phrase_edges = EdgeWords(phrase_first, phrase_first, phrase_last, phrase_last)
    for form, ending, phrase_word in zip(forms, endings, phrase_edges):
        of_words += [form, ending, joint_keys(label, form), joint_keys(phrase_word, form)]
    facts = np.stack(of_any_choice + of_words, axis=1)
    keys = joint_keys(facts, np.arange(facts.shape[1]))
    keys[~is_placed, len(of_any_choice) :] = 0  # leaving a phrase out has no words
    return keys


def adjusted(
    scores: Doubles,
    weights: CorrectionWeights,
    hashed_cues: Table,
    signals: Signals,
    alignment: Alignment,
) -> Doubles:
    """The network's scores, with what the corrections have taught."""
    from_cues = look_up(hashed_cues, cue_keys(signals, alignment))["weight"].sum(axis=1)
    scores = weights.sharpness * scores + from_cues
    scores += np.einsum("rk,k->r", signals.of_spans, weights.of_spans)
    for role, role_weights in zip(ROLES, weights.of_tokens):
        by_token = np.einsum("rk,k->r", signals.of_tokens, role_weights)
        scores += by_token[signals.spans[role]]
    return scores
