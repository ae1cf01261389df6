"""The default solver: a dynamic program where phrases collide, and CP-SAT for the hard groups."""

from collections.abc import Iterator, Sequence

from phraseproj_cp.problem import PHRASE_WORTH, Answer, Problem, Span, unanswered
from phraseproj_cp.solvers import packing
from phraseproj_cp.solvers.candidates import (
    SECONDS_PER_CANDIDATE,
    Candidate,
    candidates,
    count_candidates,
    first_choice,
)
from phraseproj_cp.solvers.effort import Effort

_MAX_MEMBERS = 60
_BASE_STEPS = 20_000  # about the cost of a call to CP-SAT
_STEPS_PER_PHRASE = 200
_SECONDS_PER_STEP = 6e-7
_FEW_LINKS = 6
_IMPOSSIBLE = -(1 << 60)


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
    all_links = problem.links
    by_links = problem.scores is None
    spans: list[Span | None] = [None] * len(all_links)
    settled: list[tuple[int, int, list[int]]] = []  # tokens, value, members
    taken = value = steps = 0
    for phrase, links in enumerate(all_links):
        if not by_links:
            worth, mask, spans[phrase] = first_choice(problem, phrase)
        elif links:
            start, end = spans[phrase] = (links[0], links[-1] + 1)
            worth, mask = PHRASE_WORTH + len(links), (1 << end) - (1 << start)
        else:
            continue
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
            for member, (_, tokens, span) in zip(members, picks):
                spans[member] = span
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
    worth, picks, steps = _search(tables, min(allowed, int(effort.left / _SECONDS_PER_STEP)))
    if not effort.spend(_SECONDS_PER_STEP * (steps + len(problem.links) / 10)):
        raise _TooHardError
    return worth, picks, steps


def _search(tables: list[list[Candidate]], allowed: int) -> tuple[int, Sequence[Candidate], int]:
    """best(k, taken) = max over phrase k's free candidates c of gain(c) + best(k + 1, taken | c).

    A state keeps only the taken tokens that later phrases can reach. Candidates come best first
    and only a strict gain replaces a pick, which is the rule for ties.
    """
    last = len(tables) - 1
    reach = [0] * len(tables)  # of the phrases after k
    ceiling = [0] * len(tables)
    steps = 0
    for k in range(last, 0, -1):
        tokens = reach[k]
        for candidate in tables[k]:
            tokens |= candidate[1]
        reach[k - 1] = tokens
        ceiling[k - 1] = ceiling[k] + tables[k][0][0]
        steps += len(tables[k])
    known: dict[tuple[int, int], tuple[int, tuple[Candidate, ...]]] = {}

    def best(k: int, taken: int) -> tuple[int, tuple[Candidate, ...]]:
        nonlocal steps
        steps += len(tables[k])
        if steps > allowed:
            raise _TooHardError
        top = _IMPOSSIBLE
        picks: tuple[Candidate, ...] = ()
        for candidate in tables[k]:
            worth, mask, _ = candidate
            if worth + ceiling[k] <= top:
                break
            if mask & taken:
                continue
            if k == last:
                return worth, (candidate,)
            state = (k + 1, (taken | mask) & reach[k])
            if state not in known:
                known[state] = best(*state)
            later, rest = known[state]
            if rest and worth + later > top:
                top, picks = worth + later, (candidate, *rest)
        return top, picks

    worth, picks = best(0, 0)
    known.clear()  # `best` refers to itself, so the table would otherwise wait for the collector
    return worth, picks, steps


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
