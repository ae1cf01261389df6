"""The work on one chunk, from raw records to bytes. Workers and the cluster run the same code."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, repeat
from time import perf_counter, time
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.corpus.writing import Texts, Writing
from phraseproj_cp.errors import InputError
from phraseproj_cp.reading import mismatch
from phraseproj_cp.reading.chunks import Chunk
from phraseproj_cp.reading.given import NO_LINKS
from phraseproj_cp.reading.layout import Item, Layout

if TYPE_CHECKING:
    from phraseproj_cp.model.evidence import Cosines
    from phraseproj_cp.projector import Projector


class Result(NamedTuple):
    pieces: list[bytes]
    """For each output file."""
    tally: Counter[str]
    warnings: dict[str, str]
    notes: set[str]
    share_read: float | None


@dataclass(frozen=True)
class Job:
    """The kernels are imported where it runs, so that a process that only reads is small."""

    layout: Layout
    writing: Writing
    fitted: "Projector | None"

    @cached_property
    def projector(self) -> "Projector":
        from phraseproj_cp.projector import Projector

        return self.fitted or Projector(self.layout.settings)

    def run(self, chunk: Chunk, deadline: float = math.inf) -> Result:
        """`deadline` is when the whole run's time is up, by `time.time`."""
        items, skipped = self.layout.items(chunk)
        sentences = [item.sentence for item in items]
        tally = Counter(sentences=len(chunk.rows), invalid=len(skipped))
        if self.writing.writer:
            rows = self._project(items, chunk.cosines, deadline - time() + perf_counter(), tally)
        else:
            links = list(self.projector._links(sentences, chunk.cosines))
            rows = list(map(self.writing.links, items, links))
            tally["links"] = sum(map(len, links))
        if skipped:
            warnings = self.layout.diagnose(chunk)
            warnings["invalid"] = f"the first bad record skipped: {skipped[min(skipped)][1]}"
        else:
            warnings = mismatch.suspicions(sentences, chunk.first)
        for number, (name, error) in skipped.items():
            rows.insert(number - chunk.first, self.writing.invalid(name, number, error))
        notes = {note for item in items for note in item.record.notes}
        return Result(self.writing.pieces(rows), tally, warnings, notes, chunk.share_read)

    def _project(
        self, items: Sequence[Item], cosines: "Cosines | None", deadline: float, tally: Counter[str]
    ) -> list[Texts]:
        from phraseproj_cp.projection.explanation import explain
        from phraseproj_cp.projection.tally import count
        from phraseproj_cp.solvers.batch import as_spans

        if not self.fitted and (bare := [i for i in items if i.sentence.links is None]):
            raise InputError(NO_LINKS, self.layout.inputs.annotated, bare[0].line)
        rows: list[Texts] = []
        try:
            for outcome in self.projector._outcomes([i.sentence for i in items], cosines, deadline):
                spans = as_spans(outcome.spans)
                for (first, end), accepted, why in zip(
                    pairwise(outcome.batch.first_phrase.tolist()),
                    outcome.accepted.tolist(),
                    explain(outcome) if self.writing.reports else repeat(None),
                ):
                    rows.append(
                        self.writing.texts(items[len(rows)], spans[first:end], accepted, why)
                    )
                tally.update(count(outcome))
        except InputError as error:
            raise error.at(self.layout.inputs.annotated, items[len(rows)].line) from None
        return rows
