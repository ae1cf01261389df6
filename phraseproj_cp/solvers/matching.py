"""Give as many phrases as possible a linked token of their own.

Any span can shrink to one linked token, so this matching decides feasibility, and its size is the
most phrases that any answer can place.
"""

from collections.abc import Sequence
from typing import NamedTuple

from phraseproj_cp.solvers.effort import Effort

_SECONDS_PER_LINK = 1e-7


class Matching(NamedTuple):
    tokens: list[int | None]
    stuck: set[int]
    """Phrases that, between them, are linked to fewer tokens than they number."""
    finished: bool


def match(links: Sequence[Sequence[int]], effort: Effort) -> Matching:
    tokens: list[int | None] = [None] * len(links)
    owner: dict[int, int] = {}
    for phrase in sorted(range(len(links)), key=lambda p: len(links[p])):
        free = next((token for token in links[phrase] if token not in owner), None)
        if free is not None:
            tokens[phrase], owner[free] = free, phrase
    stuck: set[int] = set()
    dead: set[int] = set()  # tokens from which no free token can ever be reached
    for phrase in [p for p, token in enumerate(tokens) if token is None]:
        reached_by: dict[int, int] = {}
        queue = [phrase]
        free = None
        for member in queue:
            for token in links[member]:
                if token not in reached_by and token not in dead:
                    reached_by[token] = member
                    if token in owner:
                        queue.append(owner[token])
                    else:
                        free = token
            if free is not None:
                break
        if free is None:
            stuck.update(queue)
            dead.update(reached_by)
        while free is not None:
            member = owner[free] = reached_by[free]
            tokens[member], free = free, tokens[member]
        if not effort.spend(_SECONDS_PER_LINK * sum(len(links[member]) for member in queue)):
            return Matching(tokens, stuck, False)
    return Matching(tokens, stuck, True)
