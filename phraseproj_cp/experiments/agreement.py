"""Solvers that prove an optimum of the same problem must agree on it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from phraseproj_cp.core.files.destination import write_whole
from phraseproj_cp.experiments.cells import Finished
from phraseproj_cp.pipeline.output import report

_SEARCH_ONLY = ("solver", "time_limit", "max_nodes", "list_solutions")


def save_disagreement(finished: Sequence[Finished], path: Path) -> str | None:
    """If proofs disagree, save the smallest such sentence as a record, and say where it is."""
    rivals = defaultdict(list)
    for result in finished:
        settings = result.cell.settings.decisive()
        problem = {name: value for name, value in settings.items() if name not in _SEARCH_ONLY}
        rivals[result.cell.dataset.name, repr(problem)].append(result)
    disputes = [(entry, group) for group in rivals.values() for entry in _disputed_entries(group)]
    path.unlink(missing_ok=True)
    if not disputes:
        return None
    entry, group = min(disputes, key=lambda dispute: _size(dispute[0]))
    record = {key: entry[key] for key in ("id", "tokens", "translation", "links")} | {
        "spans": entry["phrases"],
        "dataset": group[0].cell.dataset.name,
        "proved": {rival.cell.label: rival.measures[entry["number"] - 1].proved for rival in group},
    }
    write_whole(str(path), json.dumps(record, ensure_ascii=False).encode() + b"\n")
    return f"proved optima disagree on {len(disputes):,} sentences. The smallest is in {path}"


def _disputed_entries(rivals: Sequence[Finished]) -> list[report.ReportEntry]:
    """The report's records of the sentences on which these cells have proved different things."""
    numbers = set()
    for number, measures in enumerate(zip(*(rival.measures for rival in rivals)), 1):
        if len({measure.proved for measure in measures} - {None}) > 1:
            numbers.add(number)
    if not numbers:
        return []
    return [entry for _, entry in report.read(rivals[0].cell.report) if entry["number"] in numbers]


def _size(entry: report.ReportEntry) -> tuple[int, int]:
    return len(entry["links"]), len(entry["tokens"])
