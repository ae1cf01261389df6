"""Writing the lines of an .ann file, by the rules of brat's own parser."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from phraseproj_cp.data.relation import Relation
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats.brat.standoff import FORMS, Standoff
from phraseproj_cp.formats.record import Record

_PREFIXES = {"relation": "R", "event": "E", "attribute": "A"} | {v: k for k, v in FORMS.items()}
_FRAGMENT = re.compile(r"\S(?:[^\r\n]*\S)?")  # it cannot run over the end of a line


def unwritable(record: Record) -> list[int]:
    return [k for k, relation in enumerate(record.relations) if not _fits(relation)]


def _fits(relation: Relation) -> bool:
    if relation.kind == "event":
        return [k >= 0 for role, k in relation.arguments if role == "trigger"] == [True]
    wanted = 1 if relation.kind == "attribute" else 2
    return len(relation.arguments) == wanted or relation.form == "equivalence"


def lines(record: Record, places: Sequence[Span | None], text: str) -> Iterator[str]:
    own = record.rest if isinstance(record.rest, Standoff) else Standoff([], [])
    taken = {*own.names, *(line.split()[0] for line in own.lines)}
    fresh = (name for k in count(1) if (name := f"T{k}") not in taken)
    names = dict(enumerate([*own.names, *(next(fresh) for _ in record.phrases[len(own.names) :])]))
    for group in record.pieces:
        names |= dict.fromkeys(group, names[group[0]])
    spans: dict[str, tuple[str, list[Span]]] = {}
    for k, (phrase, place) in enumerate(zip(record.phrases, places)):
        for found in _FRAGMENT.finditer(text, *place) if place else ():
            spans.setdefault(names[k], (phrase.label, []))[1].append(found.span())
    if misfits := unwritable(record):
        record.notes.add(
            "brat holds no relation with other than two arguments, and no event without a "
            "trigger; --output-format jsonl keeps those"
        )
    stands = record.standing(places, misfits)
    numbers = {prefix: count(1) for prefix in _PREFIXES.values()}
    for k, relation in enumerate(record.relations):
        prefix = _PREFIXES[relation.form or relation.kind]
        free = (name for n in numbers[prefix] if (name := f"{prefix}{n}") not in taken)
        names[~k] = own.lines[k].split()[0] if k < len(own.lines) else next(free)
    others = []
    for k, relation in enumerate(record.relations):
        if not stands(~k):
            continue
        arguments = [(role, names[j]) for role, j in relation.arguments if stands(j)]
        if relation.kind == "event":
            arguments.sort(key=lambda argument: argument[0] != "trigger")
            arguments[0] = "", _trigger(arguments[0][1], relation.label, spans, fresh)
        others.append(_line(names[~k], relation, arguments, record))
    for name, (label, fragments) in spans.items():
        edges = ";".join(f"{start} {end}" for start, end in sorted(fragments))
        said = " ".join(text[start:end] for start, end in sorted(fragments))
        yield f"{name}\t{_word(label, record)} {edges}\t{said}"
    yield from others


def _trigger(
    name: str, label: str, spans: dict[str, tuple[str, list[Span]]], fresh: Iterator[str]
) -> str:
    """A trigger must have its event's type, so a span with another label gets a twin."""
    own, fragments = spans[name]
    if own not in ("", label):
        twins = (other for other, span in spans.items() if span == (label, fragments))
        name = next(twins, None) or next(fresh)
    spans[name] = label, fragments
    return name


def _line(name: str, relation: Relation, arguments: list[tuple[str, str]], record: Record) -> str:
    label, targets = _word(relation.label, record), [target for _, target in arguments]
    value = relation.value.replace("\r", " ").replace("\n", " ")
    if relation.form == "equivalence":
        return f"*\t{label} {' '.join(targets)}"
    if relation.form:
        gap = "\t" if relation.form == "note" else " "
        return f"{name}\t{label} {targets[0]}{gap}{value}"
    if relation.kind == "attribute":
        return f"{name}\t{label} {targets[0]}" + (value and f" {_word(value, record, ':')}")
    if relation.kind == "event":
        label += f":{arguments.pop(0)[1]}"
    elif relation.plain or arguments[0][0] == arguments[1][0]:
        arguments = [*zip(("Arg1", "Arg2"), targets)]
    roles = (f"{_word(role, record)}:{target}" for role, target in arguments)
    return f"{name}\t{' '.join([label, *roles])}"


def _word(text: str, record: Record, colon: str = "_") -> str:
    if (word := "_".join(text.split()).replace(":", colon) or "_") != text:
        record.notes.add(
            "brat's types and values are single words, so '_' stands for a space or ':'"
        )
    return word
