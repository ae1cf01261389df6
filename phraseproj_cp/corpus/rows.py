"""Reading the input files in step, a raw record of each at a time."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source

Row = Sequence[Raw]  # one record of each input file


def rows_in_step(paths: Sequence[str], streams: Sequence[Iterator[Raw]]) -> Iterator[Row]:
    """A row for each record of the first file. Blank lines beyond its end are ignored."""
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
            short = row.index(None)
            total = count + 1 + sum(1 for _ in streams[0])
            length = f"ends after {count:,} sentences" if count else "is empty"
            message = f"the file {length}, but {paths[0]} has {total:,} sentences. {advice}"
            raise InputError(message, paths[short], max(last[short][0], 1))
        elif not count:
            return
        else:
            for path, record in zip(paths, row):
                if record and record[1].strip():
                    message = f"the file goes on after the {count:,} sentences of {paths[0]}"
                    raise InputError(f"{message}. {advice}", path, record[0])


def measured(chunks: Iterator[Chunk], source: Source) -> Iterator[Chunk]:
    """The chunks, each with its size and the share of the file that has been read."""
    for chunk in chunks:
        chunk.size = sum([len(record[1]) for row in chunk.rows for record in row])
        chunk.share_read = source.share_read()
        yield chunk
