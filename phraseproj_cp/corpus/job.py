"""The work on one chunk, from raw records to bytes. Workers and the cluster run the same code."""

import atexit
import gc
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.aligners.symmetrize import hard_links
from phraseproj_cp.corpus import mismatch, report
from phraseproj_cp.corpus.chunks import Chunk
from phraseproj_cp.corpus.reading import Item, Layout
from phraseproj_cp.corpus.summary import count
from phraseproj_cp.errors import InputError
from phraseproj_cp.explanation import explain
from phraseproj_cp.formats import pharaoh
from phraseproj_cp.formats.base import Format, Projected
from phraseproj_cp.formats.source import compress
from phraseproj_cp.outcome import Outcome
from phraseproj_cp.projector import Projector, similarities
from phraseproj_cp.sentence import Sentence

if TYPE_CHECKING:
    from phraseproj_cp.aligners.hmm import Matrix
    from phraseproj_cp.scoring.model import SpanModel

Cosines = Sequence["Matrix | None"]
Texts = tuple[bytes, bytes]  # of one sentence, for the first and the second output

_BATCH_PAIRS = 12_000


def collect_garbage_rarely() -> None:
    """For processes of our own: a chunk makes many short-lived objects, and hardly any cycles."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or the last collections walk every library that was imported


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
        items, skipped = self.layout.items(chunk)
        sentences = [item.sentence for item in items]
        cosines = chunk.similarities or similarities(sentences, self.layout.settings, self.model)
        if self.writer:
            texts, tally = self._project(self.writer, items, cosines, deadline)
        else:
            texts, tally = self._align(sentences, cosines)
        tally.update(sentences=len(chunk.rows), invalid=len(skipped))
        if skipped:
            warnings = self.layout.diagnose(chunk)
            warnings["invalid"] = f"the first bad record skipped: {skipped[min(skipped)]}"
        else:
            warnings = mismatch.suspicions(sentences, chunk.first)
        for number, error in skipped.items():
            entry = report.dump(report.invalid_entry(number, error))
            texts.insert(number - chunk.first, (b"", entry) if self.writer else (b"\n", b"\n"))
        pieces = [compress(b"".join(t), path) for path, t in zip(self.outputs, zip(*texts))]
        return Result(pieces, tally, warnings, chunk.share_read)

    def _project(
        self, writer: Format, items: Sequence[Item], cosines: Cosines, deadline: float
    ) -> tuple[list[Texts], Counter[str]]:
        """Each step runs on a whole batch, which keeps its code in the processor's cache."""
        look, project = self.projector.look, self.projector.project
        texts = []
        tally: Counter[str] = Counter()
        for batch in _batches(items):
            looks, outcomes = [], []
            try:
                for item, similarity in zip(items[batch], cosines[batch]):
                    looks.append(look(item.sentence, similarity))
                for item, seen in zip(items[batch], looks):
                    outcomes.append(project(item.sentence, seen, deadline))
                for item, outcome in zip(items[batch], outcomes):
                    texts.append(self._write(writer, item, outcome))
            except InputError as error:
                raise error.at(self.layout.inputs.annotated, item.line) from None
            tally.update(count(outcomes))
        return texts, tally

    def _write(self, writer: Format, item: Item, outcome: Outcome) -> Texts:
        settings = self.layout.settings
        annotated, sentence = item.annotated, item.sentence
        name = item.number if annotated.id is None else annotated.id
        if outcome.accepted:
            if annotated.id is None:  # where sentences may go missing, each says which one it is
                skips = settings.on_infeasible == "skip" or settings.skip_invalid
                named = skips or settings.min_coverage > 0
            else:
                named = writer is not self.layout.annotated
            projected = Projected(
                sentence.translation, item.text, outcome.spans, name if named else None
            )
            output = writer.render(annotated, projected)
        else:
            output = writer.render_left_out(annotated)
        if len(self.outputs) == 1:
            return output.encode(), b""
        labels = self.layout.annotated.describe(annotated)
        record = report.entry(
            name, item.number, sentence, labels, explain(outcome), settings.report_times
        )
        return output.encode(), report.dump(record)

    def _align(
        self, sentences: Sequence[Sentence], cosines: Cosines
    ) -> tuple[list[Texts], Counter[str]]:
        texts = []
        tally: Counter[str] = Counter()
        for (tokens, _, translation, _, _), similarity in zip(sentences, cosines):
            links = []
            if tokens and translation:
                reading = self.projector.read(Sentence(tokens, (), translation), similarity)
                links = hard_links(reading.alignment, self.layout.settings.symmetrize)
            tally["links"] += len(links)
            words = (
                " ".join("_".join(token.split()) or "_" for token in side)
                for side in (tokens, translation)
            )
            texts.append((pharaoh.render(links).encode(), f"{' ||| '.join(words)}\n".encode()))
        return texts, tally


def _batches(items: Sequence[Item]) -> Iterator[slice]:
    """A batch's matrices are all in memory at once, so it is bounded by its token pairs."""
    start = pairs = 0
    for stop, item in enumerate(items, 1):
        pairs += len(item.sentence.tokens) * len(item.sentence.translation)
        if pairs > _BATCH_PAIRS or stop == len(items):
            yield slice(start, stop)
            start, pairs = stop, 0
