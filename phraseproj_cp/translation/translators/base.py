"""What every translator provides."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from phraseproj_cp.core.languages import maximized
from phraseproj_cp.core.makers import Facts, Maker
from phraseproj_cp.translation.options import TranslationOptions


class Machine(NamedTuple):
    """What a translator that runs here may use."""

    device: str = "auto"
    cores: int = 1


class Direction(NamedTuple):
    """Two languages' codes; and the translator's own codes for them, where the user gave those."""

    origin: str
    to: str
    own_origin: str | None = None
    own_to: str | None = None

    @property
    def told(self) -> tuple[str, str]:
        """The codes that the translator is told."""
        return self.own_origin or self.origin, self.own_to or self.to

    @property
    def is_within_a_language(self) -> bool:
        """Whether both codes name one language in one script, as `yo` and `yor` do."""
        first, second = maximized(self.origin), maximized(self.to)
        return bool((first.language, first.script) == (second.language, second.script))


class Request(NamedTuple):
    """One sentence for a translator."""

    text: str
    terms: Sequence[tuple[str, str]] = ()
    """Words of the text, each with its translation. Only for one that `takes_terms`."""


class Fault(NamedTuple):
    """In place of a text's translations."""

    reason: str
    """It ends the sentence 'the reply was ...'."""


Reply = Sequence[str] | Fault


class Translator(Maker):
    batch_size = 32
    """How many texts it is given at once. A kill loses no more work than that."""
    varies = True
    """Whether it can give several translations of a text."""
    takes_terms = False
    """Whether it can be told how to translate a term."""
    may_chat = True
    """Whether it may put words of its own around a translation."""
    keeps_count = True
    """Whether a reply surely belongs to its text. A list of lines may be out of step."""
    failure: type[Exception] = ChildProcessError
    """What is raised if it translates nothing."""
    own_options: Sequence[str] = ()
    """The fields of `TranslationOptions` that only this kind of translator uses."""

    @abstractmethod
    def __init__(self, options: TranslationOptions, machine: Machine) -> None: ...

    @classmethod
    @abstractmethod
    def claims(cls, options: TranslationOptions) -> bool: ...

    @abstractmethod
    def facts(self, direction: Direction) -> Facts:
        """What tells it from another of its name."""

    def require(self, direction: Direction) -> None:
        """Raises InputError if it is known to lack a language."""

    def can_spell(self, text: str) -> bool:
        """Whether its vocabulary has subwords for all of a text."""
        return True

    def request_count(self, text_count: int, count: int) -> int:
        """How often it is called for `count` translations of so many texts, if none fails."""
        return -(-text_count // self.batch_size)

    @abstractmethod
    def translate(
        self, requests: Sequence[Request], direction: Direction, count: int, failures: int
    ) -> list[Reply]:
        """Up to `count` translations of each text, for which so many earlier tries have failed."""
