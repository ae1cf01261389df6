"""The time of each kind of work that `solvers/costs.py` prices, beside its price.

A step is run once with each price in turn set to 1 and the others to 0, which counts its units.
What it is charged should be a few times what is measured.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks.corpora import prince_files, read
from benchmarks.speed import untuned
from benchmarks.speed.untuned import uniform
from phraseproj_cp import Projector
from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.units import Units
from phraseproj_cp.model.spans.model import SpanModel
from phraseproj_cp.model.spans.scoring import Scorer
from phraseproj_cp.solvers import backend, bfs, costs, cpsat, greedy, matching, packing, search
from phraseproj_cp.solvers.batch import Problems
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.problem import Demand

PRICES = {name: price for name, price in vars(costs).items() if name.isupper()}
PLENTY = 1e12

Step = Callable[[], float]  # it gives the seconds that it was charged


def solving(solver: Callable, size: int, **changes: object) -> Step:
    problem = replace(untuned.problems([uniform(size, 0)])[0], **changes)

    def step() -> float:
        effort = Effort(PLENTY, 3000)
        with patch.object(backend, "maximise", loading):
            solver(problem, effort)
        return PLENTY - effort.left

    return step


def loading(model: object, effort: Effort, maximise=backend.maximise, **more) -> backend.Search:
    """CP-SAT's search is timed by the clock, so it gets none."""
    return maximise(model, Effort(0), **more)


def steps() -> dict[str, Step]:
    sentences = read(prince_files("gdfa"))
    reader, batch = SpanModel(Projector.fit(sentences)._model.fitted.model), Batch(sentences)
    wanted, none = np.ones(len(batch), bool), [None] * len(batch)
    seen = reader.align(batch, wanted, none)
    units, pairs = Units.plain(batch, np.arange(len(batch.phrases))), batch.token_pairs.sum()
    hard = Problems.of(untuned.problems([uniform(40, 0)])[0])

    crowded = sorted({(i, i * k % 397) for i in range(400) for k in (1, 2, 3)})
    chained = [Demand(k, k + 2) for k in range(399)]

    def align() -> float:
        reader.align(batch, wanted, none)
        return costs.ALIGN_TOKEN_PAIR * pairs

    def score() -> float:
        scorer = Scorer(reader, seen, units, batch.links[:0])
        scorer.scores(True, np.zeros(len(units)))
        return costs.SCORE_CANDIDATE * scorer.most_candidates.sum() + costs.SCORE_TOKEN_PAIR * pairs

    def settle() -> float:
        with patch.object(costs, "SEARCH_STEP", PRICES["SEARCH_STEP"]):
            nodes = search.settle(hard, np.array([10.0])).results["nodes"].sum()
        return costs.SEARCH_STEP * nodes

    return {
        "aligning": align, "scoring": score, "the compiled search": settle,
        "matching": solving(matching.match_apart, 400, links=crowded),
        "greedy, with overlaps": solving(greedy.solve, 400, phrases=chained),
        "bfs": solving(bfs.solve, 20), "the keep model": solving(cpsat.solve, 80),
        "set packing": solving(packing.solve, 400),
    }  # fmt: skip


def units_of(step: Step, name: str) -> int:
    with patch.multiple(costs, **dict.fromkeys(PRICES, 0.0) | {name: 1.0}):
        return round(step())


if __name__ == "__main__":
    print("| step | measured ms | charged ms | units |")
    for title, step in steps().items():
        counts, seconds = {name: units_of(step, name) for name in PRICES}, math.inf
        for _ in range(3):
            started = time.perf_counter()
            step()
            seconds = min(seconds, time.perf_counter() - started)
        charged = sum(PRICES[name] * count for name, count in counts.items())
        listed = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        print(f"| {title} | {1000 * seconds:.1f} | {1000 * charged:.1f} | {listed} |", flush=True)
