"""A sentence on its way to becoming a problem: units, their links, and their scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from phraseproj_cp.problem import Link, Scores
from phraseproj_cp.scoring.weights import PLAUSIBLE, SCORE_UNITS
from phraseproj_cp.sentence import Phrase
from phraseproj_cp.units import Unit

if TYPE_CHECKING:
    from phraseproj_cp.scoring.model import Reading

Positions = list[tuple[int, ...]]  # for each unit, the translation position of each of its links

_PLAUSIBLE_SCORE = SCORE_UNITS * math.log(PLAUSIBLE)


@dataclass(slots=True)
class Posed:
    phrases: Sequence[Phrase]
    units: list[Unit]
    owner: list[int]
    """Each annotated token's unit, or -1."""
    links: Sequence[Link]
    """The given links, or else the aligner's."""
    positions: Positions
    reading: "Reading | None"
    complete: bool
    """False if there was no time to align or score, so that nothing proved of it may be claimed."""
    scores: Sequence[Scores] | None = None

    def claims(self) -> dict[int, int]:
        """The token that a unit competes for: its only linked one, or a plausible best span."""
        if self.scores is None:
            return {k: own[0] for k, own in enumerate(self.positions) if own and own[0] == own[-1]}
        return {
            k: span[0]
            for k, table in enumerate(self.scores)
            if (span := next(iter(table)))
            and span[1] - span[0] == 1
            and table[span] >= _PLAUSIBLE_SCORE
        }

    def with_proposals(self) -> Positions:
        """The positions, and one more for each token that a unit has a score for but no link to."""
        if self.scores is None:
            return self.positions
        found = []
        for own, table in zip(self.positions, self.scores):
            count = len(table)  # one for leaving the unit out, and one for each pair of tokens
            if count > 2:
                new = {span[0] for span in table if span}.difference(own)
                own = tuple(sorted([*own, *new])) if new else own
            elif count == 2 and not own:
                own = next(filter(None, table))[:1]
            found.append(own)
        return found


def positions(links: Sequence[Link], owner: Sequence[int], units: int) -> Positions:
    found: Positions = [()] * units
    crowded: dict[int, list[int]] = {}
    for i, j in links:
        unit = owner[i]
        if unit < 0:
            continue
        if found[unit]:
            crowded.setdefault(unit, [found[unit][0]]).append(j)
        else:
            found[unit] = (j,)
    for unit, own in crowded.items():
        found[unit] = tuple(sorted(own))
    return found
