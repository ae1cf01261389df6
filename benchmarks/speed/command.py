"""The whole command with one worker and with two, on text in which no sentence repeats.

With `--against COMMIT`, that commit's code runs beside it, and must write the same bytes. Each
figure is the best of several rounds, in which the runs take turns. The comparison with fast_align
needs `pip install systran-align`.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.corpora import prince_files
from benchmarks.speed import large_corpus
from benchmarks.timing import Cost, command, timed

HERE = Path(__file__).resolve().parents[2]

FAST_ALIGN = """import sys, systran_align
systran_align.generate_alignment_probabilities(
    *sys.argv[1:], favor_diagonal=True, optimize_tension=True, variational_bayes=True)
aligner = systran_align.Aligner(*sys.argv[2:])
for line in open(sys.argv[1], encoding="utf-8"):
    aligner.align(*(side.split() for side in line.split(" ||| ")))"""


def best(rounds: int, runs: dict[str, Callable[[], Cost]]) -> dict[str, Cost]:
    costs = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    return {name: min(cost[name] for cost in costs) for name in runs}


def run_code(code: Path, words: list[str], cache: Path | None, one_core: bool = False) -> Cost:
    """Run a command on the package in `code`. With no `cache`, the kernels are compiled afresh."""
    with tempfile.TemporaryDirectory() as empty:
        settings = f"PYTHONPATH={code}", f"NUMBA_CACHE_DIR={cache or empty}", "PYTHONSAFEPATH=1"
        return timed(["env", *settings, *words], one_core)


def checked_out(commit: str, folder: Path) -> Path:
    code = folder / "other"
    code.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=HERE, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
    return code


def compare(
    job: str,
    words: list[str],
    codes: dict[str, Path],
    workers: list[int],
    cache: Path | None,
    rounds: int,
    folder: Path,
) -> None:
    """Print a row for each code and number of workers. Speeds are against the first row."""
    runs, outputs = {}, []
    for version, code in codes.items():
        for count in workers:
            outputs.append(folder / f"out-{len(outputs)}")
            flags = [f"--workers={count}", "-o", str(outputs[-1])]
            runs[f"{version} | {count}"] = partial(run_code, code, [*words, *flags], cache)
    costs = best(rounds, runs)
    first = next(iter(costs.values()))
    for name, cost in costs.items():
        cells = f"{cost.seconds:.1f} | {first.seconds / cost.seconds:.2f} | {cost.peak_mib:.0f}"
        print(f"| {job} | {name} | {cells} |", flush=True)
    if len({output.read_bytes() for output in outputs}) > 1:
        print(f"{job}: the outputs differ")


def against_fast_align(job: str, words: list[str], cache: Path, rounds: int, folder: Path) -> None:
    files = [os.fspath(folder / name) for name in ("tokens", "forward", "backward")]
    words = [*words, "-o", os.fspath(folder / "out")]
    aligning = ["align" if word == "project" else word for word in words]
    run_code(HERE, [*aligning, "--tokens", files[0]], cache)
    runs = {
        "the whole command": partial(run_code, HERE, words, cache, one_core=True),
        "fast_align's links alone": partial(
            timed, [sys.executable, "-c", FAST_ALIGN, *files], one_core=True
        ),
    }
    for name, cost in best(rounds, runs).items():
        print(f"{job}, one core, {name}: {cost.seconds:.1f} s", flush=True)


def main(against: str | None, rounds: int, folder: Path) -> None:
    codes = {against: checked_out(against, folder)} if against else {}
    codes["this"] = HERE
    cache, prince = folder / "cache", command(prince_files(None))
    jobs = {
        "captions": command(large_corpus.captions(folder), "--tokenize", "de"),
        "requests": command(large_corpus.requests(folder), "--tokenize", "es"),
    }
    for code in codes.values():
        run_code(code, [*prince, "-o", os.devnull], cache)
    print("| job | code | workers | seconds | times as fast | MiB |")
    for job, words in jobs.items():
        compare(job, words, codes, [1, 2], cache, rounds, folder)
    compare("The Little Prince, first run", prince, codes, [2], None, rounds, folder)
    if importlib.util.find_spec("systran_align"):
        for job, words in jobs.items():
            against_fast_align(job, words, cache, rounds, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.against, arguments.rounds, Path(scratch))
