"""The table of an experiment, a row for each cell, as CSV and Markdown."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

import numpy as np

from phraseproj_cp.core.errors import printable
from phraseproj_cp.corpus.evaluation.intervals import difference
from phraseproj_cp.corpus.evaluation.scores import total_scores
from phraseproj_cp.experiments.cells import Finished

ResultRow = dict[str, Any]

_PERCENT = ("precision", "recall", "f1")


def rows(finished: Sequence[Finished]) -> list[ResultRow]:
    """A row for each cell, and then the means over the data sets that have gold.

    Differences are from each data set's first cell.
    """
    baselines: dict[str, Finished] = {}
    scored = defaultdict(list)
    table = []
    for result in finished:
        baseline = baselines.setdefault(result.cell.dataset.name, result)
        row = {"dataset": result.cell.dataset.name, **result.cell.point}
        table.append(row | _quality(result, baseline) | _search(result))
        if result.counts:
            scored[result.cell.label].append((result.cell, table[-1]))
    for group in scored.values():
        cell = group[0][0]
        shared = [
            name
            for name in (*_PERCENT, *map(_published, cell.dataset.reference))
            if all(name in row for _, row in group)
        ]
        if len(group) > 1:
            means = {column: round(fmean(row[column] for _, row in group), 2) for column in shared}
            table.append({"dataset": f"mean of {len(group)}", **cell.point, **means})
    return table


def _published(system: str) -> str:
    return f"f1 of {system}"


def _quality(result: Finished, baseline: Finished) -> ResultRow:
    """The columns of a cell that has gold."""
    if not result.counts or not baseline.counts:
        return {}
    figures = total_scores(result.counts)
    row: ResultRow = {name: round(100 * figures[name], 2) for name in _PERCENT}
    row |= {_published(system): f1 for system, f1 in result.cell.dataset.reference.items()}
    if result is not baseline:
        interval = difference(result.counts, baseline.counts)[:3]
        row |= zip(("f1_difference", "low_95", "high_95"), (round(100 * x, 2) for x in interval))
    return row


def _search(result: Finished) -> ResultRow:
    """The columns on how hard the solver worked."""
    measures = result.measures
    times = np.percentile([1000 * m.seconds for m in measures], [50, 99, 100]).tolist()
    gaps = [m.gap for m in measures if m.gap is not None]
    work = [m.cpsat_work for m in measures if m.cpsat_work]  # of the sentences that reach it
    phrases = sum(m.phrases for m in measures)
    return {
        "sentences": len(measures),
        "projected_%": round(100 * sum(m.projected for m in measures) / max(phrases, 1), 2),
        "proved_%": round(100 * fmean(m.proved is not None for m in measures), 2),
        "infeasible": sum(m.status == "infeasible" for m in measures),
        "timed_out": sum(m.status == "timeout" for m in measures),
        **dict(zip(("median_ms", "p99_ms", "worst_ms"), map(_rounded, times))),
        **_over_repeats(result.totals),
        "median_nodes": round(float(np.median([m.nodes for m in measures]))),
        "most_nodes": max(m.nodes for m in measures),
        **({"median_cpsat_work": _rounded(1e6 * np.median(work))} if work else {}),
        "mean_gap": round(fmean(gaps), 3) if gaps else "",
    }


def _over_repeats(totals: Sequence[float]) -> ResultRow:
    """The solver's time on the whole data set, and how far its repeats lie apart."""
    if len(totals) < 2:
        return {}
    middle = median(totals)
    spread = (max(totals) - min(totals)) / middle if middle else 0
    return {"total_ms": _rounded(1000 * middle), "spread_%": round(100 * spread, 1)}


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def _cells(table: Sequence[ResultRow]) -> list[list[Any]]:
    """The header and the rows. A column that only some rows have keeps its place among theirs."""
    columns: list[str] = []
    for row in table:
        place = 0
        for column in row:
            if column not in columns:
                columns.insert(place, column)
            place = columns.index(column) + 1
    return [columns, *([row.get(column, "") for column in columns] for row in table)]


def as_csv(table: Sequence[ResultRow]) -> str:
    """The table as CSV. Text that a spreadsheet would run gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell
            for cell in row
        ]
        for row in _cells(table)
    )
    return text.getvalue()


def as_markdown(table: Sequence[ResultRow]) -> str:
    header, *body = (
        [
            re.sub(r"[\\|<>`*\[\]&~$]|\b_|_\b", r"\\\g<0>", printable(" ".join(str(cell).split())))
            for cell in row
        ]
        for row in _cells(table)
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
