"""Chunks: the parts in which a corpus is worked on. Only counts of records decide their ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

CHUNK_SENTENCES = 256


@dataclass
class Chunk:
    first: int
    """The number of its first sentence, counted from 1."""
    rows: list[Any]
    """A program's sentences, or for each sentence a raw record of every input file."""
    size: int = 0
    """The characters of its raw records."""
    share_read: float | None = None
    """How much of the annotated file is read once this is, if that is known."""
    is_block: bool = False
    """Whether it is a later block, which is learned from before it is projected."""
    stays_parsed: bool = False
    """Whether the worker that prepares it keeps its records, to project them."""
    cosines: dict[Any, Any] | None = None
    """The encoder's cosines by sentence pair, if learning has them already."""


def in_chunks(rows: Iterable[Any]) -> Iterator[Chunk]:
    first, unread = 1, iter(rows)
    while chunk_rows := list(islice(unread, CHUNK_SENTENCES)):
        yield Chunk(first, chunk_rows)
        first += len(chunk_rows)
