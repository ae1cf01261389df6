"""Writing the lines of an .ann file, by the rules of brat's own parser."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.brat.standoff import FORMS, Standoff
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record

_PREFIXES = {"relation": "R", "event": "E", "attribute": "A"} | {v: k for k, v in FORMS.items()}
_FRAGMENT = re.compile(r"\S(?:[^\r\n]*\S)?")  # it cannot run over the end of a line


def unwritable(relations: Sequence[Relation]) -> list[int]:
    return [k for k, relation in enumerate(relations) if not _fits(relation)]


def _fits(relation: Relation) -> bool:
    """Whether brat's parser would take the relation."""
    if relation.kind == "event":
        return [k >= 0 for role, k in relation.arguments if role == "trigger"] == [True]
    wanted = 1 if relation.kind == "attribute" else 2
    return len(relation.arguments) == wanted or relation.form == "equivalence"


def lines(record: Record, placement: Placement) -> Iterator[str]:
    """The lines of the spans, and then those of the relations that still stand."""
    text, places, notes = placement.text, character_spans(record, placement), placement.notes
    original = record.original if isinstance(record.original, Standoff) else Standoff([], [])
    relation_names = [line.split()[0] for line in original.lines]
    taken = {*original.names, *relation_names}
    free_names = {prefix: _free_names(prefix, taken) for prefix in ("T", *_PREFIXES.values())}

    names = dict(enumerate(original.names))  # by k for a phrase, and ~k for a relation
    for k in range(len(original.names), len(record.phrases)):
        names[k] = next(free_names["T"])
    for group in record.annotation.pieces:
        names |= dict.fromkeys(group, names[group[0]])
    for k, relation in enumerate(record.annotation.relations):
        prefix = _PREFIXES[relation.form or relation.kind]
        names[~k] = relation_names[k] if k < len(relation_names) else next(free_names[prefix])

    spans: dict[str, tuple[str, list[Span]]] = {}  # by name: a label and fragments
    for k, (phrase, place) in enumerate(zip(record.phrases, places)):
        for match in _FRAGMENT.finditer(text, *place) if place else ():
            _, fragments = spans.setdefault(names[k], (phrase.label, []))
            fragments.append(match.span())

    misfits = unwritable(record.annotation.relations)
    if misfits:
        notes.add(
            "brat holds no relation with other than two arguments, and no event without a "
            "trigger; --output-format jsonl keeps those"
        )
    stands = placement.standing(record.annotation, misfits)
    relation_lines = []
    for k, relation in enumerate(record.annotation.relations):
        if not stands(~k):
            continue
        arguments = [(role, names[j]) for role, j in relation.arguments if stands(j)]
        if relation.kind == "event":
            (_, trigger), *others = sorted(arguments, key=lambda argument: argument[0] != "trigger")
            arguments = [("", _trigger(trigger, relation.label, spans, free_names["T"])), *others]
        relation_lines.append(_line(names[~k], relation, arguments, notes))
    for name, (label, fragments) in spans.items():
        offsets = ";".join(f"{start} {end}" for start, end in sorted(fragments))
        words = " ".join(text[start:end] for start, end in sorted(fragments))
        yield f"{name}\t{_word(label, notes)} {offsets}\t{words}"
    yield from relation_lines


def _free_names(prefix: str, taken: set[str]) -> Iterator[str]:
    names = (f"{prefix}{number}" for number in count(1))
    return (name for name in names if name not in taken)


def _trigger(
    name: str, label: str, spans: dict[str, tuple[str, list[Span]]], fresh: Iterator[str]
) -> str:
    """The name of an event's trigger. That must have the event's type, or else it gets a twin."""
    span_label, fragments = spans[name]
    if span_label not in ("", label):
        twins = (other for other, span in spans.items() if span == (label, fragments))
        name = next(twins, None) or next(fresh)
    spans[name] = label, fragments
    return name


def _line(name: str, relation: Relation, arguments: list[tuple[str, str]], notes: set[str]) -> str:
    label, targets = _word(relation.label, notes), [target for _, target in arguments]
    value = relation.value.replace("\r", " ").replace("\n", " ")
    if relation.form == "equivalence":
        return f"*\t{label} {' '.join(targets)}"
    if relation.form:
        gap = "\t" if relation.form == "note" else " "
        return f"{name}\t{label} {targets[0]}{gap}{value}"
    if relation.kind == "attribute":
        return f"{name}\t{label} {targets[0]}" + (value and f" {_word(value, notes, ':')}")
    if relation.kind == "event":
        label += f":{arguments.pop(0)[1]}"
    elif relation.plain or arguments[0][0] == arguments[1][0]:
        arguments = [*zip(("Arg1", "Arg2"), targets)]
    roles = (f"{_word(role, notes)}:{target}" for role, target in arguments)
    return f"{name}\t{' '.join([label, *roles])}"


def _word(text: str, notes: set[str], colon: str = "_") -> str:
    """A label or a value as one word."""
    if (word := "_".join(text.split()).replace(":", colon) or "_") != text:
        notes.add("brat's types and values are single words, so '_' stands for a space or ':'")
    return word
