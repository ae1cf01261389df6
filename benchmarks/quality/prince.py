"""Coverage on The Little Prince, and the precision of a random 200 spans of each system.

The corpus has no gold projection. prince_labels.json holds a language model's judgement of each
sampled span, under `sentence number:phrase index:start-end`. Spans without one are printed,
for all systems together and sorted by key, so that the judge cannot tell whose they are.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from benchmarks.corpora import path, prince_files
from benchmarks.timing import command, timed
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.pipeline.output import report

LABELS = Path(__file__).with_name("prince_labels.json")
SAMPLE = 200

SYSTEMS = {
    "links": ("--objective", "links", "--on-infeasible", "drop"),
    "defaults": (),
    "raw": ("--tokenize", "zh"),
    "neural": ("--tokenize", "zh", "--aligner", "neural"),
}


def judge(system: str, folder: Path, unjudged: set[str]) -> None:
    inputs = prince_files("gdfa")
    if "--tokenize" in SYSTEMS[system]:
        inputs = Inputs(inputs.annotated, path("little-prince/zh.raw.txt"))
    explained = str(folder / "report.jsonl")
    cost = timed(command(inputs, *SYSTEMS[system], "-o", folder / "out", "--report", explained))
    phrases = [
        (entry, k) for _, entry in report.read(explained) for k in range(len(entry["spans"]))
    ]
    # Every system walks the phrases in the same random order, so that their samples overlap.
    random.Random(0).shuffle(phrases)
    placed = [(entry, k) for entry, k in phrases if entry["spans"][k]]
    labels = json.loads(LABELS.read_text())["correct"]
    verdicts = []
    for entry, k in placed[:SAMPLE]:
        (start, end), phrase = entry["spans"][k], entry["phrases"][k]
        key = f"{entry['number']}:{k}:{start}-{end}"
        if key in labels:
            verdicts.append(labels[key])
        else:
            sides = (
                (entry["tokens"], phrase["start"], phrase["end"]),
                (entry["translation"], start, end),
            )
            marked = (
                " ".join([*words[:a], "[[", *words[a:b], "]]", *words[b:]]) for words, a, b in sides
            )
            unjudged.add("\t".join([key, *marked]))
    print(
        f"{system}: {len(placed) / len(phrases):.1%} of phrases projected in {cost.seconds:.0f} s; "
        f"{sum(verdicts)} of {len(verdicts)} judged spans are right (model-labelled)"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", choices=SYSTEMS, action="append", help="default: all")
    unjudged: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch:
        for name in parser.parse_args().system or SYSTEMS:
            judge(name, Path(scratch), unjudged)
    print(*sorted(unjudged), sep="\n")
