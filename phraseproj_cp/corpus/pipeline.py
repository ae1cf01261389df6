"""From input files to output files."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from time import time
from typing import TYPE_CHECKING

from phraseproj_cp.corpus.job import Job
from phraseproj_cp.corpus.outputs import Outputs
from phraseproj_cp.corpus.progress import with_progress
from phraseproj_cp.corpus.summary import Summary
from phraseproj_cp.corpus.workers import results, worker_count
from phraseproj_cp.corpus.writing import Writing
from phraseproj_cp.errors import log
from phraseproj_cp.formats.destination import require_writable
from phraseproj_cp.reading.chunks import Chunk, Row
from phraseproj_cp.reading.layout import Inputs, Layout, open_corpus
from phraseproj_cp.sentence import Sentence
from phraseproj_cp.settings import Settings

if TYPE_CHECKING:
    from phraseproj_cp.projector import Projector

_MAX_HELD_CHARS = 40_000_000  # of raw records that wait while the model is learned


def run_files(
    inputs: Inputs, outputs: Sequence[str], settings: Settings, for_links: bool = False
) -> Summary:
    """Write the annotation and perhaps a report; or, `for_links`, links and perhaps tokens."""
    started = time()
    deadline = started + (math.inf if settings.time_budget is None else settings.time_budget)
    saved = [settings.save_lexicon] if settings.save_lexicon else []
    with ExitStack() as stack:
        layout, chunks = open_corpus(inputs, settings, stack, for_links)
        if for_links:
            writing = Writing(outputs, settings, layout.annotated)
        else:
            writing = Writing.of(layout.annotated, outputs[0], [*outputs, None][1], settings)
        require_writable([*writing.paths, *saved], [*inputs.paths, *settings.input_paths])
        sink = stack.enter_context(Outputs(writing, inputs.paths, settings))
        resumed = sink.tally["sentences"]
        held = deque([next(chunks)])
        fitted = None
        if for_links or saved or settings.needs_model(_has_links(layout, held[0])):
            fitted = _learn(layout, held, chunks)
        todo = islice(_drain(held, chunks), sink.chunks_done, None)
        sink.begin()
        with closing(results(Job(layout, writing, fitted), todo, deadline)) as done:
            for result in with_progress(done, resumed):
                sink.append(result)
        if fitted and saved:
            fitted.save(saved[0])
    warnings = list(sink.warnings.values())
    if not (for_links or sink.tally["phrases"]):
        warnings.append(f"no phrase was found in {inputs.annotated}, read as {layout.annotated}")
    formats = f"{layout.annotated}" + f"; translation: {layout.translation}" * bool(
        inputs.translation
    )
    return Summary(sink.tally, warnings, time() - started, resumed, sorted(sink.notes), formats)


def _has_links(layout: Layout, first: Chunk) -> bool:
    return bool(layout.inputs.links) or all(s.link_sets for s in layout.sentences(first))


def _drain(held: deque[Chunk], chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    while held:
        yield held.popleft()
    yield from chunks


def _learn(layout: Layout, held: deque[Chunk], chunks: Iterator[Chunk]) -> "Projector":
    """Learn from the first chunks, which wait in `held`, since a pipe cannot be read twice."""
    from phraseproj_cp.projector import Projector

    seen: set[tuple[str, ...]] = set()

    def is_new(row: Row) -> bool:
        """A repeated record teaches nothing. The encoder's results, though, are kept by place."""
        before = len(seen)
        seen.add(tuple([text for _, text in row]))
        return len(seen) > before or layout.settings.aligner == "neural"

    def batches() -> Iterator[list[Sentence]]:
        yield layout.sentences(held[0]._replace(rows=list(filter(is_new, held[0].rows))))
        chars = 0
        for chunk in chunks:
            held.append(chunk)
            chars += sum(len(text) for row in chunk.rows for _, text in row)
            if chars > _MAX_HELD_CHARS:
                log.info(f"learning is bounded, and uses the first {chunk.first - 1:,} sentences")
                return
            yield layout.sentences(chunk._replace(rows=list(filter(is_new, chunk.rows))))

    fitted, cosines = Projector._fit(batches(), layout.settings, worker_count(layout.settings))
    for k, matrices in enumerate(cosines):
        held[k] = held[k]._replace(cosines=matrices)
    return fitted
