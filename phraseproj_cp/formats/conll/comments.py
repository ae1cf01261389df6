"""The comment lines of a sentence: its id, its facts, and those that stop being true."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats import language
from phraseproj_cp.formats.jsonl.stale import Verdicts
from phraseproj_cp.formats.jsonl.values import load_object
from phraseproj_cp.formats.record import Placement, Record

ONE_CELL = str.maketrans("\t\n\r", "   ")
_ID = re.compile(r"#\s*(?:sent_)?id\s*[=: ]\s*(\S.*?)(?:\s+\w+=\S.*|\t.*|\s*)", re.IGNORECASE)
_FIELD = re.compile(r"#\s*(\w[\w.\-]*(?: \w+)?)\s*[=:]\s*(.*)")
_POINTERS = re.compile(
    r"(?i)(slot|token|span|entit|relation|event|mention|coref|offset|alignment|lemma|tag|dep|head)"
    r"(s|ies|y)?|pos|\w*_(tags|spans|offsets)|global\.columns|translit"
)
_PROSE = re.compile(r"(?i)(text|sent|trans|src|source|orig|date|time|url|question)|.*id$")
_OFFSETS = re.compile(r"(?<![\w.:-])([0-9]{1,4})(?:[-:;]|, ?)([0-9]{1,4})(?![\w.]|-[0-9])")


def id_among(comments: Iterable[str]) -> str | None:
    return next((found[1] for found in map(_ID.fullmatch, comments) if found), None)


def value_among(comments: Iterable[str], key: str) -> str | None:
    fields = filter(None, map(_FIELD.fullmatch, comments))
    return next((found[2] for found in fields if found[1].lower() == key), None)


def key_of(comment: str) -> str:
    """`# newdoc` and `# newdoc id = 1` have one key."""
    found = _FIELD.fullmatch(comment)
    return (found[1] if found else comment.lstrip("# ")).lower().removesuffix(" id")


def _offsets(key: str, value: str) -> list[tuple[int, int]]:
    return [] if _PROSE.match(key) else [(int(a), int(b)) for a, b in _OFFSETS.findall(value)]


def verdicts(records: Iterable[tuple[Sequence[str], Record]]) -> Verdicts:
    """From the first sentences, each after its comments."""
    return Verdicts.of(
        (found[1], any(start <= end <= len(record.written) + 1 for start, end in pairs))
        for comments, record in records
        for found in filter(None, map(_FIELD.fullmatch, comments))
        if (pairs := _offsets(*found.groups()))
    )


class Carrier(NamedTuple):
    """How a file's comments come over to its translation."""

    verdicts: Verdicts
    language: str | None

    def _still_true(
        self, comments: Sequence[str], record: Record
    ) -> Iterator[tuple[str, str, str]]:
        """Each comment that does not point into the annotated sentence, with its key and value."""
        for comment in comments:
            found = _FIELD.fullmatch(comment)
            key, value = found.groups() if found else ("", "")
            shaped = key not in self.verdicts.innocent and _offsets(key, value)
            if shaped or key in self.verdicts.stale or _POINTERS.fullmatch(key):
                record.notes.add(
                    f"the comment '# {key}' points into the annotated sentence: removed"
                )
            elif language.names_language(key, value):
                for said in language.translated({key: value}, self.language, record.notes).values():
                    yield f"# {key} = {said}", key, said
            else:
                yield comment, key, value

    def as_fields(self, comments: Sequence[str], record: Record) -> dict[str, Any]:
        fields = {}
        for comment, key, value in self._still_true(comments, record):
            if not key:
                record.notes.add("comments that are not 'key = value' are kept only in CoNLL")
            elif key.lower() != "text" and not _ID.fullmatch(comment):
                fields[key] = _decoded(value)
        return fields

    def rewritten(self, comments: Sequence[str], record: Record, placement: Placement) -> list[str]:
        lines = [] if placement.id is None else [f"# id = {placement.id}".translate(ONE_CELL)]
        for key, fact in (placement.fields or {}).items():
            value = fact if isinstance(fact, str) else json.dumps(fact, ensure_ascii=False)
            lines.append(f"# {key} = {value}".translate(ONE_CELL))
        for comment, key, _ in self._still_true(comments, record):
            text = f"# text = {placement.text.strip().translate(ONE_CELL)}"
            lines.append(text if key.lower() == "text" else comment)
        return lines


def _decoded(value: str) -> Any:
    """A list or an object that was written as a comment."""
    with suppress(InputError):
        if value.startswith(("[", "{")):
            return load_object(f'{{"value": {value}}}')["value"]
    return value
