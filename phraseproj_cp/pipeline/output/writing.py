"""Which files a run writes, and what each gets for a sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.compression import compress
from phraseproj_cp.core.files.destination import Destination, Packed, is_stream, require_writable
from phraseproj_cp.core.sentence import Span, keeps_overlaps
from phraseproj_cp.corpus.pairs import Item
from phraseproj_cp.formats import format_named_by, tags, writer_for
from phraseproj_cp.formats.amr import training
from phraseproj_cp.formats.annotation import ANCHORS, PLAUSIBLE, Annotation
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.writer import WriteOptions, Writer
from phraseproj_cp.pipeline.output import report
from phraseproj_cp.pipeline.output.editing import edited
from phraseproj_cp.pipeline.output.files import OutputFiles, Texts
from phraseproj_cp.pipeline.output.verbatim import verbatim
from phraseproj_cp.pipeline.projection.projection import Placed, Projection
from phraseproj_cp.settings import Settings


@dataclass(frozen=True)
class Writing(OutputFiles):
    """The files of an annotated output."""

    settings: Settings
    writer: Writer
    reports: bool = False
    """The last file is a report."""
    reports_text: bool = False
    """The report has each translation as it was written, for a person to rewrite."""
    is_own_text: bool = False
    """The translations are the user's own text, which nobody may rewrite."""
    numbers_records: bool = False
    """A record with no id gets its number as one, so that it says which it is."""
    has_originals: bool = True
    """False for a program's own sentences, which no format has read."""

    @classmethod
    def of(
        cls,
        schema: Schema,
        output: str,
        report_path: str | None,
        settings: Settings,
        input_path: str = "",
    ) -> Self:
        name = settings.output_format or format_named_by(output, schema, input_path)
        writer = writer_for(schema, name, write_options(settings, is_plain=name is not None))
        paths = [output]
        if schema.payload == "graphs" and writer.name != "jamr":  # only JAMR needs spans apart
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
        reports = report_path is not None
        return cls(paths, settings, writer, reports, numbers_records=settings.filters)

    @property
    def _converts(self) -> bool:
        """Whether the writer knows only what all records share, and not their originals."""
        return self.writer.family != self.writer.schema.family or not self.has_originals

    @property
    def _data_file_count(self) -> int:
        """How many of the files are not the report."""
        return len(self.paths) - 1 if self.reports else len(self.paths)

    @property
    def needs_projections(self) -> bool:
        return self.reports or bool(self.settings.verbatim)

    def require_writable(self, more: Sequence[str], inputs: Sequence[str]) -> None:
        require_writable([*self.paths, *more], inputs, self.writer.packs == "folder")

    def open(self, number: int) -> Destination:
        """Open the file with this index among `paths`."""
        if self.writer.packs and number == 0:
            return Packed(self.paths[0], self.writer.pack)
        if self.writer.companion and number < self._data_file_count:
            return Packed(self.paths[number], self.writer.pack_companion)
        return Destination(self.paths[number])

    def can_hold(self, item: Item, placed: Placed) -> bool:
        """JAMR's files cannot hold an empty sentence, nor some layouts a record with a hole."""
        if self.settings.jamr_files and not item.translation.tokens:
            return False
        return self.writer.stands(placed.spans)

    def texts(
        self,
        item: Item,
        placed: Placed,
        projection: Projection | None,
        tally: Counter[str],
        notes: set[str],
    ) -> Texts:
        """What each file gets for a sentence. Only some need the `projection`.

        This adds to the `tally` and the `notes`.
        """
        notes.update(item.record.notes)
        is_written = placed.accepted and self.can_hold(item, placed)
        try:
            record, placement = edited(item, placed, notes)
            if is_written:
                texts = self._rendered(item, record, placement, projection, tally)
            else:
                texts = [self.writer.render_left_out(record)] + [""] * (self._data_file_count - 1)
            if record.annotation.relations:
                self._count_relations(record.annotation, placement, is_written, tally)
            if self.reports and projection:
                entry = self._report_entry(item, record, placement, projection, is_written)
                texts.append(report.dump(entry))
        except InputError as error:
            raise error.at(*item.place) from None
        return texts

    def _count_relations(
        self, annotation: Annotation, placement: Placement, is_written: bool, tally: Counter[str]
    ) -> None:
        relations, removed = annotation.relations, placement.removed
        tally["relations"] += len(relations) - len(removed)
        if is_written:
            lost = annotation.lost(placement.spans, removed)
            unwritable = self.writer.unwritable(relations)
            lost_or_unwritable = annotation.lost(placement.spans, [*removed, *unwritable])
            tally["relations_kept"] += len(relations) - len(lost_or_unwritable)
            tally["relations_unwritable"] += len(lost_or_unwritable) - len(lost)

    def _report_entry(
        self,
        item: Item,
        record: Record,
        placement: Placement,
        projection: Projection,
        is_written: bool,
    ) -> report.ReportEntry:
        name = item.number if item.record.id is None else item.record.id
        labels = self.writer.schema.describe(item.record)
        fields = (
            self.writer.schema.fields(item.record, item.translation, placement.notes)
            if record.questions
            else {}
        )
        questions = {
            asked["label"]: str(asked["question"]) for asked in fields.get("questions", ())
        }
        relations = report.EditedRelations(record.annotation, placement.removed)
        entry = report.entry(
            name, item, labels, projection, self._nesting(item), questions, relations
        )
        entry["written"] = is_written
        refuses = (
            [*self.writer.refuses, "cuts"]
            if item.translation.words.is_parsed
            else self.writer.refuses
        )
        if self.is_own_text or item.parse:
            refuses = [*refuses, "rewriting"]
        if self.reports_text:
            entry["text"] = item.translation.words.written
        if self.is_own_text:
            entry["own_text"] = True
        if refuses:
            entry["refuses"] = refuses
        if self.settings.report_times:
            entry |= report.times(projection)
        return entry

    def _nesting(self, item: Item) -> list[str]:
        """The layers in which a person may put one span inside another."""
        if item.record.annotation.node_count or not keeps_overlaps(
            item.sentence, self.settings.overlaps
        ):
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
        if self._converts:
            fields = (
                self.writer.schema.fields(record, item.translation, placement.notes)
                if record.original
                else None
            )
            spans = _spans_that_fit(record.annotation, placement, self.writer)
            placement = placement._replace(fields=fields, spans=spans, id=record.id)
            if "columns" not in self.writer.holds:
                placement.notes.update(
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
        if record.annotation.is_partial and not self.writer.marks_missing:
            _require_complete(self.writer)
        if self.settings.verbatim:
            places = item.translation.words.token_places()
            links = [(i, places[j]) for i, j in (projection.links if projection else ())]
            placement, count = verbatim(record, placement, self.settings.verbatim_labels, links)
            tally["verbatim"] += count
        text = self.writer.render(record, placement)
        if self.settings.jamr_files:
            return [text, *training.texts(text, placement, item.parse)]
        return [text] * self._data_file_count

    def invalid(self, name: str | int, number: int, error: InputError) -> Texts:
        """What each file gets for a bad record that is skipped."""
        texts = [""] * self._data_file_count
        if self.reports:
            texts.append(report.dump(report.invalid_entry(name, number, error)))
        return texts

    def contents(self, rows: Sequence[Texts], is_first: bool = False) -> list[bytes]:
        """The bytes of some sentences for each file. What is yet to be packed is not compressed."""
        names = ["" if self.writer.packs else self.paths[0], *self.paths[1:]]
        texts = ["".join(of_file) for of_file in zip(*rows)]
        if is_first and texts:
            texts[0] = self.writer.heading + texts[0]
        return [compress(text.encode(), name) for name, text in zip(names, texts)]


def write_options(settings: Settings, is_plain: bool = False) -> WriteOptions:
    return WriteOptions(
        comments=settings.comments,
        translates_names=settings.names == "translation",
        keeps_overlaps=settings.overlaps != "outermost",
        labels=tags.read_names(settings.labels) if settings.labels else (),
        is_plain=is_plain,
    )


def _require_complete(writer: Writer) -> None:
    """Refuse to write missing annotation as none. A file of span groups has no entities to miss."""
    if "" in writer.schema.layers:
        raise InputError(
            f"this record's annotation is marked as missing in places, and {writer.name} would "
            "say that there is no entity there. Complete it, or use --output-format spacy or jsonl"
        )


def _spans_that_fit(
    annotation: Annotation, placement: Placement, writer: Writer
) -> Sequence[Span | None]:
    """Note what the writer cannot hold, and leave out what would come to mean something else."""
    layers = {phrase.layer for phrase in annotation.phrases}
    left_out_layers, losses = {ANCHORS}, []
    if PLAUSIBLE in layers and "answers" not in writer.holds:
        losses.append("cannot tell plausible answers from true ones, so they are left out")
        left_out_layers.add(PLAUSIBLE)
    if annotation.relations and "relations" not in writer.holds:
        losses.append("holds no relations, events or attributes")
    if annotation.pieces and "pieces" not in writer.holds:
        losses.append("holds the pieces of a span as separate spans")
    if layers - {"", PLAUSIBLE, ANCHORS} and "layers" not in writer.holds:
        losses.append("has no layers, so all are written as one")
    if "details" not in writer.holds:
        keys = {key for details in annotation.details for key in details} - {"id"}
        losses += [f'holds no "{key}" of a span' for key in keys]
    for loss in losses:
        placement.notes.add(f"{writer.name} {loss}; --output-format jsonl keeps that")
    return [
        None if phrase.layer in left_out_layers else span
        for phrase, span in zip(annotation.phrases, placement.spans)
    ]
