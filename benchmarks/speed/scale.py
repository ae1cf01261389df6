"""Time and memory from a large corpus to one ten times its size; and with other workers.

The row of Dask needs the cluster extra. Its memory is that of the command alone.
"""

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


def main(size: int, folder: Path) -> None:
    from distributed import LocalCluster

    small, large = build(folder, size), build(folder, 10 * size)
    print(f"translation vocabulary: {vocabulary(small):,} to {vocabulary(large):,} words")
    output = "-o", folder / "out"
    timed(command(prince_files("gdfa"), *output))  # so that the kernels are compiled

    def row(name: str, inputs: Inputs, *flags: object) -> None:
        cost = timed(command(inputs, *flags, *output))
        count = size if inputs is small else 10 * size
        print(f"| {name} | {count:,} | {cost.seconds:.0f} | {cost.peak_mib:,.0f} |", flush=True)

    print("| run | sentences | seconds | MiB |")
    for inputs in (small, large):
        row("two workers", inputs, "--workers", 2)
    row("one worker", large, "--workers", 1)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        row("a local Dask cluster of two", large, "--cluster", cluster.scheduler_address)
    for inputs in (small, large):
        row("two workers, `--objective links`", inputs, "--workers", 2, "--objective", "links")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="of the smaller corpus")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().size, Path(scratch))
