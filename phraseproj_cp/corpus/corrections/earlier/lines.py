"""A line of such a download, as it was written. Its fingerprint depends on these fields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from phraseproj_cp.core.letters import edges, letters
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Edit, Phrase, Span
from phraseproj_cp.formats.jsonl import values


class Fix(NamedTuple):
    """Of one phrase of the annotated sentence."""

    phrase: Phrase
    span: Span | None
    label: str | None = None
    """A new one."""
    twin: int | None = None
    """Which it is, of the phrases that have the same tokens and label. None is all of them."""
    inherited: bool = False
    """The page showed it as corrected already, and the person left it so."""


class Rewriting(NamedTuple):
    """A person's own translation of a sentence."""

    text: str
    replaces: str
    """The `letters` of the translation that the files have."""
    inherited: bool = False


class Review(NamedTuple):
    """What a download of format 3 says beyond spans and relations."""

    rewriting: Rewriting | None = None
    rejected: bool = False
    rejection_inherited: bool = False
    relabelled: Sequence[Fix] = ()
    """Phrases with a new label whose spans are not checked."""
    inherited_relations: Sequence[Relation] = ()
    """Those of `rewired` that the page showed already."""
    draft: str = ""
    """Shared by the downloads of one person's work on one sentence."""
    serial: int = 0
    """Of a draft's downloads, that with the highest counts."""


@dataclass(frozen=True)
class OldLine:
    """Spans count the `letters` of its translation."""

    id: str | None
    translation: Sequence[str]
    fixes: Sequence[Fix] = ()
    added: Sequence[tuple[Phrase, bool]] = ()
    """Each, and whether it is inherited."""
    edits: Sequence[tuple[int, Edit, bool]] = ()
    rewired: Sequence[Relation] = ()
    """Arguments count the sentence's phrases, and then `added`."""
    tokens: Sequence[str] | None = None
    """The annotated tokens that `fixes` count. In format 1 they are version 0.2.0's."""
    number: int | None = None
    supersedes: Sequence[str] = ()
    review: Review = field(default_factory=Review)
    fingerprint: str = ""
    """A hash of what it said when it was read, so that a file may be renamed or joined."""

    @property
    def text(self) -> str:
        return letters("".join(self.translation))


def old_line(record: Json) -> OldLine:
    translation = values.strings(record, "translation")
    letters_before = edges(translation)
    return OldLine(
        id=_optional(record, "id", str),
        translation=translation,
        fixes=[
            _fix(item, letters_before) for item in record["phrases"] if not item.get("unchecked")
        ],
        added=[
            (_phrase(item, _span(item, letters_before)), _is_inherited(item))
            for item in record.get("added", ())
        ],
        edits=[
            (int(item["index"]), _optional(item, "label", str), _is_inherited(item))
            for item in record.get("relations", ())
        ],
        rewired=[_relation(item) for item in record.get("added_relations", ())],
        tokens=values.strings(record, "tokens") if record["format"] > 1 else None,
        number=_optional(record, "number", int),
        supersedes=[str(fingerprint) for fingerprint in record.get("supersedes", ())],
        review=_review(record, letters("".join(translation))),
    )


def _review(record: Json, text: str) -> Review:
    rewriting = None
    if (written := record.get("rewritten")) is not None:
        if not written["text"].strip():
            raise ValueError("the rewritten translation is empty")
        rewriting = Rewriting(
            written["text"], letters(written.get("replaces", text)), _is_inherited(written)
        )
    rejection = record.get("rejected")
    return Review(
        rewriting=rewriting,
        rejected=bool(rejection),
        rejection_inherited=rejection == "inherited",
        relabelled=tuple(_fix(item, ()) for item in record["phrases"] if item.get("unchecked")),
        inherited_relations=tuple(
            map(_relation, filter(_is_inherited, record.get("added_relations", ())))
        ),
        draft=str(record.get("draft", "")),
        serial=int(record.get("serial", 0)),
    )


def _fix(item: Json, letters_before: Sequence[int]) -> Fix:
    return Fix(
        phrase=_phrase(item, (int(item["start"]), int(item["end"]))),
        span=_span(item, letters_before) if item["span"] else None,
        label=_optional(item, "new_label", str),
        twin=_optional(item, "twin", int),
        inherited=_is_inherited(item),
    )


def _span(item: Json, letters_before: Sequence[int]) -> Span:
    """An item's span, which counts tokens, in letters."""
    start, end = map(int, item["span"])
    if not 0 <= start < end < len(letters_before):
        raise ValueError(f"the span {start}-{end} is out of range")
    return letters_before[start], letters_before[end]


def _phrase(item: Json, place: Span) -> Phrase:
    nodes = tuple(map(str, item.get("nodes", ())))
    return Phrase(*place, str(item["label"]), nodes, layer=str(item.get("layer", "")))


def _relation(item: Json) -> Relation:
    arguments = (("head", int(item["head"])), ("tail", int(item["tail"])))
    return Relation("relation", str(item["label"]), arguments, plain=True)


def _is_inherited(item: Json) -> bool:
    return bool(item.get("inherited"))


def _optional(item: Json, key: str, kind: type) -> Any:
    return None if item.get(key) is None else kind(item[key])
