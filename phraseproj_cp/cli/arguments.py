"""The commands and their flags. Flags of settings are made from `Settings`."""

import argparse
from collections.abc import Collection
from pathlib import Path

from phraseproj_cp.cli.help import TOPICS, CommandParser
from phraseproj_cp.core.options import SEVERAL, Option
from phraseproj_cp.settings import OPTIONS
from phraseproj_cp.settings.groups import DEFAULT_BASE
from phraseproj_cp.translation.options import TRANSLATING
from phraseproj_cp.version import __version__

_NOT_FOR_ALIGN = (
    "output_format",
    "time_budget",
    "comments",
    "names",
    "jamr_files",
    "parses",
    "rename",
)
_FOR_READING = ("annotated_format", "token_column", "tag_column", "labels", "fields")


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="phraseproj",
        description="Put the annotation of sentences on their translations.",
        epilog=f"For example: phraseproj project {TOPICS['project'].example}",
    )
    root.add_argument("--version", action="version", version=f"phraseproj-cp {__version__}")
    commands = root.add_subparsers(
        dest="command", required=True, metavar="COMMAND", parser_class=CommandParser
    )
    parsers = {
        name: commands.add_parser(name, help=topic.purpose, topic=topic)
        for name, topic in TOPICS.items()
    }

    project = parsers["project"]
    _corpus_arguments(project, "the annotated translation")
    project.add_argument(
        "--links", action="append", default=[], metavar="FILE",
        help="Pharaoh links; repeat it for several aligners (default: align the sentences here)",
    )  # fmt: skip
    project.add_argument("--report", metavar="FILE.jsonl", help="explain every sentence here")
    _setting_flags(project, OPTIONS)

    _data_set_commands(parsers)

    train = parsers["train"]
    train.add_argument(
        "data", nargs="+", metavar="DATA",
        help="a stage: a labelled file, a data set's folder, or one language of that",
    )  # fmt: skip
    train.add_argument("-o", "--output", required=True, metavar="MODEL", help="a folder to write")
    train.add_argument("--test", metavar="FILE", help="sentences that people have labelled")
    train.add_argument(
        "--base", metavar="NAME|FOLDER", help=f"an encoder or a tagger (default: {DEFAULT_BASE})"
    )
    train.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    _setting_flags(train, (*_FOR_READING, "rename", "device"))

    align = parsers["align"]
    _corpus_arguments(align, "the links")
    align.add_argument("--tokens", metavar="FILE", help="write the tokens that the links count")
    _setting_flags(
        align,
        [n for n, o in OPTIONS.items() if o.heading != "projection" and n not in _NOT_FOR_ALIGN],
    )

    evaluate = parsers["evaluate"]
    evaluate.add_argument("predicted", nargs="+", metavar="PREDICTED", help="several are compared")
    evaluate.add_argument(
        "gold", metavar="GOLD", help="the right annotation, or the page's download"
    )
    evaluate.add_argument("--json", action="store_true", help="print JSON, not a table")
    _setting_flags(evaluate, (*_FOR_READING, "rename"))

    view = parsers["view"]
    view.add_argument(
        "report", metavar="REPORT", help="from --report, or under reports/ in a folder"
    )
    target = view.add_mutually_exclusive_group()
    target.add_argument("-o", "--output", metavar="PAGE.html", help="write the page here")
    target.add_argument("--id", help="print the sentence with this id, or else this number")
    view.add_argument(
        "--suggest", type=int, metavar="N",
        help="print the ids of the N sentences whose correction should mend the most",
    )  # fmt: skip
    view.add_argument(
        "--sample",
        type=int,
        metavar="N",
        help="N random sentences with no spans, to be labelled as a test set",
    )
    view.add_argument("--label", help="take only the sentences that have a phrase of this label")
    view.add_argument("--gold", metavar="FILE", help="compare with this annotated translation")

    run = parsers["run"]
    run.add_argument("experiment", metavar="CONFIG.yaml", help="see docs/experiments.md")
    run.add_argument("-o", "--output", required=True, metavar="FOLDER", help="write results here")
    return root


def _data_set_commands(parsers: dict[str, CommandParser]) -> None:
    transfer = parsers["transfer"]
    transfer.add_argument("annotated", nargs="*", metavar="ANNOTATED", help="a file for each split")
    transfer.add_argument(
        "--to", metavar="LANG,...", help="such as de,fr,sw; es=spa tells the translator spa for es"
    )
    _folder_arguments(transfer)

    annotate = parsers["annotate"]
    annotate.add_argument(
        "text", nargs="*", metavar="TEXT", help="a text to a line, a folder of texts, or records"
    )
    annotate.add_argument("--language", metavar="LANG", help="of the text; --from is the tagger's")
    annotate.add_argument(
        "--tagger",
        metavar="NAME|FOLDER",
        help="a Hugging Face token classifier, or a spaCy pipeline",
    )
    annotate.add_argument(
        "--tagger-command", metavar="COMMAND", help="a program that reads lines, and annotates them"
    )
    annotate.add_argument(
        "--agreement", action=argparse.BooleanOptionalAction,
        help="give a name its commonest label where the tagger was unsure (default: on)",
    )  # fmt: skip
    annotate.add_argument(
        "--replace-labels", action="store_true", default=None,
        help="let the tagger's labels take the place of those that the records have",
    )  # fmt: skip
    _folder_arguments(annotate)

    text = parsers["text"]
    convert = parsers["convert"]
    for subcommand in (text, convert):
        subcommand.add_argument(
            "annotated", metavar="ANNOTATED", help="in any format of docs/formats.md"
        )
        subcommand.add_argument(
            "-o", "--output", required=subcommand is convert, default="-", metavar="OUT",
            help="- for standard output",
        )  # fmt: skip
    _setting_flags(text, (*_FOR_READING, "from_language"))
    _setting_flags(
        convert, (*_FOR_READING, "rename", "from_language", "output_format", "overlaps", "comments")
    )


def _folder_arguments(command: argparse.ArgumentParser) -> None:
    """The flags of a command that translates, and writes a data set's folder."""
    command.add_argument(
        "-o", "--output", required=True, metavar="FOLDER", help="write the data set here"
    )
    command.add_argument(
        "--config", metavar="FILE.yaml", help="settings, or a run to repeat; flags override it"
    )
    command.add_argument(
        "--no-corrections", action="store_true", help="stop applying those that were given earlier"
    )
    group = command.add_argument_group("translating")
    for name, option in TRANSLATING.items():
        _flag(group, name, option)
    group.add_argument(
        "--dry-run", action="store_true", help="count what would be translated, and send nothing"
    )
    _setting_flags(command, [name for name in OPTIONS if name not in ("resume", "translation_key")])


def _corpus_arguments(command: argparse.ArgumentParser, output: str) -> None:
    command.add_argument("annotated", metavar="ANNOTATED", help="in any format of docs/formats.md")
    command.add_argument(
        "translation", nargs="?", metavar="TRANSLATION",
        help="a sentence to a line, or CoNLL; not needed if ANNOTATED holds it",
    )  # fmt: skip
    command.add_argument(
        "-o", "--output", required=True, metavar="OUT", help=f"{output}; - for standard output"
    )
    command.add_argument("--config", metavar="FILE.yaml", help="settings; flags override them")


def _setting_flags(command: argparse.ArgumentParser, names: Collection[str]) -> None:
    headings = dict.fromkeys(OPTIONS[name].heading for name in names)
    groups = {heading: command.add_argument_group(heading) for heading in headings}
    for name in names:
        _flag(groups[OPTIONS[name].heading], name, OPTIONS[name])


def _flag(group: argparse._ArgumentGroup, name: str, option: Option) -> None:
    """Only the flags that are given appear in the result, so that they can override a config."""
    flag = "--" + name.replace("_", "-")
    text = option.help + (f" (default: {option.default})" if option.default else "")
    if option.kind is bool:
        group.add_argument(
            flag, action=argparse.BooleanOptionalAction, default=argparse.SUPPRESS, help=text
        )
        return
    is_path = option.kind is Path
    group.add_argument(
        *(["--from"] if name == "from_language" else []),
        flag,
        dest=name,
        action="append" if option.path_count == SEVERAL else "store",
        type=str.lower if option.choices else str if is_path else option.kind,
        nargs=2 if option.path_count == 2 else None,
        choices=option.choices or None,
        metavar=option.metavar or ("FILE" if is_path else None),
        default=argparse.SUPPRESS,
        help=text,
    )
