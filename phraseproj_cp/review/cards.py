"""A card: what is shown of one sentence. The page gets its fields as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Link, Span

PLAINLY = {
    "optimal": "finished",
    "feasible": "stopped early, so better spans may exist",
    "infeasible": "no room for every phrase",
    "timeout": "ran out of time",
    "invalid": "could not be read",
}


@dataclass(slots=True)
class Shown:
    """A phrase; or, with no `place`, annotation that only the translation or the gold has."""

    place: Span | None
    label: str
    span: Span | None
    confidence: float | None = None
    nodes: Sequence[str] = ()
    layer: str = ""
    note: str = ""
    """Why it has no span, or which phrases share its span."""
    partners: Sequence[int] = ()
    likely: Sequence[tuple[int, int, float]] = ()
    wanted: Sequence[int] = ()
    """The tokens that it lost to other phrases."""
    corrected: bool = False
    correct: bool | None = None
    gold: Span | None = None
    """The gold span that it should have had."""
    gold_label: str | None = None
    new_label: str | None = None
    name: str = ""
    """By which decisions speak of it."""
    kind: str = "phrase"
    """Or a `node` with no token, `added` by a person, only the `gold`'s, or `shut` to changes."""


@dataclass(slots=True)
class Related:
    label: str
    kind: str
    arguments: list[int]
    was: str | None
    removed: bool
    added: bool


@dataclass(slots=True)
class Card:
    id: str
    number: int
    status: str
    note: str
    tokens: list[str] = field(default_factory=list)
    translation: list[str] = field(default_factory=list)
    phrases: list[Shown] = field(default_factory=list)
    links: dict[str, list[Link]] = field(default_factory=dict)
    """By fate: kept, dropped, proposed, or unused by any phrase."""
    parallel: float = 1.0
    lost: list[str] = field(default_factory=list)
    """The relations that lost an argument."""
    remark: str = ""
    """What a newcomer needs of the `note`."""
    relations: list[Related] = field(default_factory=list)
    questions: dict[str, str] = field(default_factory=dict)
    nesting: list[str] = field(default_factory=list)
    refuses: list[str] = field(default_factory=list)
    text: str | None = None
    """The translation as it was written, if the report has that."""
    rewritten: str | None = None
    """The same, if a person has written it."""
    in_files: str = ""
    """The translation before that, without its spaces."""
    own_text: bool = False
    """The translation is the user's own text."""
    decisions: list[Json] = field(default_factory=list)
    texts: list[list[str]] = field(default_factory=list)
    """These two are as in a download."""
    carried: Json = field(default_factory=dict)
    """By id, where the spans are that were checked on another translation."""
    disputes: list[str] = field(default_factory=list)
    rejected: bool = False
    checked: bool = False
    """A person has checked all of it."""
    afresh: bool = False
    """Its translation has changed since a person saw it."""

    def words(self, span: Span | None, annotated: bool = False) -> str:
        return " ".join((self.tokens if annotated else self.translation)[slice(*span or (0, 0))])


def without_spans(card: Card) -> Card:
    """The card with nothing that would tell a person what the report has."""
    return Card(
        card.id,
        card.number,
        "optimal",
        "",
        card.tokens,
        card.translation,
        nesting=card.nesting,
        refuses=[*card.refuses, "rewriting"],
        text=card.text,
        in_files=card.in_files,
        own_text=card.own_text,
    )
