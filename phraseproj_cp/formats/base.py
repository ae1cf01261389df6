"""What every format of annotated sentences provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.source import Record, Source, require_utf8
from phraseproj_cp.problem import Link, Span
from phraseproj_cp.sentence import Phrase, validate_annotation


class Options(NamedTuple):
    """What a reader needs to know of the job."""

    tokens_only: bool = False
    may_be_text: bool = False
    has_links: bool = False
    translation_key: str | None = None
    token_column: int | None = None
    tag_column: int | None = None


@dataclass(slots=True)
class Annotated:
    """A record as read."""

    tokens: Sequence[str]
    phrases: Sequence[Phrase] = ()
    id: str | int | None = None
    text: str | None = None
    """The untouched text, if the record is text and not tokens."""
    translation: str | list[str] | None = None
    links: list[Link] | None = None
    rest: Any = None
    """Whatever else its format needs to write it again."""


@dataclass(slots=True)
class Projected:
    """What is to be written for a record."""

    tokens: Sequence[str]
    text: str | None
    spans: Sequence[Span | None]
    id: str | int | None
    """To be written, if the record has no id of its own."""


class Format(ABC):
    name: ClassVar[str]

    @abstractmethod
    def records(self, source: Source) -> Iterator[Record]:
        """One record for each sentence. This runs in the main process, so it must be cheap."""

    @abstractmethod
    def parse(self, text: str) -> Annotated:
        """Raises InputError, whose line counts from zero within the record."""

    def read(self, text: str) -> Annotated:
        """Parse a record, and check its bytes and its phrases."""
        require_utf8(text)
        annotated = self.parse(text)
        try:
            validate_annotation(annotated.tokens, annotated.phrases)
        except InputError as error:
            raise InputError(error.message, line=self.line_of_phrases(annotated)) from None
        return annotated

    def translation(self, text: str) -> str | Sequence[str]:
        """A record as a translation: its untouched text if it has that, or else its tokens."""
        require_utf8(text)
        record = self.parse(text)
        return record.tokens if record.text is None else record.text

    def line_of_phrases(self, annotated: Annotated) -> int:
        return 0

    @abstractmethod
    def render(self, annotated: Annotated, projected: Projected) -> str:
        """The record for the translation, with its line ends."""

    def render_left_out(self, annotated: Annotated) -> str:
        return ""

    def describe(self, annotated: Annotated) -> list[str]:
        """What each phrase says, for people."""
        return [phrase.label for phrase in annotated.phrases]

    def marks(self, annotated: Annotated) -> list[tuple[int, int, str]]:
        """The labelled spans that evaluation compares."""
        return [(start, end, label) for start, end, label, _ in annotated.phrases]
