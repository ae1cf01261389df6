"""What is annotated in a record, in terms that every format shares."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Graph, Phrase, Span

PLAUSIBLE = "plausible_answers"  # the layer of what only looks like an answer

ANCHORS = "\0anchors"  # the layer of the words beside empty tags, which are no annotation


class Annotation(NamedTuple):
    phrases: Sequence[Phrase] = ()
    characters: Sequence[Span] | None = None
    """Of each phrase, if the record's offsets count characters."""
    details: Sequence[dict[str, Any]] = ()
    """The further fields of each phrase, such as an id in a knowledge base."""
    pieces: Sequence[tuple[int, ...]] = ()
    """The phrases of each discontinuous span. An argument names the first."""
    relations: Sequence[Relation] = ()
    tells_relations: bool = False
    """The record has a place for relations, so that to have none says something."""
    is_partial: bool = False
    """A token outside the phrases may be one that nobody has annotated."""
    graph: Graph | None = None
    node_count: int = 0
    probabilities: Sequence[float] = ()
    """That each phrase is right, if a tagger has said so."""
    agreed: Sequence[tuple[int, str | None]] = ()
    """The phrases that agreement has changed, each with the tagger's label if it gave one."""

    def extended(self, more: Sequence[Phrase]) -> "Annotation":
        """The annotation with more phrases, which have no place in the annotated text."""
        places = None if self.characters is None else [*self.characters, *[(0, 0)] * len(more)]
        return self._replace(phrases=[*self.phrases, *more], characters=places)

    def leaders(self, spans: Sequence[Span | None]) -> list[int | None]:
        """For each phrase, the first piece of its annotation that has a span."""
        leaders = [k if span else None for k, span in enumerate(spans)]
        for group in self.pieces:
            leader = next((k for k in group if spans[k]), None)
            for k in group:
                leaders[k] = leader
        return leaders

    def lost(self, spans: Sequence[Span | None], also: Iterable[int] = ()) -> set[int]:
        """The relations that lose an argument, be it a phrase or another relation.

        An equivalence stands while it has two. Those `also` are lost in any case.
        """
        if not self.relations:
            return set()
        users: dict[int, list[int]] = {}
        spare_arguments = []
        for number, relation in enumerate(self.relations):
            is_equivalence = relation.form == "equivalence"
            spare_arguments.append(len(relation.arguments) - 2 if is_equivalence else 0)
            for _, argument in relation.arguments:
                users.setdefault(argument, []).append(number)
        # As in arguments, k is a phrase and ~k a relation.
        gone = [k for k, leader in enumerate(self.leaders(spans)) if leader is None]
        gone += [~k for k in also]
        for argument in gone:  # the list grows
            for number in users.pop(argument, ()):
                spare_arguments[number] -= 1
                if spare_arguments[number] < 0:
                    gone.append(~number)
        return {~k for k in gone if k < 0}
