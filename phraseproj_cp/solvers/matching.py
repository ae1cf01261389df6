"""Give as many phrases as possible a linked token of their own.

Where no phrases overlap, any span can shrink to one linked token, so this matching decides
feasibility, and its size is the most phrases that any answer can place. Where they do, it is taken
over some that do not. Those that it cannot place then still prove a bound, or infeasibility.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from phraseproj_cp.solvers import costs
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.problem import Problem


class Matching(NamedTuple):
    tokens: dict[int, int | None]
    """Of the phrases that took part."""
    stuck: set[int]
    """Phrases that, between them, are linked to fewer tokens than they number."""
    finished: bool


def match_apart(problem: Problem, effort: Effort) -> Matching:
    """Match, in each layer, phrases that share no token: the shortest, and those with no link."""
    layers: dict[int, dict[int, Sequence[int]]] = defaultdict(dict)
    used: set[tuple[int, int]] = set()
    by_size = sorted(enumerate(problem.phrases), key=lambda pair: pair[1].end - pair[1].start)
    for phrase, (start, end, layer, _, parts) in by_size:
        positions = [j for j in problem.positions[phrase] if problem.allows(phrase, (j, j + 1))]
        may_collide = positions and problem.shares_tokens
        tokens = [(layer, i) for i in range(start, end)] if may_collide else []
        if not parts and used.isdisjoint(tokens):
            used.update(tokens)
            layers[layer][phrase] = positions
    matchings = [match(dict(sorted(links.items())), effort) for links in layers.values()]
    return Matching(
        {phrase: token for matching in matchings for phrase, token in matching.tokens.items()},
        {phrase for matching in matchings for phrase in matching.stuck},
        all(matching.finished for matching in matchings),
    )


def match(links: Mapping[int, Sequence[int]], effort: Effort) -> Matching:
    """A largest matching of phrases to their linked tokens, by augmenting paths."""
    tokens: dict[int, int | None] = dict.fromkeys(links)
    owner: dict[int, int] = {}
    for phrase in sorted(links, key=lambda p: len(links[p])):
        free = next((token for token in links[phrase] if token not in owner), None)
        if free is not None:
            tokens[phrase], owner[free] = free, phrase
    stuck: set[int] = set()
    dead: set[int] = set()  # tokens from which no free token can ever be reached
    for phrase in [p for p, token in tokens.items() if token is None]:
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
        if not effort.spend(costs.MATCH_LINK * sum(len(links[member]) for member in queue)):
            return Matching(tokens, stuck, False)
    return Matching(tokens, stuck, True)
