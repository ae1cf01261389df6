"""The paper's breadth-first enumerator, with the four repairs that docs/method.md lists."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import combinations_with_replacement, pairwise

from phraseproj_cp.problem import PHRASE_WORTH, Answer, Problem, Span, Status, unanswered
from phraseproj_cp.solvers import greedy
from phraseproj_cp.solvers.candidates import answer_for
from phraseproj_cp.solvers.effort import Effort

LinkSet = tuple[tuple[int, ...], ...]  # the kept positions of each phrase

_SECONDS_PER_NODE = 1e-5
_SECONDS_PER_ITEM = 1.5e-6  # a phrase, a link or a candidate that a node looks at
_SECONDS_PER_COPY = 5e-8  # a phrase or a link that a child copies


class _Frontier:
    """A queue of link sets that admits each once, until the node budget or the time is spent."""

    def __init__(self, problem: Problem, effort: Effort) -> None:
        self.may_drop = problem.may_drop
        self.effort = effort
        self.size = len(problem.links) + sum(map(len, problem.links))
        self.node_cost = _SECONDS_PER_NODE + _SECONDS_PER_ITEM * (
            self.size + sum(map(len, problem.scores or ()))
        )
        self.queue = deque([tuple(problem.links)] if self.may_drop or all(problem.links) else [])
        self.seen = set(self.queue)
        self.nodes = 0
        self.cut_short = False

    def __iter__(self) -> Iterator[LinkSet]:
        while self.queue and not self.cut_short:
            if self.nodes >= self.effort.max_nodes or not self.effort.spend(self.node_cost):
                self.cut_short = True
                return
            self.nodes += 1
            yield self.queue.popleft()

    def expand(self, node: LinkSet, phrases: Iterable[int]) -> None:
        """Each child drops one link of one of `phrases`; a last link only under `may_drop`."""
        for phrase in phrases:
            links = node[phrase]
            if len(links) == 1 and not self.may_drop:
                continue
            if not self.effort.spend(_SECONDS_PER_COPY * len(links) * self.size):
                self.cut_short = True
                return
            for k in range(len(links)):
                child = (*node[:phrase], links[:k] + links[k + 1 :], *node[phrase + 1 :])
                # A queue longer than the budget is never emptied, so the search is unproved anyway.
                if len(self.seen) <= self.effort.max_nodes and child not in self.seen:
                    self.seen.add(child)
                    self.queue.append(child)


def solutions(problem: Problem, effort: Effort) -> tuple[list[LinkSet], bool]:
    """Every conforming set that the search reaches, fewest drops first, and whether it finished."""
    frontier = _Frontier(problem, effort)
    found = []
    for node in frontier:
        conforms = not _overlapping_pair(node)
        if conforms:
            found.append(node)
        if not conforms or problem.scores is not None:
            frontier.expand(node, range(len(node)))
    return found, not frontier.cut_short


def solve(problem: Problem, effort: Effort) -> Answer:
    """The same search, without the children that cannot lead to a better solution."""
    frontier = _Frontier(problem, effort)
    best: LinkSet | None = None
    best_value = 0
    worth_of = cache(partial(_worth, problem))
    for node in frontier:
        worth = list(map(worth_of, range(len(node)), node))
        if best is not None and sum(ceiling for _, ceiling in worth) <= best_value:
            continue
        # Every solution below this node drops a link of one of an overlapping pair.
        culprits = _overlapping_pair(node)
        if not culprits:
            value = sum(now for now, _ in worth)
            if best is None or value > best_value:
                best, best_value = node, value
            culprits = [p for p, (now, ceiling) in enumerate(worth) if now < ceiling][:1]
        frontier.expand(node, culprits)
    if best is not None:
        bound = None if frontier.cut_short else best_value
        return answer_for(problem, list(map(_span, best)), bound, "bfs", frontier.nodes)
    if problem.may_drop:
        return greedy.solve(problem, effort)._replace(nodes=frontier.nodes)
    status: Status = "timeout" if frontier.cut_short else "infeasible"
    return unanswered(problem, status, "bfs", frontier.nodes)


def _span(links: tuple[int, ...]) -> Span | None:
    return (links[0], links[-1] + 1) if links else None


def _overlapping_pair(node: LinkSet) -> list[int]:
    order = sorted((links[0], phrase) for phrase, links in enumerate(node) if links)
    return next(([a, b] for (_, a), (start, b) in pairwise(order) if node[a][-1] >= start), [])


def _worth(problem: Problem, phrase: int, links: tuple[int, ...]) -> tuple[int, int]:
    """What these kept links are worth, and the most that any subset of them is."""
    if problem.scores is None:
        now = PHRASE_WORTH + len(links) if links else 0
        return now, now
    scores = problem.scores[phrase]
    options = [scores[a, b + 1] for a, b in combinations_with_replacement(dict.fromkeys(links), 2)]
    return scores[_span(links)], max([*options, scores[None]] if problem.may_drop else options)
