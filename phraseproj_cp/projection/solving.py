"""Having a batch's problems solved within their time, and checked."""

from importlib import import_module
from time import perf_counter

import numpy as np

from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.projection.posing import Posed
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import bfs, greedy, search
from phraseproj_cp.solvers.batch import TIMEOUT, Answers
from phraseproj_cp.solvers.checker import check
from phraseproj_cp.solvers.effort import Effort


def solve(posed: Posed, settings: Settings, started: float, run_deadline: float) -> Outcome:
    """When the work on the batch `started`, and when the run's time is up, by `perf_counter`."""
    problems, allowance = posed.problems, posed.allowance
    solver = import_module(f"phraseproj_cp.solvers.{settings.solver}")
    solving = perf_counter()
    if settings.solver == "auto" and solving < run_deadline:
        answers = search.settle(problems, allowance.seconds)
    else:
        answers = Answers.none_yet(problems, settings.solver)
    shared = (perf_counter() - started) / len(problems.sentences)
    fired = np.zeros(len(problems.sentences), np.bool_)
    left_over = (answers.results["status"] == TIMEOUT) | ~allowance.complete
    for number in np.flatnonzero(left_over).tolist():
        effort = Effort(float(allowance.seconds[number]), settings.max_nodes)
        effort.deadline += settings.time_limit - effort.left - shared
        late = perf_counter() >= run_deadline
        if not late:
            effort.deadline = min(effort.deadline, run_deadline)
        method = solver if allowance.complete[number] and not late else greedy
        answers.put(problems, number, method.solve(problems.problem(number), effort))
        fired[number] = late or effort.clock_fired
    solved = perf_counter()
    check(problems, answers)
    solutions = [
        bfs.solutions(problems.problem(number), Effort(seconds, settings.max_nodes))
        for number, seconds in enumerate(allowance.seconds if settings.list_solutions else ())
    ]
    seconds = (perf_counter() - started) / len(fired), (solved - solving) / len(fired)
    return Outcome(posed, answers, settings, fired, seconds, solutions)
