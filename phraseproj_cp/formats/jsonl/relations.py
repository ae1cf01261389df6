"""Relations, events and attributes in a JSON record.

An argument is a span written out, or a span's id, or its index in the list of spans.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.relation import Relation, side_of
from phraseproj_cp.formats.jsonl import spans
from phraseproj_cp.formats.jsonl.spans import Item
from phraseproj_cp.formats.jsonl.stale import points
from phraseproj_cp.formats.jsonl.values import Json, is_index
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


Place = Callable[[int, Any], Any]  # an argument's new form, from its phrase and its old form


def _label_key(item: Json) -> str:
    return next((key for key in _LABELS if isinstance(item.get(key), str)), "type")


def kind_of(field: str, value: Any) -> str | None:
    found = _KIND.search(field)
    listed = isinstance(value, list) and all(isinstance(item, dict) for item in value)
    return found[0] if found and listed else None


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

    def __init__(self, record: Json, items: list[Item]) -> None:
        self.items = items
        self.found: list[Relation] = []
        self.fields: dict[str, range] = {}
        """The relations of each field that was understood."""
        self._listed = len(items)
        self._ids = {name: k for k, item in enumerate(items) if (name := id_of(item)) is not None}
        self._places = {
            spans.phrase_of(i, "spans")[:2]: k for k, i in reversed([*enumerate(items)])
        }
        self._by_id = bool(self._ids)
        self._own_ids = {id_of(item) for f, v in record.items() if kind_of(f, v) for item in v}
        known = {f: v for f, v in record.items() if kind_of(f, v) and all(map(self._is_clear, v))}
        for k, item in enumerate(item for value in known.values() for item in value):
            if isinstance(item.get("id"), str):
                self._ids.setdefault(item["id"], ~k)
        for field, value in known.items():
            self.fields[field] = range(len(self.found), len(self.found) + len(value))
            self.found += [self._relation(item, field) for item in value]

    def _is_clear(self, item: Json) -> bool:
        """It has arguments, and no other number that may be one."""
        arguments: list[Any] = []
        rest = rewrite(item, lambda _, argument: arguments.append(argument)) or {}
        words = not self._by_id and all(
            isinstance(a, str) and a not in self._own_ids for a in arguments
        )
        numbers = any(type(v) is int and k not in _NUMBERS for k, v in rest.items())
        return bool(arguments) and not (words or numbers or points(rest))

    def _relation(self, item: Json, field: str) -> Relation:
        arguments: list[tuple[str, int]] = []
        rewrite(item, lambda role, argument: arguments.append((role, self.target(argument))))
        label = next((item[key] for key in _LABELS if isinstance(item.get(key), str)), "")
        kind = kind_of(field, []) or ""
        keyed = not any(isinstance(own, list) for own in item.values() if own and own != [label])
        if keyed:  # the order of keys means nothing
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
        sided = keyed and None not in map(side_of, roles)
        return relation._replace(plain=sided or set(roles) == {"span"})

    def target(self, argument: Any) -> int:
        if isinstance(argument, dict):
            place = spans.phrase_of(argument, "relations")[:2]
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
        return is_index(argument) and not numbered and 0 <= argument < self._listed

    def is_id(self, argument: Any) -> bool:
        return not isinstance(argument, dict) and argument in self._ids

    def rewritten(
        self, field: str, value: Sequence[Json], record: Record, stands: Stands, place: Place
    ) -> list[Json]:
        def change(_: str, argument: Any) -> Any:
            return argument if self.is_id(argument) else place(self.target(argument), argument)

        def still_there(argument: Json) -> bool:
            found: list[int] = []
            rewrite(argument, lambda _, own: found.append(self.target(own)))
            return all(map(stands, found))

        kept = []
        for k, item in zip(self.fields[field], value):
            if self.found[k].form == "equivalence" and item.get("arguments"):
                item = item | {"arguments": [*filter(still_there, item["arguments"])]}
            if record.relations[k].label != self.found[k].label:
                item = item | {_label_key(item): record.relations[k].label}
            kept += [rewrite(item, change)] if stands(~k) else []
        return kept

    def like(self, relation: Relation, record: Json, place: Place) -> tuple[str, Json] | None:
        """A relation that a person has made, in the field and the dialect of another."""
        models = (
            (field, item, self.found[k].arguments)
            for field, numbers in self.fields.items()
            for k, item in zip(numbers, record[field])
            if self.found[k].is_pair and len({j for _, j in self.found[k].arguments}) == 2
        )
        if not (relation.is_pair and (model := next(models, None))):
            return None
        field, item, arguments = model
        ends = {theirs: ours for (_, theirs), (_, ours) in zip(arguments, relation.arguments)}
        made = rewrite(item, lambda _, own: place(ends[self.target(own)], own))
        made = {key: own for key, own in made.items() if key not in _NUMBERS}
        return field, made | {_label_key(item): relation.label}


def id_of(item: Item) -> str | int | None:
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
