"""`auto` and the whole command against the untuned model, and `align` against fast_align.

The last needs `pip install systran-align`.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import untuned
from benchmarks.corpora import command, path, prince_files, read, timed
from phraseproj_cp import Phrase, Sentence, Settings, project
from phraseproj_cp.experiments.generator import Recipe, generate
from phraseproj_cp.pairing.files import Inputs

COPIES, ROUNDS = 40, 3

FAST_ALIGN = """import sys, systran_align
systran_align.generate_alignment_probabilities(
    *sys.argv[1:], favor_diagonal=True, optimize_tension=True, variational_bayes=True)"""


def uniform(phrases: int, seed: int) -> Sentence:
    record = next(generate(Recipe(phrases, 4, 3, noise=1, sentences=1, seed=seed)))
    own = [Phrase(k, k + 1, "X") for k in range(phrases)]
    return Sentence(record["tokens"], own, record["translation"], record["links"])


def hard_problems() -> None:
    for seed in range(5):
        found = project(uniform(400, seed), Settings(objective="links", report_times=True))
        (small,) = untuned.problems([uniform(20, seed)])
        proof = "no proof" if untuned.solve(small, found.seconds) is None else "a proof"
        print(
            f"seed {seed}: auto is {found.status} at 400 phrases in {found.seconds:.1f} s; "
            f"untuned has {proof} at 20 in that time",
            flush=True,
        )


def repeated(inputs: Inputs, folder: Path) -> Inputs:
    copies = [str(folder / Path(name).name) for name in inputs.paths]
    for name, copy in zip(inputs.paths, copies):
        Path(copy).write_bytes((Path(name).read_bytes() + b"\n" * name.endswith(".amr")) * COPIES)
    return Inputs(copies[0], copies[1], copies[2:])


def whole_command(folder: Path) -> None:
    """The baseline runs before and after the command that it measures."""
    inputs = prince_files("union")
    posed, large = untuned.problems(read(inputs)), repeated(inputs, folder)
    for objective in ("links", "logprob"):
        flags = "--objective", objective, "-o", folder / "out"
        timed(command(inputs, *flags))  # so that the kernels are compiled
        rounds = []
        for _ in range(ROUNDS):
            before, _ = untuned.rate(posed)
            one = timed(command(large, *flags), one_core=True).seconds
            slow, fast = (before + untuned.rate(posed)[0]) / 2, COPIES * len(posed) / one
            two = timed(command(large, *flags, "--workers", 2)).seconds
            rounds.append((fast, slow, fast / slow, one / two))
        said = "{}: {:,.0f}/s, untuned {:,.0f}/s: {:.1f} times; two workers {:.2f} times one"
        print(said.format(objective, *map(median, zip(*rounds))), flush=True)


def aligning(folder: Path) -> Iterator[tuple[float, float]]:
    """We start from raw text and write links. fast_align gets our tokens, and only learns."""
    texts = [path(f"multi30k/{language}.txt.gz") for language in ("en", "de")]
    ours = [sys.executable, "-m", "phraseproj_cp", "align", *texts, "--tokenize", "de"]
    ours += ["-o", str(folder / "links")]
    timed([*ours, "--tokens", str(folder / "tokens")])
    theirs = [sys.executable, "-c", FAST_ALIGN, *(str(folder / n) for n in ("tokens", "a", "b"))]
    for _ in range(ROUNDS):
        yield timed(ours, one_core=True).seconds, timed(theirs, one_core=True).seconds


if __name__ == "__main__":
    hard_problems()
    with tempfile.TemporaryDirectory() as scratch:
        whole_command(Path(scratch))
        times = map(median, zip(*aligning(Path(scratch))))
        print("the captions: align {:.1f} s, fast_align {:.1f} s".format(*times))
