"""CoNLL: a token and its tags to a line, and blank lines between sentences."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.limits import MAX_RECORD_CHARS
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.conll import comments
from phraseproj_cp.formats.conll.columns import (
    DOCSTART,
    ColumnLayout,
    find_columns,
    looks_like_conll,
)
from phraseproj_cp.formats.conll.words import MISC, WIDTH, Rows, surface, word_rows
from phraseproj_cp.formats.jsonl.stale import Verdicts
from phraseproj_cp.formats.reader import Reader, ReadOptions, Rename
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.words import Words

_MULTIWORD = re.compile(r"[0-9]+[-.][0-9]+")  # CoNLL-U rows that are no token of their own


_BLANK = re.compile("\n[ \t]*\n")


def _values_in(rows: Sequence[list[str]], column: int) -> set[str]:
    """The distinct values of a column, but for those that mean nothing."""
    return {row[column] for row in rows if column < len(row)} - {"", "_", "-", "O"}


def _has_blank_lines(source: Source, columns: ColumnLayout, id_column: int) -> bool:
    """Whether blank lines stand between a table's sentences. A stray empty row does not count."""
    blank, last_id, is_after_blank = " \t" + columns.separator, "", False
    at_new_ids: list[bool] = []
    within_ids = False
    for line in source.head.split("\n", 5000)[:5000]:
        if not line.strip(blank):
            is_after_blank = True
        elif columns.has_tags(row := columns.cells(line)) and not columns.is_header(line):
            row_id = "".join(row[id_column : id_column + 1]) or last_id
            if last_id and row_id != last_id:
                at_new_ids.append(is_after_blank)
            within_ids |= is_after_blank and row_id == last_id
            last_id, is_after_blank = row_id, False
    return 2 * sum(at_new_ids) > len(at_new_ids) if at_new_ids else within_ids


class Lead(NamedTuple):
    """What stands above a sentence's rows."""

    documents: int
    comments: list[str]
    text: str = ""
    """The whole record."""
    rows: Sequence[list[str]] = ()

    @classmethod
    def of(cls, record: Record | Translation) -> "Lead":
        return record.original if isinstance(record.original, Lead) else Lead(0, [])


@dataclass(frozen=True)
class ConllReader(Reader):
    name = "conll"
    family = "conll"

    columns: ColumnLayout = field(default_factory=ColumnLayout)
    names: tuple[str, ...] = ("",)
    """The layer of each column of tags."""
    verdicts: Verdicts = Verdicts()  # noqa: RUF009
    has_comments: bool = True
    has_blank_lines: bool = True
    repeats_ids: bool = True
    """In a table, a sentence's id stands in each of its rows, and not only in the first."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        named = options.token_column or options.tag_column
        return bool(named) or looks_like_conll(source.head, options)

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        columns = find_columns(source.head, options)
        names = tuple(f"tags{k}" for k in range(1, len(columns.tags) + 1))
        reader = cls(options, columns, names if len(names) > 1 else ("",))
        lines = [line for line in source.head.split("\n", 5000)[:5000] if line.strip()]
        rows = [columns.cells(line) for line in lines[:200]] if columns.sentence is not None else []
        return replace(
            reader.with_verdicts(source),
            has_comments=any(map(columns.is_comment, lines)),
            has_blank_lines=columns.sentence is None
            or _has_blank_lines(source, columns, columns.sentence),
            repeats_ids=all(any(row[columns.sentence :][:1]) for row in rows if any(row)),
        )

    def with_verdicts(self, source: Source) -> Self:
        """The format with the verdicts on its comments, and only the `facts` that hold."""
        records = []
        for block in () if self.options.tokens_only else _BLANK.split(source.head)[:500]:
            with suppress(InputError):  # reported when the record is parsed
                records.append(self.parse(block))
        tables = [record.original.rows for record in records]
        facts = tuple(
            (k, name)
            for k, name in self.columns.facts
            if all(len(_values_in(rows, k)) <= 1 for rows in tables)
        )
        verdicts = comments.verdicts((record.original.comments, record) for record in records)
        return replace(self, columns=self.columns._replace(facts=facts), verdicts=verdicts)

    @property
    def tag_kind(self) -> str:
        return self.columns.kind

    @property
    def is_bare(self) -> bool:
        """Whether it has just a token and a tag to a line."""
        return (self.columns.width, self.columns.token, self.columns.tags) == (2, 0, (1,))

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
            if text[:1] in "#-" and not any(map(self.is_row, text.split("\n"))):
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
        first_line, block_id, size, has_tags = 0, "", 0, False
        lines: list[str] = []
        for number, line in source.lines():
            is_row = self.is_row(line) and not (number < 4 and self.columns.is_header(line))
            cells = self.columns.cells(line) if is_row else []
            row_id = cells[id_column] if id_column < len(cells) else ""
            starts_another = row_id and block_id and row_id != block_id
            is_filled = bool(line.strip(blank))
            if lines and (starts_another or not (is_filled or has_tags)):  # which ends a title
                yield first_line, "\n".join(lines)
                lines, block_id, size, has_tags = [], "", 0, False
            if (is_filled or lines) and size <= MAX_RECORD_CHARS:
                if not lines:
                    first_line = number
                block_id = row_id or block_id
                has_tags |= is_row and self.columns.has_tags(cells)
                size += len(line) + 1
                lines.append(line)
        if lines:
            yield first_line, "\n".join(lines)

    def is_row(self, line: str) -> bool:
        if line[:1].isalnum():
            return True
        return bool(line.strip(" \t" + self.columns.separator)) and not (
            line.startswith(DOCSTART) or self.columns.is_comment(line)
        )

    def is_token_row(self, line: str) -> bool:
        is_range = self.columns.numbered and re.match(rf"{_MULTIWORD.pattern}\s", line)
        return self.is_row(line) and not is_range

    def parse(self, text: str) -> Record:
        columns, is_translation = self.columns, self.options.tokens_only
        rows, comment_lines, documents = [], [], 0
        for number, line in enumerate(text.split("\n")):
            if not self.is_row(line):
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
        words, name, stated_text = Words(tokens), None, None
        if comment_lines:
            name = comments.id_among(comment_lines)
            stated_text = comments.value_among(comment_lines, "text")
        if stated_text or columns.width == WIDTH:
            written, places = surface(text, tokens, stated_text)
            words = Words(tokens, written, places=places, is_parsed=bool(word_rows(text)))
        return Record(words, Annotation(phrases), name, lead)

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

    def carried(
        self,
        record: Record,
        translation: Translation,
        notes: set[str],
        written: Collection[int | None] = (),
        has_comments: bool = True,
    ) -> list[str]:
        """The record's comments, and those that its other columns become. The rest are noted.

        `written` are the columns that the output has as columns.
        """
        lead, columns = Lead.of(record), self.columns
        lines, fact_names = list(lead.comments), dict(columns.facts)
        first_column = 1 if columns.numbered else 0
        for column in range(first_column, max(map(len, lead.rows), default=0)):
            if column == columns.token or column in self.tag_columns:
                continue
            if translation.is_as_read and column in self._further_columns:
                continue
            values = _values_in(lead.rows, column)
            if not values or column in written:
                continue
            value = min(values)
            if column not in fact_names or len(values) > 1 or not has_comments:
                notes.add(f"column {column + 1} is not projected: removed")
            elif not any(line.endswith(f" {value}") for line in lines):
                key = "_".join(re.findall(r"[^ #:=]+", fact_names[column]))
                lines.append(f"# {key} = {value}")
        return lines

    @property
    def tag_columns(self) -> Sequence[int]:
        return self.columns.tags or (MISC,)

    def id_in(self, text: str) -> str | None:
        return comments.id_among(text.split("\n", 50)[:50])

    def renamed(self, record: Record, rename: Rename) -> Record:
        """A further translation starts no document."""
        lead, id_column = Lead.of(record)._replace(documents=0), self.columns.sentence
        if self.columns.is_table and id_column is not None:
            rows = [list(row) for row in lead.rows]
            for row in rows:
                row[id_column] = row[id_column] and str(rename(row[id_column]))
            lead = lead._replace(rows=rows)
        if record.id is None:
            return record._replace(original=lead)
        new_id = str(rename(record.id))
        lead = lead._replace(comments=comments.with_id(lead.comments, new_id))
        return record._replace(id=new_id, original=lead)

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> dict[str, Any]:
        carrier = comments.Carrier(self.verdicts, translation, notes)
        return carrier.as_fields(self.carried(record, translation, notes))
