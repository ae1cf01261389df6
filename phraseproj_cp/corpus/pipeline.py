"""From input files to output files."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from time import monotonic
from typing import TYPE_CHECKING

from phraseproj_cp.corpus.chunks import Chunk, Row
from phraseproj_cp.corpus.job import Job
from phraseproj_cp.corpus.outputs import Outputs, require_writable
from phraseproj_cp.corpus.progress import log, with_progress
from phraseproj_cp.corpus.reading import Inputs, Layout, open_corpus
from phraseproj_cp.corpus.summary import Summary
from phraseproj_cp.corpus.workers import results, worker_count
from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.conll import Conll
from phraseproj_cp.formats.jsonl import JsonLines
from phraseproj_cp.projector import needs_model
from phraseproj_cp.sentence import Sentence
from phraseproj_cp.settings import Settings

if TYPE_CHECKING:
    from phraseproj_cp.scoring.model import SpanModel

_MAX_HELD_CHARS = 40_000_000  # of raw records that wait while the model is learned


def run_files(
    inputs: Inputs, outputs: Sequence[str], settings: Settings, for_links: bool = False
) -> Summary:
    """Write the annotation and perhaps a report; or, `for_links`, links and perhaps tokens."""
    started = monotonic()
    deadline = started + (math.inf if settings.time_budget is None else settings.time_budget)
    saved = [settings.save_lexicon] if settings.save_lexicon else []
    require_writable([*outputs, *saved], [*inputs.paths, *settings.input_paths])
    with ExitStack() as stack:
        layout, chunks = open_corpus(inputs, settings, stack, for_links)
        writer = None if for_links else _writer(layout)
        sink = Outputs(outputs, inputs.paths, settings)
        resumed = sink.tally["sentences"]
        held = deque([next(chunks)])
        model = None
        if for_links or saved or needs_model(settings, _has_links(layout, held[0])):
            model = _learn(layout, held, chunks)
        todo = islice(_drain(held, chunks), sink.chunks_done, None)
        with sink, closing(results(Job(layout, model, writer, outputs), todo, deadline)) as done:
            for result in with_progress(done, resumed):
                sink.append(result)
            if model and saved:
                from phraseproj_cp.preparation import save_model

                save_model(model, settings)
    return Summary(sink.tally, list(sink.warnings.values()), monotonic() - started, resumed)


def _writer(layout: Layout) -> Format:
    given = layout.annotated.name
    wanted = layout.settings.output_format or given
    if given == "text":
        raise InputError(
            "plain text has no annotation to project. For links, use 'phraseproj align'"
        )
    if wanted == given:
        return layout.annotated
    if wanted == "jsonl":
        return JsonLines()
    if (given, wanted) == ("jsonl", "conll"):
        return Conll()
    raise InputError(f"{given} cannot be written as {wanted}. Use --output-format {given} or jsonl")


def _has_links(layout: Layout, first: Chunk) -> bool:
    return bool(layout.inputs.links) or all(s.link_sets for s in layout.sentences(first))


def _drain(held: deque[Chunk], chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    while held:
        yield held.popleft()
    yield from chunks


def _learn(layout: Layout, held: deque[Chunk], chunks: Iterator[Chunk]) -> "SpanModel":
    """Learn from the first chunks, which wait in `held`, since a pipe cannot be read twice."""
    from phraseproj_cp.preparation import prepare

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

    model, similarities = prepare(batches(), layout.settings, worker_count(layout.settings))
    for k, matrices in enumerate(similarities):
        held[k] = held[k]._replace(similarities=matrices)
    return model
