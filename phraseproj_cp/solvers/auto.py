"""The default solver: a dynamic program where phrases collide, and CP-SAT for the hard groups."""

from collections.abc import Iterator, Sequence

from phraseproj_cp.problem import PHRASE_WORTH, Answer, Problem, Span, unanswered
from phraseproj_cp.solvers import packing
from phraseproj_cp.solvers.candidates import (
    SECONDS_PER_CANDIDATE,
    Candidate,
    candidates,
    count_candidates,
)
from phraseproj_cp.solvers.effort import Effort

_MAX_MEMBERS = 60
_BASE_STEPS = 20_000  # about the cost of a call to CP-SAT
_STEPS_PER_PHRASE = 200
_SECONDS_PER_STEP = 6e-7
_FEW_LINKS = 6
_FEW_PAIRS = 100
_IMPOSSIBLE = -(1 << 60)

_Picks = tuple[int, tuple[Candidate, ...]]  # a value, and a candidate for each phrase


class _TooHardError(Exception):
    pass


def solve(problem: Problem, effort: Effort) -> Answer:
    if not problem.may_drop and not all(problem.links):
        return unanswered(problem, "infeasible", "auto")
    try:
        return _resolve_collisions(problem, effort)
    except _TooHardError:
        return _solve_groups(problem, effort)


def _resolve_collisions(problem: Problem, effort: Effort) -> Answer:
    """Give each phrase its best span; where spans collide, solve those phrases together.

    Invariant: the phrases so far are split into sets, each at its own optimum, and no two sets
    share a token. The union of such optima is the optimum.
    """
    all_links, may_drop, scores = problem
    spans: list[Span | None] = [None] * len(all_links)
    settled: list[tuple[int, int, list[int]]] = []  # tokens, value, members
    taken = value = steps = 0
    for phrase, links in enumerate(all_links):
        if not links:
            value += scores[phrase][None] if scores else 0
            continue
        if scores is None:
            span = (links[0], links[-1] + 1)
            worth = PHRASE_WORTH + len(links)
        else:
            table = scores[phrase]
            span = next(filter(None, table))
            worth = table[span]
            if may_drop and worth < table[None]:
                value += table[None]
                continue
        spans[phrase] = span
        mask = (1 << span[1]) - (1 << span[0])
        members = [phrase]
        while mask & taken:
            for hit in [entry for entry in settled if entry[0] & mask]:
                settled.remove(hit)
                taken ^= hit[0]
                value -= hit[1]
                members += hit[2]
            members.sort(key=lambda member: (all_links[member][0], member))
            allowed = _BASE_STEPS + _STEPS_PER_PHRASE * phrase - steps
            worth, picks, used = _solve_together(problem, members, allowed, effort)
            steps += used
            if not picks:
                return unanswered(problem, "infeasible", "auto", steps)
            mask = 0
            for member, (_, tokens, picked) in zip(members, picks):
                spans[member] = picked
                mask |= tokens
        settled.append((mask, worth, members))
        taken |= mask
        value += worth
    return Answer("optimal", spans, value, value, "auto", steps)


def _solve_together(
    problem: Problem, members: list[int], allowed: int, effort: Effort
) -> tuple[int, Sequence[Candidate], int]:
    """The members' best value, their picks (none if infeasible) and the steps that it took."""
    if len(members) > _MAX_MEMBERS:
        raise _TooHardError
    tables = []
    for member in members:
        links = problem.links[member]
        if len(links) > _FEW_LINKS:
            count = count_candidates(links)
            if count > allowed or not effort.spend(count * SECONDS_PER_CANDIDATE):
                raise _TooHardError
        tables.append(candidates(problem, member))
    if len(tables) == 2 and (steps := len(tables[0]) * len(tables[1])) <= _FEW_PAIRS:
        worth, picks = _best_pair(*tables)
    else:
        search = _Search(tables, min(allowed, effort.left / _SECONDS_PER_STEP))
        worth, picks = search.best(0, 0)
        steps = search.steps
    if not effort.spend(_SECONDS_PER_STEP * (steps + len(problem.links) / 10)):
        raise _TooHardError
    return worth, picks, steps


def _best_pair(first: list[Candidate], second: list[Candidate]) -> _Picks:
    """`_Search` for the commonest collision, which is too small to repay its tables."""
    top = _IMPOSSIBLE
    picks: tuple[Candidate, ...] = ()
    for one in first:
        for other in second:
            if one[0] + other[0] <= top:
                break
            if not one[1] & other[1]:
                top, picks = one[0] + other[0], (one, other)
    return top, picks


class _Search:
    """best(k, taken) = max over phrase k's free candidates c of gain(c) + best(k + 1, taken | c).

    A state keeps only the taken tokens that later phrases can reach. Candidates come best first
    and only a strict gain replaces a pick, which is the rule for ties.
    """

    __slots__ = ("allowed", "known", "levels", "steps")

    def __init__(self, tables: list[list[Candidate]], allowed: float) -> None:
        self.allowed = allowed
        self.known: dict[tuple[int, int], _Picks] = {}
        # For each phrase: its candidates, and the reach and the best gains of those after it.
        self.levels = [(tables[-1], 0, 0)]
        reach = ceiling = self.steps = 0
        for k in range(len(tables) - 1, 0, -1):
            for candidate in tables[k]:
                reach |= candidate[1]
            ceiling += tables[k][0][0]
            self.steps += len(tables[k])
            self.levels.append((tables[k - 1], reach, ceiling))
        self.levels.reverse()

    def best(self, k: int, taken: int, top: int = _IMPOSSIBLE) -> _Picks:
        """Only values above `top` are of use. If there is none, it gives `top` and no picks."""
        table, reach, ceiling = self.levels[k]
        self.steps += len(table)
        if self.steps > self.allowed:
            raise _TooHardError
        picks: tuple[Candidate, ...] = ()
        for candidate in table:
            worth, mask, _ = candidate
            if worth + ceiling <= top:
                break
            if mask & taken:
                continue
            if k + 1 == len(self.levels):
                return worth, (candidate,)
            state = (k + 1, (taken | mask) & reach)
            found = self.known.get(state)
            if found is None or (not found[1] and found[0] > top - worth):
                found = self.known[state] = self.best(*state, top - worth)
            later, rest = found
            if rest and worth + later > top:
                top, picks = worth + later, (candidate, *rest)
        return top, picks


def _solve_groups(problem: Problem, effort: Effort) -> Answer:
    spans: list[Span | None] = [None] * len(problem.links)
    value = bound = nodes = 0
    solver = "auto"
    groups = sorted(_groups(problem.links), key=len)
    for group in groups:
        part = Problem(
            [problem.links[p] for p in group],
            problem.may_drop,
            None if problem.scores is None else [problem.scores[p] for p in group],
        )
        try:
            answer = _resolve_collisions(part, effort) if len(groups) > 1 else None
        except _TooHardError:
            answer = None
        if answer is None:
            answer = packing.solve(part, effort)
            solver = f"auto+{answer.solver}"
        nodes += answer.nodes
        if answer.value is None or answer.bound is None:
            return unanswered(problem, answer.status, solver, nodes)
        value += answer.value
        bound += answer.bound
        for phrase, span in zip(group, answer.spans):
            spans[phrase] = span
    return Answer("optimal" if value == bound else "feasible", spans, value, bound, solver, nodes)


def _groups(links: Sequence[tuple[int, ...]]) -> Iterator[list[int]]:
    """Split the phrases into groups whose links cover separate stretches of the translation."""
    group: list[int] = []
    reach = -1
    for phrase in sorted(range(len(links)), key=lambda p: links[p][:1]):
        if links[phrase]:
            if group and links[phrase][0] > reach:
                yield sorted(group)
                group = []
            reach = max(reach, links[phrase][-1])
        group.append(phrase)
    yield sorted(group)
