"""Decisions, and the one rule that says which of them stand. The page has the same rule."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace

from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.letters import letters
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Phrase, Span
from phraseproj_cp.core.stored import converted
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.renaming import Renaming

Tokens = tuple[str, ...]


@dataclass(frozen=True)
class Value:
    """What is decided. Each kind of thing uses a few of the fields."""

    on: Tokens | None = None
    """The translation that the person saw. A phrase's value that has none only relabels it."""
    span: Span | None = None
    """In the `letters` of that translation."""
    label: str | None = None
    """Of a span or a relation. A relation that has none is removed."""
    was: str | None = None
    """The label that the phrase had in the input."""
    layer: str = ""
    nodes: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    """The names of a new relation's arguments."""
    text: str | None = None
    """A new translation."""
    how: str = ""
    """How a checked sentence was chosen, if as a `sample` or from a `queue`."""
    marks: tuple[Phrase, ...] = ()
    relations: tuple[Relation, ...] | None = None
    """These two are of a whole sentence, and are never in a download."""

    def is_on(self, tokens: Sequence[str]) -> bool:
        return self.on is not None and letters("".join(self.on)) == letters("".join(tokens))


@dataclass(frozen=True)
class Decision:
    """Who decided what, and when, about one thing of one sentence."""

    id: str
    about: str
    """A name of `things`."""
    value: Value | None
    """None takes earlier decisions back, and says nothing in their place."""
    by: str = ""
    """Empty if nobody is known."""
    at: int = 0
    """In milliseconds since 1970."""
    seen: tuple[str, ...] = ()
    """The ids of the decisions that the page showed on this thing, and on the words of its span."""
    place: str = field(default="", compare=False)
    """The file and the line that it was read from."""

    def renamed(self, renaming: Renaming) -> "Decision":
        """With the labels' new names. One on a label that is dropped says nothing any more."""
        if not (self.value and renaming.rules):
            return self
        old = self.value
        label, was = old.label and renaming.of(old.label), old.was and renaming.of(old.was)
        if old.label and not label:
            return replace(self, value=None)
        whole = renaming.of_annotation(Annotation(old.marks, relations=old.relations or ()))
        relations = old.relations and tuple(whole.relations)
        value = replace(old, label=label, was=was, marks=tuple(whole.phrases), relations=relations)
        return replace(self, value=value)

    @property
    def source(self) -> str:
        return f"{self.by} ({self.place})" if self.by else self.place


def standing(decisions: Iterable[Decision]) -> dict[str, list[tuple[Decision, Value]]]:
    """For each thing, the decisions that count.

    One gives way to its maker's later decision, and to that of anyone who has seen it.
    """
    by_thing: dict[str, list[Decision]] = defaultdict(list)
    for decision in sorted(decisions, key=lambda decision: (decision.at, decision.id)):
        by_thing[decision.about].append(decision)
    found = {}
    for thing, rivals in sorted(by_thing.items()):
        seen = {name for decision in rivals for name in decision.seen}
        latest = {decision.by or decision.id: decision for decision in rivals}
        found[thing] = [
            (decision, decision.value)
            for decision in latest.values()
            if decision.value and decision.id not in seen
        ]
    return found


def id_of(about: str, value: Value) -> str:
    """For a decision by nobody: a hash of what it says, whatever the tokens of its translation."""
    text = value.on and (letters("".join(value.on)),)
    return hash_of(json.dumps([about, _value_as_json(replace(value, on=text))]), 12)


def from_json(record: Json, place: str) -> list[Decision]:
    """The decisions of a download's line, or of a report's. Raises ValueError or a LookupError."""
    texts = converted(record["texts"], list[Tokens])
    decisions = []
    for item in converted(record["decisions"], list[Json]):
        value = item["value"]
        if value is not None:
            value = converted(value, Json) | {"marks": ()}
            value |= {"on": texts[converted(value["on"], int)]} if "on" in value else {}
        decisions.append(converted(item | {"value": value, "place": place}, Decision))
        _require_sound(decisions[-1].value)
    return decisions


def _require_sound(value: Value | None) -> None:
    if value and value.span:
        start, end = value.span
        if not 0 <= start < end <= len(letters("".join(value.on or ()))):
            raise ValueError(f"the span {start}-{end} is out of range")
    if value and value.text is not None and not value.text.strip():
        raise ValueError("the rewritten translation is empty")


def as_json(decisions: Iterable[Decision]) -> Json:
    """Each translation stands once, in `texts`, and a value's `on` is its index there."""
    texts: dict[Tokens, int] = {}
    listed = []
    for decision in decisions:
        value = decision.value and _value_as_json(decision.value)
        if value and "on" in value:
            value["on"] = texts.setdefault(value["on"], len(texts))
        item = {"id": decision.id, "by": decision.by, "at": decision.at, "about": decision.about}
        listed.append(item | {"value": value, "seen": decision.seen})
    return {"texts": list(texts), "decisions": listed}


def _value_as_json(value: Value) -> Json:
    return {
        declared.name: getattr(value, declared.name)
        for declared in fields(Value)
        if getattr(value, declared.name) != declared.default
        and declared.name not in ("marks", "relations")
    }
