"""The last stage, in a worker: a chunk and the model become the bytes of the outputs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.chunks import CHUNK_SENTENCES, Chunk
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.kernels.arrays import slices_within
from phraseproj_cp.core.sentence import NO_LINKS, Link, Sentence
from phraseproj_cp.corpus import causes
from phraseproj_cp.corpus.files import Pairing, Parsed
from phraseproj_cp.corpus.records import Item
from phraseproj_cp.model.align.counts import Counts, add_counts
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.learning.block import MAX_CELLS, CosinesByPair, estimated_cells, pair_of
from phraseproj_cp.model.learning.corpus import Learner
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.output.writing import Texts, Writing
from phraseproj_cp.pipeline.prepare import Shelf
from phraseproj_cp.pipeline.projection import tally
from phraseproj_cp.pipeline.projection.batches import BatchProjector
from phraseproj_cp.pipeline.projection.explanation import explain, placements
from phraseproj_cp.pipeline.projection.outcome import Outcome


class Stretch(NamedTuple):
    """Consecutive sentences of a chunk, and the projector that they share."""

    projector: BatchProjector
    sentences: Sequence[Sentence]
    cosines: Cosines
    counts: Counts | None = None
    """What a later block's sentences have taught, beyond the first block's counts."""

    def outcomes(self, deadline: float = math.inf) -> list[Outcome]:
        return self.projector.outcomes(self.sentences, self.cosines, deadline)

    def links(self) -> Iterator[list[Link]]:
        return self.projector.links(self.sentences, self.cosines)


def parts_of(
    model: CorpusModel, chunk: Chunk, sentences: Sequence[Sentence], deadline: float = math.inf
) -> Iterator[Stretch]:
    """A chunk is one part. A later block is learned from first, in parts of bounded size."""
    learner = Learner(model.settings, deadline=deadline)
    sentences = learner.with_unaligned_nodes(sentences)
    if not (chunk.is_block and model.fitted):
        cosines = _cosines(model, learner, sentences, chunk.cosines or {})
        yield Stretch(model.base_projector, sentences, cosines)
        return
    for part in slices_within([estimated_cells(sentence) for sentence in sentences], MAX_CELLS):
        learned, known_cosines = learner.from_later_block(model.fitted, sentences[part])
        cosines = _cosines(model, learner, sentences[part], known_cosines)
        yield Stretch(
            BatchProjector(model.settings, learned.model), sentences[part], cosines, learned.counts
        )


def _cosines(
    model: CorpusModel, learner: Learner, sentences: Sequence[Sentence], known: CosinesByPair
) -> Cosines:
    """Each sentence's cosines. The encoder sees the pairs that learning has not dealt with."""
    encoder = model.fitted and model.fitted.model.encoder
    if not encoder:
        return [None] * len(sentences)
    pairs = [pair_of(sentence) for sentence in sentences]
    new = {pair: sentence for pair, sentence in zip(pairs, sentences) if pair not in known}
    known = known | dict(zip(new, learner.encode(list(new.values()), encoder)))
    return [known[pair] for pair in pairs]


@dataclass
class Result:
    """What one chunk adds to a run."""

    contents: list[bytes] = field(default_factory=list)
    """For each output file."""
    tally: Counter[str] = field(default_factory=Counter)
    warnings: dict[str, str] = field(default_factory=dict)
    """By kind. A run shows the first of each kind."""
    notes: set[str] = field(default_factory=set)
    doubted: causes.Streaks = field(default_factory=dict)
    share_read: float | None = None
    counts: Counts | None = None
    """What a later block has taught, if that is to be kept."""


@dataclass(frozen=True)
class Project:
    """The stage."""

    pairing: Pairing
    writing: Writing
    model: CorpusModel
    keeps_counts: bool
    deadline: float = math.inf
    """When the whole run's time is up, by `time.time`."""

    def __call__(self, chunk: Chunk, shelf: Shelf) -> Result:
        parsed = self._parsed(chunk, shelf)
        items = [item.corrected(self.model.corrections) for item in parsed.items]
        sentences = [item.sentence for item in items]
        if not self.model.fitted:
            self._require_links(items)
        if not self.model.settings.believes_files:
            self.pairing.require_sound_links(chunk, parsed)
        result = Result(share_read=chunk.share_read)
        result.tally.update(sentences=len(chunk.rows), invalid=len(parsed.skipped))
        rows: list[Texts] = []
        doubted: dict[int, str] = {}
        for part in parts_of(self.model, chunk, sentences, self.deadline):
            if self.keeps_counts:
                result.counts = add_counts(result.counts, part.counts)
            if not self.writing.writer:
                rows += self._link_rows(items[len(rows) :], part, result.tally)
                continue
            for outcome in part.outcomes(self.deadline):
                batch_items = items[len(rows) : len(rows) + len(outcome.batch)]
                rows += self._annotation_rows(batch_items, outcome, result.tally)
                doubted |= _doubts(batch_items, outcome)

        for number, (name, error) in parsed.skipped.items():
            rows.insert(number - chunk.first, self.writing.invalid(name, number, error))
        result.contents = self.writing.contents(rows, is_first=chunk.first == 1)
        result.notes = {note for item in items for note in item.record.notes}
        result.tally.update(doubted.values())
        if doubted:
            result.doubted = causes.streaks_of(
                doubted, {item.number: item.sentence for item in items}
            )
        if parsed.skipped:
            first_error = parsed.skipped[min(parsed.skipped)].error
            result.warnings["invalid"] = f"the first bad record skipped: {first_error}"
        return result

    def _parsed(self, chunk: Chunk, shelf: Shelf) -> Parsed:
        """The chunk's records: from the shelf, if this worker has prepared them."""
        if not chunk.is_block:
            return shelf.pop(chunk.first, None) or self.pairing.parse(chunk)
        for first in range(chunk.first, chunk.first + len(chunk.rows), CHUNK_SENTENCES):
            shelf.pop(first, None)  # it was read ahead, and did not join the first block
        return self.pairing.parse(chunk)

    def _require_links(self, items: Sequence[Item]) -> None:
        for item in items:
            if item.sentence.links is None:
                raise InputError(NO_LINKS, self.pairing.inputs.annotated, item.line)

    def _link_rows(self, items: Sequence[Item], part: Stretch, counts: Counter[str]) -> list[Texts]:
        link_lists = list(part.links())
        counts["links"] += sum(map(len, link_lists))
        return [self.writing.links(item, links) for item, links in zip(items, link_lists)]

    def _annotation_rows(
        self, items: Sequence[Item], outcome: Outcome, counts: Counter[str]
    ) -> list[Texts]:
        """What each output gets for each sentence of a batch. This adds to `counts`."""
        all_placed = list(placements(outcome))
        can_be_held = np.array(list(map(self.writing.can_hold, items, all_placed)))
        counts["not_held"] += int((outcome.accepted & ~can_be_held).sum())
        outcome.accepted &= can_be_held
        projections = explain(outcome) if self.writing.needs_projections else repeat(None)
        rows = []
        for item, placed, projection in zip(items, all_placed, projections):
            try:
                rows.append(self.writing.texts(item, placed, projection, counts))
            except InputError as error:
                raise error.at(self.pairing.inputs.annotated, item.line) from None
        counts["agreed"] += sum(len(item.record.agreed) for item in items)
        counts.update(tally.count(outcome), graph_nodes=sum(item.record.nodes for item in items))
        if self.writing.is_own_text:  # where the placing of spans says little of their precision
            del counts["right_per_myriad"]
        return rows


def _doubts(items: Sequence[Item], outcome: Outcome) -> dict[int, str]:
    """What is wrong with each pair that seems not to be a translation, by its number."""
    doubts = {}
    for index in np.flatnonzero(
        (outcome.translation_probability < 0.5) & ~outcome.is_withheld
    ).tolist():
        item = items[index]
        if outcome.untranslated[index]:
            doubts[item.number] = "untranslated"
        else:
            doubts[item.number] = "unrelated" if any(item.sentence.translation) else "empty"
    return doubts
