"""The lines of an .ann file. Whatever is not a span speaks of others, and is a `Relation`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.record import Record, Relation
from phraseproj_cp.sentence import Phrase, Span

_SPAN = re.compile(
    r"(T\S*)\s+(\S+) ((?:[0-9]{1,9} [0-9]{1,9}; ?)*[0-9]{1,9} [0-9]{1,9})(?:\s(.*))?"
)
_KINDS = {"R": "relation", "*": "relation", "E": "event", **dict.fromkeys("AMN#", "attribute")}
_PREFIXES = {"relation": "R", "event": "E", "attribute": "A"}


class Standoff(NamedTuple):
    names: list[str]
    """Of each phrase."""
    lines: list[str]
    """Of each relation."""


def read(text: str, annotation: str, options: Options) -> Record:
    marked: list[Phrase] = []
    own, pieces, places = Standoff([], []), [], dict[str, int]()
    waiting: list[tuple[int, str]] = []
    for number, line in enumerate(re.split("\r\n?|\n", annotation)):
        try:
            if found := _SPAN.fullmatch(line.strip()):
                name, fragments = found[1], _fragments(found, text)
                pieces.append(tuple(range(len(marked), len(marked) + len(fragments))))
                place = len(marked)
                marked += fragments
                own.names.extend([name] * len(fragments))
            elif line[:1] in _KINDS and len(line.split()) > 2:
                name, place = line.split()[0], ~len(waiting)
                waiting.append((number, line.rstrip()))
            elif line.strip():
                raise InputError(
                    f"'{line[:60]}' is not a line of brat's, such as 'T1\tPER 0 3\tAda'"
                )
            else:
                continue
            if name != "*" and places.setdefault(name, place) != place:
                raise InputError(f"the id {name} is used twice. Give each annotation its own")
        except InputError as error:
            raise InputError(error.message, line=number) from None
    record = characters.from_text(text, marked, options.keeps_words)
    record.relations = [_relation(line, places, number) for number, line in waiting]
    own.lines.extend(line for _, line in waiting)
    record.pieces, record.rest = [group for group in pieces if len(group) > 1], own
    return record


def _fragments(found: re.Match[str], text: str) -> list[Phrase]:
    edges = [tuple(map(int, pair.split())) for pair in found[3].split(";")]
    for start, end in edges:
        characters.require_inside(text, start, end)
    there = " ".join(text[start:end] for start, end in edges)
    if found[4] and not characters.says(found[4], there):
        raise InputError(
            f"{found[1]} is '{found[4][:40]}', but at {found[3]} the text has '{there[:40]}'. "
            "Check that the .txt file is the one that was annotated"
        )
    return [Phrase(start, end, found[2]) for start, end in edges]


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
    if unknown := [target for _, target in arguments if target not in places]:
        message = f"{name} names {unknown[0] or 'nothing'}, which this file does not define"
        raise InputError(f"{message}. Fix the line, or remove it", line=number)
    return Relation(kind, label, tuple((role, places[target]) for role, target in arguments), value)


def lines(record: Record, places: Sequence[Span | None], text: str) -> Iterator[str]:
    own = record.rest if isinstance(record.rest, Standoff) else Standoff([], [])
    taken = set(own.names)
    fresh = (name for k in range(1, 10**9) if (name := f"T{k}") not in taken)
    names = [*own.names, *(next(fresh) for _ in record.phrases[len(own.names) :])]
    for group in record.pieces:
        for k in group:
            names[k] = names[group[0]]
    spans: dict[str, tuple[str, list[Span]]] = {}
    for name, phrase, place in zip(names, record.phrases, places):
        # A fragment cannot run over the end of a line.
        for found in re.compile(r"\S(?:[^\r\n]*\S)?").finditer(text, *place) if place else ():
            spans.setdefault(name, (phrase.label, []))[1].append(found.span())
    for name, (label, fragments) in spans.items():
        edges = ";".join(f"{start} {end}" for start, end in sorted(fragments))
        said = " ".join(text[start:end] for start, end in sorted(fragments))
        yield f"{name}\t{_word(label, record)} {edges}\t{said}"
    lost = record.lost(places)
    for k in range(len(record.relations)):
        if k not in lost:
            yield own.lines[k] if own.lines else _line(record, k, names)


def _line(record: Record, number: int, names: Sequence[str]) -> str:
    def name_of(k: int) -> str:
        return names[k] if k >= 0 else f"{_PREFIXES[record.relations[~k].kind]}{-k}"

    kind, label, arguments, value = record.relations[number]
    words = [_word(label, record)]
    if kind == "attribute":
        words += [name_of(arguments[0][1]), *([_word(value, record)] if value else ())]
    elif kind == "relation":
        words += [f"Arg{n}:{name_of(k)}" for n, (_, k) in enumerate(arguments, 1)]
    else:
        (_, trigger), *rest = sorted(arguments, key=lambda argument: argument[0] != "trigger")
        words[0] += f":{name_of(trigger)}"
        words += [f"{_word(role, record)}:{name_of(k)}" for role, k in rest]
    return f"{name_of(~number)}\t{' '.join(words)}"


def _word(text: str, record: Record) -> str:
    if (word := "_".join(text.split()) or "_") != text:
        record.notes.add("brat's labels and values are single words, so '_' stands for a space")
    return word
