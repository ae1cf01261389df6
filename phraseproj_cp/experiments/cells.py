"""One cell of an experiment: a data set under one point of the grid, kept in a folder."""

import json
import re
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import log
from phraseproj_cp.core.files.destination import write_whole
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.corpus.evaluation.scores import evaluate
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.experiments import concepts
from phraseproj_cp.experiments.config import Dataset, Values
from phraseproj_cp.pipeline.files import run_files
from phraseproj_cp.pipeline.output import report
from phraseproj_cp.settings import Settings
from phraseproj_cp.version import __version__

FORMAT = 1


class Cell(NamedTuple):
    dataset: Dataset
    point: Values
    settings: Settings
    folder: Path

    @property
    def label(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.point.items())

    @property
    def report(self) -> str:
        return str(self.folder / "report.jsonl")


class Measure(NamedTuple):
    """Of one sentence."""

    phrases: int
    projected: int
    seconds: float
    """The median of the repeats."""
    nodes: int
    cpsat_work: float
    status: str
    gap: float | None
    proved: tuple[str, float | None, int | None] | None
    """What a proof has settled: the status, the objective and, under `links`, the phrases."""


class Finished(NamedTuple):
    cell: Cell
    measures: list[Measure]
    counts: list[tuple[int, int, int]] | None
    """Correct, predicted and gold spans of each sentence, if there is gold; or else concepts."""
    totals: list[float]
    """The solver's seconds on all the sentences, in each repeat."""


def folder_name(*words: str) -> str:
    """A folder's name that is readable, safe, and distinct for distinct words."""
    text = " ".join(words)
    readable = re.sub(r"[^A-Za-z0-9.=]+", "-", text).strip("-.=")[:80]
    return f"{readable}-{hash_of(text, 8)}".lstrip("-")


def finish(cell: Cell, inputs: Inputs, digests: dict[str, str], repeats: int) -> Finished:
    """Run the cell, unless its folder already holds the results of these inputs and settings."""
    output, stamp = str(cell.folder / "output"), cell.folder / "cell.json"
    times_file = cell.folder / "times.json"
    results = [Path(output), Path(cell.report), times_file]
    identity = {
        "format": FORMAT,
        "version": __version__,
        "inputs": [digests[path] for path in (*inputs.paths, *cell.settings.input_paths)],
        "model": [hash_of(Path(folder)) for folder in cell.settings.model_folders],
        "first": inputs.first,
        "repeats": repeats,
        "settings": cell.settings.decisive() | {"time_budget": cell.settings.time_budget},
    }

    def stamped() -> bytes:
        state = identity | {"results": [*map(hash_of, results)]}
        return json.dumps(state, indent=2).encode() + b"\n"

    test = cell.dataset.test and concepts.read_test(cell.dataset.test, cell.settings)
    done = all(path.exists() for path in (stamp, *results)) and stamp.read_bytes() == stamped()
    log.info(f"{'finished earlier' if done else 'running'}: {cell.dataset.name} {cell.label}")
    if not done:
        cell.folder.mkdir(parents=True, exist_ok=True)
        seconds = [_timed_run(cell, inputs, output, is_first=not k) for k in range(repeats)]
        write_whole(str(times_file), json.dumps({"format": FORMAT, "seconds": seconds}).encode())
        write_whole(str(stamp), stamped())
    counts = concepts.evaluate(output, test) if test else None
    if gold := cell.dataset.gold:
        reading = Settings(labels=cell.settings.labels, rename=cell.settings.rename)
        counts = evaluate(output, gold, reading, inputs.first).counts
    seconds = json.loads(times_file.read_bytes())["seconds"]
    by_links = cell.settings.objective == "links"
    measures = [
        _measure(entry, median(of_sentence), by_links)
        for (_, entry), of_sentence in zip(report.read(cell.report), zip(*seconds))
    ]
    return Finished(cell, measures, counts, [*map(sum, seconds)])


def _timed_run(cell: Cell, inputs: Inputs, output: str, is_first: bool) -> list[float]:
    """Project once. Gives the solver's seconds on each sentence."""
    summary = run_files(inputs, [output, cell.report], cell.settings)
    for warning in summary.warnings if is_first else ():
        log.warning(warning)
    return [entry.get("solve_seconds", 0.0) for _, entry in report.read(cell.report)]


def _measure(entry: dict[str, Any], seconds: float, by_links: bool) -> Measure:
    status, objective, spans = entry["status"], entry["objective"], entry["spans"]
    gap = None if objective is None else entry["bound"] - objective
    proved = (status, objective, entry.get("phrases_placed") if by_links else None)
    return Measure(
        len(spans),
        len(spans) - spans.count(None) if entry["written"] else 0,
        seconds,
        entry.get("nodes", 0),
        entry.get("cpsat_work", 0.0),
        status,
        gap,
        proved if status in ("optimal", "infeasible") else None,
    )
