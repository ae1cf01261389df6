"""JSON Lines, with token offsets, character offsets or tags."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats import brackets, characters, language, tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl import parts, relations, spans, stale, values
from phraseproj_cp.formats.jsonl.parts import Parts
from phraseproj_cp.formats.jsonl.values import Json
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.formats.source import Raw, Source

_OBJECT = re.compile(r'^[ \t]*(?:\[\s*)?\{\s*"(?:[^"\n]*"\s*:|$)', re.MULTILINE)


def starts_as_json(head: str) -> bool:
    return bool(_OBJECT.search("\n".join(head.lstrip().split("\n", 4)[:4])))


def first_objects(source: Source) -> list[Json]:
    found = []
    for line in source.head.split("\n"):
        with suppress(InputError):  # reported when the record is parsed
            found.append(values.load_object(line))
    return found


@dataclass(frozen=True)
class JsonLines(Format):
    name = "jsonl"
    holds: ClassVar[Sequence[str]] = (
        "labels",
        "graphs",
        "overlaps",
        "layers",
        "pieces",
        "relations",
        "answers",
        "details",
    )

    scheme: str = "IOB2"
    verdicts: stale.Verdicts = stale.Verdicts()  # noqa: RUF009
    shape: str = ""
    names: tuple[str, ...] = ("",)
    """Of its layers."""
    numbered: str | None = None
    """The field whose tags are numbers, which `options.labels` names."""
    tagged: str | None = None
    """The field that has tags, be they names or numbers."""
    as_tags: str | None = None
    """The field in which annotation from another format is written as tags, if it is."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return starts_as_json(source.head)

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        return cls.for_records(first_objects(source), options)

    @classmethod
    def for_records(
        cls, records: Sequence[Json], options: Options, numbered: str | None = None
    ) -> Self:
        if options.tokens_only:
            return cls(options)
        if options.labels and not numbered:
            numbered = next(filter(None, map(parts.numbered_field, records)), None)
        tagged = [record[key] for record in records if (key := parts.tag_field(record, numbered))]
        if numbered:
            names = dict(enumerate(options.labels))
            lists = (own for own in tagged if isinstance(own, list))
            tagged = [[names.get(k, "O") for k in own if values.is_index(k)] for own in lists]
        scheme = tags.scheme_of(filter(values.is_strings, tagged))
        shape = ""
        for record in records[:1]:
            unit = "characters" if parts.has_text_only(record) else "tokens"
            field, tag_field = parts.span_field(record), parts.tag_field(record, numbered)
            shape = f'"{field}" over {unit}' if field else f'{scheme} tags in "{tag_field}"'
            shape = shape if field or tag_field else ""
            shape = f'brackets in "{parts.BRACKETED}"' if parts.is_bracketed(record) else shape
        lists = (record[key] for record in records if (key := parts.span_field(record)))
        layers = {spans.layer_of(item): 0 for own in lists if isinstance(own, list) for item in own}
        fields = filter(None, (parts.tag_field(record, numbered) for record in records))
        return cls(
            options,
            scheme,
            stale.verdicts(records),
            shape,
            (*layers,) or ("",),
            numbered,
            next(fields, None),
        )

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        if not isinstance(reader, JsonLines):
            return cls(reader.options)
        made = cls(reader.options, reader.scheme, reader.verdicts, numbered=reader.numbered)
        # Names that came inside the file that was read would be lost.
        return made if reader.is_text or cls.packs else replace(made, numbered=None)

    @property
    def layers(self) -> Sequence[str]:
        return self.names

    def __str__(self) -> str:
        return f"{self.name} ({self.shape})" if self.shape else self.name

    def records(self, source: Source) -> Iterator[Raw]:
        return (raw for raw in source.lines() if raw[1].strip())

    def id_in(self, text: str) -> str | int | None:
        return values.id_in(text)

    def parse(self, text: str) -> Record:
        return self.from_object(values.load_object(text))

    def from_object(self, given: Json) -> Record:
        if self.options.tokens_only:
            return parts.words_of(given)
        record = parts.annotation_of(given, self.options, self.scheme, self.numbered)
        record.id, record.links = values.id_of(given), values.links_of(given)
        key = self._translation_field(given)
        if isinstance(given.get(key), dict):  # by language, as in Hugging Face's parallel corpora
            given, key = given[key], self.options.translation_key or ""
        said = given.get(key)
        plain = said is None or isinstance(said, str)
        record.translation = said if plain else values.strings(given, key)
        return record

    def _translation_field(self, record: Json) -> str:
        key = self.options.translation_key
        return key if key and key in record else "translation"

    def _still_true(self, record: Record, opaque: bool = False) -> Json:
        """The record, less what is spent or stale. Its own annotation is yet to be rewritten."""
        own: Parts = record.rest
        spent = ("links", "tokens", self._translation_field(own.record))
        rewritten = (
            "id",
            "text",
            parts.UTTERANCE,
            own.span_field,
            own.tag_field,
            *own.relations.fields,
        )
        kept, count = {}, None if record.raw else len(record.released or record.tokens)
        for key, value in own.record.items():
            if key in spent:
                continue
            if key == parts.OPAQUE and not opaque:
                record.notes.add("columns of bytes, dates and the like are kept only in Parquet")
            elif key not in rewritten and (
                (
                    (value not in (None, []) or not _is_annotation(key))
                    and self.verdicts.condemn(key, value, count)
                )
                or (value and relations.kind_of(key, value) in ("relation", "event"))
                or (value and key in ("spans", "entities"))
            ):
                record.notes.add(f'the field "{key}" points into the annotated sentence: removed')
            else:
                kept[key] = value
        return language.translated(kept, self.options.language, record.notes)

    def fields(self, record: Record, translation: Record) -> Json:
        own: Parts = record.rest
        annotation = (
            "id",
            "text",
            parts.UTTERANCE,
            own.span_field,
            own.tag_field,
            *own.relations.fields,
        )
        return {k: v for k, v in self._still_true(record).items() if k not in annotation}

    def render(self, record: Record, placement: Placement) -> str:
        return values.dump(self.as_object(record, placement))

    def as_object(self, record: Record, placement: Placement) -> Json:
        tokens, text = placement.translation.tokens, placement.text
        own = record.rest if isinstance(record.rest, Parts) else None
        written: Json = {} if placement.id is None else {"id": placement.id}
        facts = self._still_true(record, bool(self.packs)) if own else placement.fields or {}
        written |= {key: value for key, value in facts.items() if key not in written}
        places = placement.spans
        if own and own.span_field == parts.BRACKETED:
            plain = {key: text for key in (parts.UTTERANCE, "text") if key in written}
            return written | plain | {parts.BRACKETED: brackets.bracketed(record, placement)}
        if record.characters is not None:
            places = characters.of_spans(record, placement)
        if record.characters is not None or "text" in written:
            written["text"] = text
        if record.characters is None or (own and not record.raw):
            written["tokens"] = list(tokens)
        if tag_field := own.tag_field if own else self.as_tags:
            listed = _listed(record, own)
            if not own:
                tags.require_known(record.phrases, ("",))
            marks = tags.marks(
                [record.phrases[k] for k in listed], [placement.spans[k] for k in listed], ""
            )
            written[tag_field] = tags.encode(marks, len(tokens), self.scheme, record.notes)
            if tag_field == self.numbered:
                written[tag_field] = [self._number(tag, record) for tag in written[tag_field]]
        if own.span_field if own else not self.as_tags:
            written |= _spans_and_relations(record, placement, places, own, bool(self.packs))
        return written

    @cached_property
    def tag_names(self) -> list[str]:
        return tags.completed(self.options.labels, self.scheme)

    def _number(self, tag: str, record: Record) -> int:
        if tag not in self.tag_names:
            raise InputError(f"the tag '{tag}' has no number. Add its name to --labels")
        if (number := self.tag_names.index(tag)) >= len(self.options.labels):
            record.notes.add(f"the tag '{tag}' had no number, and is written as {number}")
        return number


def _is_annotation(key: str) -> bool:
    """An empty one is true of any sentence."""
    return key in parts.SPAN_FIELDS or bool(relations.kind_of(key, []))


def _listed(record: Record, own: Parts | None) -> list[int]:
    """The phrases but for those that only a relation writes out."""
    read = len(record.phrases) - record.added
    return [
        *range(own.listed if own and own.span_field else read),
        *range(read, len(record.phrases)),
    ]


def _spans_and_relations(
    record: Record,
    placement: Placement,
    places: Sequence[Span | None],
    own: Parts | None,
    typed: bool,
) -> Json:
    """Spans are sorted, so an argument that is an index follows its span.

    A `typed` file cannot hold a list of two numbers and a label.
    """

    def moved(k: int, item: spans.Item) -> spans.Item:
        span, (start, end, _, _) = places[k] or (0, 0), record.phrases[k]
        if record.characters is None:
            text = " ".join(placement.translation.tokens[slice(*span)])
        else:
            text = placement.text[slice(*span)]
        if typed and isinstance(item, list):
            item = dict(zip(("start", "end", "label"), item))
        return spans.moved(item, span, text, record.tokens[start:end], record.notes)

    items = _as_items(record) if not own or record.added else []
    if own and (read := own.relations.items):
        items = [*read, *(spans.like(read[0], p.label) for p in record.phrases[len(read) :])]
    order = sorted(filter(places.__getitem__, _listed(record, own)), key=lambda k: places[k] or ())
    written: Json = {(own and own.span_field) or "spans": [moved(k, items[k]) for k in order]}
    if not record.relations:
        return written
    rank, leaders = {k: n for n, k in enumerate(order)}, record.leaders(places)
    stands = record.standing(places)

    def index(k: int) -> int:
        return rank[leaders[k] or 0]

    def place(k: int, argument: Any) -> Any:
        return moved(k, argument) if isinstance(argument, dict) else index(k)

    for field in own.relations.fields if own else ():
        assert own
        written[field] = own.relations.rewritten(field, own.record[field], stands, place)
    for field, item in () if own else relations.as_json(record.relations, stands, index):
        written.setdefault(field, []).append(item)
    return written


def _as_items(record: Record) -> list[spans.Item]:
    items: list[Json] = []
    for phrase in record.phrases:
        more = {"nodes": phrase.nodes, "layer": phrase.layer}
        items.append({"start": 0, "end": 0, "label": phrase.label})
        items[-1] |= {key: value for key, value in more.items() if value}
    for item, more in zip(items, record.details):
        item |= {key: value for key, value in more.items() if key not in item}
    for number, group in enumerate(record.pieces):
        for k in group:
            items[k]["piece_of"] = number
    return [*items]
