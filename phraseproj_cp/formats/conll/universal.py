"""CoNLL-U, with tags in the MISC column, such as `NER=B-PER`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll import comments
from phraseproj_cp.formats.conll.columns import ColumnLayout, filled_columns
from phraseproj_cp.formats.conll.tagged import Conll, Lead
from phraseproj_cp.formats.conll.words import (
    FORM,
    LEMMA,
    MISC,
    UPOS,
    WIDTH,
    Rows,
    as_cell,
    word_rows,
)
from phraseproj_cp.formats.record import PARSE, Placement, Record

_KEYS = {"ner": "NER", "tag": "Tag", "upos": "UPOS"}  # of a layer that has no name, by its kind


def _items(row: list[str]) -> dict[str, str]:
    """The keys and values of a row's MISC column."""
    return dict(item.partition("=")[::2] for item in "".join(row[MISC:][:1]).split("|"))


def _tagged_keys(rows: Rows) -> list[str]:
    """The keys of the MISC column whose values are tags."""
    values_of = defaultdict(list)
    for row in rows:
        for key, value in _items(row).items():
            values_of[key].append(value)
    return [key for key, values in values_of.items() if _are_tags(values)]


def _are_tags(values: list[str]) -> bool:
    is_telling = set(values) == {"O"} or any(value[1:2] == "-" for value in values)
    return is_telling and all(map(tags.TAG.fullmatch, values))


def _first_keys(source: Source) -> list[str]:
    return _tagged_keys(word_rows(source.head.rpartition("\n")[0] or source.head))


@dataclass(frozen=True)
class Conllu(Conll):
    """As a translation, `Conll` reads it."""

    name = "conllu"
    extension = ".conllu"
    roles = ("annotated", "output")

    keys: tuple[str, ...] = (_KEYS["ner"],)
    other_keys: tuple[str, ...] = ()
    """Of the MISC column, whose values are no tags."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        is_treebank = options.may_be_text and word_rows(source.head)
        return not options.tag_column and bool(is_treebank or _first_keys(source))

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        keys = tuple(_first_keys(source)) or cls.keys
        sentences = [word_rows(block) for block in source.head.split("\n\n")]
        schemes = tuple(
            tags.scheme_of([_items(row).get(key, "O") for row in rows] for rows in sentences)
            for key in keys
        )
        rows = [row for rows in sentences for row in rows]
        filled = filled_columns(rows, WIDTH)
        columns = ColumnLayout(
            width=WIDTH, token=1, tags=(), schemes=schemes, numbered=True, filled=filled
        )
        all_keys = dict.fromkeys(key for row in rows for key in _items(row))
        other_keys = tuple(key for key in all_keys if key not in (*keys, "", "_", "SpaceAfter"))
        names = keys if len(keys) > 1 else ("",)
        return cls(options, columns, names, keys=keys, other_keys=other_keys).with_verdicts(source)

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        """Bare labels get a B- or an I-, without which nothing would show them to be tags."""
        if isinstance(reader, cls):
            return reader
        made = super().for_output(reader)
        model = reader.dialect
        usual_key = model.keys[-1] if isinstance(model, cls) else _KEYS[reader.tag_kind]
        keys = tuple(_key(name) or usual_key for name in made.names)
        schemes = tuple(
            "IOB2" if scheme == "IO" and key != "UPOS" else scheme
            for scheme, key in zip(made.columns.schemes, keys)
        )
        return replace(made, columns=made.columns._replace(schemes=schemes), keys=keys)

    def __str__(self) -> str:
        layers = (
            f"{scheme} tags under {key}" for key, scheme in zip(self.keys, self.columns.schemes)
        )
        return f"{self.name} ({', '.join(layers)} in MISC)"

    def tags_of(self, rows: Rows) -> list[tuple[list[str], str, str]]:
        """Each layer's tags, scheme and name. A key that the file's start lacks is a layer too."""
        for row in rows:
            if len(row) != WIDTH:
                shown = " ".join(row)[:60]
                raise InputError(f"'{shown}' is not a row of ten columns. Put tabs between them")
        layers = list(zip(self.keys, self.columns.schemes, self.names))
        layers += [(key, "IOB2", key) for key in _tagged_keys(rows) if key not in self.keys]
        all_items = [_items(row) for row in rows]
        return [
            ([items.get(key, "O") for items in all_items], scheme, name)
            for key, scheme, name in layers
        ]

    @property
    def _further_columns(self) -> dict[int, str]:
        if self.columns.tags:  # it writes the records of plain CoNLL
            return super()._further_columns
        return {k: name for k, name in enumerate(PARSE, LEMMA) if k in self.columns.filled}

    def columns_of(self, record: Record) -> dict[str, list[Any]]:
        columns = super().columns_of(record)
        all_items = [_items(row) for row in Lead.of(record).rows]
        return columns | {key: [items.get(key) for items in all_items] for key in self.other_keys}

    def render_left_out(self, record: Record) -> str:
        return ""

    def render(self, record: Record, placement: Placement) -> str:
        size = len(placement.translation.tokens) or 1
        placed_layers = {
            phrase.layer for phrase, span in zip(record.phrases, placement.spans) if span
        }
        late_layers = sorted(placed_layers - set(self.names))
        keys = [*self.keys, *map(_key, late_layers)]
        rows = _translation_rows(placement.translation)
        columns = self.encoded(record, placement, size)
        for layer in late_layers:
            marks = tags.marks(record.phrases, placement.spans, layer)
            columns.append(tags.encode(marks, size, "IOB2", record.notes))
        for row, word_tags in zip([row for row in rows if row[0].isdigit()], zip(*columns)):
            _tag(row, dict(zip(keys, word_tags)))
        lines = self._comments(record, placement) if self.options.comments is not False else []
        written = "\n".join([*lines, *map("\t".join, rows)]) + "\n\n"
        if not unicodedata.is_normalized("NFC", written):
            record.notes.add("CoNLL-U must be in Unicode's composed form (NFC), so it is made so")
        return unicodedata.normalize("NFC", written)

    def _comments(self, record: Record, placement: Placement) -> list[str]:
        """The comment lines. A parsed translation's own come first, and prevail."""
        carried = self.carried(record, placement.is_as_read)
        ours = self.carrier.rewritten(carried, record, placement._replace(id=None))
        theirs = Lead.of(placement.translation).comments if placement.translation.parsed else []
        name = "_".join(str(placement.number if record.id is None else record.id).split())
        text = " ".join(placement.text.split()) or "_"
        ours = [line for line in ours if comments.key_of(line) not in ("id", "sent_id", "text")]
        taken = set(map(comments.key_of, theirs))
        ours += [f"# sent_id = {name}", f"# text = {text}"]
        return [*theirs, *(line for line in ours if comments.key_of(line) not in taken)]


def _translation_rows(translation: Record) -> Rows:
    """The rows of its own parse, if it has one; or else rows with nothing but its tokens."""
    if not translation.parsed:
        rows = [line.split("\t") for line in _bare_rows(translation)]
        for name, values in (translation.columns or {}).items():
            for row, value in zip(rows, map(as_cell, values)):
                if name in PARSE:
                    row[LEMMA + PARSE.index(name)] = value
                elif value != "_":
                    _tag(row, {_key(name): value.replace("|", "%7C")})
        return rows
    block = Lead.of(translation).text
    if [row[FORM].strip(" ") for row in word_rows(block)] != list(translation.tokens or ["_"]):
        raise InputError("a correction cuts a word of the CoNLL-U translation. Widen it")
    return [line.rstrip(" \t").split("\t") for line in block.split("\n") if line[:1].isdigit()]


def _key(layer: str) -> str:
    return re.sub(r"[\s|=]", "_", layer)


def _tag(row: list[str], tags_by_key: dict[str, str]) -> None:
    """Put a word's tags into its row."""
    if upos := tags_by_key.pop("UPOS", None):
        row[UPOS] = "_" if upos == "O" else upos
    if any("|" in tag for tag in tags_by_key.values()):
        raise InputError("MISC cannot hold a label with '|'. Use --output-format conll")
    kept = [
        item for item in row[MISC].split("|") if item.partition("=")[0] not in ("_", *tags_by_key)
    ]
    added = [f"{key}={tag}" for key, tag in tags_by_key.items()]
    row[MISC] = " ".join("|".join([*kept, *added]).split()) or "_"


def _bare_rows(translation: Record) -> Iterator[str]:
    places = [*translation.token_places(), (-1, -1)]
    joined = [end == start for (_, end), (start, _) in pairwise(places)]
    for number, (token, tight) in enumerate(zip(translation.tokens or [""], joined or [False]), 1):
        form = " ".join(token.split()) or "_"
        yield "\t".join([str(number), form, *"_______", "SpaceAfter=No" if tight else "_"])
