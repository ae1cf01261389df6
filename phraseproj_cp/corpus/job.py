"""The work on one chunk, from raw records to bytes. Workers and the cluster run the same code."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.corpus.writing import Placed, Texts, Writing
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.doubts import causes, mismatch
from phraseproj_cp.pairing.chunks import Chunk
from phraseproj_cp.pairing.files import Item, Pairing
from phraseproj_cp.pairing.given import NO_LINKS

if TYPE_CHECKING:
    from phraseproj_cp.align.counts import Counts
    from phraseproj_cp.projection.outcome import Outcome
    from phraseproj_cp.projector import Projector


class Result(NamedTuple):
    pieces: list[bytes]
    """For each output file."""
    tally: Counter[str]
    warnings: dict[str, str]
    notes: set[str]
    doubted: causes.Runs
    share_read: float | None
    counts: "Counts | None"
    """What a block has taught, if the lexicon is to be saved."""


@dataclass(frozen=True)
class Job:
    """The kernels are imported where it runs, so that a process that only reads is small."""

    pairing: Pairing
    writing: Writing
    fitted: "Projector | None"

    @cached_property
    def projector(self) -> "Projector":
        from phraseproj_cp.projector import Projector

        return self.fitted or Projector(self.pairing.settings)

    def run(self, chunk: Chunk, deadline: float = math.inf) -> Result:
        """`deadline` is when the whole run's time is up, by `time.time`."""
        from phraseproj_cp.learning.blocks import Run

        items, skipped = self.pairing.items(chunk)
        sentences, settings = [item.sentence for item in items], self.pairing.settings
        projector, seen, counts = self.projector, chunk.cosines or {}, None
        if chunk.is_block:
            projector, seen, counts = projector._adapted(sentences, Run(settings, 1, deadline))
        tally = Counter(sentences=len(chunk.rows), invalid=len(skipped))
        doubted: dict[int, str] = {}
        gauged = bool(projector._fitted and projector._fitted.model.gauge and self.writing.writer)
        if self.writing.writer:
            if not self.fitted and (bare := [i for i in items if i.sentence.links is None]):
                raise InputError(NO_LINKS, self.pairing.inputs.annotated, bare[0].line)
            rows: list[Texts] = []
            for outcome in projector._outcomes(sentences, seen, deadline):
                own = items[len(rows) : len(rows) + len(outcome.batch)]
                rows += self._rows(own, outcome, tally)
                for k in (outcome.is_translation < 0.5).nonzero()[0].tolist():
                    kind = "unrelated" if any(own[k].sentence.translation) else "empty"
                    doubted[own[k].number] = "untranslated" if outcome.untranslated[k] else kind
        else:
            links = list(projector._links(sentences, seen))
            rows = list(map(self.writing.links, items, links))
            tally["links"] = sum(map(len, links))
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
        return Result(
            self.writing.pieces(rows), tally, warnings, notes, runs, chunk.share_read,
            counts if settings.save_lexicon else None,
        )  # fmt: skip

    def _rows(self, items: Sequence[Item], outcome: "Outcome", tally: Counter[str]) -> list[Texts]:
        from phraseproj_cp.projection.explanation import additions, explain
        from phraseproj_cp.projection.tally import count
        from phraseproj_cp.solvers.batch import as_spans

        if self.writing.needs_tokens:
            outcome.accepted &= [bool(item.translation.tokens) for item in items]
        spans, known = as_spans(outcome.spans), outcome.posed.corrected.known
        rows, nodes = [], 0
        for item, first, accepted, added, why in zip(
            items,
            outcome.batch.first_phrase.tolist(),
            outcome.accepted.tolist(),
            additions(outcome),
            explain(outcome) if self.writing.reports else repeat(None),
        ):
            record = item.record
            own = slice(first, first + len(record.phrases))
            exact = known[own].nonzero()[0].tolist() if item.sentence._context.correction else ()
            try:
                rows.append(
                    self.writing.texts(item, Placed(accepted, spans[own], added, exact), why)
                )
            except InputError as error:
                raise error.at(self.pairing.inputs.annotated, item.line) from None
            nodes += record.nodes
            if record.relations:
                assert self.writing.writer
                lost = len(record.lost(spans[own]))
                gone = len(record.lost(spans[own], self.writing.writer.unwritable(record)))
                tally["relations"] += len(record.relations)
                tally["relations_kept"] += (len(record.relations) - gone) * accepted
                tally["relations_unwritable"] += (gone - lost) * accepted
        tally.update(count(outcome), graph_nodes=nodes)
        return rows
