"""Solvers that prove an optimum of the same problem must agree on it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from phraseproj_cp.corpus import report
from phraseproj_cp.experiments.cells import Finished
from phraseproj_cp.formats.files.destination import write_whole

_SEARCH_ONLY = ("solver", "time_limit", "max_nodes", "list_solutions")


def save_disagreement(finished: Sequence[Finished], path: Path) -> str | None:
    """If there is any, save the smallest such sentence as a JSON Lines record, and describe it."""
    rivals = defaultdict(list)
    for result in finished:
        posed = {k: v for k, v in result.cell.settings.decisive().items() if k not in _SEARCH_ONLY}
        rivals[result.cell.dataset.name, repr(posed)].append(result)
    found = []
    for group in rivals.values():
        disputed = {
            number
            for number, measures in enumerate(zip(*(result.measures for result in group)), 1)
            if len({measure.proved for measure in measures} - {None}) > 1
        }
        entries = report.read(group[0].cell.report) if disputed else ()
        found += [(entry, group) for _, entry in entries if entry["number"] in disputed]
    path.unlink(missing_ok=True)
    if not found:
        return None
    entry, group = min(found, key=lambda f: (len(f[0]["links"]), len(f[0]["tokens"])))
    record = {key: entry[key] for key in ("id", "tokens", "translation", "links")} | {
        "spans": entry["phrases"],
        "dataset": group[0].cell.dataset.name,
        "proved": {r.cell.label: r.measures[entry["number"] - 1].proved for r in group},
    }
    write_whole(str(path), json.dumps(record, ensure_ascii=False).encode() + b"\n")
    return f"proved optima disagree on {len(found):,} sentences. The smallest is in {path}"
