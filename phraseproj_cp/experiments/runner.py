"""`phraseproj run`: from a config to a folder of results."""

import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.destination import require_writable, write_whole
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.experiments import plots, tables
from phraseproj_cp.experiments.agreement import save_disagreement
from phraseproj_cp.experiments.cells import FORMAT, Cell, finish, folder_name
from phraseproj_cp.experiments.config import VERSION, Dataset, Experiment, read_experiment
from phraseproj_cp.experiments.generator import generate
from phraseproj_cp.settings import Settings

_LIBRARIES = ("phraseproj-cp", "ortools", "numpy", "numba", "torch", "transformers")
_WRITTEN = ("resolved.yaml", "run.json", "table.csv", "table.md")


class ExperimentResult(NamedTuple):
    table: str
    disagreement: str | None


def run_experiment(config: str, output: str) -> ExperimentResult:
    experiment = read_experiment(config)
    folder = Path(output)
    cells = list(_cells(experiment, folder, config))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make this folder: {error.strerror}. Choose another", output
        ) from None
    for name, advice in experiment.absent.items():
        log.warning(f"{name} is left out, as its files are missing: {advice}")
    inputs = {dataset.name: _files(dataset, folder) for dataset in experiment.datasets}
    paths = [path for files in inputs.values() for path in files.paths]
    paths += [dataset.gold for dataset in experiment.datasets if dataset.gold]
    tests = [dataset.test for dataset in experiment.datasets if dataset.test]
    paths += [path for test in tests for path in (test.annotated, test.translation) if path]
    paths += [path for cell in cells for path in cell.settings.input_paths]
    require_writable([str(folder / name) for name in _WRITTEN], [config, *paths])
    digests = {path: hash_of(Path(path)) for path in dict.fromkeys(paths)}

    finished = [
        finish(cell, inputs[cell.dataset.name], digests, experiment.repeats) for cell in cells
    ]

    table = tables.rows(finished)
    manifest = {
        "format": FORMAT,
        "versions": _versions(),
        "sha256": digests,
        "left_out": list(experiment.absent),
        "cells": [
            {"dataset": c.dataset.name, "grid": c.point, "folder": f"cells/{c.folder.name}"}
            for c in cells
        ],
    }
    texts = (
        yaml.safe_dump(_resolved(experiment), allow_unicode=True, sort_keys=False),
        json.dumps(manifest, indent=2) + "\n",
        tables.as_csv(table),
        tables.as_markdown(table) + "\n",
    )
    for name, text in zip(_WRITTEN, texts):
        write_whole(str(folder / name), text.encode())
    plots.draw_all(finished, folder)
    return ExperimentResult(
        texts[-1].rstrip(), save_disagreement(finished, folder / "disagreement.jsonl")
    )


def _cells(experiment: Experiment, folder: Path, config: str) -> Iterator[Cell]:
    """A point of the grid whose settings contradict each other is passed over, with a note."""
    axes = ({"system": list(experiment.systems)} if experiment.systems else {}) | experiment.grid
    points = [dict(zip(axes, values)) for values in product(*axes.values())]
    for dataset in experiment.datasets:
        refusals = []
        for point in points:
            of_grid: dict[str, Any] = dict(point)
            of_system = experiment.systems.get(of_grid.pop("system", ""), {})
            chosen = experiment.settings | dataset.settings | of_system | of_grid
            chosen["report_times"] = True
            try:
                settings = Settings(**chosen)
            except InputError as error:
                refusals.append(error)
                log.info(f"passing over {dataset.name} {point}: {error}")
                continue
            name = folder_name(dataset.name, *(f"{key}={value}" for key, value in point.items()))
            yield Cell(dataset, point, settings, folder / "cells" / name)
        if len(refusals) == len(points):
            raise refusals[0].at(config, 1)


def _files(dataset: Dataset, folder: Path) -> Inputs:
    if isinstance(dataset.source, Inputs):
        return dataset.source
    path = folder / "data" / f"{folder_name(dataset.name)}.jsonl"
    path.parent.mkdir(exist_ok=True)
    write_whole(str(path), "".join(json.dumps(r) + "\n" for r in generate(dataset.source)).encode())
    return Inputs(str(path))


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "platform": platform.platform()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def _resolved(experiment: Experiment) -> dict[str, Any]:
    """A config of the same experiment, with every default and every path spelt out."""
    datasets = []
    for name, source, gold, settings, reference, test in experiment.datasets:
        where = source._asdict() if isinstance(source, Inputs) else {"generate": source._asdict()}
        fields = {"name": name, **where, "gold": gold, "settings": settings, "reference": reference}
        fields["test"] = test and {key: value for key, value in test._asdict().items() if value}
        datasets.append({key: value for key, value in fields.items() if value})
    return {
        "version": VERSION,
        "settings": asdict(Settings()) | experiment.settings,
        "systems": experiment.systems,
        "grid": experiment.grid,
        "repeats": experiment.repeats,
        "datasets": datasets,
    }
