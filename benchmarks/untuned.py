"""The baseline of every speed ratio: the keep-variable model, built plainly for each sentence."""

import time
from collections.abc import Sequence
from itertools import combinations

from ortools.sat.python import cp_model

from phraseproj_cp import Sentence, Settings
from phraseproj_cp.projection.batches import Projecting
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Problem


def problems(sentences: Sequence[Sentence]) -> list[Problem]:
    projecting = Projecting(Settings(objective="links", on_infeasible="drop"), None)
    outcomes = projecting.outcomes(sentences, [None] * len(sentences))
    batches = [outcome.posed.problems for outcome in outcomes]
    return [own.problem(k) for own in batches for k in range(len(own.sentences))]


def solve(problem: Problem, seconds: float = 60) -> int | None:
    """The optimum under `links` and `drop`, if it is proved in time."""
    model = cp_model.CpModel()
    beyond = max((links[-1] + 1 for links in problem.positions if links), default=0)
    spans, gains = [], []
    for links in filter(None, problem.positions):
        keep = [model.new_bool_var("") for _ in links]
        placed = model.new_bool_var("")
        first, last = model.new_int_var(0, beyond, ""), model.new_int_var(-1, beyond, "")
        model.add_max_equality(placed, keep)
        model.add_min_equality(first, [j * k + beyond * (1 - k) for j, k in zip(links, keep)])
        model.add_max_equality(last, [j * k - (1 - k) for j, k in zip(links, keep)])
        spans.append((first, last))
        gains += [PHRASE_WORTH * placed, *keep]
    for (a_first, a_last), (b_first, b_last) in combinations(spans, 2):
        before = model.new_bool_var("")
        model.add(a_last < b_first).only_enforce_if(before)
        model.add(b_last < a_first).only_enforce_if(~before)
    model.maximize(sum(gains))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None


def rate(posed: Sequence[Problem]) -> tuple[float, list[int | None]]:
    """Sentences a second, and the optima."""
    _ = [problem.positions for problem in posed]  # which are kept, and so not timed
    started = time.perf_counter()
    optima = list(map(solve, posed))
    return len(posed) / (time.perf_counter() - started), optima
