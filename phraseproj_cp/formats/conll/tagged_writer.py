"""Writing CoNLL, with the columns and the separator of the input if that was CoNLL."""

from collections.abc import Sequence
from itertools import chain

from phraseproj_cp.formats import tags
from phraseproj_cp.formats.conll import comments, table
from phraseproj_cp.formats.conll.columns import DOCSTART, ColumnLayout
from phraseproj_cp.formats.conll.tagged import ConllReader, Lead
from phraseproj_cp.formats.conll.words import as_cell
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.writer import WriteOptions, Writer


class ConllWriter(Writer):
    name = "conll"
    family = "conll"
    extension = ".conll"
    holds = ("labels", "layers", "columns")

    def __init__(self, schema: Schema, options: WriteOptions) -> None:
        super().__init__(schema, options)
        dialect = schema.dialect
        self._dialect = dialect if isinstance(dialect, ConllReader) else ConllReader(schema.options)
        self._writes_table = self._dialect.columns.is_table and not options.is_plain
        layer_count = len(schema.layers)
        self._schemes = (("IOB2",) * layer_count + self._dialect.columns.schemes)[-layer_count:]

    @property
    def heading(self) -> str:
        columns = self._dialect.columns
        has_heading = self._writes_table and columns.headings
        return table.lines([columns.headings], columns) if has_heading else ""

    @property
    def _writes_comments(self) -> bool:
        """What read a file with no comments may fail on one. A column of facts needs them."""
        if self.options.comments is not None:
            return self.options.comments
        has_loose_facts = bool(self._dialect.columns.facts) and not self._writes_table
        return self._dialect.has_comments or has_loose_facts

    def _carried(self, record: Record, placement: Placement) -> list[str]:
        columns = self._dialect.columns
        in_table = (columns.sentence, *dict(columns.facts)) if self._writes_table else ()
        return self._dialect.carried(
            record, placement.translation, placement.notes, in_table, self._writes_comments
        )

    def _rewritten(self, carried: Sequence[str], placement: Placement) -> list[str]:
        carrier = comments.Carrier(self._dialect.verdicts, placement.translation, placement.notes)
        return carrier.rewritten(carried, placement)

    def render_left_out(self, record: Record) -> str:
        return "" if self._writes_table else f"{DOCSTART}\tO\n\n" * Lead.of(record).documents

    def render(self, record: Record, placement: Placement) -> str:
        tags.require_known(record.phrases, self.schema.layers)
        if self._has_its_rows(placement):
            return self._with_new_tags(record, placement)
        carried = self._carried(record, placement)
        lines = self._rewritten(carried, placement) if self._writes_comments else []
        # An empty sentence is one empty token, which keeps the files in step.
        tokens = placement.tokens or [""]
        further = (placement.translation.columns or {}).values()
        columns = [
            tokens,
            *([as_cell(value) for value in values or [None]] for values in further),
            *self._encoded(record, placement, len(tokens)),
        ]
        if not "".join(chain(*columns)).isprintable():
            columns = [[cell.translate(comments.ONE_CELL) for cell in column] for column in columns]
        if self._writes_table:
            rows = table.rows_for(
                columns[0],
                columns[1 + len(further) :],
                Lead.of(record).rows,
                self._dialect.columns,
                self._dialect.repeats_ids,
            )
            ending = "\n" if self._dialect.has_blank_lines else ""
            return (
                "".join(f"{line}\n" for line in lines)
                + table.lines(rows, self._dialect.columns)
                + ending
            )
        lines += map("\t".join, zip(*columns))
        return self.render_left_out(record) + "\n".join(lines) + "\n\n"

    def _has_its_rows(self, placement: Placement) -> bool:
        """Whether the text is a sentence of a file like this one, with no word cut since."""
        translation = placement.translation
        is_conllu = translation.words.is_parsed and not self._dialect.columns.tags
        if not (translation.is_as_read and isinstance(translation.original, Lead)) or is_conllu:
            return False
        lines = translation.original.text.split("\n")
        return sum(map(self._dialect.is_token_row, lines)) == len(translation.tokens)

    def _with_new_tags(self, record: Record, placement: Placement) -> str:
        """The sentence's own lines. Only the tags change, or join them as a last column."""
        lead, columns = Lead.of(placement.translation), self._dialect.columns
        tag_rows = zip(*self._encoded(record, placement, len(placement.tokens)))
        shown = columns if self._writes_table else ColumnLayout()
        is_numbered = placement.id is not None and not comments.id_among(lead.comments)
        id_line = f"# id = {placement.id}\n" if is_numbered and self._writes_comments else ""
        parts = []
        for line in lead.text.split("\n"):
            if line.startswith(DOCSTART):
                cells = [*columns.cells(line), *([] if columns.tags else ["O"])]
                parts.append(table.lines([cells], shown) + "\n")
            elif self._dialect.is_row(line):
                cells = columns.cells(line)
                if self._dialect.is_token_row(line):
                    cells = table.with_tags(cells, next(tag_rows), columns)
                parts.append(id_line + table.lines([cells], shown))
                id_line = ""
            elif line.startswith("#") and self.options.comments is not False:
                parts.append(line.rstrip() + "\n")
        return "".join(parts) + (
            "\n" if self._dialect.has_blank_lines or not self._writes_table else ""
        )

    def _encoded(self, record: Record, placement: Placement, size: int) -> list[list[str]]:
        """The tags of each layer."""
        return [
            tags.encode(
                tags.marks(record.phrases, placement.spans, name), size, scheme, placement.notes
            )
            for name, scheme in zip(self.schema.layers, self._schemes)
        ]
