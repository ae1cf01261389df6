"""The same chunks on Dask distributed."""

import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from phraseproj_cp.corpus.chunks import Chunk
from phraseproj_cp.corpus.job import Job, Result
from phraseproj_cp.corpus.workers import Pool
from phraseproj_cp.errors import InputError, import_extra
from phraseproj_cp.version import __version__

_PATIENCE = 15  # seconds, for the scheduler and then for a first worker


@contextmanager
def cluster_pool(job: Job, address: str) -> Iterator[Pool]:
    distributed = import_extra("distributed", "cluster", "--cluster")
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler'"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise InputError(f"{address} has no workers. Start some with 'dask worker'") from None
        with warnings.catch_warnings(action="ignore"):  # of the lexicon's size
            # A task, unlike scattered data, is run again if the worker that holds it dies.
            shared = client.submit(_unpack, pickle.dumps(job), __version__, pure=False)

        def submit(chunk: Chunk, budget: Callable[[], float]) -> Callable[[], Result]:
            future = client.submit(
                _run, shared, pickle.dumps(chunk), time.time() + budget(), pure=False
            )

            def result() -> Result:
                try:
                    reply: Result | InputError = future.result()
                except Exception as error:  # Dask's own, or whatever a worker's set-up raised
                    raise ChildProcessError(
                        f"the cluster failed on the sentences from number {chunk.first:,} "
                        f"({error!r}). Every worker needs phraseproj-cp {__version__}"
                    ) from None
                if isinstance(reply, InputError):
                    raise reply
                return reply

            return result

        yield Pool(sum(client.nthreads().values()), submit)


def _unpack(packed: bytes, version: str) -> Job:
    if version != __version__:
        raise ImportError(f"a worker has phraseproj-cp {__version__}")
    job: Job = pickle.loads(packed)
    return job


def _run(job: Job, chunk: bytes, deadline: float) -> Result | InputError:
    try:
        return job.run(pickle.loads(chunk), deadline - time.time())
    except InputError as error:
        return error
