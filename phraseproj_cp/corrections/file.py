"""Reading corrections: annotated translations in any format, or the page's download."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from phraseproj_cp.corrections.letters import edges, letters
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.data.relation import Relation
from phraseproj_cp.data.sentence import Edit, Phrase, Span
from phraseproj_cp.formats import is_binary, recognise, records_of
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.files.source import Source, require_readable
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.record import ANCHORS, Record

KIND = "phraseproj-corrections"
FORMAT = 2


class Fix(NamedTuple):
    """Of one phrase of the annotated sentence."""

    phrase: Phrase
    span: Span | None
    label: str | None = None
    """A new one."""
    twin: int | None = None
    """Which it is, of the phrases that have the same tokens and label. None is all of them."""
    inherited: bool = False
    """The page showed it as corrected already, and the person left it so."""


@dataclass(frozen=True)
class Given:
    """What one file says of one translation. Spans count the `letters` of its text."""

    path: str
    line: int
    id: str | None
    text: str
    whole: list[Phrase] | None = None
    whole_relations: Sequence[Relation] | None = None
    fixes: Sequence[Fix] = ()
    added: Sequence[tuple[Phrase, bool]] = ()
    """Each, and whether it is inherited."""
    edits: Sequence[tuple[int, Edit, bool]] = ()
    rewired: Sequence[Relation] = ()
    """Arguments count the sentence's phrases, and then `added`."""
    tokens: Sequence[str] | None = None
    """The annotated tokens that `fixes` count. In format 1 they are version 0.2.0's."""
    number: int | None = None
    supersedes: Sequence[str] = ()

    @cached_property
    def fingerprint(self) -> str:
        """Of what it says, so that a file may be renamed or joined with another."""
        said = replace(self, path="", line=0)
        return hashlib.sha256(ascii(said).encode()).hexdigest()[:12]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


def read_corrections(path: str, options: Options) -> list[Given]:
    """Of the annotated file's `options`, only the names of tags are true of this file too."""
    options = Options(labels=options.labels, has_links=True, only_checked=True)
    with Source(path) as source:
        if is_binary(source) or f'"{KIND}"' not in source.head[:1000]:
            records = [*records_of(recognise(source, None, options), source)]
            related = any(record.relations for _, record in records)
            if not records:
                log.warning(f"{path} has no correction. Label Studio's tasks count once submitted")
            return [_whole(path, *own, related) for own in records if any(own[1].tokens)]
        return [*_downloaded(source)]


def _whole(path: str, line: int, record: Record, related: bool) -> Given:
    """A file in which no record has a relation says nothing of relations."""
    counted = record.tokens if record.characters is None else record.written
    at, places = edges(counted), record.characters or [p[:2] for p in record.phrases]
    marks = [
        phrase._replace(start=at[start], end=at[end])
        for phrase, (start, end) in zip(record.phrases, places)
        if phrase.layer != ANCHORS
    ]
    name = None if record.id is None else str(record.id)
    relations = record.relations if related or record.tells_relations else None
    return Given(path, line, name, letters("".join(counted)), marks, relations)


def _downloaded(source: Source) -> Iterator[Given]:
    for line, text in source.lines():
        try:
            require_readable(text)
            given = [_line(source.path, line, values.load_object(text))] if text.strip() else []
        except InputError as error:
            raise error.at(source.path, line) from None
        except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
            message = f"this correction is damaged ({error!r}). Download it from the page again"
            raise InputError(message, source.path, line) from None
        yield from given


def _line(path: str, line: int, record: dict[str, Any]) -> Given:
    if record["format"] not in (1, FORMAT):
        raise InputError(
            f"these corrections have format {record['format']!r}, and this version reads {FORMAT}. "
            "Upgrade phraseproj-cp"
        )
    tokens = values.strings(record, "translation")
    at = edges(tokens)

    def span_of(item: dict[str, Any]) -> Span:
        start, end = map(int, item["span"])
        if not 0 <= start < end <= len(tokens):
            raise ValueError(f"the span {start}-{end} is out of range")
        return at[start], at[end]

    def phrase(item: dict[str, Any], start: int, end: int) -> Phrase:
        nodes, layer = tuple(map(str, item.get("nodes", ()))), str(item.get("layer", ""))
        return Phrase(start, end, str(item["label"]), nodes, layer=layer)

    def optional(item: dict[str, Any], key: str, kind: type) -> Any:
        return None if item.get(key) is None else kind(item[key])

    fixes = [
        Fix(
            phrase(own, int(own["start"]), int(own["end"])), span_of(own) if own["span"] else None,
            optional(own, "new_label", str), optional(own, "twin", int), bool(own.get("inherited")),
        )
        for own in record["phrases"]
    ]  # fmt: skip
    added = [(phrase(x, *span_of(x)), bool(x.get("inherited"))) for x in record.get("added", ())]
    edits = [
        (int(own["index"]), optional(own, "label", str), bool(own.get("inherited")))
        for own in record.get("relations", ())
    ]
    rewired = [
        Relation(
            "relation",
            str(x["label"]),
            (("head", int(x["head"])), ("tail", int(x["tail"]))),
            plain=True,
        )
        for x in record.get("added_relations", ())
    ]
    return Given(
        path, line, optional(record, "id", str), letters("".join(tokens)), None, None, fixes, added,
        edits, rewired, values.strings(record, "tokens") if record["format"] > 1 else None,
        optional(record, "number", int), [*map(str, record.get("supersedes", ()))],
    )  # fmt: skip
