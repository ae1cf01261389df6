"""Layouts that differ from the usual record only in where its parts stand.

Each turns a record into the usual one, and what is written for that back into its own.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats import answering
from phraseproj_cp.formats.jsonl import spans
from phraseproj_cp.formats.jsonl.fields import Fields
from phraseproj_cp.formats.jsonl.parts import SPAN_FIELDS
from phraseproj_cp.formats.jsonl.values import is_index, is_strings

# Other names for the text, and for its tokens.
_NAMES = {"text": ("data", "context", "sentence", "content"), "tokens": ("token", "words")}
_PAIRS = ("span", "offsets", "offset", "range", "position")
_ARGUMENTS = ("subj", "obj")

_ASIDE = "\0aside "


@dataclass(frozen=True)
class Layout:
    def inward(self, record: Json) -> Json:
        """The record in the usual layout."""
        raise NotImplementedError

    def outward(self, record: Json) -> Json:
        """A record of the usual layout, in this one."""
        raise NotImplementedError

    def stands(self, placed: Sequence[Span | None]) -> bool:
        """Whether the layout can hold a record that has only these spans."""
        return True

    def reworded(self, message: str) -> str:
        """A message about the usual layout, with the fields under the file's own names."""
        return message


def _renamed(record: Json, old: str, new: str) -> Json:
    return {new if key == old else key: value for key, value in record.items()}


@dataclass(frozen=True)
class Renamed(Layout):
    """The text or the tokens stand under another name."""

    usual: str
    in_file: str

    def inward(self, record: Json) -> Json:
        return _renamed(record, self.in_file, self.usual)

    def outward(self, record: Json) -> Json:
        return _renamed(record, self.usual, self.in_file)


@dataclass(frozen=True)
class Named(Layout):
    """Any layout whose parts the user has named."""

    fields: Fields

    def inward(self, record: Json) -> Json:
        record = _under_usual_names(record, self.fields.of_record)
        if self.fields.text and not self.fields.tokens:  # so that offsets count characters
            record = _renamed(record, "tokens", _ASIDE + "tokens")
        return self._with_spans(record, _under_usual_names, 1)

    def outward(self, record: Json) -> Json:
        record = self._with_spans(record, _under_own_names, -1)
        record.pop(_ASIDE + "tokens", None)
        return _under_own_names(record, self.fields.of_record)

    def reworded(self, message: str) -> str:
        names = self.fields.of_record | self.fields.of_span
        return re.sub(r'"(\w+)"', lambda quoted: f'"{names.get(quoted[1], quoted[1])}"', message)

    def _with_spans(
        self, record: Json, rename: Callable[[Json, dict[str, str]], Json], step: int
    ) -> Json:
        """The record with each span renamed. An inclusive end moves by the step."""

        def changed(item: Any) -> Any:
            if step > 0 and isinstance(item, dict):
                item = rename(item, self.fields.of_span)
            if (keys := spans.edges(item)) and self.fields.ends == "inclusive":
                item = item.copy()
                item[keys[1]] += step
            return (
                rename(item, self.fields.of_span) if step < 0 and isinstance(item, dict) else item
            )

        lists = {key: record[key] for key in SPAN_FIELDS if isinstance(record.get(key), list)}
        return record | {key: [*map(changed, items)] for key, items in lists.items()}


@dataclass(frozen=True)
class Gliner(Named):
    fields: Fields = Fields(tokens="tokenized_text", spans="ner", ends="inclusive")  # noqa: RUF009


def _under_usual_names(record: Json, names: dict[str, str]) -> Json:
    """`names` has the file's name for each usual one. What has a usual name already steps aside."""
    new = {usual: _ASIDE + usual for usual, in_file in names.items() if in_file in record}
    new |= {in_file: usual for usual, in_file in names.items()}
    return {new.get(key, key): value for key, value in record.items()}


def _under_own_names(record: Json, names: dict[str, str]) -> Json:
    return {names.get(key, key.removeprefix(_ASIDE)): value for key, value in record.items()}


@dataclass(frozen=True)
class OffsetPair(Layout):
    """A span's start and end are one pair, as in `"span": [0, 2]`."""

    key: str

    def inward(self, record: Json) -> Json:
        def opened(item: Json) -> Json:
            if not _is_pair(item.get(self.key)):
                return item
            return _renamed(item, self.key, "start") | dict(zip(("start", "end"), item[self.key]))

        return _with_objects_changed(record, opened)

    def outward(self, record: Json) -> Json:
        def closed(item: Json) -> Json:
            if spans.edges(item) != ("start", "end"):
                return item
            rest = {key: value for key, value in item.items() if key != "end"}
            return _renamed(rest, "start", self.key) | {self.key: [item["start"], item["end"]]}

        return _with_objects_changed(record, closed)


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(is_index, value))


def _with_objects_changed(record: Json, change: Callable[[Json], Json]) -> Json:
    """The record, with the objects in its lists changed."""
    return {
        key: [change(item) if isinstance(item, dict) else item for item in value]
        if isinstance(value, list)
        else value
        for key, value in record.items()
    }


def _pair_key(records: Sequence[Json], fields: Fields) -> str | None:
    """The key of the spans' pair of offsets, if they have no start and end."""
    lists = (record.get(key) for record in records for key in (fields.spans, *SPAN_FIELDS) if key)
    first = next((items[0] for items in lists if items and isinstance(items, list)), None)
    if fields.offsets or fields.start or not isinstance(first, dict) or spans.edges(first):
        return fields.offsets
    return next((key for key in _PAIRS if _is_pair(first.get(key))), None)


@dataclass(frozen=True)
class ParallelLists(Layout):
    """A list of objects, stored as an object of parallel lists."""

    field: str
    keys: tuple[str, ...]

    def inward(self, record: Json) -> Json:
        lists = record.get(self.field)
        if not isinstance(lists, dict):
            return record
        if not _is_columns(lists) or len({len(column) for column in lists.values()}) > 1:
            raise InputError(f'"{self.field}" must have lists of one length. Give each span all')
        return record | {self.field: [dict(zip(lists, row)) for row in zip(*lists.values())]}

    def outward(self, record: Json) -> Json:
        if (items := record.get(self.field)) is None:
            return record
        keys = [key for key in self.keys if not items or any(key in item for item in items)]
        return record | {self.field: {key: [item.get(key) for item in items] for key in keys}}


@dataclass(frozen=True)
class NumberedLabels(Layout):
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
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            return record
        for label in (item.get(self.key) for item in items):
            if isinstance(label, list | dict) or label not in table:
                raise InputError(
                    f'the label {label!r} of "{self.field}" is not among the {len(table)} that '
                    "have a name and a number. Fix it, or write another format"
                )
        return record | {self.field: [item | {self.key: table[item[self.key]]} for item in items]}


@dataclass(frozen=True)
class QuestionRow(Layout):
    """A question to a row. Its answers have their text and their start, and no end or label."""

    def inward(self, record: Json) -> Json:
        answers = record.get("answers") or []
        if not isinstance(answers, list) or not all(isinstance(answer, dict) for answer in answers):
            raise InputError('"answers" must have the lists "text" and "answer_start"')
        context, name, items = str(record.get("text")), str(record.get("id", "answer")), []
        for answer in answers:
            if place := answering.located(answer, context, name, False, set()):
                rest = {
                    key: value
                    for key, value in answer.items()
                    if key not in ("answer_start", "answer_end")
                }
                items.append(rest | {"start": place[0], "end": place[1], "label": name})
                items[-1]["text"] = context[slice(*place)]
        return _renamed(record, "answers", "spans") | {"spans": items}

    def outward(self, record: Json) -> Json:
        answers = [
            {key: value for key, value in span.items() if key not in ("start", "end", "label")}
            | {"answer_start": span["start"]}
            for span in record["spans"]
        ]
        return _renamed(record, "spans", "answers") | {"answers": answers}

    def stands(self, placed: Sequence[Span | None]) -> bool:
        """With no answer left, it would say that its question has none."""
        return any(placed) or not placed


@dataclass(frozen=True)
class Tacred(Layout):
    """One relation to a record, between two arguments."""

    ends: str | None = None
    """`inclusive` as in the original, `exclusive` as in the Hub's copy, or None if not known."""

    @property
    def _to_exclusive(self) -> int:
        return 0 if self.ends == "exclusive" else 1

    def inward(self, record: Json) -> Json:
        rest, items = dict(record), []
        for name in _ARGUMENTS:
            start, end = rest.pop(f"{name}_start", None), rest.pop(f"{name}_end", None)
            if not (is_index(start) and is_index(end)):
                raise InputError(f'"{name}_start" and "{name}_end" must be whole numbers')
            label = rest.pop(f"{name}_type", "")
            if not isinstance(label, str):
                rest[f"{name}_type"], label = label, name  # a class's number passes through
            items.append(
                {"id": name, "start": start, "end": end + self._to_exclusive, "label": label}
            )
        relations = []
        if isinstance(rest.get("relation"), str):
            relations = [{"type": rest.pop("relation"), "head": "subj", "tail": "obj"}]
        return rest | {"spans": items, "relations": relations}

    def outward(self, record: Json) -> Json:
        rest = dict(record)
        items, relations = (
            {span.get("id"): span for span in rest.pop("spans")},
            rest.pop("relations"),
        )
        heads = (relations[0]["head"], relations[0]["tail"]) if relations else _ARGUMENTS
        if len(items) > 2 or len(relations) > 1:
            raise InputError("TACRED holds two spans and one relation. Use --output-format brat")
        rest.setdefault("relation", relations[0]["type"] if relations else "no_relation")
        for name, span in zip(_ARGUMENTS, map(items.__getitem__, heads)):
            rest |= {
                f"{name}_start": span["start"],
                f"{name}_end": span["end"] - self._to_exclusive,
            }
            rest |= {f"{name}_type": span["label"]} if span["label"] not in ("", span["id"]) else {}
        return rest

    def stands(self, placed: Sequence[Span | None]) -> bool:
        return len(placed) > 1 and all(placed[:2])


def tacred_ends(record: Json) -> str | None:
    """What one record of TACRED proves about the ends of its file, if anything."""
    starts, ends = (
        [record.get(f"{name}_{edge}") for name in _ARGUMENTS] for edge in ("start", "end")
    )
    if any(start == end for start, end in zip(starts, ends)):
        return "inclusive"  # or else an argument would be empty
    tokens = next((record[key] for key in ("tokens", *_NAMES["tokens"]) if key in record), None)
    is_past_the_end = isinstance(tokens, list) and len(tokens) in ends
    return "exclusive" if is_past_the_end or set(map(str, starts)) & set(map(str, ends)) else None


def _is_columns(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(column, list) for column in value.values())


def _needed_by(record: Json, fields: Fields) -> Iterator[Layout]:
    """The layouts that a record needs. The first is to be applied before looking again."""
    if "tokenized_text" in record and "tokens" not in record and not fields.of_record:
        yield Gliner()
    for usual, others in _NAMES.items():
        fits = is_strings if usual == "tokens" else lambda value: isinstance(value, str)
        if "tokens" not in record and usual not in record:
            yield from (Renamed(usual, name) for name in others if fits(record.get(name)))
    for field in (*SPAN_FIELDS, "relations", "answers"):
        if record.get(field) and _is_columns(record[field]):
            yield ParallelLists(field, tuple(record[field]))
    if "answers" in record and "text" in record and "spans" not in record:
        yield QuestionRow()
    if "subj_start" in record and "obj_start" in record:
        yield Tacred(fields.ends)


def find(
    records: Sequence[Json], classes: Mapping[tuple[str, str], Sequence[str]], fields: Fields
) -> tuple[tuple[Layout, ...], list[Json]]:
    """The layouts of a file's first records, and those records in the usual one.

    `classes` has the names of the numbers under a field's key.
    """
    numbered = [
        NumberedLabels(field, key, tuple(names))
        for (field, key), names in classes.items()
        if field in (*SPAN_FIELDS, "relations") and key in spans.LABELS
    ]
    applied: list[Layout] = []
    is_tacred = any("subj_start" in record for record in records[:20])
    is_gliner = any("tokenized_text" in record for record in records[:20]) and not fields.of_record
    if pair_key := _pair_key(records, fields):
        applied.append(OffsetPair(pair_key))
    if fields._replace(offsets=None, records=None) != Fields() and not (is_tacred or is_gliner):
        applied.append(Named(fields))
    for layout in applied:
        records = list(_readable(records, layout))
    while True:
        needed = [
            layout for record in records[:20] for layout in (*_needed_by(record, fields), *numbered)
        ]
        new = [layout for layout in needed if layout not in applied]
        if not new:
            return tuple(applied), list(records)
        applied.append(new[0])
        records = list(_readable(records, new[0]))


def _readable(records: Sequence[Json], layout: Layout) -> Iterator[Json]:
    for record in records:
        with suppress(InputError):  # reported when the record is parsed
            yield layout.inward(record)
