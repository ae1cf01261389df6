"""`auto`, and the whole command, against the untuned keep-variable model, on one core."""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

from phraseproj_cp.problem import Problem, check

from benchmarks import untuned
from benchmarks.corpora import command, prince_files, read, timed
from phraseproj_cp.experiments.generator import Recipe, generate
from phraseproj_cp.reading.layout import Inputs
from phraseproj_cp.solvers import auto, candidates
from phraseproj_cp.solvers.effort import Effort


def real_problems() -> None:
    posed = untuned.problems(read(prince_files("union")))
    rounds = []
    for _ in range(5):
        slow, optima = untuned.rate(posed)
        fast = median(auto_rate(posed, optima) for _ in range(21))
        rounds.append((fast, slow, fast / slow))
    fast, slow, ratio = map(median, zip(*rounds))
    print(f"union links, solving: auto {fast:,.0f}/s, untuned {slow:,.0f}/s: {ratio:.0f} times")


def auto_rate(posed: list[Problem], optima: list[int | None]) -> float:
    candidates._short_patterns.cache_clear()
    started = time.perf_counter()
    values = [auto.solve(problem, Effort(10)).value for problem in posed]
    seconds = time.perf_counter() - started
    assert values == optima
    return len(posed) / seconds


def uniform(phrases: int, seed: int) -> Problem:
    record = next(generate(Recipe(phrases, 4, 3, noise=1, sentences=1, seed=seed)))
    links = [tuple(j for i, j in record["links"] if i == phrase) for phrase in range(phrases)]
    return Problem(links, may_drop=True)


def hard_problems() -> None:
    for seed in range(5):
        problem = uniform(160, seed)
        started = time.perf_counter()
        answer = auto.solve(problem, Effort(60))
        seconds = time.perf_counter() - started
        check(problem, answer)
        proof = "no proof" if untuned.solve(uniform(20, seed), seconds) is None else "a proof"
        print(
            f"seed {seed}: auto is {answer.status} at 160 phrases in {seconds:.1f} s; "
            f"untuned has {proof} at 20 in that time"
        )


def whole_command(folder: Path) -> None:
    inputs = prince_files("gdfa")
    copies = [str(folder / Path(path).name) for path in inputs.paths]
    for path, copy in zip(inputs.paths, copies):
        text = Path(path).read_bytes()
        Path(copy).write_bytes((text + b"\n" * path.endswith(".amr")) * 20)
    timed(command(inputs, "-o", folder / "out"))  # the kernels are compiled once per install
    posed = untuned.problems(read(inputs))
    repeated = Inputs(copies[0], copies[1], copies[2:])
    rounds = []
    for _ in range(5):
        slow, _ = untuned.rate(posed)
        cost = timed(command(repeated, "-o", folder / "out"))
        fast = 20 * len(posed) / cost.seconds
        rounds.append((fast, slow, fast / slow))
    fast, slow, ratio = map(median, zip(*rounds))
    print(f"20 copies, whole command: {fast:,.0f}/s, untuned {slow:,.0f}/s: {ratio:.1f} times")
    print(next(line for line in cost.summary.split("\n") if line.startswith("sentences:")))


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    real_problems()
    hard_problems()
    with tempfile.TemporaryDirectory() as scratch:
        whole_command(Path(scratch))
