"""A Python function that takes texts, and gives a list of (start, end, label) for each."""

import operator
from collections.abc import Iterable
from typing import Any

from phraseproj_cp.core import facts
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.core.programs import function_name
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, Tagging, span

_ADVICE = "Let it give, for each text, a list of (start, end, label) over its characters"


class FunctionTagger(Tagger):
    facts_suffice = False

    @classmethod
    def claims(cls, choice: TaggerChoice) -> bool:
        return choice.function is not None

    def __init__(self, choice: TaggerChoice) -> None:
        assert choice.function
        self._function = choice.function
        self._facts = facts.of_function(choice.function)

    @property
    def name(self) -> str:
        return function_name(self._function)

    def facts(self) -> Facts:
        return self._facts

    def tag(self, texts: list[str]) -> list[Tagging]:
        returned = self._function(list(texts))
        lists = list(returned) if isinstance(returned, Iterable) else []
        if len(lists) != len(texts):
            raise InputError(
                f"{self.name} gave {len(lists)} lists for {len(texts)} texts. {_ADVICE}"
            )
        return [self._annotation(text, found) for text, found in zip(texts, lists)]

    def _annotation(self, text: str, found: Any) -> Tagging:
        try:
            return {"text": text, "spans": [_checked(text, *item) for item in found]}
        except (TypeError, ValueError):
            raise InputError(
                f"{self.name} gave {found!r:.80} for {text!r:.80}. {_ADVICE}"
            ) from None


def _checked(text: str, start: Any, end: Any, label: Any, score: Any = None) -> dict[str, Any]:
    start, end = operator.index(start), operator.index(end)
    is_probability = score is None or 0 <= score <= 1
    if not (0 <= start < end <= len(text) and isinstance(label, str) and is_probability):
        raise ValueError
    return span(start, end, label, None if score is None else float(score))
