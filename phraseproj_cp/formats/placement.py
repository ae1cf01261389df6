"""Where a record's phrases went: all that a writer needs beside the record."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.record import Translation
from phraseproj_cp.formats.words import Words


class Placement(NamedTuple):
    translation: Translation
    spans: Sequence[Span | None]
    notes: set[str]
    """A writer adds what it has removed or changed, for the user."""
    number: int = 0
    """Of the sentence, from 1."""
    id: str | int | None = None
    """To be written, if the output would otherwise not have it."""
    fields: dict[str, Any] | None = None
    """The record's other facts, such as its intent, if it was read in another format."""
    confidence: Sequence[float | None] = ()
    exact: Collection[int] = ()
    """The phrases whose spans were corrected, and so are not trimmed."""
    added: int = 0
    """How many of the last phrases were not read, but came with their spans."""
    removed: Collection[int] = ()
    """The relations that a person has taken away."""

    @property
    def words(self) -> Words:
        return self.translation.words

    @property
    def tokens(self) -> Sequence[str]:
        return self.translation.words.tokens

    @property
    def text(self) -> str:
        return self.translation.words.written

    def with_words(self, **changes: Any) -> "Placement":
        words = self.words._replace(**changes)
        return self._replace(translation=self.translation._replace(words=words))

    def standing(
        self, annotation: Annotation, unwritable: Iterable[int] = ()
    ) -> Callable[[int], bool]:
        """A test of whether a phrase k, or a relation ~k, is still there."""
        leaders = annotation.leaders(self.spans)
        lost = annotation.lost(self.spans, [*unwritable, *self.removed])
        return lambda k: leaders[k] is not None if k >= 0 else ~k not in lost
