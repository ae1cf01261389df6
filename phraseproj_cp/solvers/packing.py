"""A hard group of phrases that share no token, as set packing in CP-SAT."""

from bisect import bisect_left
from collections import defaultdict

from phraseproj_cp.solvers import backend, costs, greedy
from phraseproj_cp.solvers.candidates import answer_for, candidates, count_candidates
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.problem import Answer, Problem


def solve(problem: Problem, effort: Effort) -> Answer:
    """A boolean for each candidate, with the greedy answer as the hint."""
    fallback = greedy.solve(problem, effort)
    variables = sum(map(count_candidates, problem.positions))
    if fallback.status != "feasible" or not effort.spend(
        variables * (costs.LIST_CANDIDATE + costs.PACKING_VARIABLE)
    ):
        return fallback
    tables = [candidates(problem, phrase) for phrase in range(len(problem.phrases))]
    spans = [span for table in tables for _, span in table if span]
    # Spans that overlap share a token where one of them starts, so only those need a constraint.
    starts = sorted({start for start, _ in spans})
    covered = {s: range(bisect_left(starts, s[0]), bisect_left(starts, s[1])) for s in spans}
    if not effort.spend(costs.PACKING_TERM * sum(len(covered[span]) for span in spans)):
        return fallback

    model = backend.new_model(effort)
    chosen = [[model.new_bool_var("") for _ in table] for table in tables]
    users = defaultdict(list)
    for phrase, table, row, hint in zip(problem.phrases, tables, chosen, fallback.spans):
        model.add_exactly_one(row)
        for (_, span), variable in zip(table, row):
            model.add_hint(variable, span == hint)
            for token in covered[span] if span else ():
                users[phrase.layer, token].append(variable)
    for variables_of_token in users.values():
        model.add_at_most_one(variables_of_token)
    for rivals in problem.rivals:
        model.add_at_most_one(
            choice for p in rivals for (_, s), choice in zip(tables[p], chosen[p]) if s
        )
    # Gains count from each phrase's least, which keeps the coefficients small.
    floor = sum(table[-1][0] for table in tables)
    model.maximize(
        sum(
            (gain - options[-1][0]) * choice
            for options, row in zip(tables, chosen)
            for (gain, _), choice in zip(options, row)
        )
    )
    search = backend.maximise(model, effort, linearization_level=2, cp_model_presolve=False)

    if search.solution is None or search.bound is None:
        return fallback
    solved = [
        next(span for (_, span), choice in zip(table, row) if search.solution.value(choice))
        for table, row in zip(tables, chosen)
    ]
    answers = [
        answer_for(problem, placed, floor + search.bound, "packing", search.nodes)
        for placed in (solved, fallback.spans)
    ]
    return max(answers, key=lambda answer: answer.value or 0)
