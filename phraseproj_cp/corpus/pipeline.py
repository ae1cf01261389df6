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
from phraseproj_cp.corrections.matching import Corrections
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.doubts import causes
from phraseproj_cp.pairing.chunks import Chunk, Row, in_blocks, size_of
from phraseproj_cp.pairing.files import Inputs, Pairing, open_corpus
from phraseproj_cp.settings import Settings

if TYPE_CHECKING:
    from phraseproj_cp.projector import Projector

_MAX_HELD_CHARS = 40_000_000  # of raw records that wait while the first block is learned from


def run_files(
    inputs: Inputs, outputs: Sequence[str], settings: Settings, for_links: bool = False
) -> Summary:
    """Write the annotation and perhaps a report; or, `for_links`, links and perhaps tokens."""
    started = time()
    deadline = started + (math.inf if settings.time_budget is None else settings.time_budget)
    saved = [settings.save_lexicon] if settings.save_lexicon else []
    with ExitStack() as stack:
        pairing, chunks = open_corpus(inputs, settings, stack, for_links, for_links)
        if for_links:
            writing = Writing(outputs, settings, pairing.annotated)
        else:
            writing = Writing.of(pairing.annotated, outputs[0], [*outputs, None][1], settings)
        writing.require_writable(saved, [*inputs.paths, *settings.input_paths])
        sink = stack.enter_context(Outputs(writing, inputs.paths, settings))
        resumed, corrected = sink.tally["sentences"], list[Sentence]()
        if settings.corrections and not for_links:
            corrections = Corrections(settings.corrections, pairing.annotated.options)
            corrected, chunks = corrections.find(chunks, pairing.numbered, stack)
            pairing = pairing._replace(corrections=corrections)
        held, fitted = deque([next(chunks)]), None
        if for_links or saved or settings.needs_model(_has_links(pairing, held[0])):
            fitted = _learn(pairing, held, chunks, corrected, deadline)
            chunks = in_blocks(chunks) if fitted._adapts else chunks
        _write(Job(pairing, writing, fitted), _drain(held, chunks), sink, deadline)
    warnings = list(sink.warnings.values())
    warnings += causes.warnings(sink.doubted, sink.tally, settings.min_parallel > 0)
    if not (for_links or sink.tally["phrases"]):
        warnings.append(f"no phrase was found in {inputs.annotated}, read as {pairing.annotated}")
    formats = f"{pairing.annotated}" + f"; translation: {pairing.translation}" * bool(
        inputs.translation
    )
    return Summary(sink.tally, warnings, time() - started, resumed, sorted(sink.notes), formats)


def _write(job: Job, chunks: Iterator[Chunk], sink: Outputs, deadline: float) -> None:
    """A lexicon that is to be saved needs the counts of finished chunks too, so those run again."""
    saved, later = job.pairing.settings.save_lexicon, None
    again = sink.chunks_done if saved else 0
    sink.begin()
    with closing(results(job, islice(chunks, sink.chunks_done - again, None), deadline)) as done:
        for number, result in enumerate(
            with_progress(done, 0 if saved else sink.tally["sentences"])
        ):
            if number >= again:
                sink.append(result)
            if result.counts:
                from phraseproj_cp.align.counts import merged

                later = merged(later, result.counts)
    if job.fitted and saved:
        job.fitted._of_whole(later).save(saved)


def _has_links(pairing: Pairing, first: Chunk) -> bool:
    return bool(pairing.inputs.links) or all(s.link_sets for s in pairing.sentences(first))


def _drain(held: deque[Chunk], chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    while held:
        yield held.popleft()
    yield from chunks


def _learn(
    pairing: Pairing,
    held: deque[Chunk],
    chunks: Iterator[Chunk],
    corrected: Sequence[Sentence],
    deadline: float,
) -> "Projector":
    """Learn from the first chunks, which wait in `held`, since a pipe cannot be read twice."""
    from phraseproj_cp.learning.blocks import Run
    from phraseproj_cp.learning.passes import pair_of
    from phraseproj_cp.projector import Projector

    run, rows = (
        Run(pairing.settings, worker_count(pairing.settings), deadline),
        set[tuple[str, ...]](),
    )

    def is_new(row: Row) -> bool:
        """A repeated record teaches nothing."""
        before = len(rows)
        rows.add(tuple([text for _, text in row]))
        return len(rows) > before or bool(pairing.corrections)

    def batches() -> Iterator[tuple[int, list[Sentence]]]:
        chunk: Chunk | None = held.pop()
        chars = 0
        while chunk:
            held.append(chunk := chunk._replace(tokens={}))
            yield (
                len(chunk.rows),
                pairing.sentences(chunk._replace(rows=[*filter(is_new, chunk.rows)])),
            )
            chars += size_of(chunk)
            chunk = next(chunks, None) if chars < _MAX_HELD_CHARS else None

    fitted, seen = Projector._base(batches(), corrected, run)
    for k in range(len(held) if seen else 0):
        pairs = map(pair_of, run.expanded(pairing.sentences(held[k])))
        held[k] = held[k]._replace(cosines={pair: seen[pair] for pair in pairs if pair in seen})
    return fitted
