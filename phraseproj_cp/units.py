"""What the solvers see as one phrase: a unit, which is the indexes of one or more phrases."""

from collections.abc import Mapping, Sequence

from phraseproj_cp.fragments import parent
from phraseproj_cp.limits import MAX_PHRASES
from phraseproj_cp.sentence import COREFERENCE, Phrase

Unit = tuple[int, ...]

_ALONE: list[Unit] = [(index,) for index in range(MAX_PHRASES)]


def outermost(phrases: Sequence[Phrase], size: int) -> tuple[list[Unit], list[int]]:
    """A unit for each phrase that no longer one overlaps, and each token's unit (or -1)."""
    units = _ALONE[: len(phrases)]
    owner = [-1] * size
    covered = 0
    for number, (start, end, _, _) in enumerate(phrases):
        covered += end - start
        if covered > size:
            break
        owner[start] = number
        if end - start > 1:
            owner[start:end] = [number] * (end - start)
    if owner.count(-1) == size - covered:
        return units, owner
    taken = bytearray(size)
    kept = []
    for unit in sorted(units, key=lambda u: _precedence(phrases[u[0]])):
        start, end, _, _ = phrases[unit[0]]
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(unit)
    kept.sort()
    return kept, owners(phrases, kept, size)


def _precedence(phrase: Phrase) -> tuple[bool, int]:
    return phrase.label == COREFERENCE, phrase.start - phrase.end


def owners(phrases: Sequence[Phrase], units: Sequence[Unit], size: int) -> list[int]:
    owner = [-1] * size
    for number, unit in enumerate(units):
        for index in unit:
            start, end, _, _ = phrases[index]
            owner[start:end] = [number] * (end - start)
    return owner


def merge(phrases: Sequence[Phrase], units: list[Unit], claims: Mapping[int, int]) -> list[Unit]:
    """Join units that claim the same token, where an edge of the tree runs between their nodes.

    `claims` maps the number of a unit to a translation token.
    """
    if len(set(claims.values())) == len(claims):
        return units
    holder: dict[tuple[int, str], int] = {}  # the phrase that has a node and claims a token
    for number, token in claims.items():
        (index,) = units[number]
        if phrases[index].label != COREFERENCE:
            for node in phrases[index].nodes:
                holder[token, node] = index
    joined: dict[int, Unit] = {}
    for (token, node), index in holder.items():
        above = holder.get((token, parent(node)), index)
        if above != index:
            both = tuple(sorted({*joined.get(index, (index,)), *joined.get(above, (above,))}))
            for member in both:
                joined[member] = both
    return sorted({joined.get(unit[0], unit) for unit in units}) if joined else units
