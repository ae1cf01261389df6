"""The first stage: which chunks form a block. Only counts of records decide that.

The first block teaches the base model, so it is read twice: to learn, and to project. Each later
block is learned from and projected in one go, by one worker.
"""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import IO

from phraseproj_cp.core.chunks import CHUNK_SENTENCES, Chunk
from phraseproj_cp.settings.groups import EncoderSettings

# Records of the first block, repeats included. No output is written until it is learned from.
_FIRST_BLOCK = 32_768
_FIRST_BLOCK_WITH_NETWORK = 8_192
_LATER_BLOCK_CHUNKS = 16
_MOST_IN_MEMORY = 40_000_000  # characters of the chunks that wait to be read again


def first_block(chunks: Iterator[Chunk], settings: EncoderSettings) -> Iterator[Chunk]:
    """The chunks that the first block may take. Long sentences can fill it sooner."""
    records = _FIRST_BLOCK_WITH_NETWORK if settings.runs_network else _FIRST_BLOCK
    return islice(chunks, records // CHUNK_SENTENCES)


def later_blocks(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The chunks, joined into blocks."""
    while members := list(islice(chunks, _LATER_BLOCK_CHUNKS)):
        yield Chunk(
            first=members[0].first,
            rows=[row for chunk in members for row in chunk.rows],
            size=sum(chunk.size for chunk in members),
            share_read=members[-1].share_read,
            is_block=True,
        )


class Rewindable(Iterator[Chunk]):
    """Chunks that can be read again from the start, as a pipe cannot.

    The first ones wait in memory, and stay parsed in their workers. The rest wait in a file.
    """

    def __init__(self, chunks: Iterator[Chunk], stack: ExitStack) -> None:
        self._unread = chunks
        self._stack = stack
        self._size_read = 0
        self._in_memory: deque[Chunk] = deque()
        self._file: IO[bytes] | None = None

    def __next__(self) -> Chunk:
        chunk = next(self._unread)
        self._size_read += chunk.size
        chunk.stays_parsed = self._size_read <= _MOST_IN_MEMORY
        if chunk.stays_parsed:
            self._in_memory.append(chunk)
        else:
            self._file = self._file or self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            pickle.dump(chunk, self._file)
        return chunk

    def rewound(self) -> Iterator[Chunk]:
        """All the chunks, once. Each is let go as it is given."""
        while self._in_memory:
            yield self._in_memory.popleft()
        if self._file:
            end = self._file.tell()
            self._file.seek(0)
            while self._file.tell() < end:
                yield pickle.load(self._file)
        yield from self._unread
