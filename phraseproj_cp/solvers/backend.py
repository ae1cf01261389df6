"""Running CP-SAT within a sentence's time limit. OR-Tools is imported on first use."""

import math
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.solvers.effort import Effort

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver


class Search(NamedTuple):
    solution: "CpSolver | None"
    bound: int | None
    infeasible: bool
    nodes: int


def new_model(effort: Effort) -> "CpModel":
    started = perf_counter()
    from ortools.sat.python.cp_model import CpModel

    effort.deadline += perf_counter() - started  # an import is no work on the sentence
    return CpModel()


def maximise(model: "CpModel", effort: Effort, **parameters: object) -> Search:
    """It searches until it has a proof or the clock stops it, so what it proves is repeatable."""
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # with the fixed default seed, it takes one path
    solver.parameters.catch_sigint_signal = False
    solver.parameters.max_time_in_seconds = max(effort.clock_left(), 0.0)
    for name, value in parameters.items():
        setattr(solver.parameters, name, value)
    status = solver.solve(model)
    if status == cp_model.MODEL_INVALID:
        raise AssertionError(model.validate())
    effort.cpsat_work += solver.response_proto.deterministic_time
    effort.clock_fired |= status in (cp_model.FEASIBLE, cp_model.UNKNOWN)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        bound = math.floor(solver.best_objective_bound + 1e-3)
        return Search(solver, bound, False, solver.num_branches)
    return Search(None, None, status == cp_model.INFEASIBLE, solver.num_branches)
