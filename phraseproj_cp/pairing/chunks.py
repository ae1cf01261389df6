"""Reading the input files in step, as chunks of raw records."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats.source import Raw, Source

Row = Sequence[Raw]  # one record of each input file

# A resumed run counts finished chunks, so where chunks end depends on the input alone.
CHUNK_SENTENCES = 256
_CHUNK_CHARS = 1 << 20
BLOCK_CHUNKS = 16  # in each block after the first
_BLOCK_CHARS = 4 << 20


class Chunk(NamedTuple):
    first: int
    """The number of its first sentence, counted from 1."""
    rows: list[Row]
    share_read: float | None = None
    is_block: bool = False
    """It is to be learned from, before it is projected."""
    tokens: dict[str, Sequence[str]] | None = None
    """Of its raw translations, if learning has already tokenised them."""
    cosines: dict[Any, Any] | None = None
    """Likewise, from the encoder."""


def rows_in_step(paths: Sequence[str], streams: Sequence[Iterator[Raw]]) -> Iterator[Row]:
    """The first file sets the count; blank lines beyond it are ignored."""
    count = 0
    last: Row = [(0, "")] * len(paths)
    advice = (
        "Each file needs the same sentences in the same order. Look for a title or a stray blank "
        "line, which ends a sentence in CoNLL and counts as one in text and links"
    )
    for row in zip_longest(*streams):
        if None not in row:
            count += 1
            last = row
            yield row
        elif row[0] is not None:
            k = row.index(None)
            total = count + 1 + sum(1 for _ in streams[0])
            length = f"ends after {count:,} sentences" if count else "is empty"
            message = f"the file {length}, but {paths[0]} has {total:,} sentences. {advice}"
            raise InputError(message, paths[k], max(last[k][0], 1))
        elif not count:
            return
        else:
            for path, record in zip(paths, row):
                if record and record[1].strip():
                    message = f"the file goes on after the {count:,} sentences of {paths[0]}"
                    raise InputError(f"{message}. {advice}", path, record[0])


def in_chunks(rows: Iterator[Row], source: Source) -> Iterator[Chunk]:
    first, size = 1, 0
    held: list[Row] = []
    for row in rows:
        if len(held) == CHUNK_SENTENCES or size > _CHUNK_CHARS:
            yield Chunk(first, held, source.share_read())
            first, size, held = first + len(held), 0, []
        held.append(row)
        for record in row:
            size += len(record[1])
    if held:
        yield Chunk(first, held, 1.0)


def size_of(chunk: Chunk) -> int:
    return sum([len(record[1]) for row in chunk.rows for record in row])


def in_blocks(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    for block in chunks:
        size = size_of(block)
        for more in islice(chunks, BLOCK_CHUNKS - 1):
            block = Chunk(block.first, block.rows + more.rows, more.share_read)
            if (size := size + size_of(more)) > _BLOCK_CHARS:
                break
        yield block._replace(is_block=True)
