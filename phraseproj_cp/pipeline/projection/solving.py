"""Having a batch's problems solved within their time, and checked."""

from importlib import import_module
from time import perf_counter

import numpy as np

from phraseproj_cp.pipeline.projection.outcome import Outcome
from phraseproj_cp.pipeline.projection.posing import Posed
from phraseproj_cp.settings.groups import SolvingSettings
from phraseproj_cp.solvers import bfs, greedy, search
from phraseproj_cp.solvers.batch import TIMEOUT, Answers
from phraseproj_cp.solvers.checker import check
from phraseproj_cp.solvers.effort import Effort


def solve(posed: Posed, settings: SolvingSettings, started: float, run_deadline: float) -> Outcome:
    """Solve and check a batch's problems.

    `started` is when the work on the batch began, and `run_deadline` when the whole run's time is
    up. Both are by `perf_counter`.
    """
    problems, allowance = posed.problems, posed.allowance
    count = len(problems.sentences)
    solver = import_module(f"phraseproj_cp.solvers.{settings.solver}")
    solving_started = perf_counter()
    if settings.solver == "auto" and solving_started < run_deadline:
        answers = search.settle(problems, allowance.seconds)
    else:
        answers = Answers.none_yet(problems, settings.solver)
    seconds_each_so_far = (perf_counter() - started) / count
    clock_fired, cpsat_work = np.zeros(count, np.bool_), np.zeros(count)
    is_unsettled = (answers.results["status"] == TIMEOUT) | ~allowance.complete
    for number in np.flatnonzero(is_unsettled).tolist():
        effort = Effort(float(allowance.seconds[number]), settings.max_nodes)
        # The clock allows what is really left, where `effort.left` is what the estimates leave.
        effort.deadline += settings.time_limit - effort.left - seconds_each_so_far
        is_late = perf_counter() >= run_deadline
        if not is_late:
            effort.deadline = min(effort.deadline, run_deadline)
        method = solver if allowance.complete[number] and not is_late else greedy
        answers.put(problems, number, method.solve(problems.problem(number), effort))
        clock_fired[number] = is_late or effort.clock_fired
        cpsat_work[number] = effort.cpsat_work
    mean_solve_seconds = (perf_counter() - solving_started) / count
    check(problems, answers)
    solutions = []
    if settings.list_solutions:
        for number, seconds in enumerate(allowance.seconds):
            effort = Effort(seconds, settings.max_nodes)
            solutions.append(bfs.solutions(problems.problem(number), effort))
    mean_seconds = (perf_counter() - started) / count
    return Outcome(
        posed,
        answers,
        settings,
        clock_fired,
        cpsat_work,
        mean_seconds,
        mean_solve_seconds,
        solutions,
    )
