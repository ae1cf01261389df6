"""What every tagger provides."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.core.makers import Facts, Maker

TaggerFunction = Callable[[list[str]], Iterable[Iterable[Sequence[Any]]]]

# What a tagger has found in one text, as it is stored. It is either a record of JSON Lines with
# `text`, `spans` over its characters and perhaps relations; or it has `amr`, a graph's block.
# A span's `score` is the tagger's own probability.
Tagging = dict[str, Any]


class TaggerChoice(NamedTuple):
    """The tagger that the user asked for."""

    name: str | None = None
    """A model's name or folder."""
    command: str | None = None
    function: TaggerFunction | None = None
    device: str = "auto"


class Tagger(Maker):
    batch_size = 256
    """How many texts it is given at once. A kill loses no more work than that."""

    @abstractmethod
    def __init__(self, choice: TaggerChoice) -> None: ...

    @classmethod
    @abstractmethod
    def claims(cls, choice: TaggerChoice) -> bool: ...

    @abstractmethod
    def facts(self) -> Facts:
        """What tells it from another of its name."""

    def require_language(self, code: str) -> None:
        """Raises InputError if it says that it is for another."""

    def require_working(self, sample: str) -> None:
        """Fail now, if it is going to fail on any text. No translating has been spent on it yet."""

    @abstractmethod
    def tag(self, texts: list[str]) -> list[Tagging]:
        """An annotation for each text. No text is empty, or has a line break."""


def span(start: int, end: int, label: str, score: float | None = None) -> dict[str, Any]:
    fields: dict[str, Any] = {"start": start, "end": end, "label": label}
    return fields if score is None else fields | {"score": round(score, 4)}
