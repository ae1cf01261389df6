"""The one entry to the pipeline: the stages in their order."""

import math
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.corpus.pairs import Pairs
from phraseproj_cp.model.align.counts import add_counts
from phraseproj_cp.model.learning.corpus import Learner
from phraseproj_cp.pipeline.learn import CorpusModel, gather, learn
from phraseproj_cp.pipeline.prepare import Prepare
from phraseproj_cp.pipeline.project import Finish, Project, Projected
from phraseproj_cp.pipeline.workers.cluster import Cluster
from phraseproj_cp.pipeline.workers.executors import Executor, Threads, worker_count
from phraseproj_cp.pipeline.workers.processes import Processes
from phraseproj_cp.pipeline.workers.warming import kernel_modules
from phraseproj_cp.settings import Settings

R = TypeVar("R")


class Pipeline:
    """Once it is made, it has learned the `model`. `project` then goes through the chunks."""

    def __init__(
        self,
        pairs: Pairs,
        chunks: Iterator[Chunk],
        model: CorpusModel,
        executor: Executor,
        stack: ExitStack,
        must_learn: bool = False,
        deadline: float = math.inf,
    ) -> None:
        """`model` has the settings, and whatever is learned already.

        `must_learn` asks for a model even if the settings need none. The `stack` stops the workers.
        """
        self._pairs, self._executor, self._deadline = pairs, executor, deadline
        stack.enter_context(closing(executor))
        material = gather(model, chunks, partial(executor.run, Prepare(pairs)), stack, must_learn)
        executor.warm_up()
        learner = Learner(model.settings, executor.threads, deadline)
        self.model, self._chunks = learn(material, learner)

    def project(
        self, finish: Finish[R], keeps_counts: bool = False, skip: int = 0
    ) -> Generator[R, None, None]:
        """What `finish` makes of each chunk but the first `skip`, in order.

        If it `keeps_counts`, then at the end the `model` holds the later blocks too.
        """
        self.model = replace(self.model, first_block=None)  # which is as large as its sentences
        stage = Project(self._pairs, self.model, finish, keeps_counts, self._deadline)
        replayed = skip if keeps_counts else 0  # for their counts
        chunks, later_counts = islice(self._chunks, skip - replayed, None), None
        with closing(self._executor.run(stage, chunks)) as results:
            for number, (result, counts) in enumerate(results):
                later_counts = add_counts(later_counts, counts)
                if number >= replayed:
                    yield result
        self.model = self.model.with_counts(later_counts)

    def learn_the_rest(self) -> None:
        """Take the later blocks into the `model`, and project nothing."""
        self._chunks = (chunk for chunk in self._chunks if chunk.is_block)
        for _ in self.project(_only_learn, keeps_counts=True):
            pass


def _only_learn(projected: Projected) -> None:
    for _ in projected.stretches:
        pass


def executor_for(settings: Settings, has_links: bool = False) -> Executor:
    """The workers of a command."""
    count = worker_count(settings)
    if settings.cluster:
        return Cluster(settings.cluster, count)
    if settings.runs_network:
        return Threads(count)
    return Processes(count, kernel_modules(settings, has_links))
