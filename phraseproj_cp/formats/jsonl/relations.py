"""Relations, events and attributes in a JSON record.

An argument is a span written out, or a span's id, or its index in the list of spans.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.relation import Relation, side_of
from phraseproj_cp.formats.jsonl import spans
from phraseproj_cp.formats.jsonl.spans import JsonSpan
from phraseproj_cp.formats.jsonl.stale import points
from phraseproj_cp.formats.jsonl.values import is_index
from phraseproj_cp.formats.record import Record

_KIND = re.compile("relation|event|attribute")
_REFERENCE = re.compile(
    r"(?:head|tail|child|from|to|source|target|subj(?:ect)?|obj(?:ect)?|arg[0-9]?|e[12]|span|entity"
    r"|trigger|mention|ref)(?:_?(?:id|idx|index))?"
)
_SUFFIX = re.compile("_?(?:id|idx|index)$")
_FORMS = ("equivalence", "note", "normalization")
_LABELS = ("type", "label", "relation", "relation_type", "event_type", "name")
_ROLE_KEYS = ("head_role", "tail_role")
_NUMBERS = ("id", "score", "confidence", "value")  # that are no reference


Stands = Callable[[int], bool]  # whether a phrase k, or a relation ~k, is written


MoveArgument = Callable[[int, Any], Any]  # an argument's new form, from its phrase and its old form


def _label_key(item: Json) -> str:
    return next((key for key in _LABELS if isinstance(item.get(key), str)), "type")


def kind_of(field: str, value: Any) -> str | None:
    """The kind that a field's name has in it, if the field is a list of objects."""
    match = _KIND.search(field) if isinstance(value, list) else None
    return match[0] if match and all(isinstance(item, dict) for item in value) else None


def rewrite(item: Json, change: Callable[[str, Any], Any], role: str = "", depth: int = 0) -> Json:
    """A copy, in which each argument is what `change` makes of its role and itself."""
    role = item["role"] if isinstance(item.get("role"), str) else role
    if spans.edges(item):
        return change(role or "trigger", item)
    copy = {}
    for key, value in item.items():
        if f"{key}_span" in item or (key == "text" and depth):
            continue  # Prodigy's token beside its span; a copy of an argument's English
        if isinstance(value, dict) and depth < 3:
            value = rewrite(value, change, role or key.removesuffix("_span"), depth + 1)
        elif _REFERENCE.fullmatch(key) and (is_index(value) or isinstance(value, str)):
            value = change(role or _SUFFIX.sub("", key), value)
        elif isinstance(value, list) and depth < 3:
            value = [rewrite(v, change, "", depth + 1) if isinstance(v, dict) else v for v in value]
        copy[key] = value
    return copy


class Relations:
    """Spans that only a relation writes out, such as triggers, are added to `items`."""

    def __init__(self, record: Json, items: list[JsonSpan]) -> None:
        self.items = items
        self.relations: list[Relation] = []
        self.fields: dict[str, range] = {}
        """The relations of each field that was understood."""
        self._listed_count = len(items)
        self._ids: dict[Any, int] = {}
        """By id: k for a span, and ~k for a relation."""
        lists = {field: value for field, value in record.items() if kind_of(field, value)}
        if not lists:  # as in most records
            return
        for index, item in enumerate(items):
            if id_of(item) is not None:
                self._ids[id_of(item)] = index
        self._spans_have_ids = bool(self._ids)
        self._places: dict[tuple[int, int], int] = {}
        for index, item in enumerate(items):
            self._places.setdefault(spans.phrase_of(item, "spans").place, index)
        self._relation_ids = {id_of(item) for value in lists.values() for item in value}
        understood = {
            field: value for field, value in lists.items() if all(map(self._is_clear, value))
        }
        for index, item in enumerate(chain.from_iterable(understood.values())):
            if isinstance(item.get("id"), str):
                self._ids.setdefault(item["id"], ~index)
        for field, value in understood.items():
            self.fields[field] = range(len(self.relations), len(self.relations) + len(value))
            self.relations += [self._relation(item, field) for item in value]

    def _is_clear(self, item: Json) -> bool:
        """Whether an item has arguments, and no other number that may be one."""
        arguments: list[Any] = []
        rest = rewrite(item, lambda _, argument: arguments.append(argument)) or {}
        are_only_words = not self._spans_have_ids and all(
            isinstance(argument, str) and argument not in self._relation_ids
            for argument in arguments
        )
        has_other_numbers = any(
            type(value) is int and key not in _NUMBERS for key, value in rest.items()
        )
        return bool(arguments) and not (are_only_words or has_other_numbers or points(rest))

    def _relation(self, item: Json, field: str) -> Relation:
        arguments: list[tuple[str, int]] = []
        rewrite(item, lambda role, argument: arguments.append((role, self.target(argument))))
        label = next((item[key] for key in _LABELS if isinstance(item.get(key), str)), "")
        kind = kind_of(field, []) or ""
        has_roles_as_keys = not any(
            isinstance(member, list) for member in item.values() if member and member != [label]
        )
        if has_roles_as_keys:  # the order of keys means nothing
            arguments.sort()
        value, form = item.get("value"), item.get("kind")
        relation = Relation(
            kind, label, tuple(arguments), "" if value is None else str(value),
            form if form in _FORMS else "",
        ).directed()  # fmt: skip
        roles = [role for role, _ in relation.arguments]
        if roles == ["head", "tail"] and all(isinstance(item.get(k), str) for k in _ROLE_KEYS):
            named = zip((item[key] for key in _ROLE_KEYS), (k for _, k in relation.arguments))
            return relation._replace(arguments=tuple(named))
        sided = has_roles_as_keys and None not in map(side_of, roles)
        return relation._replace(plain=sided or set(roles) == {"span"})

    def target(self, argument: Any) -> int:
        """The index of the span or the relation that an argument names."""
        if isinstance(argument, dict):
            place = spans.phrase_of(argument, "relations").place
            if place not in self._places:
                self._places[place] = len(self.items)
                self.items.append(argument)
            return self._places[place]
        if argument in self._ids:
            return self._ids[argument]
        if self._is_position(argument):
            return int(argument)
        raise InputError(
            f"a relation names the span {argument!r}, and the record has no span with that id or "
            "index. Fix the relation, or remove it"
        )

    def _is_position(self, argument: Any) -> bool:
        numbered = any(not isinstance(name, str) for name in self._ids)
        return is_index(argument) and not numbered and 0 <= argument < self._listed_count

    def is_id(self, argument: Any) -> bool:
        return not isinstance(argument, dict) and argument in self._ids

    def rewritten(
        self, field: str, value: Sequence[Json], record: Record, stands: Stands, place: MoveArgument
    ) -> list[Json]:
        """A field's relations that still stand, with their arguments moved."""

        def change(_: str, argument: Any) -> Any:
            return argument if self.is_id(argument) else place(self.target(argument), argument)

        def still_there(argument: Json) -> bool:
            targets: list[int] = []
            rewrite(argument, lambda _, inner: targets.append(self.target(inner)))
            return all(map(stands, targets))

        kept = []
        for k, item in zip(self.fields[field], value):
            if self.relations[k].form == "equivalence" and item.get("arguments"):
                item = item | {"arguments": [*filter(still_there, item["arguments"])]}
            if record.annotation.relations[k].label != self.relations[k].label:
                item = item | {_label_key(item): record.annotation.relations[k].label}
            if stands(~k):
                kept.append(rewrite(item, change))
        return kept

    def like(
        self, relation: Relation, record: Json, place: MoveArgument
    ) -> tuple[str, Json] | None:
        """A relation that a person has made, in the field and the dialect of one that was read."""
        if not relation.is_pair:
            return None
        for field, numbers in self.fields.items():
            for number, item in zip(numbers, record[field]):
                model = self.relations[number]
                if model.is_pair and len({index for _, index in model.arguments}) == 2:
                    return field, self._copy_of(item, model, relation, place)
        return None

    def _copy_of(
        self, item: Json, model: Relation, relation: Relation, place: MoveArgument
    ) -> Json:
        """The item of the relation `model`, with another relation's label and arguments."""
        new_index = {old: new for (_, old), (_, new) in zip(model.arguments, relation.arguments)}
        copy = rewrite(item, lambda _, argument: place(new_index[self.target(argument)], argument))
        copy = {key: value for key, value in copy.items() if key not in _NUMBERS}
        return copy | {_label_key(item): relation.label}


def id_of(item: JsonSpan) -> str | int | None:
    name = item.get("id") if isinstance(item, dict) else None
    return name if isinstance(name, str | int) else None


def as_json(
    relations: Sequence[Relation], stands: Stands, index: Callable[[int], int]
) -> Iterator[tuple[int, str, Json]]:
    """The number, the field and the item of each relation that came in another format.

    A span is named by its index, and a relation by its id, under a key of its own: a column of
    Parquet has one type.
    """
    named = {~k for relation in relations for _, k in relation.arguments if k < 0}
    for number, relation in enumerate(relations):
        if not stands(~number):
            continue
        item: Json = {"id": f"R{number + 1}"} if number in named else {}
        item["type"] = relation.label
        roles, targets = zip(*((role, k) for role, k in relation.arguments if stands(k)))
        if relation.kind == "relation" and len(targets) == 2 and min(targets) >= 0:
            item["head"], item["tail"] = map(index, targets)
            item |= {} if relation.plain or relation.form else dict(zip(_ROLE_KEYS, roles))
        else:
            item["arguments"] = [
                {"role": role} | ({"span": index(k)} if k >= 0 else {"ref": f"R{-k}"})
                for role, k in zip(roles, targets)
            ]
        more = {"value": relation.value, "kind": relation.form}
        yield (
            number,
            f"{relation.kind}s",
            item | {key: value for key, value in more.items() if value},
        )
