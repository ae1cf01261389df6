"""How spans fall across the corpus: which words open and close them.

They are counted on a first projection. A count of one is the sentence's own first guess, and says
nothing new.
"""

import numpy as np

from phraseproj_cp.align.counts import HABIT, counted
from phraseproj_cp.kernels.arrays import Ids, Table
from phraseproj_cp.kernels.compiled import inlined
from phraseproj_cp.kernels.hashing import find, mix, mixed

OPENS, CLOSES = 1, 2


@inlined
def edge_odds(habits: Table, edge: int, form: int) -> float:
    """Half the log odds that a word stands just inside that edge of a span, not just outside."""
    habit = find(habits, mix(edge, form))
    return np.log(max(habit.inside, 1) / max(habit.outside, 1)) / 2 if habit.key else 0.0


def beside(units: Table, spans: Table, pieces: Table, column: Ids) -> list[Ids]:
    """The `column` of the token before each span, its first, its last, and the next; 0 for none."""
    piece = pieces[units["piece"][spans["unit"]]]
    places = spans["start"] - 1, spans["start"], spans["end"] - 1, spans["end"]
    return [
        column.take(piece["b"] + j, mode="clip") * ((j >= 0) & (j < piece["m"])) for j in places
    ]


def count(units: Table, spans: Table, pieces: Table, forms: Ids) -> Table:
    """Of `UNIT`s, and the `SPAN` that each got."""
    before, first, last, after = beside(units, spans, pieces, forms)
    label, inside, outside = units["label"][spans["unit"]], [], []
    for kind, within, beyond in ((OPENS, first, before), (CLOSES, last, after)):
        edges = np.full(len(spans), kind)
        for edge in (edges, mixed(edges, label)):
            inside.append(mixed(edge, within))
            outside.append(mixed(edge, beyond)[beyond > 0])
    keys = np.concatenate([*inside, *outside])
    is_inside = np.arange(len(keys)) < len(inside) * len(spans)
    return counted(HABIT, keys, inside=is_inside, outside=~is_inside)


def telling(habits: Table) -> Table:
    return habits[np.maximum(habits["inside"], habits["outside"]) > 1]
