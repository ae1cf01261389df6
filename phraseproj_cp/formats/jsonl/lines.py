"""JSON Lines, with token offsets, character offsets or tags."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from phraseproj_cp.core.errors import InputError, nearest
from phraseproj_cp.core.files.destination import is_stream
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import UNLABELLED
from phraseproj_cp.formats import language, tags, unknown
from phraseproj_cp.formats.jsonl import (
    layouts,
    parts,
    relations,
    spans,
    stale,
    values,
    writing,
)
from phraseproj_cp.formats.jsonl.fields import Fields
from phraseproj_cp.formats.jsonl.layouts import Layout
from phraseproj_cp.formats.jsonl.parts import Classes, JsonParts, MoreTags
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions, Rename
from phraseproj_cp.formats.record import Record, Translation

_NOT_ACCEPTED = ("reject", "ignore")  # of Prodigy's answers
_OBJECT = re.compile(r'^[ \t]*(?:\[\s*)?\{\s*"(?:[^"\n]*"\s*:|$)', re.MULTILINE)


def starts_as_json(head: str) -> bool:
    return bool(_OBJECT.search("\n".join(head.lstrip().split("\n", 4)[:4])))


def first_objects(source: Source) -> Iterator[Json]:
    """The records at the file's start that can be read."""
    for line in source.head.split("\n"):
        with suppress(InputError):  # reported when the record is parsed
            yield values.load_object(line)


@dataclass(frozen=True)
class JsonLinesReader(Reader):
    name = "jsonl"
    family = "json"
    may_overlap = True

    scheme: str = "IOB2"
    verdicts: stale.Verdicts = stale.Verdicts()  # noqa: RUF009
    shape: str = ""
    names: tuple[str, ...] = ("",)
    """Of its layers."""
    numbered: str | None = None
    """The field whose tags are numbers, which `options.labels` names."""
    tagged: str | None = None
    """The field that has tags, be they names or numbers."""
    layouts: tuple[Layout, ...] = ()
    more_tags: tuple[MoreTags, ...] = ()
    token_fields: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The other fields with a value for each token, each with the names of its numbers."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return starts_as_json(source.head)

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        return cls.for_records(list(first_objects(source)), options)

    @classmethod
    def for_records(
        cls,
        records: Sequence[Json],
        options: ReadOptions,
        numbered: str | None = None,
        classes: Classes | None = None,
    ) -> Self:
        """The format in the dialect of a file's first records.

        `classes` has the names of the numbers under a field's key, or under the field itself.
        """
        if options.labels and not classes:
            classes = dict.fromkeys(parts.numbered_labels(records), options.labels)
        file_layouts, usual = layouts.find(records, classes or {}, _fields_of(records, options))
        if options.tokens_only:
            return cls(options, layouts=cls(options, layouts=file_layouts).renamings)
        if options.labels and not numbered:
            numbered = next(filter(None, map(parts.numbered_field, usual)), None)
        scheme = _scheme(usual, numbered, options.labels)
        annotated = next((record for record in usual if parts.is_annotated(record, numbered)), None)
        shape = _shape(annotated, numbered, scheme) if annotated else ""
        if usual and not (any(map(parts.has_words, usual)) and (shape or options.may_be_text)):
            raise unknown.of_json(records)
        span_layers = _span_layers(usual)
        tagged = next(filter(None, (parts.tag_field(record, numbered) for record in usual)), None)
        more_tags = (
            parts.more_tags(usual, tagged, classes or {}) if tagged and not span_layers else ()
        )
        return cls(
            options,
            scheme=scheme,
            verdicts=stale.verdicts(usual),
            shape=shape,
            names=(*(span_layers or [""]), *(more.field for more in more_tags)),
            numbered=numbered,
            tagged=tagged,
            layouts=file_layouts,
            more_tags=more_tags,
            token_fields=tuple(
                (key, tuple((classes or {}).get((key, ""), ())))
                for key in parts.token_fields(usual)
                if key not in (tagged, *(more.field for more in more_tags))
            ),
        )

    def with_whole_file(self, source: Source) -> Self:
        """TACRED's ends are inclusive or exclusive under the same names. One record may tell."""
        if layouts.Tacred() not in self.layouts:
            return self
        ends = next(filter(None, map(layouts.tacred_ends, self._all_objects(source))), None)
        if ends is None:
            raise InputError(
                "this file does not show whether its ends are inclusive, as in TACRED, or "
                "exclusive, as in the Hub's copy. Pass --fields ends=inclusive or "
                "--fields ends=exclusive"
            )
        known = [
            layouts.Tacred(ends) if layout == layouts.Tacred() else layout
            for layout in self.layouts
        ]
        return replace(self, layouts=tuple(known))

    def _all_objects(self, source: Source) -> Iterator[Json]:
        """The records that can be read, in a pass of their own. Of a pipe, only the first."""
        if is_stream(source.path):
            yield from first_objects(source)
            return
        with Source(source.path) as again:
            for _, text in self.records(again):
                with suppress(InputError):  # reported when the record is parsed
                    yield values.load_object(text)

    @property
    def renamings(self) -> tuple[Layout, ...]:
        """Those of its layouts that only give the parts other names."""
        kinds = layouts.Renamed, layouts.Named
        return tuple(layout for layout in self.layouts if isinstance(layout, kinds))

    @property
    def has_questions(self) -> bool:
        return layouts.QuestionRow() in self.layouts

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
        try:
            return self._from_usual(given)
        except InputError as error:
            message = error.message
            for layout in self.layouts:
                message = layout.reworded(message)
            raise InputError(message, error.path, error.line) from None

    def _from_usual(self, given: Json) -> Record:
        asked = [given["question"]] if isinstance(given.get("question"), str) else []
        if self.options.tokens_only:
            return parts.words_of(given)._replace(questions=asked)
        given, notes = parts.without_blank_spans(given)
        record = parts.annotation_of(given, self.options, self.scheme, self.numbered)
        annotation = record.annotation
        for more in self.more_tags:
            annotation = annotation._replace(phrases=[*annotation.phrases, *more.phrases(given)])
        return Record(
            record.words,
            annotation,
            id=values.id_of(given),
            original=record.original,
            questions=asked if asked and self.has_questions else (),
            links=values.links_of(given),
            translation=self._inner_translation(given),
            left_out=UNLABELLED if given.get("answer") in _NOT_ACCEPTED else "",
            notes=notes,
        )

    def relabelled(self, record: Record) -> Record:
        """A list of spans is written anew, since relations and the writer go by its items."""
        where, renaming = record.original, self.options.renaming
        if self.unit != "span" or where.span_field in (None, parts.BRACKETED):
            return super().relabelled(record)
        annotation = record.annotation
        phrases, relations = renaming.dropped(annotation)
        read = annotation.characters or [phrase.place for phrase in record.phrases]
        places = [None if index in phrases else place for index, place in enumerate(read)]
        placement = Placement(self.as_read(record), places, set(), removed=relations)
        renamed = record._replace(annotation=renaming.labelled_anew(annotation))
        fields = writing.spans_and_relations(renamed, placement, places, where, typed=False)
        return self._from_usual(where.record | fields)

    def _inner_translation(self, given: Json) -> str | list[str] | None:
        key = self._translation_field(given)
        if isinstance(given.get(key), dict):  # by language, as in Hugging Face's parallel corpora
            given, key = given[key], self.options.translation_key or ""
        translation = given.get(key)
        is_plain = translation is None or isinstance(translation, str)
        return translation if is_plain else values.strings(given, key)

    def renamed(self, record: Record, rename: Rename) -> Record:
        if record.id is None:
            return record
        given = record.original.record | {"id": rename(record.id)}
        if self.has_questions:  # an answer's label is the id of its question
            given["spans"] = [span | {"label": str(given["id"])} for span in given["spans"]]
        return self._from_usual(given)

    def _translation_field(self, record: Json) -> str:
        key = self.options.translation_key
        return key if key and key in record else "translation"

    def _rewritten_fields(self, where: JsonParts) -> set[str | None]:
        """The fields that are written anew for the translation."""
        annotation = {where.span_field, where.tag_field, *where.relations.fields}
        return {
            "id",
            "text",
            parts.UTTERANCE,
            *annotation,
            *(more.field for more in self.more_tags),
        }

    def still_true(
        self, record: Record, translation: Translation, notes: set[str], keep_opaque: bool = False
    ) -> Json:
        """The record, less what is spent or stale. Its own annotation is yet to be rewritten."""
        where: JsonParts = record.original
        is_unchanged = translation.is_as_read
        spent = ["links", "tokens", self._translation_field(where.record)]
        spent = [parts.DOCUMENT] if is_unchanged else [*spent, parts.DOCUMENT]
        rewritten = self._rewritten_fields(where)
        token_count = None if record.words.is_raw else record.words.uncut_count
        kept = {}
        for key, value in where.record.items():
            if key in spent:
                continue
            if key == parts.OPAQUE and not keep_opaque:
                notes.add("columns of bytes, dates and the like are kept only in Parquet")
            elif key in rewritten or (is_unchanged and parts.DOCUMENT not in where.record):
                kept[key] = value
            elif self._is_stale(key, value, token_count):
                notes.add(f'the field "{key}" points into the annotated sentence: removed')
            else:
                kept[key] = value
        return language.translated(kept, translation, notes)

    def _is_stale(self, key: str, value: Any, token_count: int | None) -> bool:
        """Whether a field that was not read as annotation speaks of the annotated sentence."""
        if value in (None, []) and (key in parts.SPAN_FIELDS or relations.kind_of(key, [])):
            return False  # an empty list of annotation is true of any sentence
        is_annotation = key in ("spans", "entities") or relations.kind_of(key, value) in (
            "relation",
            "event",
        )
        return self.verdicts.condemn(key, value, token_count) or bool(value and is_annotation)

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> Json:
        rewritten = self._rewritten_fields(record.original) | {
            "tokens",
            *(translation.columns or ()),
        }
        facts = {
            key: value
            for key, value in self.still_true(record, translation, notes).items()
            if key not in rewritten
        }
        if record.questions:
            label = str(record.original.record.get("id", "answer"))
            question: Json = {"label": label, "question": facts.pop("question")}
            question |= question_field(record, translation, notes)
            if not record.phrases:
                question["is_impossible"] = True
            facts["questions"] = [question]
        return facts

    def columns_of(self, record: Record) -> dict[str, list[Any]]:
        given, columns = record.original.record, {}
        for key, names in self.token_fields:
            is_there = parts.is_per_token(given.get(key), given)
            listed = given[key] if is_there else [None] * len(given.get("tokens") or ())
            name_of: dict[Any, str] = dict(enumerate(names))
            columns[key] = [name_of.get(value, value) for value in listed]
        return columns


def _fields_of(records: Sequence[Json], options: ReadOptions) -> Fields:
    """What `--fields` says, if it is of this file. Corrections may have another layout."""
    fields = Fields.parse(options.fields)
    keys = {key for record in records for key in record}
    lacking = [name for name in fields.of_record.values() if name not in keys]
    if options.only_checked and (lacking or not fields.of_record):
        return Fields(ends=fields.ends if "subj_start" in keys else None)
    if lacking and records:
        raise InputError(
            f"--fields names '{lacking[0]}', which no record has. "
            + nearest(lacking[0], sorted(keys))
        )
    return fields


def _scheme(records: Sequence[Json], numbered: str | None, tag_names: Sequence[str]) -> str:
    """The scheme of the records' tags, which in the field `numbered` stand for `tag_names`."""
    lists = []
    for record in records:
        field = parts.tag_field(record, numbered)
        if field and isinstance(record[field], list):
            lists.append(record[field])
    if numbered:
        name_of = dict(enumerate(tag_names))
        lists = [
            [name_of.get(tag, "O") for tag in listed if values.is_index(tag)] for listed in lists
        ]
    return tags.scheme_of(filter(values.is_strings, lists))


def _shape(record: Json, numbered: str | None, scheme: str) -> str:
    """How an annotated record holds its annotation, in words for the summary."""
    if parts.is_bracketed(record):
        return f'brackets in "{parts.BRACKETED}"'
    if field := parts.span_field(record):
        return f'"{field}" over {"characters" if parts.has_text_only(record) else "tokens"}'
    return f'{scheme} tags in "{parts.tag_field(record, numbered)}"'


def _span_layers(records: Sequence[Json]) -> list[str]:
    """The layers that the records' spans name, in the order of their first use."""
    layers: list[str] = []
    for record in records:
        field = parts.span_field(record)
        if field and isinstance(record[field], list):
            layers += map(spans.layer_of, record[field])
    return list(dict.fromkeys(layers))


def question_field(record: Record, translation: Translation, notes: set[str]) -> Json:
    """The field of the translated question, if the record has a question."""
    if not record.questions:
        return {}
    if not translation.questions:
        notes.add("the translation has no questions, so they stay as they were")
        return {}
    return {"question": translation.questions[0]}
