"""Same bytes on any workers, resuming after kills, and the time limit on hard inputs."""

import filecmp
import os
import random
import signal
import subprocess
import tempfile
from itertools import product
from pathlib import Path

from distributed import LocalCluster

from benchmarks.corpora import command, timed
from benchmarks.large_corpus import build
from phraseproj_cp import Phrase, Sentence, Settings, project_stream
from phraseproj_cp.experiments.generator import Recipe, generate
from phraseproj_cp.pairing.files import Inputs
from phraseproj_cp.pipeline.worker import collect_garbage_rarely


def job(inputs: Inputs, output: Path, *flags: object) -> list[str]:
    return command(inputs, "-o", output, "--report", f"{output}.jsonl", *flags)


def same(a: Path, b: Path) -> bool:
    return all(filecmp.cmp(f"{a}{end}", f"{b}{end}", shallow=False) for end in ("", ".jsonl"))


def same_bytes(inputs: Inputs, folder: Path) -> None:
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        ways = (("--workers", 1), ("--workers", 2), ("--cluster", cluster.scheduler_address))
        for objective in ("links", "logprob"):
            for k, way in enumerate(ways):
                timed(job(inputs, folder / str(k), "--objective", objective, *way))
            equal = same(folder / "0", folder / "1") and same(folder / "0", folder / "2")
            print(f"{objective}: one worker, two and the cluster write the same bytes: {equal}")


def kills(inputs: Inputs, folder: Path, objective: str, runs: int) -> None:
    flags = ("--objective", objective, "--workers", 2, "--resume")
    seconds = timed(job(inputs, folder / "whole", *flags)).seconds
    rng = random.Random(0)
    equal = killed = reused = 0
    while killed < runs:
        output = folder / f"killed-{objective}-{killed}"
        process = subprocess.Popen(
            job(inputs, output, *flags), stderr=subprocess.DEVNULL, start_new_session=True
        )
        try:
            process.wait(rng.uniform(0, seconds))
            continue  # it finished first
        except subprocess.TimeoutExpired:
            (os.killpg if killed % 2 else os.kill)(process.pid, signal.SIGKILL)
            process.wait()
        killed += 1
        reused += "resumed after" in timed(job(inputs, output, *flags)).summary
        equal += same(folder / "whole", output)
    print(
        f"{objective}: {equal} of {runs} killed runs end the same; {reused} reused work",
        flush=True,
    )


def hard_sentences() -> list[Sentence]:
    shapes = [
        (20, 4, 3),
        (160, 4, 3),
        (600, 4, 3),
        (40, 40, 3),
        (5, 100, 100),
        (200, 100, 10),
        (2500, 8, 1),
    ]
    sentences = []
    for shape in shapes:
        record = next(generate(Recipe(*shape, noise=1, sentences=1)))
        phrases = [Phrase(k, k + 1, "X") for k in range(shape[0])]
        sentences.append(
            Sentence(record["tokens"], phrases, record["translation"], record["links"])
        )
    words = [f"w{k % 700}" for k in range(2000)]
    diagonal = [(k, (7 * k) % 2000) for k in range(2000)]
    for width in (3, 1000):  # a paragraph of short phrases, and one of two huge ones
        phrases = [Phrase(k, k + width, "X") for k in range(0, 2001 - width, width)]
        sentences.append(Sentence(words, phrases, words, diagonal))
    return sentences


def time_limits() -> None:
    collect_garbage_rarely()  # as the command does
    sentences = hard_sentences()
    worst = late = unanswered = total = 0
    for objective, solver, limit in product(
        ("links", "logprob"), ("auto", "cpsat", "bfs"), (0.01, 0.1, 1, 4)
    ):
        settings = Settings(
            objective=objective,
            solver=solver,
            time_limit=limit,
            on_infeasible="drop",
            report_times=True,
        )
        for number, projection in enumerate(project_stream(sentences, settings)):
            share = projection.seconds / (1.5 * limit + 0.05)
            if share > 1:
                print(
                    f"late: {objective} {solver} {limit} s, #{number}: {projection.seconds:.3f} s"
                )
            worst, late, total = max(worst, share), late + (share > 1), total + 1
            unanswered += projection.status not in ("optimal", "feasible")
    print(
        f"{total} hard runs: {late} late, {unanswered} without an answer; "
        f"the slowest took {worst:.0%} of 1.5 limit + 50 ms"
    )


if __name__ == "__main__":
    time_limits()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        same_bytes(build(folder, 2_000), folder)
        kills(build(folder, 10_000), folder, "links", 20)
        kills(build(folder, 2_000), folder, "logprob", 3)
