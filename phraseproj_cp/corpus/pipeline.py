"""From input files to output files."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from time import time

from phraseproj_cp.corpus.job import Job
from phraseproj_cp.corpus.outputs import Outputs
from phraseproj_cp.corpus.progress import Progress
from phraseproj_cp.corpus.summary import Summary
from phraseproj_cp.corpus.workers import results, worker_count
from phraseproj_cp.corpus.writing import Writing
from phraseproj_cp.data.chunks import Chunk
from phraseproj_cp.doubts import causes
from phraseproj_cp.driver import Driver
from phraseproj_cp.pairing.files import Inputs, open_corpus
from phraseproj_cp.settings import Settings


def run_files(
    inputs: Inputs, outputs: Sequence[str], settings: Settings, for_links: bool = False
) -> Summary:
    """Write the annotation and perhaps a report; or, `for_links`, links and perhaps tokens."""
    started = time()
    with ExitStack() as stack:
        pairing, chunks = open_corpus(inputs, settings, stack, for_links, for_links)
        if for_links:
            settings = replace(settings, corrections=None, recover=False)
            writing = Writing(outputs, settings, pairing.annotated)
        else:
            writing = Writing.of(pairing.annotated, outputs[0], [*outputs, None][1], settings)
        job = Job(pairing, writing, Driver(settings), bool(settings.save_lexicon))
        return run_job(job, chunks, stack, started)[0]


def run_job(
    job: Job, chunks: Iterator[Chunk], stack: ExitStack, started: float
) -> tuple[Summary, Driver]:
    """And the driver, with all that was learned if the job keeps its counts."""
    pairing, writing, settings = job.pairing, job.writing, job.driver.settings
    deadline = started + (math.inf if settings.time_budget is None else settings.time_budget)
    inputs, saved = pairing.inputs, [*filter(None, [settings.save_lexicon])]
    writing.require_writable(saved, [*inputs.paths, *settings.input_paths])
    with Outputs(writing, inputs.paths, settings) as sink:
        resumed, threads = sink.tally["sentences"], worker_count(settings)
        driver, chunks = job.driver.start(
            chunks, pairing.numbered, stack, not writing.writer, threads, deadline
        )
        driver = _write(replace(job, driver=driver), chunks, sink, deadline)
        for path in saved:
            driver.save(path)
    warnings = list(sink.warnings.values())
    warnings += causes.warnings(sink.doubted, sink.tally, settings.min_parallel > 0)
    if writing.writer and not sink.tally["phrases"]:
        warnings.append(f"no phrase was found in {inputs.annotated}, read as {pairing.annotated}")
    formats = f"{pairing.annotated}; translation: {pairing.translation}"
    formats = formats if pairing.translation else f"{pairing.annotated}"
    seconds = time() - started
    return Summary(sink.tally, warnings, seconds, resumed, sorted(sink.notes), formats), driver


def _write(job: Job, chunks: Iterator[Chunk], sink: Outputs, deadline: float) -> Driver:
    """Counts that are to be kept are needed of finished chunks too, so those run again."""
    again, later = sink.chunks_done * job.keeps_counts, None
    sink.begin()
    done = results(job, islice(chunks, sink.chunks_done - again, None), deadline)
    with closing(done), Progress("sentences", 0 if again else sink.tally["sentences"]) as progress:
        for number, result in enumerate(done):
            progress.add(result.tally["sentences"], result.share_read)
            if number >= again:
                sink.append(result)
            if result.counts:
                from phraseproj_cp.align.counts import merged

                later = merged(later, result.counts)
    return job.driver.finished(later)
