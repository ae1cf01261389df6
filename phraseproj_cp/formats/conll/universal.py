"""CoNLL-U, with tags in the MISC column, such as `NER=B-PER`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll import comments
from phraseproj_cp.formats.conll.columns import Columns, Rows
from phraseproj_cp.formats.conll.tagged import Conll, Lead
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.formats.source import Source
from phraseproj_cp.tokenizers import offsets

_WIDTH, _MISC = 10, 9
_KEY = "NER"  # of a layer that has no name


def word_rows(text: str) -> Rows:
    """Those of ten columns that are words, not ranges or empty nodes."""
    rows = (line.rstrip(" \t").split("\t") for line in text.split("\n"))
    return [row for row in rows if len(row) == _WIDTH and row[0].isdigit()]


def _items(row: list[str]) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in "".join(row[_MISC:][:1]).split("|"))


def _tagged_keys(head: str) -> dict[str, list[str]]:
    values = defaultdict(list)
    for row in word_rows(head.rpartition("\n")[0] or head):
        for key, value in _items(row).items():
            values[key].append(value)
    return {
        key: own
        for key, own in values.items()
        if all(map(tags.TAG.fullmatch, own))
        and (set(own) == {"O"} or any(t[1:2] == "-" for t in own))
    }


@dataclass(frozen=True)
class Conllu(Conll):
    """As a translation, `Conll` reads it."""

    name = "conllu"
    roles = ("annotated", "output")

    keys: tuple[str, ...] = (_KEY,)

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return not options.tag_column and bool(_tagged_keys(source.head))

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        found = _tagged_keys(source.head) or {_KEY: []}
        sentences = [word_rows(block) for block in source.head.split("\n\n")]
        schemes = tuple(
            tags.scheme_of([_items(row).get(key, "O") for row in rows] for rows in sentences)
            for key in found
        )
        columns = Columns(width=_WIDTH, token=1, tags=(), schemes=schemes, numbered=True)
        return cls(options, columns, tuple(found) if len(found) > 1 else ("",), tuple(found))

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        if isinstance(reader, cls):
            return reader
        plain = Conll.for_output(reader)
        keys = tuple(re.sub(r"[\s|=]", "_", name) or _KEY for name in plain.names)
        return cls(plain.options, plain.columns, plain.names, keys)

    def __str__(self) -> str:
        found = (
            f"{scheme} tags under {key}" for key, scheme in zip(self.keys, self.columns.schemes)
        )
        return f"{self.name} ({', '.join(found)} in MISC)"

    def tags_of(self, rows: Rows) -> list[list[str]]:
        if short := [row for row in rows if len(row) != _WIDTH]:
            said = " ".join(short[0])[:60]
            raise InputError(f"'{said}' is not a row of ten columns. Put tabs between them")
        return [[_items(row).get(key, "O") for row in rows] for key in self.keys]

    def render_left_out(self, record: Record) -> str:
        return ""

    def render(self, record: Record, placement: Placement) -> str:
        tokens, theirs = placement.translation.tokens or ["_"], Lead.of(placement.translation)
        lines = comments.rewritten(Lead.of(record).comments, record, placement)
        if parsed := word_rows(theirs.text):
            if [row[1].strip(" ") for row in parsed] != list(tokens):
                raise InputError("a correction cuts a word of the CoNLL-U translation. Widen it")
            own = {comments.key_of(line) for line in theirs.comments}
            lines = theirs.comments + [line for line in lines if comments.key_of(line) not in own]
            rows = [x.rstrip(" \t") for x in theirs.text.split("\n") if x[:1].isdigit()]
        else:
            if "text" not in map(comments.key_of, lines):
                lines.append(f"# text = {placement.text.strip().translate(comments.ONE_CELL)}")
            rows = list(_bare_rows(placement))
        columns = zip(*self.encoded(record, placement, len(tokens)))
        lines = lines if self.options.comments else []
        for row in (line.split("\t") for line in rows):
            if row[0].isdigit():
                kept = [
                    x for x in row[_MISC].split("|") if x.partition("=")[0] not in ("_", *self.keys)
                ]
                added = [f"{key}={tag}" for key, tag in zip(self.keys, next(columns))]
                if any("|" in item for item in added):
                    raise InputError("MISC cannot hold a label with '|'. Use --output-format conll")
                row[_MISC] = "|".join([*kept, *added]).translate(comments.ONE_CELL)
            lines.append("\t".join(row))
        return "\n".join(lines) + "\n\n"


def _bare_rows(placement: Placement) -> Iterator[str]:
    tokens = placement.translation.tokens
    places = [*offsets(tokens, placement.text), (-1, -1)]
    joined = [end == start for (_, end), (start, _) in pairwise(places)]
    for number, (token, tight) in enumerate(zip(tokens or [""], joined or [False]), 1):
        form = token.translate(comments.ONE_CELL) or "_"
        yield "\t".join([str(number), form, *"_______", "SpaceAfter=No" if tight else "_"])
