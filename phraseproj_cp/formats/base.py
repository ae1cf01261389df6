"""What every format provides."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source, require_readable
from phraseproj_cp.core.sentence import Span, validate_annotation
from phraseproj_cp.formats.record import Placement, Record, TokenColumns


class Options(NamedTuple):
    """What a reader or a writer needs to know of the job."""

    tokens_only: bool = False
    """The file is a translation."""
    may_be_text: bool = False
    has_links: bool = False
    translation_key: str | None = None
    token_column: int | None = None
    tag_column: int | None = None
    comments: bool | None = None
    """Whether CoNLL is written with comments. None is unless its input had none."""
    fields: str | None = None
    """As `--fields` gives them."""
    labels: tuple[str, ...] = ()
    """The names of tags that are numbers."""
    concepts: bool = False
    """Whether the span model will want a graph's concepts."""
    translate_names: bool = False
    overlaps: str | None = None
    for_links: bool = False
    """Links are to be written, so no word is cut at a span."""
    from_language: str | None = None
    by_script: bool = True
    """Whether text in a script without spaces is cut into words, where no language is given."""
    language: str | None = None
    """The translation's, if it is known."""
    only_checked: bool = False
    """The file is of corrections, so what no person has seen is passed over."""
    lenient: bool = False
    """Whether a bad part of a record is left out, where the rest stands without it."""

    @property
    def keeps_words(self) -> bool:
        """Whether links count the words between a text's spaces."""
        return self.has_links or self.for_links


@dataclass(frozen=True)
class Format(ABC):
    """A format, as one file uses it. A writer is made with its options alone."""

    name: ClassVar[str]
    roles: ClassVar[Sequence[str]] = ("annotated", "translation", "output")
    family: ClassVar[str]
    """Formats of one family, such as JSON Lines and Parquet, understand each other's
    `Record.rest`. So between them, a record keeps its layout and its other fields."""
    payload: ClassVar[str | None] = "labels"
    """What the phrases that it reads have: `labels`, the nodes of `graphs`, or None if it has no
    phrases. A file can be written in any format that `holds` its payload."""
    holds: ClassVar[Sequence[str]] = ("labels",)
    """What it can write: `labels`, `graphs`, `overlaps`, `layers`, `pieces` (of a discontinuous
    span), `relations`, `answers` (it keeps plausible ones apart), `details` (spans' further
    fields), and `columns` (tokens' further values)."""
    is_text: ClassVar[bool] = True
    extension: ClassVar[str] = ".txt"
    """Of the files that `transfer` names. A folder has none."""
    packs: ClassVar[str | None] = None
    """`file` or `folder`, if rendered records are lines that `pack` must put together."""
    counts: ClassVar[str | None] = None
    """What the numbers of its records count, if not lines."""

    companion: ClassVar[str | None] = None
    """The suffix of a second file that `pack_companion` makes from the same lines."""

    options: Options

    @classmethod
    @abstractmethod
    def claims(cls, source: Source, options: Options) -> bool:
        """Whether the file starts as this format does, given that no earlier one claims it."""

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        """The format in the dialect that the file's start shows."""
        return cls(options)

    def with_whole_file(self, source: Source) -> Self:
        """The format with what only the whole of its file can show."""
        return self

    def plain(self) -> Self:
        """A writer of the format's usual form, for a user who has asked for it by name."""
        return self

    @property
    def heading(self) -> str:
        """What an output starts with."""
        return ""

    @classmethod
    def for_output(cls, reader: "Format") -> Self:
        """A writer for the records of this reader."""
        return reader if isinstance(reader, cls) and type(reader) is cls else cls(reader.options)

    @property
    def has_questions(self) -> bool:
        return False

    @property
    def layers(self) -> Sequence[str]:
        """The names of its layers, as far as the file's start shows them."""
        return ("",)

    @property
    def tag_kind(self) -> str:
        """What the labels of a layer with no name are: `ner`, `upos`, or just `tag`."""
        return "ner"

    def __str__(self) -> str:
        """What was recognised, for the summary."""
        return self.name

    @abstractmethod
    def records(self, source: Source) -> Iterator[Raw]:
        """A raw record for each sentence. This runs in the main process, so it must be cheap."""

    @abstractmethod
    def parse(self, text: str) -> Record:
        """Read one record. Raises InputError, whose line counts from zero within it."""

    def read(self, text: str) -> Record:
        """Parse a record, and check its bytes and its phrases."""
        record = self.translation(text)
        try:
            validate_annotation(record.tokens, record.phrases)
        except InputError as error:
            raise InputError(error.message, line=self.line_of_phrases(record)) from None
        return record

    def translation(self, text: str) -> Record:
        """Parse a record, and check only its bytes, as is enough for a translation."""
        try:
            require_readable(text)
            return self.parse(text)
        except InputError as error:
            if error.path or not self.counts:
                raise
            raise InputError(f"in the {self.counts} of that number, {error.message}") from None

    def paired(self, record: Record, translation: Record) -> Sequence[tuple[str, str]]:
        """Check that the two belong together, and give the questions that both have."""
        return [
            (question, translated)
            for question, translated in zip(record.questions, translation.questions)
            if question != translated
        ]

    def line_of_phrases(self, record: Record) -> int:
        """The line, from zero within the record, that an error about its phrases names."""
        return 0

    def id_in(self, text: str) -> str | int | None:
        """The id of a record that may be too damaged to parse."""
        return None

    def variant(self, text: str, renamed: Callable[[Any], str | int]) -> str:
        """A raw record again, for a further translation, with the id that `renamed` gives it."""
        if (name := self.id_in(text)) is None:
            return text
        stated = rf'(id"?\s*[:=]?\s*"?){re.escape(str(name))}(?=["\s,}}]|$)'
        return re.sub(stated, lambda found: f"{found[1]}{renamed(name)}", text, count=1)

    def fields(self, record: Record, translation: Record) -> dict[str, Any]:
        """What else the record says that is true of its translation too."""
        return {}

    def columns_of(self, record: Record) -> TokenColumns:
        """The further values of the record's words, such as their parts of speech."""
        return {}

    @property
    def dialect(self) -> "Format":
        """The format whose columns and separators an output is to have."""
        return self

    def describe(self, record: Record) -> Sequence[str]:
        """What each phrase says, for people."""
        return [phrase.label for phrase in record.phrases]

    def unwritable(self, record: Record) -> Iterable[int]:
        """The relations that an output has no way to say."""
        return () if "relations" in self.holds else range(len(record.relations))

    def stands(self, record: Record, spans: Sequence[Span | None]) -> bool:
        """Whether the record still means what it did, with only these spans."""
        return True

    @property
    def refuses(self) -> Sequence[str]:
        """What a person may not do to its records: make `added` spans, or `labels` of their own."""
        return () if "labels" in self.holds else ("added", "labels")

    @property
    def marks_missing(self) -> bool:
        """Whether it can say of a record that some of its annotation is missing."""
        return False

    def nests(self, layer: str) -> bool:
        """Whether it can write two spans of that layer on one word."""
        return "overlaps" in self.holds

    def render(self, record: Record, placement: Placement) -> str:
        """The record for the translation, with its line ends. Only an output has this."""
        raise NotImplementedError

    def render_left_out(self, record: Record) -> str:
        return ""

    def pack(self, lines: str, path: str) -> None:
        """Make `path` from the file of rendered `lines`."""
        raise NotImplementedError

    def pack_companion(self, lines: str, path: str) -> None:
        raise NotImplementedError
