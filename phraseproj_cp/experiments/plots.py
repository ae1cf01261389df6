"""The plots of an experiment. Lines differ in marker and dash as well as in colour."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from statistics import median

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phraseproj_cp.corpus.evaluation.scores import total_scores
from phraseproj_cp.experiments.cells import Finished
from phraseproj_cp.experiments.generator import Recipe

Lines = dict[str, list[Finished]]
Points = tuple[list[float], list[float]]

_MOST_PANELS = 24
_FLOOR_MS = 1e-3


def draw_all(finished: Sequence[Finished], folder: Path) -> None:
    figures = {}
    # Users' names are text, never TeX, and one in a script that the font lacks is no failure.
    with (
        matplotlib.rc_context({"text.parse_math": False}),
        warnings.catch_warnings(action="ignore"),
    ):
        panels = _by_solver(finished)
        figures["scaling"] = _grid(
            panels, _scaling, "phrases in the sentence", "median solving time (ms)", "xy"
        )
        figures["solved"] = _grid(panels, _solved, "solving time (ms)", "proved within it (%)", "x")
        if scored := [result for result in finished if result.counts]:
            figures["f1"] = _f1(scored)
            if "min_confidence" in scored[0].cell.point:
                figures["precision-recall"] = _grid(
                    _by_dataset(scored), _curve, "recall (%)", "precision (%)", ""
                )
        for name in ("scaling", "solved", "f1", "precision-recall"):
            path = folder / f"{name}.png"
            if name in figures:
                figures[name].savefig(path, dpi=110)
            else:
                path.unlink(missing_ok=True)


def _others(result: Finished, axis: str) -> list[str]:
    """The cell's point of the grid, as text, without one axis."""
    return [f"{name}={value}" for name, value in result.cell.point.items() if name != axis]


def _by_solver(finished: Sequence[Finished]) -> dict[str, Lines]:
    """The data sets from files share their panels, as do generated ones of the same noise."""
    datasets = (result.cell.dataset for result in finished)
    names = {dataset.name for dataset in datasets if not isinstance(dataset.source, Recipe)}
    of_files = names.pop() if len(names) == 1 else f"{len(names)} data sets from files"
    panels: dict[str, Lines] = defaultdict(lambda: defaultdict(list))
    for result in finished:
        source = result.cell.dataset.source
        data = f"generated, noise {source.noise:g}" if isinstance(source, Recipe) else of_files
        title = "\n".join([data, *_others(result, "solver")])
        panels[title][result.cell.settings.solver].append(result)
    return panels


def _by_dataset(scored: Sequence[Finished]) -> dict[str, Lines]:
    panels: dict[str, Lines] = defaultdict(lambda: defaultdict(list))
    for result in scored:
        panels["\n".join(_others(result, "min_confidence"))][result.cell.dataset.name].append(
            result
        )
    return panels


def _scaling(results: list[Finished]) -> Points:
    """The median solving time for each number of phrases."""
    times = defaultdict(list)
    for measure in (m for result in results for m in result.measures if m.phrases):
        times[measure.phrases].append(max(1000 * measure.seconds, _FLOOR_MS))
    return [*sorted(times)], [median(times[size]) for size in sorted(times)]


def _solved(results: list[Finished]) -> Points:
    """The share of sentences that are proved within each time."""
    measures = [measure for result in results for measure in result.measures]
    times = sorted(max(1000 * m.seconds, _FLOOR_MS) for m in measures if m.proved)
    return times, [100 * count / len(measures) for count in range(1, len(times) + 1)]


def _percent(result: Finished, name: str) -> float:
    return 100 * total_scores(result.counts or ())[name]


def _curve(results: list[Finished]) -> Points:
    """Recall and precision, as `min_confidence` rises."""
    results = sorted(results, key=lambda result: result.cell.settings.min_confidence)
    return [_percent(r, "recall") for r in results], [_percent(r, "precision") for r in results]


def _grid(
    panels: dict[str, Lines],
    points: Callable[[list[Finished]], Points],
    x_label: str,
    y_label: str,
    log_axes: str,
) -> Figure:
    """A figure with a panel for each title, and in it a line for each name."""
    shown = list(panels.items())[:_MOST_PANELS]
    width = min(2, len(shown))
    height = -(-len(shown) // width)
    figure = Figure(figsize=(5.2 * width, 3.4 * height), layout="constrained")
    if len(shown) < len(panels):
        figure.suptitle(f"the first {len(shown)} of {len(panels)} panels")
    for place, (title, lines) in enumerate(shown, 1):
        axes: Axes = figure.add_subplot(
            height, width, place, title=title, xlabel=x_label, ylabel=y_label
        )
        for (name, results), style in zip(lines.items(), cycle(("o-", "s--", "^-.", "d:", "v-"))):
            xs, ys = points(results)
            axes.plot(xs, ys, style, label=name, markersize=4, markevery=max(1, len(xs) // 12))
        for name in log_axes if axes.dataLim.x1 > 0 else ():
            axes.set(**{f"{name}scale": "log"})
            axis = axes.xaxis if name == "x" else axes.yaxis
            axis.set_major_formatter("{x:g}")  # the usual labels are TeX, which is turned off
            axis.set_minor_formatter("")
            if name == "x" and axes.dataLim.x1 < 200 * axes.dataLim.x0:
                axes.locator_params("x", subs=(1, 2, 5))
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    return figure


def _f1(scored: Sequence[Finished]) -> Figure:
    figure = Figure(figsize=(9, min(1 + 0.25 * len(scored), 200)), layout="constrained")
    kinds = {"concepts" if result.cell.dataset.test else "exact spans" for result in scored}
    axes = figure.add_subplot(xlabel=f"F1 of {', or of '.join(sorted(kinds))}", xlim=(0, 108))
    names = [f"{result.cell.dataset.name} {result.cell.label}" for result in scored]
    bars = axes.barh(range(len(names)), [_percent(r, "f1") for r in scored], tick_label=names)
    axes.bar_label(bars, fmt="%.1f", padding=2)
    axes.invert_yaxis()
    return figure
