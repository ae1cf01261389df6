"""What the encoder gains and costs, when it sees all of the text or the most doubtful part."""

import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import GOLD, f1, path
from benchmarks.timing import command, timed
from benchmarks.weights.networks import each_gold_corpus
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.corpus.files import Inputs

WAYS = {
    "statistical": {},
    **{f"share {share}": {"aligner": "neural", "encoder_share": share} for share in (0.15, 1.0)},
}


def seconds(chosen: dict, folder: Path) -> float:
    """Of the whole command on the Spanish opinion targets, on one core."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in chosen.items()]
    inputs = Inputs(*map(path, GOLD["opinion-es"]))
    words = command(inputs, *flags, "--device", "cpu", "-o", folder / "out")
    return timed(words, one_core=True).seconds


if __name__ == "__main__":
    rows = []
    print(f"| corpus | {' | '.join(WAYS)} |")
    for name, corpus in each_gold_corpus():
        runs = (project_stream((s for s, _ in corpus), Settings(**way)) for way in WAYS.values())
        rows.append([f1(corpus, run) for run in runs])
        print(f"| {name} | {' | '.join(f'{x:.1f}' for x in rows[-1])} |", flush=True)
    print(f"| mean | {' | '.join(f'{fmean(column):.2f}' for column in zip(*rows))} |")
    with tempfile.TemporaryDirectory() as scratch:
        times = (f"{seconds(way, Path(scratch)):.1f}" for way in WAYS.values())
        print(f"| seconds | {' | '.join(times)} |")
