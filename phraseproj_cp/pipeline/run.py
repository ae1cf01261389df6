"""A whole run: the stages in their order."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from time import time

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.progress import Progress
from phraseproj_cp.corpus import causes
from phraseproj_cp.corpus.files import Inputs, Pairing, open_corpus
from phraseproj_cp.model.align.counts import Counts, add_counts
from phraseproj_cp.model.learning.corpus import Fitted, Learner
from phraseproj_cp.pipeline.learn import CorpusModel, gather, learn
from phraseproj_cp.pipeline.output.failures import too_many_failures
from phraseproj_cp.pipeline.output.journal import Outputs
from phraseproj_cp.pipeline.output.summary import Summary
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.prepare import Prepare
from phraseproj_cp.pipeline.project import Project
from phraseproj_cp.pipeline.workers.cluster import Cluster
from phraseproj_cp.pipeline.workers.executors import Executor, Threads, worker_count
from phraseproj_cp.pipeline.workers.processes import Processes
from phraseproj_cp.pipeline.workers.warming import kernel_modules
from phraseproj_cp.settings import Settings


@dataclass(frozen=True)
class Job:
    """How to read a corpus and how to write it."""

    pairing: Pairing
    writing: Writing
    model: CorpusModel
    """The settings, and whatever is learned already."""
    keeps_counts: bool = False
    """Whether the model that the run gives back is to hold the later blocks too."""


def run_files(
    inputs: Inputs, outputs: Sequence[str], settings: Settings, for_links: bool = False
) -> Summary:
    """Write the annotation and perhaps a report; or, `for_links`, links and perhaps tokens."""
    started = time()
    with ExitStack() as stack:
        pairing, chunks = open_corpus(
            inputs, settings, stack, may_be_text=for_links, for_links=for_links
        )
        if for_links:
            settings = replace(settings, corrections=None, recover=False)
            writing = Writing(outputs, settings, pairing.annotated)
        else:
            report = outputs[1] if len(outputs) > 1 else None
            writing = Writing.of(
                pairing.annotated, outputs[0], report, settings, input_path=inputs.annotated
            )
            settings = writing.settings
        job = Job(pairing, writing, CorpusModel(settings), keeps_counts=bool(settings.save_lexicon))
        summary, _ = run_job(job, chunks, started)
        return summary


def run_job(job: Job, chunks: Iterator[Chunk], started: float) -> tuple[Summary, Fitted | None]:
    """Project the chunks into the job's files. `started` is by `time.time`."""
    settings, inputs = job.model.settings, job.pairing.inputs
    deadline = math.inf if settings.time_budget is None else started + settings.time_budget
    lexicon_paths = [settings.save_lexicon] if settings.save_lexicon else []
    job.writing.require_writable(lexicon_paths, [*inputs.paths, *settings.input_paths])
    with Outputs(job.writing, inputs.paths, settings) as outputs, ExitStack() as stack:
        resumed = outputs.tally["sentences"]
        executor = stack.enter_context(closing(_executor_for(job)))

        prepare = partial(executor.run, Prepare(job.pairing))
        material = gather(job.model, chunks, prepare, stack, must_learn=not job.writing.writer)

        executor.warm_up()
        model, chunks = learn(material, Learner(settings, worker_count(settings), deadline))
        del material  # the first block's sentences, which the workers have too

        project = Project(job.pairing, job.writing, model, job.keeps_counts, deadline)
        model = model.with_counts(_write(project, chunks, executor, outputs))
        _require_few_failures(job, outputs)
        for path in lexicon_paths:
            model.save(path)
    return _summary(job, outputs, time() - started, resumed), model.fitted


def _executor_for(job: Job) -> Executor:
    settings = job.model.settings
    if settings.cluster:
        return Cluster(settings.cluster)
    if settings.runs_network:
        return Threads(worker_count(settings))
    return Processes(
        worker_count(settings), kernel_modules(settings, bool(job.pairing.inputs.links))
    )


def _write(
    project: Project, chunks: Iterator[Chunk], executor: Executor, outputs: Outputs
) -> Counts | None:
    """Append each chunk's result to the outputs, and give the sum of the counts that are kept.

    A resumed run passes over the finished chunks, unless it needs their counts.
    """
    chunks_to_replay = outputs.chunks_done if project.keeps_counts else 0
    chunks = islice(chunks, outputs.chunks_done - chunks_to_replay, None)
    sentences_done = 0 if chunks_to_replay else outputs.tally["sentences"]
    later_counts = None
    outputs.begin()
    with (
        closing(executor.run(project, chunks)) as results,
        Progress("sentences", sentences_done) as progress,
    ):
        for number, result in enumerate(results):
            progress.add(result.tally["sentences"], result.share_read)
            if number >= chunks_to_replay:
                outputs.append(result)
            later_counts = add_counts(later_counts, result.counts)
    return later_counts


def _require_few_failures(job: Job, outputs: Outputs) -> None:
    inputs = job.pairing.inputs
    doubts = list(causes.told(outputs.doubted, outputs.tally, also_scattered=True))
    path = inputs.translation or inputs.annotated
    if error := too_many_failures(outputs.tally, doubts, job.model.settings.max_left_out, path):
        outputs.clear()
        raise error


def _summary(job: Job, outputs: Outputs, seconds: float, resumed: int) -> Summary:
    pairing = job.pairing
    warnings = list(outputs.warnings.values())
    warnings += causes.told(outputs.doubted, outputs.tally)
    if job.writing.writer and not outputs.tally["phrases"]:
        path = pairing.inputs.annotated
        warnings.append(f"no phrase was found in {path}, read as {pairing.annotated}")
    formats = str(pairing.annotated)
    if pairing.translation:
        formats += f"; translation: {pairing.translation}"
    return Summary(outputs.tally, warnings, seconds, resumed, sorted(outputs.notes), formats)
