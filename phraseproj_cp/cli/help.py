"""What `--help` says of each command: an example, and the flags that most people need."""

import argparse
from typing import Any, NamedTuple


class Topic(NamedTuple):
    purpose: str
    example: str
    """Its arguments."""
    usual_flags: str = ""
    """If it has too many to show them all."""
    idle_flags: str = ""
    """Those that a config may share with other commands, and that do nothing here."""


TOPICS = {
    "project": Topic(
        "put the annotation on translations that you have",
        "en.conll es.txt --tokenize es -o es.conll",
        "output tokenize links report output-format corrections aligner on-infeasible "
        "min-confidence config",
    ),
    "transfer": Topic(
        "translate a data set, and put its annotation on the translations",
        "train.conll dev.conll --to de,fr -o data/",
        "output to from translator translator-command translations glossary output-format "
        "corrections rename",
    ),
    "annotate": Topic(
        "label your own text with a tagger, also one for another language",
        "reviews.txt --language es --tagger dslim/bert-base-NER -o data/",
        "output language tagger tagger-command from translator translations output-format "
        "corrections rename",
        idle_flags="verbatim parses",
    ),
    "train": Topic(
        "fine-tune a tagger on data sets, and score it after each",
        "train.conll data/yor --test test.jsonl -o model/",
        "output test base seed rename device",
    ),
    "evaluate": Topic("score predicted spans against gold ones", "es.conll es.gold.conll"),
    "view": Topic(
        "draw a report as a web page, or one sentence in the terminal",
        "es.jsonl --suggest 30 -o review.html",
    ),
    "convert": Topic(
        "write the same annotation in another format",
        "train.conll -o train.jsonl",
        "output output-format rename overlaps fields labels from",
    ),
    "text": Topic(
        "write the text to be translated, a record or a question to a line",
        "train.conll -o train.txt",
    ),
    "align": Topic(
        "write word links in Pharaoh format",
        "en.txt es.txt --tokenize es -o en-es.links",
        "output tokenize tokens from aligner parallel-text dictionary workers",
    ),
    "run": Topic(
        "run the experiment that a YAML file describes", "configs/example.yaml -o runs/example"
    ),
}


class CommandParser(argparse.ArgumentParser):
    """The parser of one command."""

    def __init__(self, *, topic: Topic, **keywords: Any) -> None:
        # An abbreviation that works today could stop working when a flag is added.
        super().__init__(allow_abbrev=False, **keywords)
        self._topic = topic
        if topic.usual_flags:
            self.add_argument("--help-all", action=_ShowAll, nargs=0, help="show every flag")

    def format_usage(self) -> str:
        return f"example: {self.prog} {self._topic.example}\n"

    def format_help(self, shows_all: bool = False) -> str:
        topic, formatter = self._topic, self.formatter_class(prog=self.prog)
        flags = [a for a in self._actions if a.option_strings and not _is_in(a, topic.idle_flags)]
        sections = {"arguments": [a for a in self._actions if not a.option_strings]}
        if shows_all:
            for group in self._action_groups:
                sections[str(group.title)] = [a for a in group._group_actions if a in flags]
        elif topic.usual_flags:
            names = topic.usual_flags.split()
            sections["flags"] = [a for name in names for a in flags if _is_in(a, name)]
        else:
            sections["flags"] = flags[1:]  # after --help itself
        formatter.add_text(f"{topic.purpose[0].upper()}{topic.purpose[1:]}.")
        for title, actions in sections.items():
            formatter.start_section(title)
            formatter.add_arguments(actions)
            formatter.end_section()
        if topic.usual_flags and not shows_all:
            formatter.add_text("--help-all shows every flag.")
        return f"{self.format_usage()}\n{formatter.format_help()}"


class _ShowAll(argparse.Action):
    def __call__(self, parser: Any, *given: Any, **keywords: Any) -> None:
        print(parser.format_help(shows_all=True), end="")
        parser.exit()


def _is_in(action: argparse.Action, names: str) -> bool:
    return any(f"--{name}" in action.option_strings for name in names.split())
