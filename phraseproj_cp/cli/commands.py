"""Each command, from parsed arguments to an exit status. Each imports only what it runs."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from phraseproj_cp.settings import OPTIONS, Settings

if TYPE_CHECKING:
    from phraseproj_cp.corpus.summary import Summary


def _settings(arguments: Namespace) -> Settings:
    flags = {name: value for name, value in vars(arguments).items() if name in OPTIONS}
    if getattr(arguments, "config", None):
        from phraseproj_cp.experiments.config import read_settings

        stored = read_settings(arguments.config)
        if flags.get("objective") == "links":  # which implies --no-recover
            stored.pop("recover", None)
        flags = stored | flags
    return Settings(**flags)


def _run_files(arguments: Namespace, second: str | None, settings: Settings) -> "Summary":
    from phraseproj_cp.corpus.outputs import require_writable
    from phraseproj_cp.corpus.pipeline import run_files
    from phraseproj_cp.corpus.reading import Inputs

    inputs = Inputs(arguments.annotated, arguments.translation, getattr(arguments, "links", ()))
    outputs = [arguments.output] if second is None else [arguments.output, second]
    if arguments.config:
        require_writable(outputs, [arguments.config])
    summary = run_files(inputs, outputs, settings, for_links=arguments.command == "align")
    for warning in summary.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return summary


def _project(arguments: Namespace) -> int:
    from phraseproj_cp.corpus.summary import summary_lines

    settings = _settings(arguments)
    summary = _run_files(arguments, arguments.report, settings)
    print(*summary_lines(summary, settings), sep="\n", file=sys.stderr)
    return 0


def _align(arguments: Namespace) -> int:
    tally, _, seconds, _ = _run_files(arguments, arguments.tokens, _settings(arguments))
    invalid = f" ({tally['invalid']:,} invalid, left blank)" if tally["invalid"] else ""
    counts = f"{tally['sentences']:,} sentences{invalid}, {tally['links']:,} links"
    print(f"{counts}, {seconds:.1f} s", file=sys.stderr)
    return 0


def _evaluate(arguments: Namespace) -> int:
    from phraseproj_cp.experiments.evaluation import evaluate

    result = evaluate(arguments.predicted, arguments.gold, _settings(arguments))
    print(json.dumps(result.as_json(), indent=2) if arguments.json else result.as_table())
    return 0


def _view(arguments: Namespace) -> int:
    from phraseproj_cp.view import html, terminal

    if arguments.id is None:
        html.write_page(arguments.report, arguments.gold, arguments.output)
    else:
        print(terminal.show(arguments.report, arguments.gold, arguments.id))
    return 0


def _run(arguments: Namespace) -> int:
    from phraseproj_cp.experiments.runner import run_experiment

    outcome = run_experiment(arguments.experiment, arguments.output)
    print(outcome.table)
    if outcome.disagreement:
        print(f"phraseproj: error: {outcome.disagreement}", file=sys.stderr)
    return 1 if outcome.disagreement else 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "project": _project,
    "align": _align,
    "evaluate": _evaluate,
    "view": _view,
    "run": _run,
}
