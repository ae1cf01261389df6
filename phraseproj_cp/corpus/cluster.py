"""The same chunks on Dask distributed."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Any

from phraseproj_cp.corpus.job import Job, Result
from phraseproj_cp.corpus.pool import Pool
from phraseproj_cp.data.chunks import Chunk
from phraseproj_cp.data.errors import InputError, import_extra, log
from phraseproj_cp.version import __version__

_PATIENCE = 15  # seconds, for the scheduler and then for a first worker
_WITHOUT_WORKERS = 600  # seconds, for a batch system to replace the last worker
_LOOK_EVERY = 2


@contextmanager
def cluster_pool(job: Job, address: str) -> Iterator[Pool]:
    distributed = import_extra("distributed", "cluster", "--cluster")
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler'"
        ) from None
    # When a scheduler dies, its client logs tracebacks.
    theirs = [logging.getLogger(name) for name in ("distributed.client", "distributed.batched")]
    try:
        for logger in theirs:
            logger.disabled = True
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise InputError(f"{address} has no workers. Start some with 'dask worker'") from None
        cluster = _Cluster(client, address, job)
        yield Pool(lambda: max(cluster.threads(), 1), cluster.submit)
    finally:
        with suppress(Exception):
            client.close(timeout=_LOOK_EVERY)
        for logger in theirs:
            logger.disabled = False


class _Cluster:
    def __init__(self, client: Any, address: str, job: Job) -> None:
        self._client, self._address = client, address
        self._threads, self._looked = 0, -float(_LOOK_EVERY)
        with warnings.catch_warnings(action="ignore"):  # of the lexicon's size
            # A task, unlike scattered data, is run again if the worker that holds it dies. Its
            # value is bytes, which can always be sent on to a worker that joins later.
            self._job = client.submit(bytes, pickle.dumps(job), pure=False)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask has many kinds for a lost connection
            raise ChildProcessError(
                f"the scheduler at {self._address} no longer answers ({type(error).__name__}). "
                "Start it again"
            ) from None

    def threads(self, fresh: bool = False) -> int:
        if fresh or time.monotonic() > self._looked + _LOOK_EVERY:
            with self._talking():
                self._threads = sum(self._client.nthreads().values())
            self._looked = time.monotonic()
        return self._threads

    def submit(self, chunk: Chunk, deadline: float) -> Callable[[], Result]:
        with self._talking(), warnings.catch_warnings(action="ignore"):
            future = self._client.submit(
                _run, self._job, __version__, pickle.dumps(chunk), deadline, pure=False
            )
        return partial(self._result, future, chunk.first)

    def _result(self, future: Any, first: int) -> Result:
        idle, patience = 0, _LOOK_EVERY
        while (reply := self._fetched(future, first, patience)) is None:
            patience = 2 * patience if future.done() else _LOOK_EVERY  # the network may be slow
            idle = 0 if self.threads() else idle + _LOOK_EVERY
            if idle == _LOOK_EVERY:
                log.warning(f"{self._address} has no workers left. Waiting for one to join")
            if idle > _WITHOUT_WORKERS:
                raise ChildProcessError(f"no worker joined {self._address}. Start some")
        if isinstance(reply, InputError):
            raise reply
        return reply

    def _fetched(self, future: Any, first: int, patience: int) -> Result | InputError | None:
        """None if it is not there yet. Even a finished task is lost when its worker leaves."""
        try:
            return future.result(timeout=patience)
        except Exception as error:  # Dask's own, or whatever a worker raised
            if isinstance(error, TimeoutError) and future.status != "error":
                return None
            if future.cancelled():  # as a scheduler that closes does to every task
                with self._talking():
                    raise
            self.threads(fresh=True)
            advice = f". Every worker needs phraseproj-cp {__version__}"
            raise ChildProcessError(
                f"the cluster failed on the sentences from number {first:,} ({error!r})"
                + advice * isinstance(error, ImportError | AttributeError | TypeError)
            ) from None


_unpack: Callable[[bytes], Job] = lru_cache(maxsize=2)(pickle.loads)


def _run(job: bytes, version: str, chunk: bytes, deadline: float) -> Result | InputError:
    if version != __version__:
        raise ImportError(f"a worker has phraseproj-cp {__version__}")
    try:
        return _unpack(job).run(pickle.loads(chunk), deadline)
    except InputError as error:
        return error
