"""Layouts that differ from the usual record only in where its parts stand.

Each turns a record into the usual one, and what is written for that back into its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats import answering
from phraseproj_cp.formats.jsonl import spans
from phraseproj_cp.formats.jsonl.parts import SPAN_FIELDS
from phraseproj_cp.formats.jsonl.values import Json, is_index, is_strings

# Other names for the text, and for its tokens.
_NAMES = {"text": ("data", "context", "sentence", "content"), "tokens": ("token", "words")}
_ARGUMENTS = ("subj", "obj")


@dataclass(frozen=True)
class Layout:
    nests: ClassVar[bool] = False

    def inward(self, record: Json) -> Json:
        raise NotImplementedError

    def outward(self, record: Json) -> Json:
        raise NotImplementedError

    def stands(self, placed: Sequence[Span | None]) -> bool:
        return True


def _renamed(record: Json, old: str, new: str) -> Json:
    return {new if key == old else key: value for key, value in record.items()}


@dataclass(frozen=True)
class Renamed(Layout):
    usual: str
    own: str

    def inward(self, record: Json) -> Json:
        return _renamed(record, self.own, self.usual)

    def outward(self, record: Json) -> Json:
        return _renamed(record, self.usual, self.own)


@dataclass(frozen=True)
class Columns(Layout):
    """A list of objects, stored as an object of parallel lists."""

    field: str
    keys: tuple[str, ...]

    def inward(self, record: Json) -> Json:
        lists = record.get(self.field)
        if not isinstance(lists, dict):
            return record
        if not _is_columns(lists) or len({len(own) for own in lists.values()}) > 1:
            raise InputError(f'"{self.field}" must have lists of one length. Give each span all')
        return record | {self.field: [dict(zip(lists, row)) for row in zip(*lists.values())]}

    def outward(self, record: Json) -> Json:
        if (items := record.get(self.field)) is None:
            return record
        keys = [key for key in self.keys if not items or any(key in own for own in items)]
        return record | {self.field: {key: [own.get(key) for own in items] for key in keys}}


@dataclass(frozen=True)
class Numbered(Layout):
    """The labels of spans or relations are numbers."""

    field: str
    key: str
    names: tuple[str, ...]

    def inward(self, record: Json) -> Json:
        return self._changed(record, dict(enumerate(self.names)))

    def outward(self, record: Json) -> Json:
        return self._changed(record, {name: k for k, name in enumerate(self.names)})

    def _changed(self, record: Json, table: Mapping[Any, Any]) -> Json:
        items = record.get(self.field)
        if not isinstance(items, list) or not all(isinstance(own, dict) for own in items):
            return record
        for label in (own.get(self.key) for own in items):
            if isinstance(label, list | dict) or label not in table:
                raise InputError(
                    f'the label {label!r} of "{self.field}" is not among the {len(table)} that '
                    "have a name and a number. Fix it, or write another format"
                )
        return record | {self.field: [own | {self.key: table[own[self.key]]} for own in items]}


@dataclass(frozen=True)
class Answers(Layout):
    """A question to a row. Its answers have their text and their start, and no end or label."""

    nests = True

    def inward(self, record: Json) -> Json:
        answers = record.get("answers") or []
        if not isinstance(answers, list) or not all(isinstance(own, dict) for own in answers):
            raise InputError('"answers" must have the lists "text" and "answer_start"')
        context, name, items = str(record.get("text")), str(record.get("id", "answer")), []
        for own in answers:
            if place := answering.located(own, context, name, False, set()):
                rest = {k: v for k, v in own.items() if k not in ("answer_start", "answer_end")}
                items.append(rest | {"start": place[0], "end": place[1], "label": name})
                items[-1]["text"] = context[slice(*place)]
        return _renamed(record, "answers", "spans") | {"spans": items}

    def outward(self, record: Json) -> Json:
        answers = [
            {k: v for k, v in own.items() if k not in ("start", "end", "label")}
            | {"answer_start": own["start"]}
            for own in record["spans"]
        ]
        return _renamed(record, "spans", "answers") | {"answers": answers}

    def stands(self, placed: Sequence[Span | None]) -> bool:
        """With no answer left, it would say that its question has none."""
        return any(placed) or not placed


@dataclass(frozen=True)
class Tacred(Layout):
    """One relation to a record, whose two arguments have inclusive ends."""

    nests = True

    def inward(self, record: Json) -> Json:
        rest, items = dict(record), []
        for name in _ARGUMENTS:
            start, end = rest.pop(f"{name}_start", None), rest.pop(f"{name}_end", None)
            if not (is_index(start) and is_index(end)):
                raise InputError(f'"{name}_start" and "{name}_end" must be whole numbers')
            label = rest.pop(f"{name}_type", "")
            if not isinstance(label, str):
                rest[f"{name}_type"], label = label, name  # a class's number passes through
            items.append({"id": name, "start": start, "end": end + 1, "label": label})
        relations = []
        if isinstance(rest.get("relation"), str):
            relations = [{"type": rest.pop("relation"), "head": "subj", "tail": "obj"}]
        return rest | {"spans": items, "relations": relations}

    def outward(self, record: Json) -> Json:
        rest = dict(record)
        items, relations = {own.get("id"): own for own in rest.pop("spans")}, rest.pop("relations")
        heads = (relations[0]["head"], relations[0]["tail"]) if relations else _ARGUMENTS
        if len(items) > 2 or len(relations) > 1:
            raise InputError("TACRED holds two spans and one relation. Use --output-format brat")
        rest.setdefault("relation", relations[0]["type"] if relations else "no_relation")
        for name, own in zip(_ARGUMENTS, map(items.__getitem__, heads)):
            rest |= {f"{name}_start": own["start"], f"{name}_end": own["end"] - 1}
            rest |= {f"{name}_type": own["label"]} if own["label"] not in ("", own["id"]) else {}
        return rest

    def stands(self, placed: Sequence[Span | None]) -> bool:
        return all(placed[:2])


def _is_columns(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(own, list) for own in value.values())


def _next(first: Json) -> Iterator[Layout]:
    """Those that the record needs, of which the first is to be applied before looking again."""
    for usual, others in _NAMES.items():
        fits = is_strings if usual == "tokens" else lambda value: isinstance(value, str)
        if "tokens" not in first and usual not in first:
            yield from (Renamed(usual, own) for own in others if fits(first.get(own)))
    for field in (*SPAN_FIELDS, "relations", "answers"):
        if first.get(field) and _is_columns(first[field]):
            yield Columns(field, tuple(first[field]))
    if "answers" in first and "text" in first and "spans" not in first:
        yield Answers()
    if "subj_start" in first and "obj_start" in first:
        yield Tacred()


def find(
    records: Sequence[Json], classes: Mapping[tuple[str, str], Sequence[str]]
) -> tuple[tuple[Layout, ...], list[Json]]:
    """The layouts of a file's first records, and those records in the usual one.

    `classes` has the names of the numbers under a field's key.
    """
    found: list[Layout] = []
    numbered = [
        Numbered(field, key, tuple(names))
        for (field, key), names in classes.items()
        if field in (*SPAN_FIELDS, "relations") and key in spans.LABELS
    ]
    while layout := next(
        (own for first in records[:20] for own in (*_next(first), *numbered) if own not in found),
        None,
    ):
        found.append(layout)
        records = [*_readable(records, layout)]
    return tuple(found), [*records]


def _readable(records: Sequence[Json], layout: Layout) -> Iterator[Json]:
    for record in records:
        with suppress(InputError):  # reported when the record is parsed
            yield layout.inward(record)
