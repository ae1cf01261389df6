"""The default solver: the compiled search for each group of phrases, and CP-SAT for hard ones."""

from collections.abc import Iterator

import numpy as np

from phraseproj_cp.core.sentence import Span
from phraseproj_cp.solvers import cpsat, packing, search
from phraseproj_cp.solvers.batch import Problems
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.problem import Answer, Problem, unanswered


def solve(problem: Problem, effort: Effort) -> Answer:
    spans: list[Span | None] = [None] * len(problem.phrases)
    value = bound = nodes = 0
    solver = "auto"
    for group in sorted(_groups(problem), key=len):
        part = problem.only(group)
        answer = _search(part, effort)
        if answer.status == "timeout":
            answer = (cpsat if part.shares_tokens else packing).solve(part, effort)
            solver = f"auto+{answer.solver}"
        nodes += answer.nodes
        if answer.value is None or answer.bound is None:
            return unanswered(problem, answer.status, solver, nodes)
        value += answer.value
        bound += answer.bound
        for phrase, span in zip(group, answer.spans):
            spans[phrase] = span
    return Answer("optimal" if value == bound else "feasible", spans, value, bound, solver, nodes)


def _search(problem: Problem, effort: Effort) -> Answer:
    if not effort.spend(0):
        return unanswered(problem, "timeout", "auto")
    problems, left = Problems.of(problem), np.array([float(effort.left)])
    answer = search.settle(problems, left).answer(problems, 0)
    effort.left = max(0.0, float(left[0]))
    return answer


def _groups(problem: Problem) -> Iterator[list[int]]:
    """Split the phrases into groups whose links cover separate stretches of the translation."""
    reaches = [list(positions[:1] + positions[-1:]) for positions in problem.positions]
    for rivals in problem.rivals:  # they all reach one position, which keeps them together
        anchor = next((reaches[phrase][0] for phrase in rivals if reaches[phrase]), 0)
        for phrase in rivals:
            reaches[phrase].append(anchor)
    group: list[int] = []
    reach = -1
    for phrase in sorted(range(len(reaches)), key=lambda p: min(reaches[p], default=-1)):
        if reaches[phrase]:
            if group and min(reaches[phrase]) > reach:
                yield sorted(group)
                group = []
            reach = max(reach, *reaches[phrase])
        group.append(phrase)
    yield sorted(group)
