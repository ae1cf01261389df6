"""Reading an .ann file. Whatever is not a span speaks of others, and is a `Relation`."""

import re
from typing import NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Phrase, Span
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.reader import ReadOptions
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


class _SpanLine(NamedTuple):
    number: int
    name: str
    label: str
    offsets: str
    """As they are written."""
    text: str | None
    pieces: tuple[int, ...]
    """Its indexes among the pieces of all the file's spans."""


def read(text: str, standoff: str, options: ReadOptions) -> Record:
    span_lines: list[_SpanLine] = []
    other_lines: list[tuple[int, str]] = []
    places: list[Span] = []  # of every piece
    index_of: dict[str, int] = {}  # by id: k for a phrase, ~k for a relation
    for number, line in enumerate(re.split("\r\n?|\n", standoff)):
        if match := _SPAN.fullmatch(line.strip()):
            name, label, offsets, span_text = match.groups()
            index = len(places)
            places += [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
            pieces = tuple(range(index, len(places)))
            span_lines.append(_SpanLine(number, name, label, offsets, span_text, pieces))
        elif line[:1] in _KINDS and len(line.split()) > (1 if line[0] == "E" else 2):
            name, index = line.split()[0], ~len(other_lines)
            other_lines.append((number, line.rstrip()))
        elif line.strip():
            cause = f"'{line[:60]}' is not a line of brat's, such as 'T1\tPER 0 3\tAda'"
            raise InputError(cause, line=number)
        else:
            continue
        if name != "*" and index_of.setdefault(name, index) != index:
            raise InputError(
                f"the id {name} is used twice. Give each annotation its own", line=number
            )

    piece_texts = [
        span.text if len(span.pieces) == 1 else None for span in span_lines for _ in span.pieces
    ]
    places = characters.recounted(text, places, piece_texts, counts_bom=False)
    bom = 1 if text.startswith("\ufeff") else 0
    marked, names = [], []
    for span in span_lines:
        its_places = [places[k] for k in span.pieces]
        _require_text(span, its_places, text)
        marked += [Phrase(start - bom, end - bom, span.label) for start, end in its_places]
        names += [span.name] * len(its_places)
    record = characters.from_text(text[bom:], marked, options)
    annotation = record.annotation._replace(
        relations=[_relation(line, index_of, number) for number, line in other_lines],
        pieces=[span.pieces for span in span_lines if len(span.pieces) > 1],
    )
    original = Standoff(names, [line for _, line in other_lines])
    return Record(record.words, annotation, original=original)


def _require_text(span: _SpanLine, places: list[Span], text: str) -> None:
    """Refuse a span whose offsets do not lead to its words."""
    try:
        for start, end in places:
            characters.require_inside(text, start, end)
    except InputError as error:
        raise InputError(error.message, line=span.number) from None
    actual = " ".join(text[start:end] for start, end in places)
    if span.text and not characters.says(span.text, actual):
        raise InputError(
            f"{span.name} is '{span.text[:40]}', but at {span.offsets} the text has "
            f"'{actual[:40]}'. Check that the .txt file is the one that was annotated",
            line=span.number,
        )


def _relation(line: str, index_of: dict[str, int], number: int) -> Relation:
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
    if not arguments or any(target not in index_of for _, target in arguments):
        unknown = next((target for _, target in arguments if target not in index_of), "")
        message = f"{name} names {unknown or 'nothing'}, which this file does not define"
        raise InputError(f"{message}. Fix the line, or remove it", line=number)
    return Relation(
        kind, label, tuple((role, index_of[target]) for role, target in arguments), value,
        FORMS.get(name[0], ""), sorted(role for role, _ in arguments) == ["Arg1", "Arg2"],
    ).directed()  # fmt: skip
