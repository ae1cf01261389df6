"""Worker processes, from the standard pool.

That pool shares one pipe, and hangs if a worker is killed in the middle of a message. So chunks and
results travel in files, and each message is short enough to be written at once.
"""

import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import cache, partial
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

from phraseproj_cp.corpus.job import Job, Result
from phraseproj_cp.corpus.pool import Pool, collect_garbage_rarely
from phraseproj_cp.data.chunks import Chunk
from phraseproj_cp.data.errors import InputError, log, print_messages
from phraseproj_cp.formats.files.destination import naming

_TRIES = 3


@contextmanager
def process_pool(job: Job, size: int) -> Iterator[Pool]:
    with tempfile.TemporaryDirectory(prefix="phraseproj-", ignore_cleanup_errors=True) as folder:
        _store(Path(folder, "job"), job)
        processes = _Processes(Path(folder), size)
        try:
            yield Pool(lambda: size, processes.submit)
        finally:
            processes.stop()


class _Processes:
    def __init__(self, folder: Path, size: int) -> None:
        self._folder, self._size = folder, size
        self._others = set(multiprocessing.active_children())
        self._pool: ProcessPoolExecutor | None = None
        self._waiting: dict[int, tuple[float, Future[None]]] = {}

    def submit(self, chunk: Chunk, deadline: float) -> Callable[[], Result]:
        _store(self._folder / f"{chunk.first}.chunk", chunk)
        self._send(chunk.first, deadline)
        return partial(self._result, chunk.first)

    def _send(self, first: int, deadline: float) -> None:
        future: Future[None] = Future()
        with _interrupts_held():
            self._pool = self._pool or ProcessPoolExecutor(
                self._size,
                multiprocessing.get_context("spawn"),
                _start_worker,
                (self._folder, bool(log.handlers)),
            )
            try:
                future = self._pool.submit(_run, self._folder, first, deadline)
            except BrokenProcessPool as error:
                future.set_exception(error)
        self._waiting[first] = deadline, future

    def _result(self, first: int) -> Result:
        for _ in range(_TRIES):
            with suppress(BrokenProcessPool):
                self._waiting[first][1].result()
                break
            self.stop()
            for number, (deadline, _future) in list(self._waiting.items()):
                self._send(number, deadline)
        else:
            raise ChildProcessError(
                f"a worker was killed {_TRIES} times on the sentences from number {first:,}, "
                "as happens when memory runs out. Try fewer --workers"
            )
        del self._waiting[first]
        reply: Result | InputError = _fetch(self._folder / f"{first}.result")
        for kind in ("chunk", "result"):
            os.remove(self._folder / f"{first}.{kind}")
        if isinstance(reply, InputError):
            raise reply
        return reply

    def stop(self) -> None:
        for process in set(multiprocessing.active_children()) - self._others:
            process.kill()
        if self._pool:
            self._pool.shutdown()
        self._pool = None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits this, so that only the parent sees Ctrl-C."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # starting it unblocks signals
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _store(path: Path, value: object) -> None:
    with naming(str(path)), path.open("wb") as file:
        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)


def _fetch(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


_job = cache(_fetch)


def _start_worker(folder: Path, logs: bool) -> None:
    threading.Thread(target=_die_with_parent, args=(folder,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no mask to inherit
    collect_garbage_rarely()
    with suppress(FileExistsError):  # one worker speaks for all
        (folder / "speaker").touch(exist_ok=False)
        if logs:
            print_messages()


def _die_with_parent(folder: Path) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _run(folder: Path, first: int, deadline: float) -> None:
    try:
        reply = _job(folder / "job").run(_fetch(folder / f"{first}.chunk"), deadline)
    except InputError as error:
        reply = error
    _store(folder / f"{first}.result", reply)
