"""Which files a run writes, and what each gets for a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from phraseproj_cp.corpus import report
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Link, Phrase, Span
from phraseproj_cp.formats import pharaoh, writer_for
from phraseproj_cp.formats.amr import training
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.destination import Destination, Packed, is_stream, require_writable
from phraseproj_cp.formats.record import PLAUSIBLE, Placement, Record
from phraseproj_cp.formats.source import compress
from phraseproj_cp.pairing.cuts import closed
from phraseproj_cp.pairing.records import Item
from phraseproj_cp.projection.projection import Added, Projection
from phraseproj_cp.settings import Settings

Texts = Sequence[str]  # of one sentence, for each file


class Placed(NamedTuple):
    """As much of a `Projection` as the output needs."""

    accepted: bool
    spans: Sequence[Span | None]
    added: Sequence[Added]
    corrected: Sequence[int]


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
        paths += [] if report_path is None else [report_path]
        converts = _family(writer) is not _family(reader) or not own_records
        return cls(paths, settings, reader, writer, report_path is not None, converts)

    @property
    def needs_tokens(self) -> bool:
        """JAMR's files cannot hold an empty sentence."""
        return self.settings.jamr_files

    @property
    def _packs(self) -> str | None:
        return self.writer.packs if self.writer else None

    def require_writable(self, more: Sequence[str], inputs: Sequence[str]) -> None:
        require_writable([*self.paths, *more], inputs, self._packs == "folder")

    def open(self, number: int) -> Destination:
        if self.writer and self._packs and not number:
            return Packed(self.paths[0], self.writer.pack)
        return Destination(self.paths[number])

    def texts(self, item: Item, placed: Placed, why: Projection | None) -> Texts:
        assert self.writer
        settings, record = self.settings, item.record
        name = item.number if record.id is None else record.id
        if placed.accepted and (item.translation.tokens or not self.needs_tokens):
            texts = self._rendered(item, placed, name)
        else:
            texts = [self.writer.render_left_out(record)]
            texts += [""] * (len(self.paths) - self.reports - 1)
        if self.reports and why:
            entry = report.entry(name, item, self.reader.describe(record), why)
            texts.append(report.dump(entry | report.times(why) if settings.report_times else entry))
        return texts

    def _rendered(self, item: Item, placed: Placed, name: str | int) -> list[str]:
        assert self.writer
        record, (_, spans, added, exact), fields = item.record, placed, None
        if self.converts:
            fields = self.reader.fields(record, item.translation) if record.rest else None
            spans = _held(record, spans, self.writer)
        if added:
            exact = [*exact, *range(len(spans), len(spans) + len(added))]
            spans = [*spans, *[more.span for more in added]]
            record = record.extended([Phrase(0, 0, a.label, a.nodes, layer=a.layer) for a in added])
        # Where sentences may go missing, each says which one it is.
        named = self.settings.may_leave_out if record.id is None else self.converts
        translation, spans = closed(item.translation, spans)
        placement = Placement(
            translation, spans, name if named else None, fields, exact, item.number
        )
        text = self.writer.render(record, placement)
        if not self.settings.jamr_files:
            return [text]
        return [text, *training.texts(text, placement, item.parse, record.notes)]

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
    if "answers" not in holds and any(phrase.layer == PLAUSIBLE for phrase in record.phrases):
        losses.append("cannot tell plausible answers from true ones, so they are left out")
        spans = [None if p.layer == PLAUSIBLE else span for p, span in zip(record.phrases, spans)]
    if record.relations and "relations" not in holds:
        losses.append("holds no relations, events or attributes")
    if record.pieces and "pieces" not in holds:
        losses.append("holds the pieces of a span as separate spans")
    if "layers" not in holds and any(p.layer not in ("", PLAUSIBLE) for p in record.phrases):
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
