"""The comment lines of a sentence: its id, its facts, and those that stop being true."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from phraseproj_cp.formats.record import Placement, Record

ONE_CELL = str.maketrans("\t\n\r", "   ")

_ID = re.compile(r"#\s*(?:sent_)?id\s*[=: ]\s*(\S.*?)(?:\s+\w+=\S.*|\t.*|\s*)", re.IGNORECASE)
_FIELD = re.compile(r"#\s*(\w[\w.\-]*(?: \w+)?)\s*[=:]\s*(.*)")
_POINTERS = re.compile(
    r"(?i)(slot|token|span|entit|relation|event|mention|coref|offset|alignment|lemma|tag|dep|head)"
    r"(s|ies|y)?|pos|\w*_(tags|spans|offsets)|global\.columns"
)
_PROSE = re.compile(r"(?i)(text|sent|trans|src|source|orig|date|time|url)|.*id$")
_OFFSETS = re.compile(r"(?<![\w.:-])([0-9]{1,4})(?:[-:;]|, ?)([0-9]{1,4})(?![\w.]|-[0-9])")


def id_among(comments: Iterable[str]) -> str | None:
    return next((found[1] for found in map(_ID.fullmatch, comments) if found), None)


def key_of(comment: str) -> str:
    found = _FIELD.fullmatch(comment)
    return found[1].lower() if found else comment


def _still_true(comments: Sequence[str], record: Record) -> Iterator[tuple[str, str, str]]:
    """Each comment that does not point into the annotated sentence, with its key and value."""
    for comment in comments:
        found = _FIELD.fullmatch(comment)
        key, value = found.groups() if found else ("", "")
        if _POINTERS.fullmatch(key) or (found and not _PROSE.match(key) and _points(value, record)):
            record.notes.add(f"the comment '# {key}' points into the annotated sentence: removed")
        else:
            yield comment, key, value


def _points(value: str, record: Record) -> bool:
    size = sum(len(token) + 1 for token in record.tokens)
    return any(int(start) <= int(end) <= size for start, end in _OFFSETS.findall(value))


def as_fields(comments: Sequence[str], record: Record) -> dict[str, Any]:
    return {
        key: value
        for comment, key, value in _still_true(comments, record)
        if key and key.lower() != "text" and not _ID.fullmatch(comment)
    }


def rewritten(comments: Sequence[str], record: Record, placement: Placement) -> list[str]:
    lines = [] if placement.id is None else [f"# id = {placement.id}".translate(ONE_CELL)]
    for key, fact in (placement.fields or {}).items():
        value = fact if isinstance(fact, str) else json.dumps(fact, ensure_ascii=False)
        lines.append(f"# {key} = {value}".translate(ONE_CELL))
    for comment, key, _ in _still_true(comments, record):
        text = f"# text = {placement.text.strip().translate(ONE_CELL)}"
        lines.append(text if key.lower() == "text" else comment)
    return lines
