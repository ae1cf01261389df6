"""The two sides of a pair: an annotated record, and its translation."""

from bisect import bisect_right
from collections.abc import Collection, Container, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self

from phraseproj_cp.core.sentence import Link, Phrase
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.tokenizers import offsets
from phraseproj_cp.formats.words import TokenColumns, Words

NO_ANNOTATION = Annotation()


class Record(NamedTuple):
    """One record of a file, as it was read."""

    words: Words
    annotation: Annotation = NO_ANNOTATION
    id: str | int | None = None
    original: Any = None
    """Whatever else its format needs to write it again."""
    questions: Sequence[str] = ()
    """Further texts that are to be translated with it."""
    translation: str | list[str] | None = None
    """The one that the record holds itself, if it holds one."""
    links: list[Link] | None = None
    """To that translation."""
    left_out: str = ""
    """Why it is not to be written, if it is not."""
    chosen_by: str = ""
    """If a person has checked it: `sample` or `queue`, where that is how they came to it."""
    notes: Collection[str] = ()
    """What reading it has removed or mended, for the user."""

    @property
    def tokens(self) -> Sequence[str]:
        return self.words.tokens

    @property
    def phrases(self) -> Sequence[Phrase]:
        return self.annotation.phrases

    def with_annotation(self, **changes: Any) -> "Record":
        return self._replace(annotation=self.annotation._replace(**changes))


class Translation(NamedTuple):
    """The text that is to get a record's annotation."""

    words: Words
    questions: Sequence[str] = ()
    id: str | int | None = None
    original: Any = None
    """As in `Record`, if it was read from a file."""
    language: str | None = None
    left_out: str = ""
    """Why its record is not to be written, if it is not."""
    is_vouched_for: bool = False
    """A person wrote it for this very record, and is believed."""
    offered_cuts: Container[int] = ()
    """Where its words are cut in case a span needs it."""
    columns: TokenColumns | None = None
    """The further values of its tokens, if it `is_as_read`."""

    @classmethod
    def of(cls, record: Record) -> Self:
        """A record of a file of translations."""
        return cls(record.words, record.questions, record.id, record.original)

    @classmethod
    def as_read(cls, record: Record, columns: TokenColumns) -> Self:
        """A record's very own text, which keeps these values of its words."""
        cuts = record.words.word_of_token
        return cls.of(record)._replace(columns=_spread(columns, cuts) if cuts else columns)

    @property
    def tokens(self) -> Sequence[str]:
        return self.words.tokens

    @property
    def is_as_read(self) -> bool:
        """Whether the text is not translated at all, so that what points into it still holds."""
        return self.columns is not None

    def cut_into(self, tokens: Sequence[str]) -> "Translation":
        """The same text, in finer tokens."""
        if len(tokens) == len(self.tokens):
            return self
        ends = [*accumulate(map(len, self.tokens))]
        starts = accumulate(map(len, tokens[:-1]), initial=0)
        columns = self.columns and _spread(self.columns, [bisect_right(ends, at) for at in starts])
        try:
            text, places = self.words.written, offsets(tokens, self.words.written)
        except ValueError:  # the words of a contraction are not in the text
            text, places = " ".join(self.tokens), None
        words = self.words._replace(tokens=tokens, text=text, places=places)
        return self._replace(words=words, columns=columns)


def _spread(columns: TokenColumns, word_of_token: Sequence[int]) -> TokenColumns:
    """Each part of a word that was cut has the word's values."""
    return {name: [values[word] for word in word_of_token] for name, values in columns.items()}
