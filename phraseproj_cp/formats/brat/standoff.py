"""Reading an .ann file. Whatever is not a span speaks of others, and is a `Relation`."""

import re
from typing import NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.relation import Relation
from phraseproj_cp.data.sentence import Phrase, Span
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.record import Record

_SPAN = re.compile(
    r"(T\S*)\s+(\S+) ((?:[0-9]{1,9} [0-9]{1,9}; ?)*[0-9]{1,9} [0-9]{1,9})(?:\s(.*))?"
)
_KINDS = {"R": "relation", "*": "relation", "E": "event", **dict.fromkeys("AMN#", "attribute")}
FORMS = {"*": "equivalence", "N": "normalization", "#": "note"}


class Standoff(NamedTuple):
    names: list[str]
    """Of each phrase."""
    lines: list[str]
    """Of each relation."""
    given: set[str] | None = None
    """The ids of its .a1 file, if it has the two files of BioNLP."""


def read(text: str, annotation: str, options: Options) -> Record:
    found: list[tuple[int, re.Match[str]]] = []
    waiting: list[tuple[int, str]] = []
    places, fragments, pieces = dict[str, int](), list[Span](), []
    for number, line in enumerate(re.split("\r\n?|\n", annotation)):
        if span := _SPAN.fullmatch(line.strip()):
            name, place = span[1], len(fragments)
            fragments += [(int(a), int(b)) for a, b in map(str.split, span[3].split(";"))]
            pieces.append(tuple(range(place, len(fragments))))
            found.append((number, span))
        elif line[:1] in _KINDS and len(line.split()) > (1 if line[0] == "E" else 2):
            name, place = line.split()[0], ~len(waiting)
            waiting.append((number, line.rstrip()))
        elif line.strip():
            cause = f"'{line[:60]}' is not a line of brat's, such as 'T1\tPER 0 3\tAda'"
            raise InputError(cause, line=number)
        else:
            continue
        if name != "*" and places.setdefault(name, place) != place:
            raise InputError(
                f"the id {name} is used twice. Give each annotation its own", line=number
            )
    said = [
        span[4] if len(own) == 1 else None for (_, span), own in zip(found, pieces) for _ in own
    ]
    mark = text.startswith("\ufeff")
    fragments = characters.recounted(text, fragments, said, counts_bom=False)
    marked, names = [], []
    for (number, span), own in zip(found, pieces):
        _require_text(span, [fragments[k] for k in own], text, number)
        marked += [Phrase(fragments[k][0] - mark, fragments[k][1] - mark, span[2]) for k in own]
        names += [span[1]] * len(own)
    record = characters.from_text(text[mark:], marked, options)
    record.relations = [_relation(line, places, number) for number, line in waiting]
    record.pieces = [group for group in pieces if len(group) > 1]
    record.rest = Standoff(names, [line for _, line in waiting])
    return record


def _require_text(found: re.Match[str], edges: list[Span], text: str, line: int) -> None:
    try:
        for start, end in edges:
            characters.require_inside(text, start, end)
    except InputError as error:
        raise InputError(error.message, line=line) from None
    there = " ".join(text[start:end] for start, end in edges)
    if found[4] and not characters.says(found[4], there):
        raise InputError(
            f"{found[1]} is '{found[4][:40]}', but at {found[3]} the text has '{there[:40]}'. "
            "Check that the .txt file is the one that was annotated",
            line=line,
        )


def _relation(line: str, places: dict[str, int], number: int) -> Relation:
    name, label, *rest = line.split()
    kind, value = _KINDS[name[0]], ""
    if kind == "event":
        label, _, trigger = label.partition(":")
        rest = [f"trigger:{trigger}", *rest]
    elif kind == "attribute":
        rest, value = rest[:1], "".join(line.split(None, 3)[3:])
    elif name != "*":
        rest = [item for item in rest if ":" in item]
    arguments = [item.rpartition(":")[::2] for item in rest]
    if not arguments or any(target not in places for _, target in arguments):
        unknown = next((target for _, target in arguments if target not in places), "")
        message = f"{name} names {unknown or 'nothing'}, which this file does not define"
        raise InputError(f"{message}. Fix the line, or remove it", line=number)
    return Relation(
        kind, label, tuple((role, places[target]) for role, target in arguments), value,
        FORMS.get(name[0], ""), sorted(role for role, _ in arguments) == ["Arg1", "Arg2"],
    ).directed()  # fmt: skip
