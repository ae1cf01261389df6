"""CoNLL-U, with tags in the MISC column, such as `NER=B-PER`."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.conll.columns import ColumnLayout, filled_columns
from phraseproj_cp.formats.conll.tagged import ConllReader, Lead
from phraseproj_cp.formats.conll.words import (
    LEMMA,
    MISC,
    WIDTH,
    Rows,
    word_rows,
)
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.words import PARSE

USUAL_KEYS = {
    "ner": "NER",
    "tag": "Tag",
    "upos": "UPOS",
}  # of a layer that has no name, by its kind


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
class ConlluReader(ConllReader):
    """As a translation, `ConllReader` reads it."""

    name = "conllu"
    roles = ("annotated",)

    keys: tuple[str, ...] = (USUAL_KEYS["ner"],)
    other_keys: tuple[str, ...] = ()
    """Of the MISC column, whose values are no tags."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        is_treebank = options.may_be_text and word_rows(source.head)
        return not options.tag_column and bool(is_treebank or _first_keys(source))

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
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
        return {k: name for k, name in enumerate(PARSE, LEMMA) if k in self.columns.filled}

    def columns_of(self, record: Record) -> dict[str, list[Any]]:
        columns = super().columns_of(record)
        all_items = [_items(row) for row in Lead.of(record).rows]
        return columns | {key: [items.get(key) for items in all_items] for key in self.other_keys}
