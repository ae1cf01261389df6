"""Which files a run writes, and what each gets for a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from phraseproj_cp.corpus import report
from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import pharaoh, writer_for
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.record import Placement
from phraseproj_cp.formats.source import compress
from phraseproj_cp.reading.layout import Item
from phraseproj_cp.sentence import Link, Span
from phraseproj_cp.settings import Settings

if TYPE_CHECKING:
    from phraseproj_cp.projection.projection import Projection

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
        writer = writer_for(reader, settings.output_format)
        paths = [output] if report_path is None else [output, report_path]
        converts = type(writer) not in type(reader).__mro__ or not own_records
        return cls(paths, settings, reader, writer, report_path is not None, converts)

    def texts(
        self, item: Item, spans: Sequence[Span | None], accepted: bool, why: "Projection | None"
    ) -> Texts:
        assert self.writer
        settings, record = self.settings, item.record
        name = item.number if record.id is None else record.id
        if accepted:
            # Where sentences may go missing, each says which one it is.
            named = settings.may_leave_out if record.id is None else self.converts
            fields = self.reader.fields(record) if self.converts and record.rest else None
            placement = Placement(item.translation, spans, name if named else None, fields)
            texts = [self.writer.render(record, placement)]
        else:
            texts = [self.writer.render_left_out(record)]
        if self.reports and why:
            labels = self.reader.describe(record)
            entry = report.entry(name, item.number, item.sentence, labels, why)
            texts.append(report.dump(entry | report.times(why) if settings.report_times else entry))
        return texts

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
        return [compress("".join(own).encode(), path) for path, own in zip(self.paths, zip(*rows))]
