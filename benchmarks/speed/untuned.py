"""`auto` against the keep-variable model, built plainly for each sentence and solved by CP-SAT."""

import time
from collections.abc import Sequence

from ortools.sat.python import cp_model

from benchmarks.corpora import prince_files, read
from phraseproj_cp import Phrase, Sentence, Settings, project, project_stream
from phraseproj_cp.experiments.generator import Recipe, generate
from phraseproj_cp.pipeline.projection.batches import BatchProjector
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Problem

LINKS = Settings(objective="links", on_infeasible="drop")


def uniform(phrases: int, seed: int) -> Sentence:
    record = next(generate(Recipe(phrases, 4, 3, noise=1, sentences=1, seed=seed)))
    single_words = [Phrase(k, k + 1, "X") for k in range(phrases)]
    return Sentence(record["tokens"], single_words, record["translation"], record["links"])


def problems(sentences: Sequence[Sentence]) -> list[Problem]:
    outcomes = BatchProjector(LINKS, None).outcomes(sentences, [None] * len(sentences))
    batches = [outcome.posed.problems for outcome in outcomes]
    return [batch.problem(k) for batch in batches for k in range(len(batch.sentences))]


def solve(problem: Problem, seconds: float = 60) -> int | None:
    """The optimum under `links` and `drop`, if it is proved in time.

    As anyone would write it: tight domains, and no constraint on two phrases that cannot meet.
    """
    model, spans, gains = cp_model.CpModel(), [], []
    for links in filter(None, problem.positions):
        low, high, keep = links[0], links[-1], [model.new_bool_var("") for _ in links]
        placed, first, last = keep[0], low, high
        if len(links) > 1:
            placed = model.new_bool_var("")
            first, last = model.new_int_var(low, high, ""), model.new_int_var(low, high, "")
            model.add_max_equality(placed, keep)
            model.add_min_equality(first, [high + (j - high) * k for j, k in zip(links, keep)])
            model.add_max_equality(last, [low + (j - low) * k for j, k in zip(links, keep)])
        for other, a, b, start, end in spans:
            if low <= b and a <= high:
                before = model.new_bool_var("")
                model.add(last < start).only_enforce_if(before, placed, other)
                model.add(end < first).only_enforce_if(~before, placed, other)
        spans.append((placed, low, high, first, last))
        gains += [PHRASE_WORTH * placed, *keep]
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


if __name__ == "__main__":
    sentences = read(prince_files("union"))
    plain, optima = rate(problems(sentences))
    started = time.perf_counter()
    found = [*project_stream(sentences, LINKS)]
    ours = len(found) / (time.perf_counter() - started)
    assert optima == [
        PHRASE_WORTH * projection.phrases_placed + projection.objective for projection in found
    ]
    print(f"the plain model: {plain:,.0f} sentences a second; project_stream: {ours:,.0f}")
    for seed in range(5):
        hard = project(uniform(400, seed), Settings(objective="links", report_times=True))
        proof = (
            "no proof" if solve(*problems([uniform(20, seed)]), hard.seconds) is None else "a proof"
        )
        print(f"auto: {hard.status} at 400 phrases in {hard.seconds:.1f} s; plain: {proof} at 20")
