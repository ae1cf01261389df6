"""Pairing two files whose records have the same ids in another order."""

import pickle
import tempfile
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice, tee, zip_longest
from typing import IO, NamedTuple

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.source import Raw
from phraseproj_cp.formats.reader import Reader

RawPair = tuple[Raw | None, ...]


class _Spooled(NamedTuple):
    id: str | None
    offset: int


def in_one_order(
    readers: Sequence[Reader],
    streams: Sequence[Iterator[Raw]],
    paths: Sequence[str],
    stack: ExitStack,
) -> list[Iterator[Raw]]:
    """The annotated records and their translations. Any further `paths` are of links."""
    firsts = [list(islice(stream, 1)) for stream in streams]
    whole: list[Iterator[Raw]] = [chain(first, rest) for first, rest in zip(firsts, streams)]
    if not all(first and _id(reader, first[0]) for reader, first in zip(readers, firsts)):
        return whole
    ours, theirs = tee(_pairs(readers, zip_longest(*whole), paths, stack))
    return [_side(ours, 0), _side(theirs, 1)]


def _side(pairs: Iterator[RawPair], side: int) -> Iterator[Raw]:
    """One file's records, up to its end."""
    for pair in pairs:
        if (raw := pair[side]) is None:
            return
        yield raw


def _id(reader: Reader, raw: Raw | None) -> str | None:
    name = reader.id_in(raw[1].encode(errors="replace").decode()) if raw else None
    return None if name is None else str(name)


def _pairs(
    readers: Sequence[Reader], pairs: Iterator[RawPair], paths: Sequence[str], stack: ExitStack
) -> Iterator[RawPair]:
    """The records side by side: by position while their ids agree, and from then on by id."""
    some_agree = False
    for pair in pairs:
        ours, theirs = map(_id, readers, pair)
        if ours != theirs and ours and theirs:
            spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            yield from _by_id(readers, chain([pair], pairs), paths, spool, some_agree)
            return
        some_agree |= ours is not None and ours == theirs
        yield pair


def _by_id(
    readers: Sequence[Reader],
    pairs: Iterator[RawPair],
    paths: Sequence[str],
    spool: IO[bytes],
    some_agree: bool,
) -> Iterator[RawPair]:
    """Pair the records from the first ids that differ. They wait in a file, their ids in memory."""
    annotated: list[_Spooled] = []
    translations: list[_Spooled] = []
    for pair in pairs:
        for listed, reader, raw in zip((annotated, translations), readers, pair):
            listed.append(_Spooled(_id(reader, raw), spool.tell()))
            pickle.dump(raw, spool)

    def fetch(record: _Spooled) -> Raw:
        spool.seek(record.offset)
        return pickle.load(spool)

    annotated_path, translation_path, *link_paths = paths
    annotated_ids = Counter(record.id for record in annotated)
    translation_ids = Counter(record.id for record in translations)
    line, _ = fetch(translations[0])
    clash = f"the id is {translations[0].id}, where {annotated_path} has {annotated[0].id}"
    if annotated_ids == translation_ids:
        if link_paths:
            raise InputError(
                f"{clash}. The files have the same ids in another order, and links go by position. "
                "Put the files in one order and make the links again, or leave out --links",
                translation_path,
                line,
            )
        log.info(
            f"{translation_path} has the same ids in another order, so sentences are paired by id"
        )
        waiting: dict[str | None, deque[_Spooled]] = {}
        for record in translations:
            waiting.setdefault(record.id, deque()).append(record)
        translations = [waiting[record.id].popleft() for record in annotated]
    elif some_agree or (annotated_ids.keys() & translation_ids.keys()) - {None}:
        raise InputError(
            f"{clash}, and the files share only some of their ids. Give both the same records. "
            "To pair them by position, give the translations as lines, by 'phraseproj text'",
            translation_path,
            line,
        )
    for record, translation in zip(annotated, translations):
        yield fetch(record), fetch(translation)
