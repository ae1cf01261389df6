"""The comment lines of a sentence: its id, its facts, and those that stop being true."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.formats import language
from phraseproj_cp.formats.jsonl.stale import Verdicts
from phraseproj_cp.formats.jsonl.values import load_object
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record, Translation

ONE_CELL = str.maketrans("\t\n\r", "   ")
_ID = re.compile(r"#\s*(?:sent_)?id\s*[=: ]\s*(\S.*?)(?:\s+\w+=\S.*|\t.*|\s*)", re.IGNORECASE)
_WORD = r"\w[\w.\-]*"
# Before `=`, a key may have colons, as `news:date` has.
_FIELD = re.compile(rf"#+\s*({_WORD}(?::{_WORD})+(?=\s*=)|{_WORD}(?: \w+)?)\s*[=:]\s*(.*)")
_POINTERS = re.compile(
    r"(?i)(slot|token|span|entit|relation|event|mention|coref|offset|alignment|lemma|tag|dep|head)"
    r"(s|ies|y)?|pos|\w*_(tags|spans|offsets)|global\.columns|translit"
)
_PROSE = re.compile(r"(?i)(text|sent|trans|src|source|orig|date|time|url|question)|.*id$")
_OFFSETS = re.compile(r"(?<![\w.:-])([0-9]{1,4})(?:[-:;]|, ?)([0-9]{1,4})(?![\w.]|-[0-9])")


def id_among(comments: Iterable[str]) -> str | None:
    return next((match[1] for match in map(_ID.fullmatch, comments) if match), None)


def with_id(comments: Sequence[str], name: str) -> list[str]:
    """The comments, where the one that gives the id gives this one."""
    changed = list(comments)
    for index, comment in enumerate(comments):
        if match := _ID.fullmatch(comment):
            changed[index] = comment[: match.start(1)] + name + comment[match.end(1) :]
            break
    return changed


def value_among(comments: Iterable[str], key: str) -> str | None:
    fields = filter(None, map(_FIELD.fullmatch, comments))
    return next((match[2] for match in fields if match[1].lower() == key), None)


def key_of(comment: str) -> str:
    """A comment's key. `# newdoc` and `# newdoc id = 1` have the same."""
    match = _FIELD.fullmatch(comment)
    return (match[1] if match else comment.lstrip("# ")).lower().removesuffix(" id")


def _offsets(key: str, value: str) -> list[tuple[int, int]]:
    """The pairs of numbers in a comment's value that may be offsets."""
    return (
        []
        if _PROSE.match(key.rpartition(":")[2])
        else [(int(start), int(end)) for start, end in _OFFSETS.findall(value)]
    )


def verdicts(records: Iterable[tuple[Sequence[str], Record]]) -> Verdicts:
    """Which comments hold offsets, from the first sentences, each given after its comments."""
    sightings = []
    for comments, record in records:
        for field in filter(None, map(_FIELD.fullmatch, comments)):
            key, value = field.groups()
            if pairs := _offsets(key, value):
                fit = any(start <= end <= len(record.words.written) + 1 for start, end in pairs)
                sightings.append((key, fit))
    return Verdicts.of(sightings)


class Carrier(NamedTuple):
    """How a sentence's comments come over to its translation."""

    verdicts: Verdicts
    translation: Translation
    notes: set[str]

    def _still_true(self, comments: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """Each comment that does not point into the annotated sentence, with its key and value."""
        for comment in comments:
            field = _FIELD.fullmatch(comment)
            key, value = field.groups() if field else ("", "")
            has_offsets = key not in self.verdicts.innocent and _offsets(key, value)
            if self.translation.is_as_read:
                yield comment, key, value
            elif has_offsets or key in self.verdicts.stale or _POINTERS.fullmatch(key):
                self.notes.add(f"the comment '# {key}' points into the annotated sentence: removed")
            elif language.names_language(key, value):
                for new_value in language.translated(
                    {key: value}, self.translation, self.notes
                ).values():
                    yield f"# {key} = {new_value}", key, new_value
            else:
                yield comment, key, value

    def as_fields(self, comments: Sequence[str]) -> dict[str, Any]:
        """The comments that are still true, as fields. A repeated key gets a list."""
        by_key: dict[str, list[Any]] = {}
        for comment, key, value in self._still_true(comments):
            if not key:
                self.notes.add("comments that are not 'key = value' are kept only in CoNLL")
            elif key.lower() != "text" and not _ID.fullmatch(comment):
                by_key.setdefault(key, []).append(_decoded(value))
        return {key: found[0] if len(found) == 1 else found for key, found in by_key.items()}

    def rewritten(self, comments: Sequence[str], placement: Placement) -> list[str]:
        """The comment lines of the translation."""
        lines = [] if placement.id is None else [f"# id = {placement.id}".translate(ONE_CELL)]
        for key, fact in (placement.fields or {}).items():
            value = fact if isinstance(fact, str) else json.dumps(fact, ensure_ascii=False)
            lines.append(f"# {key} = {value}".translate(ONE_CELL))
        for comment, key, _ in self._still_true(comments):
            text = f"# text = {placement.text.strip().translate(ONE_CELL)}"
            lines.append(text if key.lower() == "text" else comment)
        return lines


def _decoded(value: str) -> Any:
    """A list or an object that was written as a comment."""
    with suppress(InputError):
        if value.startswith(("[", "{")):
            return load_object(f'{{"value": {value}}}')["value"]
    return value
