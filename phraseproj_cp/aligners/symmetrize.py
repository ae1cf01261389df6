"""Hard links from the two directions of an alignment."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from phraseproj_cp.problem import Link

if TYPE_CHECKING:
    from phraseproj_cp.aligners.lexicon import Alignment

_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def grow_diag_final_and(forward: set[Link], backward: set[Link]) -> set[Link]:
    """Koehn et al. (2005): grow the intersection into its neighbours in the union."""
    queue = sorted(forward & backward)
    rows, columns = {i for i, _ in queue}, {j for _, j in queue}
    spare = forward ^ backward

    def add(i: int, j: int) -> None:
        queue.append((i, j))
        rows.add(i)
        columns.add(j)

    for i, j in queue:
        for di, dj in _NEIGHBOURS:
            if (i + di, j + dj) in spare and (i + di not in rows or j + dj not in columns):
                add(i + di, j + dj)
    for i, j in [*sorted(forward), *sorted(backward)]:
        if i not in rows and j not in columns:
            add(i, j)
    return set(queue)


METHODS: dict[str, Callable[[set[Link], set[Link]], set[Link]]] = {
    "grow-diag-final-and": grow_diag_final_and,
    "intersection": set.intersection,
    "union": set.union,
}


def hard_links(alignment: "Alignment", method: str) -> list[Link]:
    """Each token's likeliest partner, where that is likelier than having none, symmetrised."""
    directions = []
    for posterior in (alignment.forward, alignment.backward):
        linked = posterior.max(axis=1) > 1 - posterior.sum(axis=1)
        directions.append(zip(linked.nonzero()[0].tolist(), posterior.argmax(1)[linked].tolist()))
    return sorted(METHODS[method]({(i, j) for j, i in directions[0]}, set(directions[1])))
