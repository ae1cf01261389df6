"""The executor for Dask distributed. Its workers may come and go, so they keep no records."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Any

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError, import_extra, log
from phraseproj_cp.pipeline.workers.executors import Executor, R, Stage
from phraseproj_cp.version import __version__

# In seconds.
_PATIENCE = 15  # for the scheduler, and then for a first worker
_WITHOUT_WORKERS = 600  # for a batch system to replace the last worker
_LOOK_EVERY = 2

# When a scheduler dies, these log tracebacks.
_DASK_LOGGERS = [logging.getLogger(name) for name in ("distributed.client", "distributed.batched")]


class Cluster(Executor):
    def __init__(self, address: str, threads: int) -> None:
        self.threads = threads
        distributed = import_extra("distributed", "cluster", "--cluster")
        try:
            self._client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler'"
            ) from None
        self._address = address
        self._remote_threads = 0
        self._counted_at = -float(_LOOK_EVERY)
        self._stage: Stage[Any] | None = None
        self._stage_on_cluster: Any = None
        for logger in _DASK_LOGGERS:
            logger.disabled = True
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            self.close()
            raise InputError(f"{address} has no workers. Start some with 'dask worker'") from None

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=_LOOK_EVERY)
        for logger in _DASK_LOGGERS:
            logger.disabled = False

    def size(self) -> int:
        """At least two, so that even a lone worker has its next chunk waiting."""
        return max(self._thread_count(), 2)

    def submit(self, stage: Stage[R], chunk: Chunk) -> Callable[[], R]:
        with self._talking(), warnings.catch_warnings(action="ignore"):  # of the lexicon's size
            if stage is not self._stage:
                # A task, unlike scattered data, is run again if the worker that holds it dies.
                # Its value is bytes, which can always be sent on to a worker that joins later.
                self._stage_on_cluster = self._client.submit(bytes, pickle.dumps(stage), pure=False)
                self._stage = stage
            future = self._client.submit(
                _run_stage, self._stage_on_cluster, __version__, pickle.dumps(chunk), pure=False
            )
        return partial(self._result, future, chunk.first)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask has many kinds for a lost connection
            raise ChildProcessError(
                f"the scheduler at {self._address} no longer answers ({type(error).__name__}). "
                "Start it again"
            ) from None

    def _thread_count(self, fresh: bool = False) -> int:
        if fresh or time.monotonic() > self._counted_at + _LOOK_EVERY:
            with self._talking():
                self._remote_threads = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
        return self._remote_threads

    def _result(self, future: Any, first: int) -> Any:
        """Wait for a chunk's result, and say so if no worker is left to make it."""
        seconds_without_workers, patience = 0, _LOOK_EVERY
        while (reply := self._fetch(future, first, patience)) is None:
            patience = 2 * patience if future.done() else _LOOK_EVERY  # the network may be slow
            seconds_without_workers = (
                0 if self._thread_count() else seconds_without_workers + _LOOK_EVERY
            )
            if seconds_without_workers == _LOOK_EVERY:
                log.warning(f"{self._address} has no workers left. Waiting for one to join")
            if seconds_without_workers > _WITHOUT_WORKERS:
                raise ChildProcessError(f"no worker joined {self._address}. Start some")
        if isinstance(reply, InputError):
            raise reply
        return reply

    def _fetch(self, future: Any, first: int, patience: int) -> Any:
        """The reply, or None if it is not there. A finished task may leave with its worker."""
        try:
            return future.result(timeout=patience)
        except Exception as error:  # Dask's own, or whatever a worker raised
            if isinstance(error, TimeoutError) and future.status != "error":
                return None
            if future.cancelled():  # as a scheduler that closes does to every task
                with self._talking():
                    raise
            self._thread_count(fresh=True)
            message = f"the cluster failed on the sentences from number {first:,} ({error!r})"
            if isinstance(error, ImportError | AttributeError | TypeError):
                message += f". Every worker needs phraseproj-cp {__version__}"
            raise ChildProcessError(message) from None


_unpickled_stage: Callable[[bytes], Stage[Any]] = lru_cache(maxsize=2)(pickle.loads)


def _run_stage(stage: bytes, version: str, chunk: bytes) -> Any:
    """What runs on a Dask worker. Bad input is its result, so that Dask logs no traceback."""
    if version != __version__:
        raise ImportError(f"a worker has phraseproj-cp {__version__}")
    try:
        return _unpickled_stage(stage)(pickle.loads(chunk), {})
    except InputError as error:
        return error
