"""Reading corrections: annotated translations in any format, or the page's download."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
FORMAT = 3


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


class Rewriting(NamedTuple):
    """A person's own translation of a sentence."""

    text: str
    replaces: str
    """The `letters` of the translation that the files have."""
    inherited: bool = False


class Review(NamedTuple):
    """What a download of format 3 says beyond spans and relations."""

    rewriting: Rewriting | None = None
    rejected: bool = False
    rejection_inherited: bool = False
    relabelled: Sequence[Fix] = ()
    """Phrases with a new label whose spans are not checked."""
    inherited_relations: Sequence[Relation] = ()
    """Those of `rewired` that the page showed already."""
    draft: str = ""
    """Shared by the downloads of one person's work on one sentence."""
    serial: int = 0
    """Of a draft's downloads, that with the highest counts."""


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
    review: Review = field(default=Review(), repr=False)
    known_as: str = field(default="", repr=False)
    """The fingerprint of the correction as it was read, if this is a changed copy."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of what it says, so that a file may be renamed or joined with another.

        Downloads hold these, so the names of this class, of its fields and of theirs must stay.
        """
        content = ascii(replace(self, path="", line=0))
        if self.review != Review():
            content += ascii(self.review)
        return self.known_as or hashlib.sha256(content.encode()).hexdigest()[:12]

    def changed(self, **changes: Any) -> "Given":
        return replace(self, known_as=self.fingerprint, **changes)

    @property
    def text_in_files(self) -> str:
        """The `letters` of the translation that its sentence had before any person rewrote it."""
        return self.review.rewriting.replaces if self.review.rewriting else self.text

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def labelled_phrases(self) -> list[Phrase]:
        """The phrases that it gives or relabels, each with the label that it is to have."""
        relabelled = [
            fix.phrase._replace(label=fix.label)
            for fix in (*self.fixes, *self.review.relabelled)
            if fix.label
        ]
        return [*(self.whole or ()), *(phrase for phrase, _ in self.added), *relabelled]


def read_corrections(path: str, options: Options) -> list[Given]:
    """A file's corrections. Of the annotated file's `options`, only the names hold here."""
    options = Options(
        labels=options.labels, fields=options.fields, has_links=True, only_checked=True
    )
    with Source(path) as source:
        if not is_binary(source) and f'"{KIND}"' in source.head[:1000]:
            return list(_downloaded(source))
        records = list(records_of(recognise(source, None, options), source))
    if not records:
        log.warning(f"{path} has no correction. Label Studio's tasks count once submitted")
    has_relations = any(record.relations for _, record in records)
    return [
        _whole(path, line, record, has_relations) for line, record in records if any(record.tokens)
    ]


def _whole(path: str, line: int, record: Record, file_has_relations: bool) -> Given:
    """A whole record as a correction. A file with no relation at all says nothing of them."""
    parts = record.tokens if record.characters is None else record.written
    letters_before = edges(parts)
    places = record.characters or [phrase.place for phrase in record.phrases]
    marks = [
        phrase._replace(start=letters_before[start], end=letters_before[end])
        for phrase, (start, end) in zip(record.phrases, places)
        if phrase.layer != ANCHORS
    ]
    name = None if record.id is None else str(record.id)
    relations = record.relations if file_has_relations or record.tells_relations else None
    return Given(path, line, name, letters("".join(parts)), marks, relations)


def _downloaded(source: Source) -> Iterator[Given]:
    """The corrections of a file that the page has written."""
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


def _line(path: str, line: int, record: values.Json) -> Given:
    """One line of the page's download."""
    if record["format"] not in range(1, FORMAT + 1):
        raise InputError(
            f"these corrections have format {record['format']!r}, and this version reads {FORMAT}. "
            "Upgrade phraseproj-cp"
        )
    translation = values.strings(record, "translation")
    letters_before = edges(translation)
    return Given(
        path=path,
        line=line,
        id=_optional(record, "id", str),
        text=letters("".join(translation)),
        fixes=[
            _fix(item, letters_before) for item in record["phrases"] if not item.get("unchecked")
        ],
        added=[
            (_phrase(item, _span(item, letters_before)), _is_inherited(item))
            for item in record.get("added", ())
        ],
        edits=[
            (int(item["index"]), _optional(item, "label", str), _is_inherited(item))
            for item in record.get("relations", ())
        ],
        rewired=[_relation(item) for item in record.get("added_relations", ())],
        tokens=values.strings(record, "tokens") if record["format"] > 1 else None,
        number=_optional(record, "number", int),
        supersedes=[str(fingerprint) for fingerprint in record.get("supersedes", ())],
        review=_review(record, letters("".join(translation))),
    )


def _review(record: values.Json, text: str) -> Review:
    rewriting = None
    if (own := record.get("rewritten")) is not None:
        if not own["text"].strip():
            raise ValueError("the rewritten translation is empty")
        rewriting = Rewriting(own["text"], letters(own.get("replaces", text)), _is_inherited(own))
    rejection = record.get("rejected")
    return Review(
        rewriting=rewriting,
        rejected=bool(rejection),
        rejection_inherited=rejection == "inherited",
        relabelled=tuple(_fix(item, ()) for item in record["phrases"] if item.get("unchecked")),
        inherited_relations=tuple(
            map(_relation, filter(_is_inherited, record.get("added_relations", ())))
        ),
        draft=str(record.get("draft", "")),
        serial=int(record.get("serial", 0)),
    )


def _fix(item: values.Json, letters_before: Sequence[int]) -> Fix:
    return Fix(
        phrase=_phrase(item, (int(item["start"]), int(item["end"]))),
        span=_span(item, letters_before) if item["span"] else None,
        label=_optional(item, "new_label", str),
        twin=_optional(item, "twin", int),
        inherited=_is_inherited(item),
    )


def _span(item: values.Json, letters_before: Sequence[int]) -> Span:
    """An item's span, which counts tokens, in letters."""
    start, end = map(int, item["span"])
    if not 0 <= start < end < len(letters_before):
        raise ValueError(f"the span {start}-{end} is out of range")
    return letters_before[start], letters_before[end]


def _phrase(item: values.Json, place: Span) -> Phrase:
    nodes = tuple(map(str, item.get("nodes", ())))
    return Phrase(*place, str(item["label"]), nodes, layer=str(item.get("layer", "")))


def _relation(item: values.Json) -> Relation:
    arguments = (("head", int(item["head"])), ("tail", int(item["tail"])))
    return Relation("relation", str(item["label"]), arguments, plain=True)


def _is_inherited(item: values.Json) -> bool:
    return bool(item.get("inherited"))


def _optional(item: values.Json, key: str, kind: type) -> Any:
    return None if item.get(key) is None else kind(item[key])
