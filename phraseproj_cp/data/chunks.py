"""The parts in which a corpus is worked on. Only the count of records decides their ends."""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, Any

CHUNK_SENTENCES = 256
_BLOCK_CHUNKS = 16  # in each block after the first
_MOST_HELD = 40_000_000  # characters of the chunks that wait in memory


@dataclass
class Chunk:
    first: int
    """The number of its first sentence, counted from 1."""
    rows: list[Any]
    """A program's sentences, or for each a raw record of every input file."""
    size: int = 0
    """The characters of its raw records."""
    share_read: float | None = None
    is_block: bool = False
    """It is to be learned from, before it is projected."""
    parsed: Any = None
    """What reading it gave, if learning has read it already."""
    cosines: dict[Any, Any] | None = None
    """Likewise, from the encoder."""

    def __reduce__(self) -> tuple[Any, ...]:
        """To parse it again is faster than to send what was parsed."""
        return Chunk, (*vars(replace(self, parsed=None)).values(),)


def in_chunks(rows: Iterable[Any]) -> Iterator[Chunk]:
    first, rest = 1, iter(rows)
    while some := list(islice(rest, CHUNK_SENTENCES)):
        yield Chunk(first, some)
        first += len(some)


def in_blocks(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    while some := list(islice(chunks, _BLOCK_CHUNKS)):
        rows, size = [row for own in some for row in own.rows], sum(own.size for own in some)
        yield Chunk(some[0].first, rows, size, some[-1].share_read, is_block=True)


class Waiting(Iterator[Chunk]):
    """Chunks that were read ahead, as a pipe cannot be read twice. Later ones wait in a file."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._size = stack, 0
        self._held: deque[Chunk | int] = deque()
        self._spool: IO[bytes] | None = None

    def add(self, chunk: Chunk) -> None:
        self._size += chunk.size
        if self._size <= _MOST_HELD:
            return self._held.append(chunk)
        self._spool = self._spool or self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._held.append(self._spool.tell())
        pickle.dump(chunk, self._spool)

    def __next__(self) -> Chunk:
        if not self._held:
            raise StopIteration
        if isinstance(own := self._held.popleft(), Chunk):
            return own
        assert self._spool
        self._spool.seek(own)
        return pickle.load(self._spool)
