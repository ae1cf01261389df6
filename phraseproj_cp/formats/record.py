"""A record as read, in terms that every format shares, and where its phrases went."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from phraseproj_cp.sentence import Graph, Link, Phrase, Span


class Relation(NamedTuple):
    """A relation, an event or an attribute: annotation that speaks of other annotation."""

    kind: str
    label: str
    arguments: tuple[tuple[str, int], ...]
    """Each one's role and its phrase's index; ~k is the record's relation k."""
    value: str = ""


@dataclass(slots=True)
class Record:
    tokens: Sequence[str]
    phrases: Sequence[Phrase] = ()
    id: str | int | None = None
    text: str | None = None
    """The untouched text, if the record has that."""
    raw: bool = False
    """Whether it has no tokens of its own, so that as a translation it is tokenised."""
    characters: Sequence[Span] | None = None
    """Of each phrase, if the record's offsets count characters."""
    relations: Sequence[Relation] = ()
    pieces: Sequence[tuple[int, ...]] = ()
    """The phrases of each discontinuous span. An argument names the first."""
    translation: str | list[str] | None = None
    links: list[Link] | None = None
    graph: Graph | None = None
    nodes: int = 0
    """How many its graph has."""
    added: int = 0
    """How many of its last phrases were not read, but came with their spans."""
    rest: Any = None
    """Whatever else its format needs to write it again."""
    notes: set[str] = field(default_factory=set)
    """What writing it has removed or changed, for the user."""

    def extended(self, more: Sequence[Phrase]) -> "Record":
        places = None if self.characters is None else [*self.characters, *[(0, 0)] * len(more)]
        return replace(self, phrases=[*self.phrases, *more], characters=places, added=len(more))

    def leaders(self, spans: Sequence[Span | None]) -> list[int | None]:
        """For each phrase, the first piece of its annotation that has a span."""
        found = [k if span else None for k, span in enumerate(spans)]
        for group in self.pieces:
            leader = next((k for k in group if spans[k]), None)
            for k in group:
                found[k] = leader
        return found

    def lost(self, spans: Sequence[Span | None]) -> set[int]:
        """The relations that lose an argument, be it a phrase or another relation."""
        if not self.relations:
            return set()
        users: dict[int, list[int]] = {}
        for number, relation in enumerate(self.relations):
            for _, argument in relation.arguments:
                users.setdefault(argument, []).append(~number)
        gone = [k for k, leader in enumerate(self.leaders(spans)) if leader is None]
        for argument in gone:
            gone += users.pop(argument, ())
        return {~k for k in gone if k < 0}


class Placement(NamedTuple):
    """What is to be written for a record."""

    translation: Record
    """With its tokens."""
    spans: Sequence[Span | None]
    id: str | int | None = None
    """To be written, if the output would otherwise not have it."""
    fields: dict[str, Any] | None = None
    """The record's other facts, such as its intent, if it was read in another format."""
    exact: Container[int] = ()
    """The phrases whose spans were corrected, and so are not trimmed."""

    @property
    def text(self) -> str:
        translation = self.translation
        return " ".join(translation.tokens) if translation.text is None else translation.text
