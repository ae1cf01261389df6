"""Where a stage runs. Every executor gives the same results, in the order of the chunks."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.pipeline.prepare import Shelf
from phraseproj_cp.settings.groups import RunningSettings

R = TypeVar("R")
Stage = Callable[[Chunk, Shelf], R]

# What may be under way at once, so that no worker waits for the slowest.
_CHUNKS_PER_WORKER = 8
_BLOCKS_PER_WORKER = 3
_MOST_CHARACTERS = 100_000_000  # past this, a worker has only one chunk


def worker_count(settings: RunningSettings) -> int:
    if settings.workers:
        return settings.workers
    from loky import cpu_count  # it knows a container's quota

    return int(cpu_count())


class Executor(ABC):
    """Workers that last for a whole run."""

    threads: int
    """How many this process may use, while it learns."""

    @abstractmethod
    def size(self) -> int:
        """How many workers it has now."""

    @abstractmethod
    def submit(self, stage: Stage[R], chunk: Chunk) -> Callable[[], R]:
        """Have a chunk worked on. Gives a function that waits for the result."""

    @abstractmethod
    def close(self) -> None:
        """Stop the workers."""

    def cancel(self) -> None:  # noqa: B027
        """Give up the chunks that were submitted, as far as no worker has begun on them."""

    def warm_up(self) -> None:  # noqa: B027
        """Let idle workers get ready to project."""

    def run(self, stage: Stage[R], chunks: Iterable[Chunk]) -> Generator[R, None, None]:
        """The stage's result for each chunk. Only a few chunks are read ahead."""
        under_way: deque[tuple[Chunk, Callable[[], R]]] = deque()
        try:
            for chunk in chunks:
                under_way.append((chunk, self.submit(stage, chunk)))
                while self._is_busy([chunk for chunk, _ in under_way]):
                    _, result = under_way.popleft()
                    yield result()
            while under_way:
                _, result = under_way.popleft()
                yield result()
        finally:
            self.cancel()

    def _is_busy(self, under_way: list[Chunk]) -> bool:
        """Whether a result is to be awaited before another chunk is read."""
        if len(under_way) < self.size():
            return False
        per_worker = _BLOCKS_PER_WORKER if under_way[-1].is_block else _CHUNKS_PER_WORKER
        is_large = sum(chunk.size for chunk in under_way) > _MOST_CHARACTERS
        return self.size() == 1 or is_large or len(under_way) >= per_worker * self.size()


class Caller(Executor):
    """The calling thread, which works on a chunk only when its result is wanted."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._shelf: Shelf = {}

    def size(self) -> int:
        return 1

    def submit(self, stage: Stage[R], chunk: Chunk) -> Callable[[], R]:
        return partial(stage, chunk, self._shelf)

    def close(self) -> None:
        self._shelf.clear()


class Threads(Executor):
    """Threads of this process, which share one copy of the encoder's weights."""

    def __init__(self, count: int) -> None:
        self.threads = count
        self._pool = ThreadPoolExecutor(count)
        self._shelf: Shelf = {}

    def size(self) -> int:
        return self.threads

    def submit(self, stage: Stage[R], chunk: Chunk) -> Callable[[], R]:
        return self._pool.submit(stage, chunk, self._shelf).result

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
