"""What every translator provides, and the test that each of its replies must pass."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

_LOOP = re.compile(r"(.{2,60}?)\1{3}")  # the same four times in a row
_MOST_GROWTH, _SPARE = 6, 60  # of characters: English has about four for one of Chinese
_LEAST_SHARE, _LONG = 0.12, 80


class Choice(NamedTuple):
    """What the user asked for."""

    name: str | None = None
    model: str | None = None
    command: str | None = None
    device: str = "auto"


class Direction(NamedTuple):
    origin: str
    to: str


class Fault(NamedTuple):
    """In place of a text's translations."""

    reason: str


Reply = Sequence[str] | Fault


class Translator(ABC):
    batch_size = 32
    """How many texts it is given at once. A kill loses no more work than that."""
    varies = True
    """Whether it can give several translations of a text."""

    @abstractmethod
    def __init__(self, choice: Choice) -> None: ...

    @classmethod
    @abstractmethod
    def claims(cls, choice: Choice) -> bool: ...

    @property
    @abstractmethod
    def name(self) -> str:
        """For the store and the card, so it holds no secret and no path."""

    def require(self, direction: Direction) -> None:  # noqa: B027
        """Raises InputError if it is known to lack a language."""

    @abstractmethod
    def translate(
        self, texts: Sequence[str], direction: Direction, count: int, again: int
    ) -> list[Reply]:
        """Up to `count` translations of each text. `again` counts the tries that have failed."""


def checked(text: str, reply: Reply) -> Reply:
    """Its sound translations, each once; or else the fault of the first."""
    if isinstance(reply, Fault):
        return reply
    faults = {own.strip(): _fault(text, own.strip()) for own in reply}
    sound = [own for own, fault in faults.items() if not fault]
    return sound or Fault(next(iter(faults.values()), None) or "empty")


def _fault(text: str, translation: str) -> str | None:
    if not translation:
        return "empty"
    if "\n" in translation or "\r" in translation:
        return "of several lines"
    if any("\ud800" <= char <= "\udfff" for char in translation):
        return "not UTF-8"
    if len(translation) > _MOST_GROWTH * len(text) + _SPARE or (
        _loops(translation) and not _loops(text)
    ):
        return "a loop"
    if len(text) > _LONG and len(translation) < _LEAST_SHARE * len(text):
        return "cut short"
    return None


def _loops(text: str) -> bool:
    return any(any(map(str.isalpha, found[1])) for found in _LOOP.finditer(f"{text} "))
