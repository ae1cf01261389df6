"""CoNLL: a token and its tags to a line, and blank lines between sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.limits import MAX_RECORD_CHARS
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll import comments, table
from phraseproj_cp.formats.conll.columns import (
    DOCSTART,
    ColumnLayout,
    find_columns,
    looks_like_conll,
)
from phraseproj_cp.formats.conll.words import MISC, WIDTH, Rows, as_cell, surface, word_rows
from phraseproj_cp.formats.jsonl.stale import Verdicts
from phraseproj_cp.formats.record import Placement, Record

_MULTIWORD = re.compile(r"[0-9]+[-.][0-9]+")  # CoNLL-U rows that are no token of their own


_BLANK = re.compile("\n[ \t]*\n")


def _values_in(rows: Sequence[list[str]], column: int) -> set[str]:
    """The distinct values of a column, but for those that mean nothing."""
    return {row[column] for row in rows if column < len(row)} - {"", "_", "-", "O"}


def _has_blank_lines(source: Source, columns: ColumnLayout) -> bool:
    """Whether blank lines stand between a table's sentences. One under its title does not count."""
    blank = " \t" + columns.separator
    return bool(re.search(f"\\S[{blank}]*\n[{blank}]*\n\\s*\\S", source.head[200:]))


class Lead(NamedTuple):
    """What stands above a sentence's rows."""

    documents: int
    comments: list[str]
    text: str = ""
    """The whole record."""
    rows: Sequence[list[str]] = ()

    @classmethod
    def of(cls, record: Record) -> "Lead":
        return record.rest if isinstance(record.rest, Lead) else Lead(0, [])


@dataclass(frozen=True)
class Conll(Format):
    name = "conll"
    family = "conll"
    extension = ".conll"

    holds: ClassVar[Sequence[str]] = ("labels", "layers", "columns")

    columns: ColumnLayout = field(default_factory=ColumnLayout)
    names: tuple[str, ...] = ("",)
    """The layer of each column of tags."""
    verdicts: Verdicts = Verdicts()  # noqa: RUF009
    has_comments: bool = True
    has_blank_lines: bool = True
    repeats_ids: bool = True
    """In a table, a sentence's id stands in each of its rows, and not only in the first."""
    writes_table: bool = False

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        named = options.token_column or options.tag_column
        return bool(named) or looks_like_conll(source.head, options)

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        columns = find_columns(source.head, options)
        names = tuple(f"tags{k}" for k in range(1, len(columns.tags) + 1))
        form = cls(options, columns, names if len(names) > 1 else ("",))
        lines = [line for line in source.head.split("\n", 5000)[:5000] if line.strip()]
        rows = [columns.cells(line) for line in lines[:200]] if columns.sentence is not None else []
        return replace(
            form.with_verdicts(source),
            has_comments=any(map(columns.is_comment, lines)),
            has_blank_lines=columns.sentence is None or _has_blank_lines(source, columns),
            repeats_ids=all(any(row[columns.sentence :][:1]) for row in rows if any(row)),
        )

    def with_verdicts(self, source: Source) -> Self:
        """The format with the verdicts on its comments, and only the `facts` that hold."""
        records = []
        for block in () if self.options.tokens_only else _BLANK.split(source.head)[:500]:
            with suppress(InputError):  # reported when the record is parsed
                records.append(self.parse(block))
        tables = [record.rest.rows for record in records]
        facts = tuple(
            (k, name)
            for k, name in self.columns.facts
            if all(len(_values_in(rows, k)) <= 1 for rows in tables)
        )
        verdicts = comments.verdicts((record.rest.comments, record) for record in records)
        return replace(self, columns=self.columns._replace(facts=facts), verdicts=verdicts)

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        names, model = tuple(reader.layers), reader.dialect
        if isinstance(model, Conll):
            shape = model.has_comments, model.has_blank_lines, model.repeats_ids
            is_table = model.columns.is_table and cls is Conll
            schemes = (("IOB2",) * len(names) + model.columns.schemes)[-len(names) :]
            columns = model.columns._replace(schemes=schemes)
            return cls(reader.options, columns, names, model.verdicts, *shape, is_table)
        return cls(reader.options, ColumnLayout(schemes=("IOB2",) * len(names)), names)

    def plain(self) -> Self:
        return replace(self, writes_table=False)

    @property
    def heading(self) -> str:
        has_heading = self.writes_table and self.columns.headings
        return table.lines([self.columns.headings], self.columns) if has_heading else ""

    @property
    def writes_comments(self) -> bool:
        """What read a file with no comments may fail on one. A column of facts needs them."""
        if self.options.comments is not None:
            return self.options.comments
        return self.has_comments or (bool(self.columns.facts) and not self.writes_table)

    @property
    def tag_kind(self) -> str:
        return self.columns.kind

    @property
    def is_bare(self) -> bool:
        """Whether it has just a token and a tag to a line."""
        return (self.columns.width, self.columns.token, self.columns.tags) == (2, 0, (1,))

    @property
    def carrier(self) -> comments.Carrier:
        return comments.Carrier(self.verdicts, self.options.language)

    @property
    def layers(self) -> Sequence[str]:
        return self.names

    def __str__(self) -> str:
        columns = self.columns
        parts = [f"tokens in column {columns.token + 1}"]
        if not self.options.tokens_only:
            parts += [f"{s} tags in column {k + 1}" for k, s in zip(columns.tags, columns.schemes)]
        return f"{self.name} ({', '.join(parts)})"

    def records(self, source: Source) -> Iterator[Raw]:
        """A block without tokens, such as -DOCSTART-, leads the next sentence."""
        lead_line, lead = 0, ""
        first = True
        for line, text in self._blocks(source):
            top = text.partition("\n")[0]
            if line == 1 and self.columns.is_title(text[:1000]):
                continue
            if first and top.strip() == f"sep={self.columns.separator}":
                line, text = line + 1, text[len(top) + 1 :]
                top = text.partition("\n")[0]
            if first and self.columns.is_header(top):
                line, text = line + 1, text[len(top) + 1 :]
            first = False
            if lead and len(lead) < MAX_RECORD_CHARS // 100:
                line, text = lead_line, lead + "\n" * (line - lead_line - lead.count("\n")) + text
            if text[:1] in "#-" and not any(map(self._is_row, text.split("\n"))):
                lead_line, lead = line, text
            else:
                lead = ""
                yield line, text

    def _blocks(self, source: Source) -> Iterator[Raw]:
        blank = " \t" + self.columns.separator
        if self.columns.sentence is None or self.has_blank_lines:
            return source.blocks(blank)
        return self._blocks_by_id(source, self.columns.sentence, blank)

    def _blocks_by_id(self, source: Source, id_column: int, blank: str) -> Iterator[Raw]:
        """The sentences of a table from a data frame, which has ids in place of blank lines."""
        first_line, block_id, size = 0, "", 0
        lines: list[str] = []
        for number, line in source.lines():
            is_row = self._is_row(line) and not (number < 4 and self.columns.is_header(line))
            cells = self.columns.cells(line) if is_row else []
            row_id = cells[id_column] if id_column < len(cells) else ""
            starts_another = row_id and block_id and row_id != block_id
            if lines and (starts_another or not line.strip(blank)):
                yield first_line, "\n".join(lines)
                lines, block_id, size = [], "", 0
            if line.strip(blank) and size <= MAX_RECORD_CHARS:
                if not lines:
                    first_line = number
                block_id = row_id or block_id
                size += len(line)
                lines.append(line)
        if lines:
            yield first_line, "\n".join(lines)

    def _is_row(self, line: str) -> bool:
        if line[:1].isalnum():
            return True
        return bool(line.strip(" \t" + self.columns.separator)) and not (
            line.startswith(DOCSTART) or self.columns.is_comment(line)
        )

    def parse(self, text: str) -> Record:
        columns, is_translation = self.columns, self.options.tokens_only
        rows, comment_lines, documents = [], [], 0
        for number, line in enumerate(text.split("\n")):
            if not self._is_row(line):
                if line.startswith(DOCSTART):
                    documents += 1
                elif line.startswith("#"):
                    comment_lines.append(line.rstrip())
                continue
            row = columns.cells(line)
            if columns.numbered and _MULTIWORD.fullmatch(row[0]):
                continue
            if len(row) <= columns.token or not (is_translation or columns.has_tags(row)):
                raise InputError(
                    f"'{line[:60]}' is not a row of {columns.width} columns of {self}. "
                    "Fix it, or start it with '# ' if it is a title",
                    line=number,
                )
            rows.append(row)
        phrases = []
        if not is_translation:
            for layer_tags, scheme, layer in self.tags_of(rows):
                phrases += tags.decode(layer_tags, scheme, layer)
        tokens = [row[columns.token] for row in rows]
        # Rows take much memory, and only further columns need them again.
        has_more_columns = not self.is_bare or any(len(row) > 2 for row in rows)
        lead = Lead(documents, comment_lines, text, rows if has_more_columns else ())
        record = Record(tokens, phrases, rest=lead)
        stated_text = None
        if comment_lines:
            record.id = comments.id_among(comment_lines)
            stated_text = comments.value_among(comment_lines, "text")
        if stated_text or columns.width == WIDTH:
            record.text, record.places = surface(text, tokens, stated_text)
            record.parsed = bool(word_rows(text))
        return record

    def tags_of(self, rows: Rows) -> list[tuple[list[str], str, str]]:
        """Each layer's tags, scheme and name."""
        columns = [[row[k] for row in rows] for k in self.columns.tags]
        return [*zip(columns, self.columns.schemes, self.names)]

    @property
    def _further_columns(self) -> dict[int, str]:
        """The name of each column that says something of a token, besides its tags."""
        columns = self.columns
        taken = {columns.token, *self.tag_columns, *(k for k, _ in columns.facts)}
        taken |= {0} if columns.numbered else set()
        names = dict(enumerate(columns.headings))
        return {k: names.get(k) or f"column{k + 1}" for k in columns.filled if k not in taken}

    def columns_of(self, record: Record) -> dict[str, list[Any]]:
        rows = Lead.of(record).rows
        return {
            name: ["".join(row[k : k + 1]) for row in rows]
            for k, name in self._further_columns.items()
        }

    def carried(self, record: Record, keeps_columns: bool = False) -> list[str]:
        """The record's comments, and those that its other columns become. The rest are noted."""
        lead, columns = Lead.of(record), self.columns
        lines, fact_names = list(lead.comments), dict(columns.facts)
        first_column = 1 if columns.numbered else 0
        for column in range(first_column, max(map(len, lead.rows), default=0)):
            if column == columns.token or column in self.tag_columns:
                continue
            if keeps_columns and column in self._further_columns:
                continue
            values = _values_in(lead.rows, column)
            if not values or (self.writes_table and column in (columns.sentence, *fact_names)):
                continue
            value = min(values)
            if column not in fact_names or len(values) > 1 or not self.writes_comments:
                record.notes.add(f"column {column + 1} is not projected: removed")
            elif not any(line.endswith(f" {value}") for line in lines):
                key = "_".join(re.findall(r"[^ #:=]+", fact_names[column]))
                lines.append(f"# {key} = {value}")
        return lines

    @property
    def tag_columns(self) -> Sequence[int]:
        return self.columns.tags or (MISC,)

    def id_in(self, text: str) -> str | None:
        return comments.id_among(text.split("\n", 50)[:50])

    def variant(self, text: str, renamed: Callable[[Any], str | int]) -> str:
        text, column = re.sub(f"(?m)^{DOCSTART}.*", "", text), self.columns.sentence
        if not self.columns.is_table or column is None:
            return super().variant(text, renamed)
        rows = [self.columns.cells(line) for line in text.split("\n") if self._is_row(line)]
        for row in rows:
            row[column] = row[column] and str(renamed(row[column]))
        return table.lines(rows, self.columns).rstrip("\n")

    def fields(self, record: Record, translation: Record) -> dict[str, Any]:
        return self.carrier.as_fields(self.carried(record, translation.columns is not None), record)

    def render_left_out(self, record: Record) -> str:
        return "" if self.writes_table else f"{DOCSTART}\tO\n\n" * Lead.of(record).documents

    def render(self, record: Record, placement: Placement) -> str:
        tags.require_known(record.phrases, self.names)
        if self._has_its_rows(placement):
            return self._with_new_tags(record, placement)
        carried, lines = self.carried(record, placement.is_as_read), []
        if self.writes_comments:
            lines = self.carrier.rewritten(carried, record, placement)
        # An empty sentence is one empty token, which keeps the files in step.
        tokens = placement.translation.tokens or [""]
        further = (placement.translation.columns or {}).values()
        columns = [
            tokens,
            *([as_cell(value) for value in values or [None]] for values in further),
            *self.encoded(record, placement, len(tokens)),
        ]
        if not "".join(chain(*columns)).isprintable():
            columns = [[cell.translate(comments.ONE_CELL) for cell in column] for column in columns]
        if self.writes_table:
            rows = table.rows_for(
                columns[0],
                columns[1 + len(further) :],
                Lead.of(record).rows,
                self.columns,
                self.repeats_ids,
            )
            ending = "\n" if self.has_blank_lines else ""
            return "".join(f"{line}\n" for line in lines) + table.lines(rows, self.columns) + ending
        lines += map("\t".join, zip(*columns))
        return self.render_left_out(record) + "\n".join(lines) + "\n\n"

    def _has_its_rows(self, placement: Placement) -> bool:
        """Whether the text is a sentence of a file like this one, with no word cut since."""
        own = placement.translation
        is_conllu = own.parsed and not self.columns.tags
        if not (placement.is_as_read and isinstance(own.rest, Lead)) or is_conllu:
            return False
        return sum(map(self._is_token_row, own.rest.text.split("\n"))) == len(own.tokens)

    def _is_token_row(self, line: str) -> bool:
        is_range = self.columns.numbered and re.match(rf"{_MULTIWORD.pattern}\s", line)
        return self._is_row(line) and not is_range

    def _with_new_tags(self, record: Record, placement: Placement) -> str:
        """The sentence's own lines. Only the tags change, or join them as a last column."""
        lead, columns = Lead.of(placement.translation), self.columns
        tag_rows = zip(*self.encoded(record, placement, len(placement.translation.tokens)))
        shown = columns if self.writes_table else ColumnLayout()
        is_numbered = placement.id is not None and not comments.id_among(lead.comments)
        id_line = f"# id = {placement.id}\n" if is_numbered and self.writes_comments else ""
        parts = []
        for line in lead.text.split("\n"):
            if line.startswith(DOCSTART):
                cells = [*columns.cells(line), *([] if columns.tags else ["O"])]
                parts.append(table.lines([cells], shown) + "\n")
            elif self._is_row(line):
                cells = columns.cells(line)
                if self._is_token_row(line):
                    cells = table.with_tags(cells, next(tag_rows), columns)
                parts.append(id_line + table.lines([cells], shown))
                id_line = ""
            elif line.startswith("#") and self.options.comments is not False:
                parts.append(line.rstrip() + "\n")
        return "".join(parts) + ("\n" if self.has_blank_lines or not self.writes_table else "")

    def encoded(self, record: Record, placement: Placement, size: int) -> list[list[str]]:
        """The tags of each layer."""
        return [
            tags.encode(
                tags.marks(record.phrases, placement.spans, name), size, scheme, record.notes
            )
            for name, scheme in zip(self.names, self.columns.schemes)
        ]
