"""The paper's breadth-first enumerator, with the four repairs that docs/method.md lists."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import combinations_with_replacement

from phraseproj_cp.core.sentence import Span
from phraseproj_cp.solvers import costs, greedy
from phraseproj_cp.solvers.candidates import answer_for
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Answer, Problem, Spans, Status, unanswered

# A link is its position and its phrases: links that agree in both are interchangeable.
_Links = tuple[tuple[int, tuple[int, ...]], ...]
_SearchNode = tuple[_Links, ...]  # the kept links of each phrase


class _Frontier:
    """A queue of link sets that admits each once, until the node budget or the time is spent."""

    def __init__(self, problem: Problem, effort: Effort) -> None:
        self.may_drop = problem.may_drop
        self.effort = effort
        self.size = len(problem.links_of) + sum(map(len, problem.links_of))
        self.node_cost = costs.BFS_NODE + costs.BFS_ITEM * (
            self.size + sum(len(phrase.scores) for phrase in problem.phrases)
        )
        links = [(j, tuple(holders)) for (_, j), holders in zip(problem.links, problem.holders)]
        root = tuple(tuple(sorted(links[k] for k in indexes)) for indexes in problem.links_of)
        self.queue = deque([root] if self.may_drop or all(root) else [])
        self.visited = set(self.queue)
        self.nodes = 0
        self.cut_short = False

    def __iter__(self) -> Iterator[_SearchNode]:
        while self.queue and not self.cut_short:
            if self.nodes >= self.effort.max_nodes or not self.effort.spend(self.node_cost):
                self.cut_short = True
                return
            self.nodes += 1
            yield self.queue.popleft()

    def expand(self, node: _SearchNode, phrases: Iterable[int]) -> None:
        """Each child drops one link of one of `phrases`; a last link only under `may_drop`."""
        for phrase in phrases:
            if len(node[phrase]) == 1 and not self.may_drop:
                continue
            if not self.effort.spend(costs.BFS_COPY * len(node[phrase]) * self.size):
                self.cut_short = True
                return
            for link in node[phrase]:
                kept = list(node)
                for holder in link[1]:
                    k = kept[holder].index(link)
                    kept[holder] = kept[holder][:k] + kept[holder][k + 1 :]
                child = tuple(kept)
                # A queue longer than the budget is never emptied, so the search is unproved anyway.
                room = len(self.visited) <= self.effort.max_nodes
                if room and child not in self.visited and (self.may_drop or all(child)):
                    self.visited.add(child)
                    self.queue.append(child)


def solutions(problem: Problem, effort: Effort) -> tuple[list[Spans], bool]:
    """The spans of every conforming set reached, fewest drops first, and whether it finished."""
    frontier = _Frontier(problem, effort)
    reached: list[Spans] = [list(map(_span, node)) for node in _conforming(problem, frontier)]
    return reached, not frontier.cut_short


def _conforming(problem: Problem, frontier: _Frontier) -> Iterator[_SearchNode]:
    for node in frontier:
        conforms = not _culprits(problem, node)
        if conforms:
            yield node
        if not conforms or problem.objective == "logprob":
            frontier.expand(node, range(len(node)))


def solve_by_listing(problem: Problem, effort: Effort) -> Answer:
    """The best of all the solutions, as the paper finds it."""
    frontier, worth_of = _Frontier(problem, effort), cache(partial(_worth, problem))

    def value(node: _SearchNode) -> int:
        return sum(now for now, _ in map(worth_of, range(len(node)), node))

    best = max(_conforming(problem, frontier), key=value, default=None)
    return _answer(problem, frontier, best, 0 if best is None else value(best), "paper")


def solve(problem: Problem, effort: Effort) -> Answer:
    """The same search, without the children that cannot lead to a better solution."""
    frontier = _Frontier(problem, effort)
    best: _SearchNode | None = None
    best_value = 0
    worth_of = cache(partial(_worth, problem))
    for node in frontier:
        worth = list(map(worth_of, range(len(node)), node))
        if best is not None and sum(ceiling for _, ceiling in worth) <= best_value:
            continue
        culprits = _culprits(problem, node)
        if not culprits:
            value = sum(now for now, _ in worth)
            if best is None or value > best_value:
                best, best_value = node, value
            # A phrase that shares no link can shrink without harm, so the first will do.
            culprits = [p for p, (now, ceiling) in enumerate(worth) if now < ceiling]
            culprits = culprits if problem.shares_tokens else culprits[:1]
        frontier.expand(node, culprits)
    return _answer(problem, frontier, best, best_value, "bfs")


def _answer(
    problem: Problem, frontier: _Frontier, best: _SearchNode | None, value: int, solver: str
) -> Answer:
    if best is not None:
        bound = None if frontier.cut_short else value
        return answer_for(problem, list(map(_span, best)), bound, solver, frontier.nodes)
    if problem.may_drop:
        return greedy.solve(problem, frontier.effort)._replace(nodes=frontier.nodes)
    status: Status = "timeout" if frontier.cut_short else "infeasible"
    return unanswered(problem, status, solver, frontier.nodes)


def _span(links: _Links) -> Span | None:
    return (links[0][0], links[-1][0] + 1) if links else None


def _culprits(problem: Problem, node: _SearchNode) -> list[int]:
    """Phrases that break a constraint, so that every solution below drops a link of one."""
    order = sorted((links[0][0], phrase) for phrase, links in enumerate(node) if links)
    for rank, (_, a) in enumerate(order):
        for later in range(rank + 1, len(order)):
            start, b = order[later]
            if start > node[a][-1][0]:
                break
            if problem.apart(a, b):
                return [a, b]
        if not problem.allows(a, _span(node[a])):
            return [a]
    placed = ([phrase for phrase in rivals if node[phrase]] for rivals in problem.rivals)
    return next((rivals[:2] for rivals in placed if len(rivals) > 1), [])


def _worth(problem: Problem, phrase: int, links: _Links) -> tuple[int, int]:
    """What these kept links are worth, and the most that any subset of them is."""
    if problem.objective == "links":  # a shared link counts for its first phrase
        now = PHRASE_WORTH + sum(holders[0] == phrase for _, holders in links) if links else 0
        return now, now
    scores = problem.phrases[phrase].scores
    ends = combinations_with_replacement(dict.fromkeys(position for position, _ in links), 2)
    options = [scores[a, b + 1] for a, b in ends]
    return scores[_span(links)], max([*options, scores[None]] if problem.may_drop else options)
