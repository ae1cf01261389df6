"""Time and memory from a large corpus to one ten times its size, with two workers."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.corpora import prince_files
from benchmarks.speed.large_corpus import build
from benchmarks.timing import command, timed
from phraseproj_cp.corpus.files import Inputs


def vocabulary(inputs: Inputs) -> int:
    with open(str(inputs.translation), encoding="utf-8") as lines:
        return len({token for line in lines for token in line.split()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="of the smaller corpus")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = build(folder, size), build(folder, 10 * size)
        print(f"translation vocabulary: {vocabulary(small):,} to {vocabulary(large):,} words")
        for objective in ("links", "logprob"):
            flags = "--objective", objective, "--workers", 2, "-o", folder / "out"
            timed(command(prince_files("gdfa"), *flags))  # so that the kernels are compiled
            a, b = (timed(command(inputs, *flags)) for inputs in (small, large))
            print(
                f"{objective}: {a.seconds:.1f} s to {b.seconds:.1f} s "
                f"({b.seconds / a.seconds:.1f} times); {a.peak_mib:.0f} to {b.peak_mib:.0f} MiB",
                flush=True,
            )
