"""Writing JSON Lines, in the layout of the input if that was JSON."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.jsonl import layouts, masks, parts, values, writing
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader, question_field
from phraseproj_cp.formats.jsonl.parts import JsonParts
from phraseproj_cp.formats.markup import brackets
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.renaming import Renaming
from phraseproj_cp.formats.writer import WriteOptions, Writer


class JsonLinesWriter(Writer):
    name = "jsonl"
    family = "json"
    extension = ".jsonl"
    holds = (
        "labels",
        "graphs",
        "overlaps",
        "layers",
        "pieces",
        "relations",
        "answers",
        "details",
        "columns",
    )
    marks_missing = True
    is_typed: ClassVar[bool] = False
    """Whether each column has one type, and the file itself says what its numbers stand for."""

    def __init__(self, schema: Schema, options: WriteOptions) -> None:
        super().__init__(schema, options)
        dialect = schema if isinstance(schema, JsonLinesReader) else JsonLinesReader(schema.options)
        self._dialect, self._layouts, self._more_tags = dialect, dialect.layouts, dialect.more_tags
        if isinstance(own_text := schema.dialect, JsonLinesReader) and own_text is not dialect:
            self._layouts = own_text.renamings
        self.scheme = dialect.scheme
        self.labels = options.labels or dialect.options.labels
        self._rename_numbers(schema.options.renaming)
        self.numbered = dialect.numbered
        """The field whose tags are numbers, which `labels` names."""
        self.as_tags: str | None = None
        """The field in which annotation from another format is written as tags, if it is."""
        if not (dialect.is_text or self.is_typed):
            self._write_names()

    def _rename_numbers(self, renaming: Renaming) -> None:
        self.labels = renaming.of_numbered(self.labels)
        self._layouts = tuple(
            replace(layout, names=renaming.of_numbered(layout.names))
            if isinstance(layout, layouts.NumberedLabels)
            else layout
            for layout in self._layouts
        )
        self._more_tags = tuple(
            more._replace(names=renaming.of_numbered(more.names)) for more in self._more_tags
        )

    def _write_names(self) -> None:
        """The names of numbers came inside the file that was read, and would else be lost."""
        self.numbered = None
        self._layouts = tuple(
            layout for layout in self._layouts if not isinstance(layout, layouts.NumberedLabels)
        )
        self._more_tags = tuple(more._replace(names=()) for more in self._more_tags)

    @property
    def refuses(self) -> Sequence[str]:
        kinds = {type(layout) for layout in self._layouts}
        refused = ["added"] if layouts.Tacred in kinds else []
        has_numbers = self.numbered or any(more.names for more in self._more_tags)
        if has_numbers or layouts.NumberedLabels in kinds:
            refused.append("labels")
        return refused

    def nests(self, layer: str) -> bool:
        return not (self.as_tags or self._dialect.tagged)

    def stands(self, spans: Sequence[Span | None]) -> bool:
        return all(layout.stands(spans) for layout in self._layouts)

    def render(self, record: Record, placement: Placement) -> str:
        written = self._as_object(record, placement)
        for layout in reversed(self._layouts):
            written = layout.outward(written)
        return values.dump(written)

    def _as_object(self, record: Record, placement: Placement) -> Json:
        """The translation's record in the usual layout."""
        where = (
            record.original if isinstance(record.original, JsonParts) else None
        )  # None if of another family
        written: Json = {} if placement.id is None else {"id": placement.id}
        facts = placement.fields or {}
        if where:
            translation, notes = placement.translation, placement.notes
            facts = self._dialect.still_true(record, translation, notes, self.is_typed)
            facts |= question_field(record, translation, notes)
        written |= {key: value for key, value in facts.items() if key not in written}
        if where and where.span_field == parts.BRACKETED:
            plain = {key: placement.text for key in (parts.UTTERANCE, "text") if key in written}
            return written | plain | {parts.BRACKETED: brackets.bracketed(record, placement)}

        columns = placement.translation.columns or {}
        if columns and not where:  # they need tokens, which offsets then count
            record = record.with_annotation(characters=None)
        counts_characters = record.annotation.characters is not None
        has_untouched_text = not where and placement.words.text is not None
        if counts_characters or has_untouched_text or "text" in written:
            written["text"] = placement.text
        if not counts_characters or (where and not record.words.is_raw):
            written["tokens"] = list(placement.tokens)
        for name, listed in columns.items():
            keeps_its_numbers = where and self.is_typed
            if not keeps_its_numbers and any(value is not None for value in listed):
                written[name] = listed
        tag_field = where.tag_field if where else self.as_tags
        if tag_field:
            written[tag_field] = self._tags(record, placement, where, tag_field)
        for more in self._more_tags:
            if not where or where.record.get(more.field):  # a layer that it lacks is not all O
                written[more.field] = more.written(record, placement)
        if record.annotation.is_partial:
            written[parts.PARTIAL] = True
        has_spans = (
            (where.span_field or (placement.added and not tag_field)) if where else not tag_field
        )
        if has_spans:
            places = character_spans(record, placement) if counts_characters else placement.spans
            if where and record.annotation.characters:
                written |= _masked_texts(facts, record, placement, places)
            written |= writing.spans_and_relations(record, placement, places, where, self.is_typed)
        return written

    def _tags(
        self, record: Record, placement: Placement, where: JsonParts | None, field: str
    ) -> list[str] | list[int]:
        """The tags of the first layer, by name or by number."""
        if not where:
            tags.require_known(record.phrases, ("",))
        listed = writing.listed(record, placement, where)
        phrases, places = [record.phrases[k] for k in listed], [placement.spans[k] for k in listed]
        size = len(placement.tokens)
        names = tags.encode(tags.marks(phrases, places, ""), size, self.scheme, placement.notes)
        return (
            [self._number(name, placement.notes) for name in names]
            if field == self.numbered
            else names
        )

    @cached_property
    def tag_names(self) -> list[str]:
        return tags.completed(self.labels, self.scheme)

    def _number(self, tag: str, notes: set[str]) -> int:
        if tag not in self.tag_names:
            raise InputError(f"the tag '{tag}' has no number. Add its name to --labels")
        if (number := self.tag_names.index(tag)) >= len(self.labels):
            notes.add(f"the tag '{tag}' had no number, and is written as {number}")
        return number


def _masked_texts(
    facts: Json, record: Record, placement: Placement, places: Sequence[Span | None]
) -> Json:
    """The fields that are the text with its spans masked, made anew for the translation."""
    read = (record.annotation.characters or ())[: len(record.phrases) - placement.added]
    texts = {
        key: masks.renewed(value, record.words.written, read, placement.text, places)
        for key, value in facts.items()
        if read and isinstance(value, str)
    }
    return {key: masked for key, masked in texts.items() if masked is not None}
