"""The last stage, in a worker: a chunk's pairs are projected, and made into a result."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

from phraseproj_cp.core.chunks import CHUNK_SENTENCES, Chunk
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.kernels.arrays import slices_within
from phraseproj_cp.core.sentence import NO_LINKS, Link, Sentence
from phraseproj_cp.corpus.pairs import BadRecord, Item, Pairs, Parsed
from phraseproj_cp.model.align.counts import Counts, add_counts
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.learning.block import MAX_CELLS, CosinesByPair, estimated_cells, pair_of
from phraseproj_cp.model.learning.corpus import Learner
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.prepare import Shelf
from phraseproj_cp.pipeline.projection.batches import BatchProjector
from phraseproj_cp.pipeline.projection.explanation import explain
from phraseproj_cp.pipeline.projection.outcome import Outcome
from phraseproj_cp.pipeline.projection.projection import Projection

R = TypeVar("R")


class Stretch(NamedTuple):
    """Consecutive items of a chunk, and the projector that they share."""

    items: Sequence[Item]
    sentences: Sequence[Sentence]
    """As the model sees them, with any unaligned nodes."""
    projector: BatchProjector
    cosines: Cosines
    deadline: float

    def outcomes(self) -> Iterator[tuple[Sequence[Item], Outcome]]:
        """What becomes of each batch of the items."""
        done = 0
        for outcome in self.projector.outcomes(self.sentences, self.cosines, self.deadline):
            yield self.items[done : done + len(outcome.batch)], outcome
            done += len(outcome.batch)

    def projections(self) -> Iterator[tuple[Item, Projection]]:
        for items, outcome in self.outcomes():
            yield from zip(items, explain(outcome))

    def links(self) -> Iterator[tuple[Item, list[Link]]]:
        return zip(self.items, self.projector.links(self.sentences, self.cosines))


class Projected(NamedTuple):
    """A chunk on its way through the stage. Its stretches are worked on as they are taken."""

    chunk: Chunk
    skipped: dict[int, BadRecord]
    stretches: Iterator[Stretch]


# Makes of a chunk what is to leave the worker, such as the bytes of the outputs.
Finish = Callable[[Projected], R]


@dataclass(frozen=True)
class Project(Generic[R]):
    """The stage. Beside its result, it gives what a later block has taught, if that is kept."""

    pairs: Pairs
    model: CorpusModel
    finish: Finish[R]
    keeps_counts: bool
    deadline: float = math.inf
    """When the whole run's time is up, by `time.time`."""

    def __call__(self, chunk: Chunk, shelf: Shelf) -> tuple[R, Counts | None]:
        parsed = self._parsed(chunk, shelf)
        items = [item.corrected(self.model.corrections) for item in parsed.items]
        if not self.model.fitted:
            _require_links(items)
        if not self.model.settings.believes_files:
            self.pairs.require_sound_links(chunk, parsed)
        taught: list[Counts] = []
        result = self.finish(
            Projected(chunk, parsed.skipped, self._stretches(chunk, items, taught))
        )
        return result, reduce(add_counts, taught, None) if self.keeps_counts else None

    def _parsed(self, chunk: Chunk, shelf: Shelf) -> Parsed:
        """The chunk's records: from the shelf, if this worker has prepared them."""
        if not chunk.is_block:
            return shelf.pop(chunk.first, None) or self.pairs.parse(chunk)
        for first in range(chunk.first, chunk.first + len(chunk.rows), CHUNK_SENTENCES):
            shelf.pop(first, None)  # it was read ahead, and did not join the first block
        return self.pairs.parse(chunk)

    def _stretches(
        self, chunk: Chunk, items: Sequence[Item], taught: list[Counts]
    ) -> Iterator[Stretch]:
        """A chunk is one stretch. A later block is learned from first, in parts of bounded size."""
        model, deadline = self.model, self.deadline
        learner = Learner(model.settings, deadline=deadline)
        sentences = learner.with_unaligned_nodes([item.sentence for item in items])
        if not (chunk.is_block and model.fitted):
            cosines = _cosines(model, learner, sentences, chunk.cosines or {})
            yield Stretch(items, sentences, model.base_projector, cosines, deadline)
            return
        for part in slices_within([estimated_cells(sentence) for sentence in sentences], MAX_CELLS):
            learned, known_cosines = learner.from_later_block(model.fitted, sentences[part])
            taught.append(learned.counts)
            projector = BatchProjector(model.settings, learned.model)
            cosines = _cosines(model, learner, sentences[part], known_cosines)
            yield Stretch(items[part], sentences[part], projector, cosines, deadline)


def _require_links(items: Sequence[Item]) -> None:
    for item in items:
        if item.sentence.links is None:
            raise InputError(NO_LINKS, *item.place)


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
