"""JSON Lines, with token offsets, character offsets or tags."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats import characters, language, tags, unknown
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.files.source import Raw, Source
from phraseproj_cp.formats.jsonl import layouts, parts, relations, spans, stale, values, writing
from phraseproj_cp.formats.jsonl.layouts import Layout
from phraseproj_cp.formats.jsonl.parts import Classes, MoreTags, Parts
from phraseproj_cp.formats.jsonl.values import Json
from phraseproj_cp.formats.markup import brackets
from phraseproj_cp.formats.record import Placement, Record

_OBJECT = re.compile(r'^[ \t]*(?:\[\s*)?\{\s*"(?:[^"\n]*"\s*:|$)', re.MULTILINE)


_IMPOSSIBLE: Json = {"is_impossible": True}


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
    extension = ".jsonl"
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
    layouts: tuple[Layout, ...] = ()
    more_tags: tuple[MoreTags, ...] = ()

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return starts_as_json(source.head)

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        return cls.for_records(first_objects(source), options)

    @classmethod
    def for_records(
        cls,
        records: Sequence[Json],
        options: Options,
        numbered: str | None = None,
        classes: Classes | None = None,
    ) -> Self:
        """`classes` has the names of the numbers under a field's key, or under the field itself."""
        if options.labels and not classes:
            classes = dict.fromkeys(parts.numbered_labels(records), options.labels)
        given, (own_layouts, records) = records, layouts.find(records, classes or {})
        if options.tokens_only:
            words = tuple(own for own in own_layouts if isinstance(own, layouts.Renamed))
            return cls(options, layouts=words)
        if options.labels and not numbered:
            numbered = next(filter(None, map(parts.numbered_field, records)), None)
        tagged = [record[key] for record in records if (key := parts.tag_field(record, numbered))]
        if numbered:
            names = dict(enumerate(options.labels))
            lists = (own for own in tagged if isinstance(own, list))
            tagged = [[names.get(k, "O") for k in own if values.is_index(k)] for own in lists]
        scheme = tags.scheme_of(filter(values.is_strings, tagged))
        shape = ""
        for record in [own for own in records if parts.is_annotated(own, numbered)][:1]:
            unit = "characters" if parts.has_text_only(record) else "tokens"
            field, tag_field = parts.span_field(record), parts.tag_field(record, numbered)
            shape = f'"{field}" over {unit}' if field else f'{scheme} tags in "{tag_field}"'
            shape = shape if field or tag_field else ""
            shape = f'brackets in "{parts.BRACKETED}"' if parts.is_bracketed(record) else shape
        if records and not (any(map(parts.has_words, records)) and (shape or options.may_be_text)):
            raise unknown.of_json(given)
        lists = (record[key] for record in records if (key := parts.span_field(record)))
        layers = {spans.layer_of(item): 0 for own in lists if isinstance(own, list) for item in own}
        first = next(filter(None, (parts.tag_field(record, numbered) for record in records)), None)
        more = parts.more_tags(records, first, classes or {}) if first and not layers else ()
        named = (*(layers or [""]), *(own.field for own in more))
        verdicts = stale.verdicts(records)
        return cls(
            options, scheme, verdicts, shape, named, numbered, first, None, own_layouts, more
        )

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        if not isinstance(reader, JsonLines):
            return cls(reader.options)
        made = cls(reader.options, reader.scheme, reader.verdicts, numbered=reader.numbered)
        made = replace(
            made, tagged=reader.tagged, layouts=reader.layouts, more_tags=reader.more_tags
        )
        if reader.is_text or not cls.is_text:
            return made
        # The names of numbers came inside the file that was read, and would be lost.
        named = tuple(own for own in made.layouts if not isinstance(own, layouts.Numbered))
        more = tuple(own._replace(names=()) for own in made.more_tags)
        return replace(made, numbered=None, layouts=named, more_tags=more)

    @property
    def keeps_overlaps(self) -> bool:
        return any(layout.nests for layout in self.layouts)

    @property
    def has_questions(self) -> bool:
        return layouts.Answers() in self.layouts

    @property
    def refuses(self) -> Sequence[str]:
        kinds = {type(layout) for layout in self.layouts}
        closed = self.numbered or layouts.Numbered in kinds or any(m.names for m in self.more_tags)
        return ["added"] * (layouts.Tacred in kinds) + ["labels"] * bool(closed)

    def nests(self, layer: str) -> bool:
        return not (self.as_tags or self.tagged)

    def stands(self, record: Record, spans: Sequence[Span | None]) -> bool:
        return all(layout.stands(spans) for layout in self.layouts)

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
        for layout in self.layouts:
            given = layout.inward(given)
        asked = [given["question"]] if isinstance(given.get("question"), str) else []
        if self.options.tokens_only:
            return replace(parts.words_of(given), questions=asked)
        record = parts.annotation_of(given, self.options, self.scheme, self.numbered)
        record.questions = asked * self.has_questions
        for more in self.more_tags:
            record.phrases = [*record.phrases, *more.phrases(given)]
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
            *(more.field for more in self.more_tags),
        )
        kept, count = {}, None if record.raw else len(record.released or record.tokens)
        for key, value in own.record.items():
            if key in spent or key == parts.DOCUMENT:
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
            *(more.field for more in self.more_tags),
        )
        facts = {k: v for k, v in self._still_true(record).items() if k not in annotation}
        if record.questions:
            asked = {
                "label": str(own.record.get("id", "answer")),
                "question": facts.pop("question"),
            }
            asked |= _question(record, translation) | ({} if record.phrases else _IMPOSSIBLE)
            facts["questions"] = [asked]
        return facts

    def render(self, record: Record, placement: Placement) -> str:
        written = self.as_object(record, placement)
        for layout in reversed(self.layouts):
            written = layout.outward(written)
        return values.dump(written)

    def as_object(self, record: Record, placement: Placement) -> Json:
        tokens, text = placement.translation.tokens, placement.text
        own = record.rest if isinstance(record.rest, Parts) else None
        written: Json = {} if placement.id is None else {"id": placement.id}
        facts = self._still_true(record, not self.is_text) if own else placement.fields or {}
        facts = facts | _question(record, placement.translation) if own else facts
        written |= {key: value for key, value in facts.items() if key not in written}
        places = placement.spans
        if own and own.span_field == parts.BRACKETED:
            plain = {key: text for key in (parts.UTTERANCE, "text") if key in written}
            return written | plain | {parts.BRACKETED: brackets.bracketed(record, placement)}
        if record.characters is not None:
            places = characters.of_spans(record, placement)
        untouched = not own and placement.translation.text is not None
        if record.characters is not None or "text" in written or untouched:
            written["text"] = text
        if record.characters is None or (own and not record.raw):
            written["tokens"] = list(tokens)
        if tag_field := own.tag_field if own else self.as_tags:
            listed = writing.listed(record, own)
            if not own:
                tags.require_known(record.phrases, ("",))
            marks = tags.marks(
                [record.phrases[k] for k in listed], [placement.spans[k] for k in listed], ""
            )
            written[tag_field] = tags.encode(marks, len(tokens), self.scheme, record.notes)
            if tag_field == self.numbered:
                written[tag_field] = [self._number(tag, record) for tag in written[tag_field]]
        for more in self.more_tags:
            written[more.field] = more.written(record, placement)
        if (own.span_field or (not own.tag_field and record.added)) if own else not self.as_tags:
            written |= writing.spans_and_relations(record, placement, places, own, not self.is_text)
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


def _question(record: Record, translation: Record) -> Json:
    if record.questions and not translation.questions:
        record.notes.add("the translation has no questions, so they stay as they were")
    return (
        {"question": translation.questions[0]} if record.questions and translation.questions else {}
    )


def _is_annotation(key: str) -> bool:
    """An empty one is true of any sentence."""
    return key in parts.SPAN_FIELDS or bool(relations.kind_of(key, []))
