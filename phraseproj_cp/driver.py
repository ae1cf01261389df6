"""The one driver: which sentences form a block, and what is learned from each.

The command, the API and experiments all go through it. An executor only says where `parts` runs.
The kernels are imported where they are used, so that a process that only reads stays small.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from phraseproj_cp.corrections.matching import Corrections
from phraseproj_cp.data.chunks import Chunk, Waiting, in_blocks
from phraseproj_cp.data.sentence import Link, Sentence
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.settings import Settings

if TYPE_CHECKING:
    from phraseproj_cp.align.counts import Counts
    from phraseproj_cp.align.evidence import Cosines
    from phraseproj_cp.learning.corpus import Fitted
    from phraseproj_cp.projection.batches import Projecting
    from phraseproj_cp.projection.outcome import Outcome

# It gives a chunk's sentences, each after its number, and with its corrections.
Read = Callable[[Chunk, Corrections | None], Sequence[tuple[int, Sentence]]]


class Part(NamedTuple):
    """Consecutive sentences, and the model that they are projected with."""

    projecting: "Projecting"
    sentences: Sequence[Sentence]
    cosines: "Cosines"
    counts: "Counts | None"
    """What they have added to the base."""

    def outcomes(self, deadline: float = math.inf) -> "list[Outcome]":
        return self.projecting.outcomes(self.sentences, self.cosines, deadline)

    def links(self) -> Iterator[list[Link]]:
        return self.projecting.links(self.sentences, self.cosines)


@dataclass(frozen=True)
class Driver:
    settings: Settings
    fitted: "Fitted | None" = None
    corrections: Corrections | None = None

    def start(
        self,
        chunks: Iterator[Chunk],
        read: Read,
        stack: ExitStack,
        must_learn: bool = False,
        threads: int = 1,
        deadline: float = math.inf,
    ) -> tuple["Driver", Iterator[Chunk]]:
        """Learn from the first block, if need be. Gives the chunks and blocks to be projected."""
        settings, corrections, corrected = self.settings, self.corrections, list[Sentence]()
        if settings.corrections and not corrections:
            corrections = Corrections(settings.correction_files, reader_options(settings))
            corrected, chunks = corrections.find(chunks, lambda c: read(c, None), stack, must_learn)
        fitted, held = self.fitted, Waiting(stack)
        seen: dict[Any, Any] = {}
        if not fitted and (first := next(chunks, Chunk(1, []))):
            linked = all(sentence.link_sets for _, sentence in read(first, None))
            chunks = chain([first] * bool(first.rows), chunks)
            if must_learn or settings.save_lexicon or (first.rows and settings.needs_model(linked)):
                from phraseproj_cp.learning.corpus import Run, base

                def offered() -> Iterator[tuple[int, list[Sentence]]]:
                    for chunk in chunks:
                        sentences = [sentence for _, sentence in read(chunk, corrections)]
                        held.add(chunk)
                        yield len(chunk.rows), sentences

                fitted, seen = base(offered(), corrected, Run(settings, threads, deadline))
            else:
                first.parsed = None  # it goes where the others go
        driver = Driver(settings, fitted, corrections)
        later = in_blocks(chunks) if fitted and fitted.counts else chunks
        return driver, chain((driver._with_cosines(own, read, seen) for own in held), later)

    def _with_cosines(self, chunk: Chunk, read: Read, seen: dict[Any, Any]) -> Chunk:
        from phraseproj_cp.learning.block import pair_of
        from phraseproj_cp.learning.corpus import Run

        if seen:
            sentences = [sentence for _, sentence in read(chunk, self.corrections)]
            pairs = map(pair_of, Run(self.settings).expanded(sentences))
            chunk.cosines = {pair: seen[pair] for pair in pairs if pair in seen}
        return chunk

    def parts(
        self, chunk: Chunk, sentences: Sequence[Sentence], deadline: float = math.inf
    ) -> Iterator[Part]:
        """A later block is learned from first, in as many parts as its size needs."""
        from phraseproj_cp.kernels.arrays import runs
        from phraseproj_cp.learning.block import MAX_CELLS, cells, pair_of
        from phraseproj_cp.learning.corpus import Run, adapted
        from phraseproj_cp.projection.batches import Projecting

        run, fitted = Run(self.settings, 1, deadline), self.fitted
        sentences = run.expanded(sentences)
        for some in runs([*map(cells, sentences)], MAX_CELLS) if chunk.is_block else [slice(None)]:
            own, seen, counts = sentences[some], chunk.cosines or {}, None
            if fitted and chunk.is_block:
                (model, counts), seen = adapted(fitted, own, run)
            cosines: Cosines = [None] * len(own)
            if fitted and (name := fitted.model.encoder):
                new = {pair: s for s in own if (pair := pair_of(s)) not in seen}
                seen = seen | dict(zip(new, run.encode([*new.values()], name)))
                cosines = [seen[pair_of(sentence)] for sentence in own]
            yield Part(
                Projecting(self.settings, model) if counts else self._base, own, cosines, counts
            )

    def finished(self, later: "Counts | None") -> "Driver":
        """With one model of the whole corpus, given the sum of the later blocks' counts."""
        return replace(self, fitted=self.fitted and self.fitted.with_counts(later))

    def save(self, path: str) -> None:
        from phraseproj_cp.learning import storage

        assert self.fitted
        storage.save(self.fitted.model, self.settings.portable(), path)

    @cached_property
    def _base(self) -> "Projecting":
        from phraseproj_cp.projection.batches import Projecting

        return Projecting(self.settings, self.fitted and self.fitted.model)

    def __reduce__(self) -> tuple[Any, ...]:
        return Driver, (self.settings, self.fitted, self.corrections)
