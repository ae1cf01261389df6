"""The work on one chunk, from raw records to bytes. Workers and the cluster run the same code."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from phraseproj_cp.corpus.writing import Texts, Writing
from phraseproj_cp.data.chunks import Chunk
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import NO_LINKS
from phraseproj_cp.doubts import causes, mismatch
from phraseproj_cp.driver import Driver
from phraseproj_cp.pairing.files import Pairing
from phraseproj_cp.pairing.records import Item

if TYPE_CHECKING:
    from phraseproj_cp.align.counts import Counts
    from phraseproj_cp.projection.outcome import Outcome


class Result(NamedTuple):
    pieces: list[bytes]
    """For each output file."""
    tally: Counter[str]
    warnings: dict[str, str]
    notes: set[str]
    doubted: causes.Runs
    share_read: float | None
    counts: "Counts | None"
    """What a block has taught, if that is to be kept."""


@dataclass(frozen=True)
class Job:
    pairing: Pairing
    writing: Writing
    driver: Driver
    keeps_counts: bool

    def run(self, chunk: Chunk, deadline: float = math.inf) -> Result:
        """`deadline` is when the whole run's time is up, by `time.time`."""
        from phraseproj_cp.align.counts import merged

        items, skipped = self.pairing.items(chunk, self.driver.corrections)
        sentences, counts, gauged = [item.sentence for item in items], None, False
        if not self.driver.fitted and (bare := [i for i in items if i.sentence.links is None]):
            raise InputError(NO_LINKS, self.pairing.inputs.annotated, bare[0].line)
        tally = Counter(sentences=len(chunk.rows), invalid=len(skipped))
        doubted: dict[int, str] = {}
        rows: list[Texts] = []
        for part in self.driver.parts(chunk, sentences, deadline):
            counts = merged(counts, part.counts) if self.keeps_counts else None
            if not self.writing.writer:
                links = [*part.links()]
                rows += map(self.writing.links, items[len(rows) :], links)
                tally["links"] += sum(map(len, links))
                continue
            gauged = bool(part.projecting.gauge)
            for outcome in part.outcomes(deadline):
                own = items[len(rows) : len(rows) + len(outcome.batch)]
                rows += self._rows(own, outcome, tally)
                for k in (outcome.is_translation < 0.5).nonzero()[0].tolist():
                    kind = "unrelated" if any(own[k].sentence.translation) else "empty"
                    doubted[own[k].number] = "untranslated" if outcome.untranslated[k] else kind
        if skipped:
            warnings = self.pairing.diagnose(chunk)
            warnings["invalid"] = f"the first bad record skipped: {skipped[min(skipped)][1]}"
        else:
            warnings = mismatch.suspicions(sentences, chunk.first, not gauged)
        for number, (name, error) in skipped.items():
            rows.insert(number - chunk.first, self.writing.invalid(name, number, error))
        notes = {note for item in items for note in item.record.notes}
        tally.update(doubted.values())
        runs = causes.runs(doubted, {item.number: item.sentence for item in items if doubted})
        pieces = self.writing.pieces(rows)
        return Result(pieces, tally, warnings, notes, runs, chunk.share_read, counts)

    def _rows(self, items: Sequence[Item], outcome: "Outcome", tally: Counter[str]) -> list[Texts]:
        from phraseproj_cp.projection.explanation import explain, placements
        from phraseproj_cp.projection.tally import count

        writing, rows = self.writing, []
        placed = [*placements(outcome)]
        held = [*map(writing.can_hold, items, placed)]
        tally["not_held"] += int((outcome.accepted & ~np.array(held)).sum())
        outcome.accepted &= held
        for item, own, why in zip(
            items, placed, explain(outcome) if writing.reports else repeat(None)
        ):
            try:
                rows.append(writing.texts(item, own, why, tally))
            except InputError as error:
                raise error.at(self.pairing.inputs.annotated, item.line) from None
        tally.update(count(outcome), graph_nodes=sum([item.record.nodes for item in items]))
        return rows
