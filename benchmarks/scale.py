"""Time and memory on a large corpus, and the command's speed with one and two workers."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import untuned
from benchmarks.corpora import command, read, timed
from benchmarks.large_corpus import build
from phraseproj_cp.corpus.reading import Inputs

LINKS = ("--objective", "links")


def vocabulary(inputs: Inputs) -> int:
    with open(str(inputs.translation), encoding="utf-8") as lines:
        return len({token for line in lines for token in line.split()})


def throughput(inputs: Inputs, size: int, output: Path) -> None:
    """Three rounds, each with the baseline beside it."""
    posed = untuned.problems(read(inputs._replace(first=1500)))
    rounds = []
    for _ in range(3):
        slow, _ = untuned.rate(posed)
        one = size / timed(command(inputs, *LINKS, "-o", output), one_core=True).seconds
        two = size / timed(command(inputs, *LINKS, "-o", output, "--workers", 2)).seconds
        rounds.append((slow, one, two, one / slow, two / one))
    slow, one, two, gain, speedup = map(median, zip(*rounds))
    print(f"links, one core: {one:,.0f}/s, untuned {slow:,.0f}/s: {gain:.1f} times")
    print(f"links, two workers: {two:,.0f}/s: {speedup:.2f} times one", flush=True)


def growth(small: Inputs, large: Inputs, output: Path) -> None:
    for name, flags in (("links", LINKS), ("defaults", ())):
        a, b = (timed(command(x, *flags, "-o", output, "--workers", 2)) for x in (small, large))
        print(
            f"{name}: {a.seconds:.1f} s to {b.seconds:.1f} s ({b.seconds / a.seconds:.1f} times); "
            f"{a.peak_mib:.0f} MiB to {b.peak_mib:.0f} MiB ({b.peak_mib / a.peak_mib:.2f} times)",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="the larger is ten times this")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = build(folder, size), build(folder, 10 * size)
        print(f"translation vocabulary: {vocabulary(small):,} to {vocabulary(large):,} words")
        throughput(small, size, folder / "out")
        growth(small, large, folder / "out")
