"""Running chunks in this process, in worker processes or threads, or on a cluster; in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from itertools import chain, islice

from phraseproj_cp.corpus.cluster import cluster_pool
from phraseproj_cp.corpus.job import Job, Result
from phraseproj_cp.corpus.pool import Pool
from phraseproj_cp.corpus.processes import process_pool
from phraseproj_cp.pairing.chunks import Chunk
from phraseproj_cp.settings import Settings

_CHUNKS_PER_WORKER = 3  # in flight, which is what bounds memory


def worker_count(settings: Settings) -> int:
    if settings.workers:
        return settings.workers
    from loky import cpu_count  # it knows a container's quota

    return int(cpu_count())


def results(job: Job, chunks: Iterator[Chunk], deadline: float) -> Generator[Result, None, None]:
    settings = job.pairing.settings
    head = list(islice(chunks, 2))
    chunks = chain(head, chunks)
    pool: AbstractContextManager[Pool]
    if settings.cluster:
        pool = cluster_pool(job, settings.cluster)
    elif len(head) > 1 and (size := worker_count(settings)) > 1:
        pool = (_thread_pool if settings.aligner == "neural" else process_pool)(job, size)
    else:
        yield from (job.run(chunk, deadline) for chunk in chunks)
        return
    with pool as (workers, submit):
        waiting: deque[Callable[[], Result]] = deque()
        for chunk in chunks:
            waiting.append(submit(chunk, deadline))
            while len(waiting) > _CHUNKS_PER_WORKER * workers():
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


@contextmanager
def _thread_pool(job: Job, size: int) -> Iterator[Pool]:
    """Threads share the encoder's weights, and the encoder is nearly all of their work."""
    threads = ThreadPoolExecutor(size)
    try:
        yield Pool(lambda: size, lambda *task: threads.submit(job.run, *task).result)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
