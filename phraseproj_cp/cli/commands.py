"""Each command, from parsed arguments to an exit status. Each imports only what it runs."""

import json
import os
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from phraseproj_cp.cli.configured import folder_runs, settings_of
from phraseproj_cp.core.errors import InputError, printable, say
from phraseproj_cp.core.files.destination import is_stream, require_writable, write_whole
from phraseproj_cp.core.options import Option
from phraseproj_cp.settings import Settings

if TYPE_CHECKING:
    from phraseproj_cp.pipeline.output.summary import Summary


def _show(text: str) -> None:
    lines = (f"{printable(line)}\n" for line in text.split("\n"))
    write_whole("-", "".join(lines).encode(errors="replace"))


def _run_files(arguments: Namespace, second: str | None, settings: Settings) -> "Summary":
    from phraseproj_cp.corpus.files import Inputs
    from phraseproj_cp.pipeline.files import run_files

    inputs = Inputs(arguments.annotated, arguments.translation, getattr(arguments, "links", ()))
    outputs = [arguments.output] if second is None else [arguments.output, second]
    if arguments.config:
        require_writable([path for path in outputs if not os.path.isdir(path)], [arguments.config])
    summary = run_files(inputs, outputs, settings, for_links=arguments.command == "align")
    for warning in summary.warnings:
        say(f"warning: {warning}")
    return summary


def _project(arguments: Namespace) -> int:
    from phraseproj_cp.pipeline.output.summary import summary_lines

    settings = settings_of(arguments)
    summary = _run_files(arguments, arguments.report, settings)
    for line in summary_lines(summary, settings):
        say(line)
    return 0


def _transfer(arguments: Namespace) -> int:
    from phraseproj_cp.dataset.transfer import transfer

    needed = {"annotated": "an annotated file", "to": "--to with a language"}
    for keywords in folder_runs(arguments, needed):
        transfer(**keywords)
    return 0


def _annotate(arguments: Namespace) -> int:
    from phraseproj_cp.dataset.annotate import annotate

    for keywords in folder_runs(arguments, {"text": "a file of text", "language": "--language"}):
        annotate(**keywords)
    return 0


def _without_translation(arguments: Namespace) -> int:
    from phraseproj_cp.dataset import plain

    write = plain.write_text if arguments.command == "text" else plain.convert
    write(arguments.annotated, arguments.output, settings_of(arguments))
    return 0


def _align(arguments: Namespace) -> int:
    tally, _, seconds, *_ = _run_files(arguments, arguments.tokens, settings_of(arguments))
    invalid = f" ({tally['invalid']:,} invalid, left blank)" if tally["invalid"] else ""
    counts = f"{tally['sentences']:,} sentences{invalid}, {tally['links']:,} links"
    say(f"{counts}, {seconds:.1f} s")
    return 0


def _evaluate(arguments: Namespace) -> int:
    from phraseproj_cp.corpus.evaluation.comparison import Comparison
    from phraseproj_cp.corpus.evaluation.scores import evaluate

    paths, settings = arguments.predicted, settings_of(arguments)
    if len(paths) > 1 and is_stream(arguments.gold):
        raise InputError("the gold is read for each prediction, so give it as a file")
    evaluations = {path: evaluate(path, arguments.gold, settings) for path in paths}
    result = Comparison(evaluations) if len(paths) > 1 else evaluations[paths[0]]
    _show(json.dumps(result.as_json(), indent=2) if arguments.json else result.as_table())
    return 0


def _train(arguments: Namespace) -> int:
    from phraseproj_cp.corpus.evaluation.comparison import aligned
    from phraseproj_cp.dataset.train import trained
    from phraseproj_cp.dataset.training.results import table

    data, output, settings = arguments.data, arguments.output, settings_of(arguments)
    results = trained(data, output, arguments.base, arguments.test, arguments.seed, settings)
    _show(aligned(table(results)))
    say(f"wrote:     {output}")
    return 0


def _view(arguments: Namespace) -> int:
    from phraseproj_cp.review import gold, html, sample, suggesting, terminal

    report, output, count = arguments.report, arguments.output, arguments.suggest
    _require_one_view(arguments)
    if arguments.id is not None:
        _show(terminal.show(report, arguments.gold, arguments.id))
        return 0
    require_writable([] if output is None else [output], [report, *filter(None, [arguments.gold])])
    cards = gold.cards_of(report, arguments.gold)
    if arguments.sample:
        write_whole(
            output, html.page(report, sample.for_labelling(cards, arguments.sample, report))
        )
        return 0
    if arguments.label is not None:
        cards = sample.with_label(cards, arguments.label)
    cards, total = sample.sample(cards)
    queue = suggesting.suggest(cards, count) if count else []
    if output:
        write_whole(output, html.page(report, html.Contents(cards, total, queue)))
    if queue and not (output and is_stream(output)):
        _show("\n".join(printable(card.id) for card in queue))
    return 0


def _require_one_view(arguments: Namespace) -> None:
    if (arguments.id is None) == (arguments.output is None and arguments.suggest is None):
        raise InputError("give -o PAGE.html, --suggest N or both; or else --id ID")
    for name in ("suggest", "sample"):
        Option(None, int, least=1).checked(name, getattr(arguments, name))
    others = arguments.suggest, arguments.label, arguments.gold, arguments.id
    if arguments.sample and any(other is not None for other in others):
        raise InputError("--sample draws from all sentences, and takes only -o PAGE.html")


def _run(arguments: Namespace) -> int:
    from phraseproj_cp.experiments.runner import run_experiment

    outcome = run_experiment(arguments.experiment, arguments.output)
    _show(outcome.table)
    if outcome.disagreement:
        say(f"phraseproj: error: {outcome.disagreement}")
    return 1 if outcome.disagreement else 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "project": _project,
    "transfer": _transfer,
    "annotate": _annotate,
    "train": _train,
    "text": _without_translation,
    "convert": _without_translation,
    "align": _align,
    "evaluate": _evaluate,
    "view": _view,
    "run": _run,
}
