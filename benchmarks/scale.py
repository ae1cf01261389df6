"""Time and memory on a large corpus, and the command's speed with one and two workers."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import untuned
from benchmarks.corpora import Cost, command, prince_files, read, timed
from benchmarks.large_corpus import build
from phraseproj_cp.reading.layout import Inputs

LINKS = ("--objective", "links")
GROWTH = "{:.1f} s to {:.1f} s ({:.1f} times); {:.0f} MiB to {:.0f} MiB ({:.2f} times)"


def vocabulary(inputs: Inputs) -> int:
    with open(str(inputs.translation), encoding="utf-8") as lines:
        return len({token for line in lines for token in line.split()})


def links(small: Inputs, large: Inputs, size: int, output: Path) -> None:
    """Medians of three rounds. The baseline runs before and after the command that it measures."""
    posed = untuned.problems(read(large._replace(first=5000)))
    rounds = []
    for _ in range(3):
        before, _ = untuned.rate(posed)
        one = timed(command(large, *LINKS, "-o", output), one_core=True).seconds
        slow = (before + untuned.rate(posed)[0]) / 2
        a, b = with_two_workers(small, large, *LINKS, "-o", output)
        rounds.append((size / one, slow, size / one / slow, one / b.seconds, *figures(a, b)))
    fast, slow, gain, speedup, *growth = map(median, zip(*rounds))
    print(f"links, one core: {fast:,.0f}/s, untuned {slow:,.0f}/s: {gain:.1f} times")
    print(f"links, two workers: {speedup:.2f} times one")
    print("links:", GROWTH.format(*growth), flush=True)


def with_two_workers(small: Inputs, large: Inputs, *flags: object) -> list[Cost]:
    return [timed(command(inputs, *flags, "--workers", 2)) for inputs in (small, large)]


def figures(a: Cost, b: Cost) -> tuple[float, ...]:
    times = a.seconds, b.seconds, b.seconds / a.seconds
    return *times, a.peak_mib, b.peak_mib, b.peak_mib / a.peak_mib


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="the larger is ten times this")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = build(folder, size), build(folder, 10 * size)
        print(f"translation vocabulary: {vocabulary(small):,} to {vocabulary(large):,} words")
        output = folder / "out"
        links(small, large, 10 * size, output)
        timed(command(prince_files("gdfa"), "-o", output))  # the kernels compile once per install
        print("defaults:", GROWTH.format(*figures(*with_two_workers(small, large, "-o", output))))
