"""Running chunks in this process, in worker processes or threads, or on a cluster; in order."""

import multiprocessing
import os
import pickle
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain, islice
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from time import monotonic
from typing import Any, NamedTuple

from phraseproj_cp.corpus.chunks import Chunk
from phraseproj_cp.corpus.job import Job, Result, collect_garbage_rarely
from phraseproj_cp.errors import InputError
from phraseproj_cp.settings import Settings

_TRIES = 3
_BROKEN = (EOFError, OSError, pickle.UnpicklingError)  # how a pipe to a dead process fails


class Pool(NamedTuple):
    size: int
    submit: Callable[[Chunk, Callable[[], float]], Callable[[], Result]]
    """Takes a chunk and a way to ask the budget that is left; gives a way to await the result."""


def worker_count(settings: Settings) -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return settings.workers or usable or 1


def results(job: Job, chunks: Iterator[Chunk], deadline: float) -> Generator[Result, None, None]:
    """Only a few chunks are in flight at a time, which is what bounds memory."""
    settings = job.layout.settings

    def budget() -> float:
        return deadline - monotonic()

    head = list(islice(chunks, 2))
    chunks = chain(head, chunks)
    pool: AbstractContextManager[Pool]
    if settings.cluster:
        from phraseproj_cp.corpus.cluster import cluster_pool

        pool = cluster_pool(job, settings.cluster)
    elif worker_count(settings) > 1 and len(head) > 1:
        pool = _local_pool(job, worker_count(settings))
    else:
        yield from (job.run(chunk, budget()) for chunk in chunks)
        return
    with pool as (size, submit):
        waiting: deque[Callable[[], Result]] = deque()
        for chunk in chunks:
            waiting.append(submit(chunk, budget))
            if len(waiting) > 3 * size:
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


@contextmanager
def _local_pool(job: Job, size: int) -> Iterator[Pool]:
    """A thread for each worker. With an encoder they do the work, to share its weights."""
    processes = _Processes(job)
    threads = ThreadPoolExecutor(size)

    def submit(chunk: Chunk, budget: Callable[[], float]) -> Callable[[], Result]:
        if job.layout.settings.aligner == "neural":
            return threads.submit(lambda: job.run(chunk, budget())).result
        # Packed now, while its records are in the processor's cache, and not when its turn comes.
        return threads.submit(processes.run, pickle.dumps(chunk), chunk.first, budget).result

    try:
        yield Pool(size, submit)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        processes.stop()


class _Pipe:
    """Pickles, streamed in small frames. A `Connection` makes whole copies of each message."""

    def __init__(self, end: socket.socket) -> None:
        self.write = end.sendall
        self._incoming = end.makefile("rb")

    def send(self, message: object) -> None:
        pickle.dump(message, self, pickle.HIGHEST_PROTOCOL)

    def receive(self) -> Any:
        return pickle.load(self._incoming)


class _Processes:
    """A process and a private pipe for each calling thread.

    The standard process pool shares one pipe, and hangs if a worker is killed while writing to it.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self._own = threading.local()
        self._started: list[BaseProcess] = []
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, packed_chunk: bytes, first: int, budget: Callable[[], float]) -> Result:
        for _ in range(_TRIES):
            try:
                pipe: _Pipe = getattr(self._own, "pipe", None) or self._start()
                pipe.write(packed_chunk)
                pipe.send(budget())
                reply: Result | InputError = pipe.receive()
            except _BROKEN:
                self._own.pipe = None
                continue
            if isinstance(reply, InputError):
                raise reply
            return reply
        raise ChildProcessError(
            f"a worker died {_TRIES} times on the sentences from number {first:,}, "
            "perhaps for lack of memory. Try fewer --workers"
        )

    def _start(self) -> _Pipe:
        context = multiprocessing.get_context("spawn")
        with self._lock:
            if self._stopped:
                raise EOFError
            if os.name == "posix":  # the child inherits this, so only the parent sees Ctrl-C
                resource_tracker.ensure_running()
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            ours, theirs = socket.socketpair()
            pipe = _Pipe(ours)
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            with theirs:
                process.start()
            self._started.append(process)
        pipe.send(self._job)
        self._own.pipe = pipe
        return pipe

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._started:
                process.kill()
                process.join()


def _serve(end: socket.socket) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    collect_garbage_rarely()
    pipe = _Pipe(end)
    with suppress(*_BROKEN):
        job: Job = pipe.receive()
        while True:
            try:
                pipe.send(job.run(chunk=pipe.receive(), budget=pipe.receive()))
            except InputError as error:
                pipe.send(error)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
