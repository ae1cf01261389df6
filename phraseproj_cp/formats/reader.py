"""What the reader of every format provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source, require_readable
from phraseproj_cp.core.sentence import validate_annotation
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.renaming import Renaming
from phraseproj_cp.formats.words import TokenColumns

Rename = Callable[[str | int], str | int]  # gives the id of a record's further translation


class ReadOptions(NamedTuple):
    """What a reader needs to know of the job."""

    tokens_only: bool = False
    """The file is a translation."""
    may_be_text: bool = False
    is_own_text: bool = False
    """The file is to be labelled by a tagger, and need have no annotation."""
    has_links: bool = False
    for_links: bool = False
    """Links are to be written, so no word is cut at a span."""
    translation_key: str | None = None
    token_column: int | None = None
    tag_column: int | None = None
    fields: str | None = None
    """As `--fields` gives them."""
    labels: tuple[str, ...] = ()
    """The names of tags that are numbers."""
    renaming: Renaming = Renaming()
    concepts: bool = False
    """Whether the span model will want a graph's concepts."""
    from_language: str | None = None
    by_script: bool = True
    """Whether text in a script without spaces is cut into words, where no language is given."""
    only_checked: bool = False
    """The file is of corrections, so what no person has seen is passed over."""
    lenient: bool = False
    """Whether a bad part of a record is left out, where the rest stands without it."""

    @property
    def keeps_words(self) -> bool:
        """Whether links count the words between a text's spaces."""
        return self.has_links or self.for_links


@dataclass(frozen=True)
class Schema:
    """What some records are like, wherever they come from. That is all that a writer may ask."""

    name: ClassVar[str]
    """Also of the writer that they get, unless another is asked for."""
    family: ClassVar[str]
    """The formats of one family, such as JSON Lines and Parquet, understand each other's
    `Record.original`. So between them, a record keeps its layout and its other fields."""
    payload: ClassVar[str | None] = "labels"
    """What the phrases have: `labels`, the nodes of `graphs`, or None if there are no phrases."""
    may_overlap: ClassVar[bool] = False

    options: ReadOptions

    def __str__(self) -> str:
        """What was recognised, for the summary."""
        return self.name

    @property
    def has_questions(self) -> bool:
        return False

    @property
    def unit(self) -> str:
        """What is scored: `node`, `answer` or `span`."""
        return "node" if self.payload == "graphs" else "answer" if self.has_questions else "span"

    @property
    def layers(self) -> Sequence[str]:
        """The names of the layers, as far as the first records show them."""
        return ("",)

    @property
    def tag_kind(self) -> str:
        """What the labels of a layer with no name are: `ner`, `upos`, or just `tag`."""
        return "ner"

    @property
    def dialect(self) -> "Schema":
        """The schema whose columns and separators an output is to have."""
        return self

    def paired(self, record: Record, translation: Translation) -> Sequence[tuple[str, str]]:
        """Check that the two belong together, and give the questions that both have."""
        return [
            (question, translated)
            for question, translated in zip(record.questions, translation.questions)
            if question != translated
        ]

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> dict[str, Any]:
        """What else the record says that is true of its translation too. The rest is noted."""
        return {}

    def describe(self, record: Record) -> Sequence[str]:
        """What each phrase says, for people."""
        return [phrase.label for phrase in record.phrases]


class Reader(Schema, ABC):
    """A format, in the dialect of one file."""

    roles: ClassVar[Sequence[str]] = ("annotated", "translation")
    is_text: ClassVar[bool] = True
    counts: ClassVar[str | None] = None
    """What the numbers of its records count, if not lines."""

    @classmethod
    @abstractmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        """Whether the file starts as this format does, given that no earlier one claims it."""

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        """The reader of the dialect that the file's start shows."""
        return cls(options)

    def with_whole_file(self, source: Source) -> Self:
        """The reader, with what only the whole of its file can show."""
        return self

    @abstractmethod
    def records(self, source: Source) -> Iterator[Raw]:
        """A raw record for each sentence. This runs in the main process, so it must be cheap."""

    @abstractmethod
    def parse(self, text: str) -> Record:
        """Read one record. Raises InputError, whose line counts from zero within it."""

    def read(self, text: str) -> Record:
        """Parse a record, and check its bytes and its phrases."""
        record = self.read_unchecked(text)
        try:
            validate_annotation(record.tokens, record.phrases)
        except InputError as error:
            raise InputError(error.message, line=self.line_of_phrases(record)) from None
        return self.relabelled(record) if self.options.renaming.rules else record

    def relabelled(self, record: Record) -> Record:
        """The record under `--rename`."""
        if self.unit != "span":
            raise InputError(
                "--rename changes the labels of spans, and this has none. Leave it out"
            )
        return record._replace(annotation=self.options.renaming.of_annotation(record.annotation))

    def translation(self, text: str) -> Translation:
        """Parse a record for its words alone."""
        return Translation.of(self.read_unchecked(text))

    def read_unchecked(self, text: str) -> Record:
        """Parse a record, and check only its bytes."""
        try:
            require_readable(text)
            return self.parse(text)
        except InputError as error:
            if error.path or not self.counts:
                raise
            raise InputError(f"in the {self.counts} of that number, {error.message}") from None

    def line_of_phrases(self, record: Record) -> int:
        """The line, from zero within the record, that an error about its phrases names."""
        return 0

    def id_in(self, text: str) -> str | int | None:
        """The id of a record that may be too damaged to parse."""
        return None

    def renamed(self, record: Record, rename: Rename) -> Record:
        """The record under another id, for a further translation of it."""
        return record if record.id is None else record._replace(id=rename(record.id))

    def columns_of(self, record: Record) -> TokenColumns:
        """The further values of the record's words, such as their parts of speech."""
        return {}

    def as_read(self, record: Record) -> Translation:
        """The record's text, in the place of a translation."""
        return Translation.as_read(record, self.columns_of(record))
