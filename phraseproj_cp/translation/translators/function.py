"""A Python function that takes texts and two languages, and gives a string for each text."""

from collections.abc import Iterable, Sequence
from typing import Any

from phraseproj_cp.core import facts
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.core.programs import function_name
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.translators.base import Direction, Machine
from phraseproj_cp.translation.translators.lines import LineTranslator


class FunctionTranslator(LineTranslator):
    batch_size = 50  # as many as DeepL takes in a request
    failure = InputError
    facts_suffice = False

    @classmethod
    def claims(cls, options: TranslationOptions) -> bool:
        return callable(options.translator)

    def __init__(self, options: TranslationOptions, machine: Machine) -> None:
        assert callable(options.translator)
        self._function = options.translator
        self._facts = facts.of_function(options.translator)

    @property
    def name(self) -> str:
        return function_name(self._function)

    def facts(self, direction: Direction) -> Facts:
        return self._facts

    def lines_for(self, texts: list[str], direction: Direction) -> Sequence[str]:
        returned: Any = self._function(texts, *direction.told)
        is_list = isinstance(returned, Iterable) and not isinstance(returned, str | dict)
        lines: list[Any] = list(returned) if is_list else [None]
        if not all(isinstance(line, str) for line in lines):
            raise InputError(
                f"{self.name} gave {returned!r:.80}. Let it give a list with a string for each text"
            )
        return lines
