"""Running chunks in this process, in worker processes or threads, or on a cluster; in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain, islice

from phraseproj_cp.corpus.cluster import cluster_pool
from phraseproj_cp.corpus.job import Job, Result
from phraseproj_cp.corpus.pool import Pool
from phraseproj_cp.corpus.processes import process_pool
from phraseproj_cp.data.chunks import Chunk
from phraseproj_cp.settings import Settings

_CHUNKS_PER_WORKER = 3  # in flight, so that no worker waits for the slowest
_MOST_IN_FLIGHT = 100_000_000  # characters; past that, a worker has only one


def worker_count(settings: Settings) -> int:
    if settings.workers:
        return settings.workers
    from loky import cpu_count  # it knows a container's quota

    return int(cpu_count())


def results(job: Job, chunks: Iterator[Chunk], deadline: float) -> Generator[Result, None, None]:
    settings, head = job.driver.settings, list(islice(chunks, 2))
    chunks, size = chain(head, chunks), worker_count(settings)
    if not settings.cluster and (len(head) < 2 or size == 1):
        yield from (job.run(chunk, deadline) for chunk in chunks)
        return
    with ExitStack() as stack:

        @cache
        def pool(threads: bool) -> Pool:
            if settings.cluster:
                return stack.enter_context(cluster_pool(job, settings.cluster))
            return stack.enter_context((_thread_pool if threads else process_pool)(job, size))

        waiting: deque[tuple[int, Callable[[], Result]]] = deque()
        for chunk in chunks:
            workers, submit = pool(_suits_threads(chunk, settings))
            waiting.append((chunk.size, submit(chunk, deadline)))
            while len(waiting) > _CHUNKS_PER_WORKER * workers() or (
                len(waiting) > workers() and sum(own for own, _ in waiting) > _MOST_IN_FLIGHT
            ):
                yield waiting.popleft()[1]()
        while waiting:
            yield waiting.popleft()[1]()


def _suits_threads(chunk: Chunk, settings: Settings) -> bool:
    """They share the encoder's weights, or the first block as it was parsed, and run kernels."""
    compiled = bool(chunk.parsed) and settings.solver == "auto" and not settings.report_times
    return not settings.cluster and (settings.runs_network or compiled)


@contextmanager
def _thread_pool(job: Job, size: int) -> Iterator[Pool]:
    threads = ThreadPoolExecutor(size)
    try:
        yield Pool(lambda: size, lambda *task: threads.submit(job.run, *task).result)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
