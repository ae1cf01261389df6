"""What every format provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.formats.source import Raw, Source, require_readable
from phraseproj_cp.sentence import validate_annotation


class Options(NamedTuple):
    """What a reader or a writer needs to know of the job."""

    tokens_only: bool = False
    """The file is a translation."""
    may_be_text: bool = False
    has_links: bool = False
    translation_key: str | None = None
    token_column: int | None = None
    tag_column: int | None = None
    comments: bool = True


@dataclass(frozen=True)
class Format(ABC):
    """A format, as one file uses it. A writer is made with its options alone."""

    name: ClassVar[str]
    roles: ClassVar[Sequence[str]] = ("annotated", "translation", "output")
    holds: ClassVar[Sequence[str]] = ("labels",)
    """Of `labels`, `graphs`, `overlaps` and `relations`."""

    options: Options

    @classmethod
    @abstractmethod
    def claims(cls, source: Source, options: Options) -> bool:
        """Whether the file starts as this format does, given that no earlier one claims it."""

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        return cls(options)

    @classmethod
    def for_output(cls, reader: "Format") -> Self:
        return reader if isinstance(reader, cls) else cls(reader.options)

    def __str__(self) -> str:
        """What was recognised, for the summary."""
        return self.name

    @abstractmethod
    def records(self, source: Source) -> Iterator[Raw]:
        """One for each sentence. This runs in the main process, so it must be cheap."""

    @abstractmethod
    def parse(self, text: str) -> Record:
        """Raises InputError, whose line counts from zero within the record."""

    def read(self, text: str) -> Record:
        """Parse a record, and check its bytes and its phrases."""
        require_readable(text)
        record = self.parse(text)
        try:
            validate_annotation(record.tokens, record.phrases)
        except InputError as error:
            raise InputError(error.message, line=self.line_of_phrases(record)) from None
        return record

    def translation(self, text: str) -> Record:
        require_readable(text)
        return self.parse(text)

    def line_of_phrases(self, record: Record) -> int:
        return 0

    def id_in(self, text: str) -> str | int | None:
        """The id of a record that may be too damaged to parse."""
        return None

    def fields(self, record: Record) -> dict[str, Any]:
        """What else the record says that is true of its translation too."""
        return {}

    def describe(self, record: Record) -> Sequence[str]:
        """What each phrase says, for people."""
        return [phrase.label for phrase in record.phrases]

    def render(self, record: Record, placement: Placement) -> str:
        """The record for the translation, with its line ends. Only an output has this."""
        raise NotImplementedError

    def render_left_out(self, record: Record) -> str:
        return ""
