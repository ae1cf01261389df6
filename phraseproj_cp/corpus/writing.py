"""Which files a run writes, and what each gets for a sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from phraseproj_cp.corpus import report
from phraseproj_cp.corpus.editing import edited
from phraseproj_cp.corpus.verbatim import verbatim
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.data.sentence import Link, Span
from phraseproj_cp.formats import pharaoh, writer_for
from phraseproj_cp.formats.amr import training
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.files.destination import Destination, Packed, is_stream, require_writable
from phraseproj_cp.formats.files.source import compress
from phraseproj_cp.formats.record import ANCHORS, PLAUSIBLE, Placement, Record
from phraseproj_cp.pairing.records import Item
from phraseproj_cp.projection.projection import Placed, Projection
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

    @classmethod
    def of(
        cls,
        reader: Format,
        output: str,
        report_path: str | None,
        settings: Settings,
        own_records: bool = True,
    ) -> Self:
        writer, paths = writer_for(reader, settings.output_format, output), [output]
        if settings.jamr_files:
            if writer.name != "jamr" or is_stream(output):
                raise InputError("--jamr-files needs AMR, written to a file in the format jamr")
            paths += [output + suffix for suffix in training.SUFFIXES]
        if writer.companion and is_stream(output):
            log.info(f"with -o FILE, the {writer.companion} file of {writer.name} is written too")
        elif writer.companion:
            paths.append(output + writer.companion)
        paths += [] if report_path is None else [report_path]
        converts = _family(writer) is not _family(reader) or not own_records
        return cls(paths, settings, reader, writer, report_path is not None, converts)

    @property
    def _packs(self) -> str | None:
        return self.writer.packs if self.writer else None

    def require_writable(self, more: Sequence[str], inputs: Sequence[str]) -> None:
        require_writable([*self.paths, *more], inputs, self._packs == "folder")

    def open(self, number: int) -> Destination:
        if self.writer and self._packs and not number:
            return Packed(self.paths[0], self.writer.pack)
        if self.writer and self.writer.companion and number < len(self.paths) - self.reports:
            return Packed(self.paths[number], self.writer.pack_companion)
        return Destination(self.paths[number])

    def can_hold(self, item: Item, placed: Placed) -> bool:
        """JAMR's files cannot hold an empty sentence, nor some layouts a record with a hole."""
        assert self.writer
        said = bool(item.translation.tokens) or not self.settings.jamr_files
        return said and self.writer.stands(item.record, placed.spans)

    def texts(
        self, item: Item, placed: Placed, why: Projection | None, tally: Counter[str]
    ) -> Texts:
        assert self.writer
        name = item.number if item.record.id is None else item.record.id
        record, placement = edited(item, placed)
        if written := placed.accepted and self.can_hold(item, placed):
            texts = self._rendered(item, record, placement, tally)
        else:
            texts = [self.writer.render_left_out(record)]
            texts += [""] * (len(self.paths) - self.reports - 1)
        if record.relations:
            total = len(record.relations) - len(record.removed)
            lost = len(record.lost(placement.spans)) - len(record.removed)
            gone = len(record.lost(placement.spans, self.writer.unwritable(record)))
            kept = (len(record.relations) - gone) * written
            tally.update(relations=total, relations_kept=kept)
            tally["relations_unwritable"] += (total - lost) * written - kept
        if self.reports and why:
            labels = self.reader.describe(item.record)
            fields = self.reader.fields(item.record, item.translation) if record.questions else {}
            asked = {own["label"]: str(own["question"]) for own in fields.get("questions", ())}
            entry = report.entry(name, item, labels, why, record, self._nesting(item), asked)
            entry["written"] = written
            if refuses := [*self.writer.refuses, *["cuts"] * item.translation.parsed]:
                entry["refuses"] = refuses
            texts.append(
                report.dump(entry | (report.times(why) if self.settings.report_times else {}))
            )
        return texts

    def _nesting(self, item: Item) -> list[str]:
        """The layers in which a person may put one span inside another."""
        assert self.writer
        keeps = item.sentence._keeps_overlaps(self.settings.overlaps) and not item.record.nodes
        layers = {phrase.layer for phrase in item.record.phrases} or {""} if keeps else ()
        return sorted(filter(self.writer.nests, layers))

    def _rendered(
        self, item: Item, record: Record, placement: Placement, tally: Counter[str]
    ) -> list[str]:
        assert self.writer
        if self.converts:
            fields = self.reader.fields(record, item.translation) if record.rest else None
            placement = placement._replace(
                fields=fields, spans=_held(record, placement.spans, self.writer)
            )
        # Where sentences may go missing, each says which one it is.
        if self.settings.may_leave_out if record.id is None else self.converts:
            placement = placement._replace(id=item.number if record.id is None else record.id)
        if self.settings.verbatim:
            placement, count = verbatim(record, placement, self.settings.verbatim_labels)
            tally["verbatim"] += count
        text = self.writer.render(record, placement)
        if self.settings.jamr_files:
            return [text, *training.texts(text, placement, item.parse, record.notes)]
        return [text] * (len(self.paths) - self.reports)

    def links(self, item: Item, links: Sequence[Link]) -> Texts:
        texts = [pharaoh.render(links)]
        if len(self.paths) > 1:
            sides = item.sentence.tokens, item.sentence.translation
            words = (" ".join("_".join(token.split()) or "_" for token in side) for side in sides)
            texts.append(f"{' ||| '.join(words)}\n")
        return texts

    def invalid(self, name: str | int, number: int, error: InputError) -> Texts:
        if not self.writer:
            return ["\n"] * len(self.paths)
        entries = [report.dump(report.invalid_entry(name, number, error))] * self.reports
        return [""] * (len(self.paths) - self.reports) + entries

    def pieces(self, rows: Sequence[Texts]) -> list[bytes]:
        """What is yet to be packed is not compressed."""
        names = ["" if self._packs else self.paths[0], *self.paths[1:]]
        return [compress("".join(own).encode(), name) for name, own in zip(names, zip(*rows))]


def _family(form: Format) -> type:
    """Formats of one family, such as JSON Lines and Parquet, can write each other's records."""
    kinds = type(form).__mro__
    return kinds[kinds.index(Format) - 1]


def _held(record: Record, spans: Sequence[Span | None], writer: Format) -> Sequence[Span | None]:
    """Note what the writer cannot hold, and leave out what would come to mean something else."""
    holds, losses = writer.holds, []
    spans = [None if p.layer == ANCHORS else span for p, span in zip(record.phrases, spans)]
    if "answers" not in holds and any(phrase.layer == PLAUSIBLE for phrase in record.phrases):
        losses.append("cannot tell plausible answers from true ones, so they are left out")
        spans = [None if p.layer == PLAUSIBLE else span for p, span in zip(record.phrases, spans)]
    if record.relations and "relations" not in holds:
        losses.append("holds no relations, events or attributes")
    if record.pieces and "pieces" not in holds:
        losses.append("holds the pieces of a span as separate spans")
    if "layers" not in holds and any(
        p.layer not in ("", PLAUSIBLE, ANCHORS) for p in record.phrases
    ):
        losses.append("has no layers, so all are written as one")
    if "details" not in holds:
        keys = {key for own in record.details for key in own} - {"id"}
        losses += [f'holds no "{key}" of a span' for key in keys]
        if record.partial:
            losses.append("cannot mark a token's annotation as missing, so it looks like O")
    record.notes.update(
        f"{writer.name} {loss}; --output-format jsonl keeps that" for loss in losses
    )
    return spans
