"""The work on one chunk, from raw records to bytes. Workers and the cluster run the same code."""

import gc
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.aligners.symmetrize import hard_links
from phraseproj_cp.corpus import mismatch, report
from phraseproj_cp.corpus.reading import Chunk, Item, Layout
from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import pharaoh
from phraseproj_cp.formats.base import Format, Projected
from phraseproj_cp.formats.source import compress
from phraseproj_cp.projection import Projection
from phraseproj_cp.projector import Projector, similarities

if TYPE_CHECKING:
    from phraseproj_cp.aligners.hmm import Matrix
    from phraseproj_cp.scoring.model import SpanModel


def collect_garbage_rarely() -> None:
    """For processes of our own: a chunk makes many short-lived objects, and hardly any cycles."""
    gc.set_threshold(100_000)


class Result(NamedTuple):
    pieces: list[bytes]
    """For each output file."""
    tally: Counter[str]
    warnings: dict[str, str]
    share_read: float | None


@dataclass(frozen=True)
class Job:
    layout: Layout
    model: "SpanModel | None"
    writer: Format | None
    """None to write links and tokens, where otherwise annotation and a report are written."""
    outputs: Sequence[str]

    @cached_property
    def projector(self) -> Projector:
        return Projector(self.layout.settings, self.model)

    def run(self, chunk: Chunk, budget: float = math.inf) -> Result:
        """`budget` is what is left of the whole run's time."""
        deadline = perf_counter() + budget
        items = self.layout.items(chunk)
        sentences = [item.sentence for item in items if isinstance(item, Item)]
        if len(sentences) == len(items):
            warnings = mismatch.suspicions(sentences, chunk.first)
        else:
            warnings = self.layout.diagnose(chunk)
        cosines = iter(
            chunk.similarities or similarities(sentences, self.layout.settings, self.model)
        )
        tally: Counter[str] = Counter(sentences=len(items))
        texts = []
        for number, item in enumerate(items, chunk.first):
            if isinstance(item, InputError):
                tally["invalid"] += 1
                warnings.setdefault("invalid", f"the first bad record skipped: {item}")
                skipped = report.dump(report.invalid_entry(number, item))
                texts.append((b"", skipped) if self.writer else (b"\n", b"\n"))
            elif self.writer is None:
                texts.append(self._align(item, next(cosines), tally))
            else:
                try:
                    left = deadline - perf_counter()
                    projection = self.projector.project(item.sentence, next(cosines), left)
                    texts.append(self._write(self.writer, number, item, projection))
                except InputError as error:
                    line, _ = chunk.rows[number - chunk.first][0]
                    raise error.at(self.layout.inputs.annotated, line) from None
                _count(projection, tally)
        pieces = [compress(b"".join(t), path) for path, t in zip(self.outputs, zip(*texts))]
        return Result(pieces, tally, warnings, chunk.share_read)

    def _write(
        self, writer: Format, number: int, item: Item, projection: Projection
    ) -> tuple[bytes, bytes]:
        settings = self.layout.settings
        annotated, sentence, text = item.annotated, item.sentence, item.text
        name = number if annotated.id is None else annotated.id
        if projection.accepted:
            # Where sentences may go missing, each that is written says which one it is.
            lossy = (
                settings.on_infeasible == "skip" or settings.min_coverage or settings.skip_invalid
            )
            named = lossy if annotated.id is None else writer is not self.layout.annotated
            projected = Projected(
                sentence.translation, text, projection.spans, name if named else None
            )
            output = writer.render(annotated, projected)
        else:
            output = writer.render_left_out(annotated)
        if len(self.outputs) == 1:
            return output.encode(), b""
        labels = self.layout.annotated.describe(annotated)
        record = report.entry(name, number, sentence, labels, projection, settings.report_times)
        return output.encode(), report.dump(record)

    def _align(
        self, item: Item, cosines: "Matrix | None", tally: Counter[str]
    ) -> tuple[bytes, bytes]:
        sentence = item.sentence._replace(links=None, more_links=())
        links = []
        if sentence.tokens and sentence.translation:
            alignment = self.projector.read(sentence, cosines).alignment
            links = hard_links(alignment, self.layout.settings.symmetrize)
        tally["links"] += len(links)
        sides = (sentence.tokens, sentence.translation)
        words = (" ".join("_".join(token.split()) or "_" for token in side) for side in sides)
        return pharaoh.render(links).encode(), f"{' ||| '.join(words)}\n".encode()


def _count(projection: Projection, tally: Counter[str]) -> None:
    phrases = len(projection.spans)
    missing = projection.spans.count(None)
    tally[projection.status] += 1
    tally["phrases"] += phrases
    if projection.accepted:
        tally["written"] += 1
        tally["projected"] += phrases - missing
        tally["links_kept"] += projection.links_kept
        tally["links_dropped"] += len(projection.dropped_links)
        if projection.proposed_links:
            tally["links_proposed"] += len(projection.proposed_links)
        if projection.merged:
            tally["merged"] += sum(map(len, projection.merged))
        if missing:
            tally["with_holes"] += 1
    if "nested" in projection.reasons:
        tally["nested"] += projection.reasons.count("nested")
    if projection.clock_fired:
        tally["clock_fired"] += 1
