"""Which files a run writes, and what each gets for a sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.destination import Destination, Packed, is_stream, require_writable
from phraseproj_cp.core.files.source import compress
from phraseproj_cp.core.sentence import Link, Span, keeps_overlaps
from phraseproj_cp.corpus.records import Item
from phraseproj_cp.formats import format_named_by, pharaoh, writer_for
from phraseproj_cp.formats.amr import training
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.record import ANCHORS, PLAUSIBLE, Placement, Record
from phraseproj_cp.pipeline.output import report
from phraseproj_cp.pipeline.output.editing import edited
from phraseproj_cp.pipeline.output.verbatim import verbatim
from phraseproj_cp.pipeline.projection.projection import Placed, Projection
from phraseproj_cp.settings import Settings

Texts = Sequence[str]  # of one sentence, for each file


@dataclass(frozen=True)
class Writing:
    """Without a `writer`, the files are links and perhaps tokens."""

    paths: Sequence[str]
    settings: Settings
    reader: Format
    writer: Format | None = None
    reports: bool = False
    """The last file is a report."""
    converts: bool = False
    """The writer is of another family than the reader, so knows only what all records share."""
    reports_text: bool = False
    """The report has each translation as it was written, for a person to rewrite."""
    is_own_text: bool = False
    """The translations are the user's own text, which nobody may rewrite."""
    numbers_records: bool = False
    """A record with no id gets its number as one, so that it says which it is."""

    @classmethod
    def of(
        cls,
        reader: Format,
        output: str,
        report_path: str | None,
        settings: Settings,
        records_were_read: bool = True,
        input_path: str = "",
    ) -> Self:
        """The files for an annotated output. A program's own sentences were read by no format."""
        name = settings.output_format or format_named_by(output, reader, input_path)
        writer, paths = writer_for(reader, name), [output]
        if reader.payload == "graphs" and writer.name != "jamr":  # only JAMR needs spans apart
            settings = replace(settings, overlaps=settings.overlaps or "keep")
        if settings.jamr_files:
            if writer.name != "jamr" or is_stream(output):
                raise InputError("--jamr-files needs AMR, written to a file in the format jamr")
            paths += [output + suffix for suffix in training.SUFFIXES]
        if writer.companion and is_stream(output):
            log.info(f"with -o FILE, the {writer.companion} file of {writer.name} is written too")
        elif writer.companion:
            paths.append(output + writer.companion)
        paths += [] if report_path is None else [report_path]
        converts = writer.family != reader.family or not records_were_read
        reports = report_path is not None
        return cls(
            paths, settings, reader, writer, reports, converts, numbers_records=settings.filters
        )

    @property
    def _data_file_count(self) -> int:
        """How many of the files are not the report."""
        return len(self.paths) - 1 if self.reports else len(self.paths)

    @property
    def needs_projections(self) -> bool:
        return self.reports or bool(self.settings.verbatim)

    @property
    def _packs(self) -> str | None:
        return self.writer.packs if self.writer else None

    def require_writable(self, more: Sequence[str], inputs: Sequence[str]) -> None:
        require_writable([*self.paths, *more], inputs, self._packs == "folder")

    def open(self, number: int) -> Destination:
        """Open the file with this index among `paths`."""
        if self.writer and self._packs and number == 0:
            return Packed(self.paths[0], self.writer.pack)
        if self.writer and self.writer.companion and number < self._data_file_count:
            return Packed(self.paths[number], self.writer.pack_companion)
        return Destination(self.paths[number])

    def can_hold(self, item: Item, placed: Placed) -> bool:
        """JAMR's files cannot hold an empty sentence, nor some layouts a record with a hole."""
        assert self.writer
        if self.settings.jamr_files and not item.translation.tokens:
            return False
        return self.writer.stands(item.record, placed.spans)

    def texts(
        self, item: Item, placed: Placed, projection: Projection | None, tally: Counter[str]
    ) -> Texts:
        """What each file gets for a sentence. Only some need the `projection`."""
        assert self.writer
        record, placement = edited(item, placed)
        is_written = placed.accepted and self.can_hold(item, placed)
        if is_written:
            texts = self._rendered(item, record, placement, projection, tally)
        else:
            texts = [self.writer.render_left_out(record)] + [""] * (self._data_file_count - 1)
        if record.relations:
            self._count_relations(record, placement, is_written, tally)
        if self.reports and projection:
            texts.append(report.dump(self._report_entry(item, record, projection, is_written)))
        return texts

    def _count_relations(
        self, record: Record, placement: Placement, is_written: bool, tally: Counter[str]
    ) -> None:
        assert self.writer
        tally["relations"] += len(record.relations) - len(record.removed)
        if is_written:
            lost = record.lost(placement.spans)
            lost_or_unwritable = record.lost(placement.spans, self.writer.unwritable(record))
            tally["relations_kept"] += len(record.relations) - len(lost_or_unwritable)
            tally["relations_unwritable"] += len(lost_or_unwritable) - len(lost)

    def _report_entry(
        self, item: Item, record: Record, projection: Projection, is_written: bool
    ) -> report.ReportEntry:
        assert self.writer
        name = item.number if item.record.id is None else item.record.id
        labels = self.reader.describe(item.record)
        fields = self.reader.fields(item.record, item.translation) if record.questions else {}
        questions = {
            asked["label"]: str(asked["question"]) for asked in fields.get("questions", ())
        }
        entry = report.entry(name, item, labels, projection, record, self._nesting(item), questions)
        entry["written"] = is_written
        refuses = [*self.writer.refuses, "cuts"] if item.translation.parsed else self.writer.refuses
        if self.is_own_text or item.parse:
            refuses = [*refuses, "rewriting"]
        elif self.reports_text:
            entry["text"] = item.translation.written
        if refuses:
            entry["refuses"] = refuses
        if self.settings.report_times:
            entry |= report.times(projection)
        return entry

    def _nesting(self, item: Item) -> list[str]:
        """The layers in which a person may put one span inside another."""
        assert self.writer
        if item.record.nodes or not keeps_overlaps(item.sentence, self.settings.overlaps):
            return []
        layers = {phrase.layer for phrase in item.record.phrases} or {""}
        return sorted(filter(self.writer.nests, layers))

    def _rendered(
        self,
        item: Item,
        record: Record,
        placement: Placement,
        projection: Projection | None,
        tally: Counter[str],
    ) -> list[str]:
        """The texts of a sentence that is written, for each file but the report."""
        assert self.writer
        if self.converts:
            fields = self.reader.fields(record, item.translation) if record.rest else None
            spans = _spans_that_fit(record, placement.spans, self.writer)
            placement = placement._replace(fields=fields, spans=spans, id=record.id)
            if "columns" not in self.writer.holds:
                record.notes.update(
                    f'{self.writer.name} holds no column "{name}"; --output-format jsonl keeps it'
                    for name in item.translation.columns or ()
                )
        if record.id is None and self.numbers_records:
            placement = placement._replace(id=item.number)
        if record.questions and not (item.translation.questions or self.settings.believes_files):
            raise InputError(
                "the translation lacks this record's questions. Give each a line after its text, "
                "as 'phraseproj text' writes them. To keep them untranslated, pass --min-parallel 0"
            )
        if record.partial and not self.writer.marks_missing:
            _require_complete(record, self.reader, self.writer)
        if self.settings.verbatim:
            places = item.translation.token_places()
            links = [(i, places[j]) for i, j in (projection.links if projection else ())]
            placement, count = verbatim(record, placement, self.settings.verbatim_labels, links)
            tally["verbatim"] += count
        text = self.writer.render(record, placement)
        if self.settings.jamr_files:
            return [text, *training.texts(text, placement, item.parse, record.notes)]
        return [text] * self._data_file_count

    def links(self, item: Item, links: Sequence[Link]) -> Texts:
        """What `align` writes for a sentence: its links, and perhaps its tokens."""
        texts = [pharaoh.render(links)]
        if len(self.paths) > 1:
            sides = item.sentence.tokens, item.sentence.translation
            words = (" ".join("_".join(token.split()) or "_" for token in side) for side in sides)
            texts.append(f"{' ||| '.join(words)}\n")
        return texts

    def invalid(self, name: str | int, number: int, error: InputError) -> Texts:
        """What each file gets for a bad record that is skipped."""
        if not self.writer:
            return ["\n"] * len(self.paths)
        texts = [""] * self._data_file_count
        if self.reports:
            texts.append(report.dump(report.invalid_entry(name, number, error)))
        return texts

    def contents(self, rows: Sequence[Texts], is_first: bool = False) -> list[bytes]:
        """The bytes of some sentences for each file. What is yet to be packed is not compressed."""
        names = ["" if self._packs else self.paths[0], *self.paths[1:]]
        texts = ["".join(of_file) for of_file in zip(*rows)]
        if is_first and self.writer and texts:
            texts[0] = self.writer.heading + texts[0]
        return [compress(text.encode(), name) for name, text in zip(names, texts)]


def _require_complete(record: Record, reader: Format, writer: Format) -> None:
    """Refuse to write missing annotation as none. A file of span groups has no entities to miss."""
    if "" in reader.layers:
        raise InputError(
            f"this record's annotation is marked as missing in places, and {writer.name} would "
            "say that there is no entity there. Complete it, or use --output-format spacy or jsonl"
        )


def _spans_that_fit(
    record: Record, spans: Sequence[Span | None], writer: Format
) -> Sequence[Span | None]:
    """Note what the writer cannot hold, and leave out what would come to mean something else."""
    layers = {phrase.layer for phrase in record.phrases}
    left_out_layers, losses = {ANCHORS}, []
    if PLAUSIBLE in layers and "answers" not in writer.holds:
        losses.append("cannot tell plausible answers from true ones, so they are left out")
        left_out_layers.add(PLAUSIBLE)
    if record.relations and "relations" not in writer.holds:
        losses.append("holds no relations, events or attributes")
    if record.pieces and "pieces" not in writer.holds:
        losses.append("holds the pieces of a span as separate spans")
    if layers - {"", PLAUSIBLE, ANCHORS} and "layers" not in writer.holds:
        losses.append("has no layers, so all are written as one")
    if "details" not in writer.holds:
        keys = {key for details in record.details for key in details} - {"id"}
        losses += [f'holds no "{key}" of a span' for key in keys]
    for loss in losses:
        record.notes.add(f"{writer.name} {loss}; --output-format jsonl keeps that")
    return [
        None if phrase.layer in left_out_layers else span
        for phrase, span in zip(record.phrases, spans)
    ]
