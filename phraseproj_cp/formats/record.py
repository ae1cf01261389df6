"""A record as read, in terms that every format shares, and where its phrases went."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Graph, Link, Phrase, Span
from phraseproj_cp.formats.tokenizers import offsets

PLAUSIBLE = "plausible_answers"  # the layer of what only looks like an answer

ANCHORS = "\0anchors"  # the layer of the words beside empty tags, which are no annotation

# A list with a value for each token, by its name. Those of a parse are named as in `PARSE`.
TokenColumns = Mapping[str, Sequence[Any]]
PARSE = ("lemmas", "upos", "xpos", "feats", "head", "deprel", "deps")  # in CoNLL-U's order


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

    places: Sequence[Span] | None = None
    """The characters of each token, if they are known. The words of a contraction share its."""
    word_of_token: Sequence[int] | None = None
    """If words were cut at spans: for each token, the word of it that given links count."""
    offered_cuts: Container[int] = ()
    """Where a translation's words are cut in case a span needs it."""
    parsed: bool = False
    """Its words have a parse, which cutting one would break."""
    details: Sequence[dict[str, Any]] = ()
    """The further fields of each phrase, such as an id in a knowledge base."""
    partial: bool = False
    """A token outside the phrases may be one that nobody has annotated."""

    natural_text: str | None = None
    """The sentence as it was written, if the record has that apart from its tokens."""
    questions: Sequence[str] = ()
    """Further texts that are to be translated with it."""
    is_vouched_for: bool = False
    """It is a translation that a person wrote, and is believed."""
    left_out: str = ""
    """Why its sentence is not to be written, if it is not."""
    probabilities: Sequence[float] = ()
    """That each phrase is right, if a tagger has said so."""
    agreed: Sequence[tuple[int, str | None]] = ()
    """The phrases that agreement has changed, each with the tagger's label if it gave one."""
    tells_relations: bool = False
    """It has a place for relations, so that to have none says something."""
    removed: Collection[int] = ()
    """The relations that a person has taken away."""
    columns: TokenColumns | None = None
    """The further values of its tokens, if it is a text that is written as it was read."""

    @property
    def written(self) -> str:
        """The text, or else the tokens with spaces between them."""
        return " ".join(self.tokens) if self.text is None else self.text

    @property
    def uncut_tokens(self) -> Sequence[str]:
        """The words as they were before any was cut at a span. Given links count these."""
        if not self.word_of_token:
            return self.tokens
        parts = groupby(zip(self.word_of_token, self.tokens), key=itemgetter(0))
        return ["".join(token for _, token in of_word) for _, of_word in parts]

    def token_places(self) -> Sequence[Span]:
        return offsets(self.tokens, self.written) if self.places is None else self.places

    def cut_into(self, tokens: Sequence[str]) -> "Record":
        """The same text, in finer tokens."""
        if len(tokens) == len(self.tokens):
            return self
        ends = [*accumulate(map(len, self.tokens))]
        starts = accumulate(map(len, tokens[:-1]), initial=0)
        columns = self.columns and _spread(self.columns, [bisect_right(ends, at) for at in starts])
        cut = replace(self, tokens=tokens, columns=columns)
        try:
            return replace(cut, text=self.written, places=offsets(tokens, self.written))
        except ValueError:  # the words of a contraction are not in the text
            return replace(cut, text=" ".join(self.tokens), places=None)

    def with_columns(self, columns: TokenColumns) -> "Record":
        """The record as a text that keeps these values of its words."""
        return replace(
            self, columns=_spread(columns, self.word_of_token) if self.word_of_token else columns
        )

    def extended(self, more: Sequence[Phrase]) -> "Record":
        """The record with more phrases, which were not read."""
        places = None if self.characters is None else [*self.characters, *[(0, 0)] * len(more)]
        return replace(self, phrases=[*self.phrases, *more], characters=places, added=len(more))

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
        gone += [~k for k in (*also, *self.removed)]
        for argument in gone:  # the list grows
            for number in users.pop(argument, ()):
                spare_arguments[number] -= 1
                if spare_arguments[number] < 0:
                    gone.append(~number)
        return {~k for k in gone if k < 0}

    def standing(
        self, spans: Sequence[Span | None], also: Iterable[int] = ()
    ) -> Callable[[int], bool]:
        """A test of whether a phrase k, or a relation ~k, is still there."""
        leaders, lost = self.leaders(spans), self.lost(spans, also)
        return lambda k: leaders[k] is not None if k >= 0 else ~k not in lost


def _spread(columns: TokenColumns, word_of_token: Sequence[int]) -> TokenColumns:
    """Each part of a word that was cut has the word's values."""
    return {name: [values[word] for word in word_of_token] for name, values in columns.items()}


class Placement(NamedTuple):
    """What is to be written for a record."""

    translation: Record
    """With its tokens."""
    spans: Sequence[Span | None]
    id: str | int | None = None
    """To be written, if the output would otherwise not have it."""
    fields: dict[str, Any] | None = None
    """The record's other facts, such as its intent, if it was read in another format."""
    exact: Collection[int] = ()
    """The phrases whose spans were corrected, and so are not trimmed."""

    number: int = 0
    """Of its sentence, from 1."""

    confidence: Sequence[float | None] = ()

    @property
    def text(self) -> str:
        return self.translation.written

    @property
    def is_as_read(self) -> bool:
        """Whether the text is a record's own, so that all that points into it still holds."""
        return self.translation.columns is not None
