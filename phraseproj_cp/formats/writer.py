"""What the writer of every format provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.record import Record


class WriteOptions(NamedTuple):
    """What a writer needs to know of the job."""

    comments: bool | None = None
    """Whether CoNLL is written with comments. None is unless its input had none."""
    translates_names: bool = False
    keeps_overlaps: bool = True
    labels: tuple[str, ...] = ()
    """The names of tags by their numbers, in the place of the input's."""
    is_plain: bool = False
    """The user has asked for the format by name, and gets its usual form and no dialect."""


class Writer(ABC):
    """A format, for records of one schema."""

    name: ClassVar[str]
    family: ClassVar[str]
    """As in `Schema`."""
    holds: ClassVar[Sequence[str]] = ("labels",)
    """What it can write: `labels`, `graphs`, `overlaps`, `layers`, `pieces` (of a discontinuous
    span), `relations`, `answers` (it keeps plausible ones apart), `details` (spans' further
    fields), and `columns` (tokens' further values)."""
    extension: ClassVar[str] = ".txt"
    """Of the files that `transfer` names. A folder has none."""
    packs: ClassVar[str | None] = None
    """`file` or `folder`, if rendered records are lines that `pack` must put together."""
    companion: ClassVar[str | None] = None
    """The suffix of a second file that `pack_companion` makes from the same lines."""
    marks_missing: ClassVar[bool] = False
    """Whether it can say of a record that some of its annotation is missing."""

    def __init__(self, schema: Schema, options: WriteOptions) -> None:
        self.schema = schema
        self.options = options

    @property
    def heading(self) -> str:
        """What an output starts with."""
        return ""

    @property
    def refuses(self) -> Sequence[str]:
        """What a person may not do to its records: make `added` spans, or `labels` of their own."""
        return () if "labels" in self.holds else ("added", "labels")

    def nests(self, layer: str) -> bool:
        """Whether it can write two spans of that layer on one word."""
        return "overlaps" in self.holds

    def unwritable(self, relations: Sequence[Relation]) -> Iterable[int]:
        """The indexes of the relations that it has no way to say."""
        return () if "relations" in self.holds else range(len(relations))

    def stands(self, spans: Sequence[Span | None]) -> bool:
        """Whether a record still means what it did, with only these spans."""
        return True

    @abstractmethod
    def render(self, record: Record, placement: Placement) -> str:
        """The record for the translation, with its line ends."""

    def render_left_out(self, record: Record) -> str:
        return ""

    def pack(self, lines: str, path: str) -> None:
        """Make `path` from the file of rendered `lines`."""
        raise NotImplementedError

    def pack_companion(self, lines: str, path: str) -> None:
        raise NotImplementedError
