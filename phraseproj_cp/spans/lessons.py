"""What corrections add to a span's score: a weight for each cue, and a change to each signal's.

A cue is a fact about a span's words, such as "under the label datetime, the word before is i".
"""

from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.kernels.arrays import Doubles, Ids, Matrix, Table
from phraseproj_cp.kernels.hashing import keyed, look_up, mixed
from phraseproj_cp.spans.habits import beside
from phraseproj_cp.spans.signals import ROLES, Signals

CUE = keyed("weight")


class Lessons(NamedTuple):
    cues: Table
    of_spans: Matrix
    of_tokens: Matrix
    """A row for each role."""
    sharpness: float
    """It multiplies the network's score."""


def cues(found: Signals, seen: Any) -> Ids:
    """A row of keys for each span. One that leaves its phrase out has no words."""
    spans, unit = found.spans, found.units[found.spans["unit"]]
    label, text, placed = unit["label"], unit["text"], spans["end"] > 0
    if not len(seen.pieces):
        return np.zeros((len(spans), 0), np.int64)
    forms, endings = (
        [keys * placed for keys in beside(found.units, spans, seen.pieces, seen.translation[name])]
        for name in ("form", "ending")
    )
    edge_words = seen.annotated["form"][unit["start"]], seen.annotated["form"][unit["end"] - 1]
    stretch = np.clip(spans["end"] - spans["start"] - unit["end"] + unit["start"], -3, 3)
    facts = [mixed(text, spans["text"]), mixed(label, np.where(placed, stretch, 9))]
    facts += [mixed(forms[0], forms[1]), mixed(forms[2], forms[3])]
    for role, (form, ending) in enumerate(zip(forms, endings)):
        facts += [form, ending, mixed(label, form), mixed(edge_words[role // 2], form)]
    keys = mixed(np.stack(facts, axis=1), np.arange(len(facts)))
    keys[~placed, 2:] = 0
    return keys


def taught(lessons: Lessons, table: Table, found: Signals, seen: Any, score: Doubles) -> Doubles:
    """`table` is the lessons' cues, hashed."""
    score = lessons.sharpness * score + look_up(table, cues(found, seen))["weight"].sum(axis=1)
    score += np.einsum("rk,k->r", found.of_spans, lessons.of_spans)
    for role, weights in zip(ROLES, lessons.of_tokens):
        score += np.einsum("rk,k->r", found.of_tokens, weights)[found.spans[role]]
    return score
