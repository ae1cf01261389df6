"""A hard group as set packing in CP-SAT: a boolean per candidate."""

from bisect import bisect_left
from collections import defaultdict

from phraseproj_cp.problem import Answer, Problem
from phraseproj_cp.solvers import backend, greedy
from phraseproj_cp.solvers.candidates import (
    SECONDS_PER_CANDIDATE,
    answer_for,
    candidates,
    count_candidates,
)
from phraseproj_cp.solvers.effort import Effort

# To build the model, and for CP-SAT to load it, which no limit of its own interrupts.
_SECONDS_PER_VARIABLE = 4e-5
_SECONDS_PER_TERM = 2e-6
_SECONDS_PER_UNIT = 3.0


def solve(problem: Problem, effort: Effort) -> Answer:
    held = greedy.solve(problem, effort)
    variables = sum(map(count_candidates, problem.links))
    if held.status != "feasible" or not effort.spend(
        variables * (SECONDS_PER_CANDIDATE + _SECONDS_PER_VARIABLE)
    ):
        return held
    tables = [candidates(problem, phrase) for phrase in range(len(problem.links))]
    spans = [span for table in tables for _, _, span in table if span]
    # Spans that overlap share a token where one of them starts, so only those need a constraint.
    starts = sorted({start for start, _ in spans})
    covered = {s: range(bisect_left(starts, s[0]), bisect_left(starts, s[1])) for s in spans}
    if not effort.spend(_SECONDS_PER_TERM * sum(len(covered[span]) for span in spans)):
        return held

    model = backend.new_model(effort)
    chosen = [[model.new_bool_var("") for _ in table] for table in tables]
    users = defaultdict(list)
    for table, row in zip(tables, chosen):
        model.add_exactly_one(row)
        for (_, _, span), variable in zip(table, row):
            for token in covered[span] if span else ():
                users[token].append(variable)
    for rivals in users.values():
        model.add_at_most_one(rivals)
    # Gains count from each phrase's least, which keeps the coefficients small.
    floor = sum(table[-1][0] for table in tables)
    model.maximize(
        sum((g - t[-1][0]) * x for t, row in zip(tables, chosen) for (g, _, _), x in zip(t, row))
    )
    search = backend.maximise(
        model, effort, _SECONDS_PER_UNIT, linearization_level=2, cp_model_presolve=False
    )

    if search.solution is None or search.bound is None:
        return held
    found = [
        next(span for (_, _, span), x in zip(table, row) if search.solution.value(x))
        for table, row in zip(tables, chosen)
    ]
    answers = [
        answer_for(problem, placed, floor + search.bound, "packing", search.nodes)
        for placed in (found, held.spans)
    ]
    return max(answers, key=lambda answer: answer.value or 0)
