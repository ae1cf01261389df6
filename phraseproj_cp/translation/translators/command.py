"""Any program that reads a text to a line, and writes a translation to a line."""

import re
from collections.abc import Sequence

from phraseproj_cp.core import programs
from phraseproj_cp.core.facts import NamedFiles
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.translators.base import Direction, Machine
from phraseproj_cp.translation.translators.lines import LineTranslator

_ENDED = re.compile(r"\w{4}[.!?]$")


class CommandTranslator(LineTranslator):
    batch_size = 256

    @classmethod
    def claims(cls, options: TranslationOptions) -> bool:
        return options.translator_command is not None

    def __init__(self, options: TranslationOptions, machine: Machine) -> None:
        self._words = programs.split_command(
            options.translator_command or "", "--translator-command"
        )
        self._files: dict[Direction, NamedFiles] = {}

    @property
    def name(self) -> str:
        return programs.command_name(self._words)

    def facts(self, direction: Direction) -> Facts:
        return self._files[direction].facts()

    def is_unchanged_since(self, time: float) -> bool:
        return all(files.are_older_than(time) for files in self._files.values())

    def _words_for(self, direction: Direction) -> list[str]:
        origin, to = direction.told
        return [word.replace("{from}", origin).replace("{to}", to) for word in self._words]

    def require(self, direction: Direction) -> None:
        programs.require_program(self._words_for(direction)[0])
        self._files[direction] = NamedFiles(self._words_for(direction))

    def lines_for(self, texts: list[str], direction: Direction) -> Sequence[str]:
        sent = _with_gaps(texts)
        output = programs.output_of(self._words_for(direction), sent)
        for files in self._files.values():
            files.forget_written()
        lines = re.split("\r?\n", output.decode("utf-8-sig", "surrogateescape"))
        if not lines[-1]:
            lines.pop()
        while len(lines) > len(sent) and not lines[-1].strip():
            lines.pop()
        if len(lines) == len(sent):
            return [line for line, text in zip(lines, sent) if text]
        return lines  # a line for each text, if it passes over empty lines


def _with_gaps(texts: Sequence[str]) -> list[str]:
    """Apertium moves words over a line's end, unless a stop or an empty line stands there."""
    lines = []
    for text in texts[:-1]:
        lines += [text] if _ENDED.search(text) else [text, ""]
    return [*lines, texts[-1]]
