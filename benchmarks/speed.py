"""The whole command against release 0.2.0, on text in which no sentence repeats.

Each figure is the best of several rounds, in which the two versions take turns. The comparison
with fast_align needs `pip install systran-align`, and that with word vectors their extra.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import large_corpus
from benchmarks.corpora import Cost, command, prince_files, timed

RELEASE = "082336a"
HERE = Path(__file__).resolve().parents[1]

FAST_ALIGN = """import sys, systran_align
systran_align.generate_alignment_probabilities(
    *sys.argv[1:], favor_diagonal=True, optimize_tension=True, variational_bayes=True)
aligner = systran_align.Aligner(*sys.argv[2:])
for line in open(sys.argv[1], encoding="utf-8"):
    aligner.align(*(side.split() for side in line.split(" ||| ")))"""


def best(rounds: int, *runs: Callable[[], Cost]) -> list[Cost]:
    return [min(own) for own in zip(*([run() for run in runs] for _ in range(rounds)))]


def of_version(code: Path, words: list[str], cache: Path | None, one_core: bool = False) -> Cost:
    """With no `cache`, the kernels are compiled afresh."""
    with tempfile.TemporaryDirectory() as empty:
        settings = f"PYTHONPATH={code}", f"NUMBA_CACHE_DIR={cache or empty}", "PYTHONSAFEPATH=1"
        return timed(["env", *settings, *words], one_core)


def main(rounds: int, folder: Path) -> None:
    old, cache, out = folder / "old", folder / "cache", ("-o", folder / "out")
    old.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", old], input=archive.stdout, check=True)
    captions, graphs = large_corpus.captions(folder), large_corpus.build(folder, 60_000)
    on_captions, on_graphs = command(captions, "--tokenize", "de", *out), command(graphs, *out)
    prince = command(prince_files(None), *out)
    for code in (old, HERE):
        for words in (prince, command(prince_files("gdfa"), *out), [*prince, "--objective=links"]):
            of_version(code, words, cache)
    jobs = {
        "captions, two workers": ([*on_captions, "--workers=2"], cache),
        "captions, one worker": ([*on_captions, "--workers=1"], cache),
        "AMR, two workers": ([*on_graphs, "--workers=2"], cache),
        "AMR, one worker": ([*on_graphs, "--workers=1"], cache),
        "AMR, links": ([*on_graphs, "--objective=links"], cache),
        "The Little Prince, first run": (prince, None),
    }
    print("| job | seconds, 0.2.0 | seconds | times as fast | MiB, 0.2.0 | MiB |")
    found = {}
    for name, (words, kept) in jobs.items():
        runs = (
            lambda code=code, words=words, kept=kept: of_version(code, words, kept)
            for code in (old, HERE)
        )
        a, b = best(rounds, *runs)
        found[name] = b.seconds
        cells = f"{a.seconds:.1f} | {b.seconds:.1f} | {a.seconds / b.seconds:.2f}"
        print(f"| {name} | {cells} | {a.peak_mib:.0f} | {b.peak_mib:.0f} |", flush=True)
    for name in ("captions", "AMR"):
        ratio = found[f"{name}, one worker"] / found[f"{name}, two workers"]
        print(f"{name}: two workers are {ratio:.2f} times as fast as one", flush=True)
    if importlib.util.find_spec("systran_align"):
        tokens = [os.fspath(folder / name) for name in ("tokens", "a", "b")]
        aligning = [*on_captions[:3], "align", *on_captions[4:], "--tokens", tokens[0]]
        of_version(HERE, aligning, cache)
        ours, theirs = best(
            rounds,
            lambda: of_version(HERE, on_captions, cache, True),
            lambda: timed([sys.executable, "-c", FAST_ALIGN, *tokens], True),
        )
        print(f"one core: {ours.seconds:.1f} s; fast_align's links alone {theirs.seconds:.1f} s")
    if importlib.util.find_spec("tokenizers"):
        words = command(large_corpus.captions(folder, 20_000), "--tokenize", "de", *out)
        vectors = [*words, "--aligner=neural", "--layer=0"]
        a, b = best(
            rounds, *(lambda own=own: of_version(HERE, own, cache) for own in (words, vectors))
        )
        print(f"20,000 captions: statistical {a.seconds:.1f} s; word vectors {b.seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().rounds, Path(scratch))
