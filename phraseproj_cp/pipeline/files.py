"""A run that writes files."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from time import time

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.progress import Progress
from phraseproj_cp.corpus import causes
from phraseproj_cp.corpus.files import Inputs, open_corpus
from phraseproj_cp.corpus.pairing import Pairing
from phraseproj_cp.model.learning.corpus import Fitted
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.output import results
from phraseproj_cp.pipeline.output.failures import too_many_failures
from phraseproj_cp.pipeline.output.files import OutputFiles
from phraseproj_cp.pipeline.output.journal import Outputs, Resumption
from phraseproj_cp.pipeline.output.summary import Summary
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.run import Pipeline, executor_for
from phraseproj_cp.settings import Settings


@dataclass(frozen=True)
class Job:
    """Where pairs come from, and where they go."""

    pairing: Pairing
    inputs: Inputs
    """The files that no output may replace, and that messages name."""
    files: OutputFiles
    """A `Writing` for annotation. Plain files get links."""
    model: CorpusModel
    """The settings, and whatever is learned already."""
    keeps_counts: bool = False
    """Whether the model that the run gives back is to hold the later blocks too."""
    can_resume: bool = False


def run_files(
    inputs: Inputs, outputs: Sequence[str], settings: Settings, for_links: bool = False
) -> Summary:
    """Write the annotation and perhaps a report; or, `for_links`, links and perhaps tokens."""
    started = time()
    inputs.require_one_pipe(settings.input_paths)
    with ExitStack() as stack:
        tokenizing = CorpusModel(settings).tokenizing
        pairing, chunks = open_corpus(inputs, settings, stack, for_links, for_links, tokenizing)
        if for_links:
            settings = replace(settings, corrections=None, recover=False)
            files = OutputFiles(outputs)
        else:
            report = outputs[1] if len(outputs) > 1 else None
            files = Writing.of(pairing.schema, outputs[0], report, settings, inputs.annotated)
            settings = files.settings
        model, keeps_counts = CorpusModel(settings), bool(settings.save_lexicon)
        job = Job(pairing, inputs, files, model, keeps_counts, can_resume=True)
        summary, _ = run_job(job, chunks, started)
        return summary


def run_job(job: Job, chunks: Iterator[Chunk], started: float) -> tuple[Summary, Fitted | None]:
    """Project the chunks into the job's files. `started` is by `time.time`."""
    settings, inputs, files = job.model.settings, job.inputs, job.files
    deadline = settings.deadline(started)
    lexicon_paths = [settings.save_lexicon] if settings.save_lexicon else []
    files.require_writable(lexicon_paths, [*inputs.paths, *settings.input_paths])
    finish = partial(results.of_links, files)
    if isinstance(files, Writing):
        finish = partial(results.of_annotation, files)
    resumption = Resumption(inputs.paths, settings) if job.can_resume else None
    with Outputs(files, resumption) as outputs, ExitStack() as stack:
        resumed = outputs.tally["sentences"]
        executor = executor_for(settings, bool(inputs.links))
        must_learn = not isinstance(files, Writing)
        pipeline = Pipeline(job.pairing, chunks, job.model, executor, stack, must_learn, deadline)
        outputs.begin()
        projected = pipeline.project(finish, job.keeps_counts, skip=outputs.chunks_done)
        with closing(projected), Progress("sentences", resumed) as progress:
            for result in projected:
                progress.add(result.tally["sentences"], result.share_read)
                outputs.append(result)
        _require_few_failures(job, outputs)
        for path in lexicon_paths:
            pipeline.model.save(path)
    return _summary(job, outputs, time() - started, resumed), pipeline.model.fitted


def _require_few_failures(job: Job, outputs: Outputs) -> None:
    inputs = job.inputs
    doubts = list(causes.told(outputs.doubted, outputs.tally, also_scattered=True))
    path = inputs.translation or inputs.annotated
    if error := too_many_failures(outputs.tally, doubts, job.model.settings.max_left_out, path):
        outputs.clear()
        raise error


def _summary(job: Job, outputs: Outputs, seconds: float, resumed: int) -> Summary:
    warnings = list(outputs.warnings.values())
    warnings += causes.told(outputs.doubted, outputs.tally)
    if isinstance(job.files, Writing) and not outputs.tally["phrases"]:
        warnings.append(
            f"no phrase was found in {job.inputs.annotated}, read as {job.pairing.schema}"
        )
    return Summary(
        outputs.tally, warnings, seconds, resumed, sorted(outputs.notes), str(job.pairing)
    )
