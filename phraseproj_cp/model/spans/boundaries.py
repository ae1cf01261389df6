"""Boundary counts: how often each word opens or closes a span, or stands just outside one.

They are counted on a first projection of the corpus, for each label and for all labels together.
"""

from typing import Annotated, NamedTuple

import numpy as np

from phraseproj_cp.core.kernels.arrays import ArrayOf, Ids, Table
from phraseproj_cp.core.kernels.compiled import inlined
from phraseproj_cp.core.kernels.hashing import find, joint_key, joint_keys
from phraseproj_cp.core.segments import Segments
from phraseproj_cp.model.align.counts import BOUNDARY_COUNT, summed_by_key

Boundaries = Annotated[Table, ArrayOf(BOUNDARY_COUNT)]

OPENS = 1
CLOSES = 2


class EdgeWords(NamedTuple):
    """For each span, the keys of the words at its edges. 0 is for no word."""

    before: Ids
    first: Ids
    last: Ids
    after: Ids


@inlined
def edge_odds(boundaries: Boundaries, edge: int, form: int) -> float:
    """Half the log odds that a word stands just inside that edge of a span, not just outside."""
    counts = find(boundaries, joint_key(edge, form))
    return np.log(max(counts.inside, 1) / max(counts.outside, 1)) / 2 if counts.key else 0.0


def edge_words(units: Table, spans: Table, segments: Segments, token_keys: Ids) -> EdgeWords:
    """Of rows of `SPAN` and their `UNIT`s. `token_keys` has a key for each translation token."""
    segment = segments[units["segment"][spans["unit"]]]

    def keys_at(columns: Ids) -> Ids:
        exists = (columns >= 0) & (columns < segment["columns"])
        return token_keys.take(segment["first_column"] + columns, mode="clip") * exists

    start, end = spans["start"], spans["end"]
    return EdgeWords(keys_at(start - 1), keys_at(start), keys_at(end - 1), keys_at(end))


def count(units: Table, spans: Table, segments: Segments, forms: Ids) -> Boundaries:
    """The boundary counts of the spans that some units have got."""
    words = edge_words(units, spans, segments, forms)
    labels = units["label"][spans["unit"]]
    inside, outside = [], []
    for edge, within, beyond in (
        (OPENS, words.first, words.before),
        (CLOSES, words.last, words.after),
    ):
        for_any_label = np.full(len(spans), edge)
        for edge_keys in (for_any_label, joint_keys(for_any_label, labels)):
            inside.append(joint_keys(edge_keys, within))
            outside.append(joint_keys(edge_keys, beyond)[beyond > 0])
    keys = np.concatenate([*inside, *outside])
    is_inside = np.arange(len(keys)) < len(inside) * len(spans)
    return summed_by_key(BOUNDARY_COUNT, keys, inside=is_inside, outside=~is_inside)


def repeated(boundaries: Boundaries) -> Boundaries:
    """Without the counts of one, which only repeat a sentence's own first guess."""
    return boundaries[np.maximum(boundaries["inside"], boundaries["outside"]) > 1]
