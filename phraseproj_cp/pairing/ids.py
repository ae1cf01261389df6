"""Pairing two files whose records have the same ids in another order."""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice, tee, zip_longest
from typing import IO

from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.files.source import Raw

Pair = tuple[Raw | None, ...]


def in_one_order(
    formats: Sequence[Format],
    streams: Sequence[Iterator[Raw]],
    paths: Sequence[str],
    stack: ExitStack,
) -> list[Iterator[Raw]]:
    """The annotated records and their translations. Any further `paths` are of links."""
    firsts = [list(islice(stream, 1)) for stream in streams]
    whole: list[Iterator[Raw]] = [chain(*own) for own in zip(firsts, streams)]
    if not all(own and _id(form, own[0]) for form, own in zip(formats, firsts)):
        return whole
    ours, theirs = tee(_pairs(formats, zip_longest(*whole), paths, stack))
    return [_side(ours, 0), _side(theirs, 1)]


def _side(pairs: Iterator[Pair], side: int) -> Iterator[Raw]:
    for pair in pairs:
        if (raw := pair[side]) is None:
            return
        yield raw


def _id(form: Format, raw: Raw | None) -> str | None:
    name = form.id_in(raw[1].encode(errors="replace").decode()) if raw else None
    return None if name is None else str(name)


def _pairs(
    formats: Sequence[Format], pairs: Iterator[Pair], paths: Sequence[str], stack: ExitStack
) -> Iterator[Pair]:
    for pair in pairs:
        ours, theirs = map(_id, formats, pair)
        if ours != theirs and ours and theirs:
            spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            yield from _by_id(formats, chain([pair], pairs), paths, spool)
            return
        yield pair


def _by_id(
    formats: Sequence[Format], pairs: Iterator[Pair], paths: Sequence[str], spool: IO[bytes]
) -> Iterator[Pair]:
    """From the first ids that differ. The records wait in a file, and only their ids in memory."""
    listed: tuple[list[tuple[str | None, int]], ...] = ([], [])
    for pair in pairs:
        for own, form, raw in zip(listed, formats, pair):
            own.append((_id(form, raw), spool.tell()))
            pickle.dump(raw, spool)

    def fetched(place: int) -> Raw:
        spool.seek(place)
        return pickle.load(spool)

    ours, theirs = ([name for name, _ in own] for own in listed)
    places, line = [place for _, place in listed[1]], fetched(listed[1][0][1])[0]
    clash = f"the id is {theirs[0]}, where {paths[0]} has {ours[0]}"
    if sorted(map(repr, ours)) == sorted(map(repr, theirs)):
        if paths[2:]:
            raise InputError(
                f"{clash}. The files have the same ids in another order, and links go by position. "
                "Put the files in one order and make the links again, or leave out --links",
                paths[1],
                line,
            )
        log.info(f"{paths[1]} has the same ids in another order, so sentences are paired by id")
        waiting: dict[str | None, deque[int]] = {}
        for name, place in listed[1]:
            waiting.setdefault(name, deque()).append(place)
        places = [waiting[name].popleft() for name in ours]
    elif set(ours).intersection(theirs) - {None}:
        log.warning(
            f"{paths[1]}:{line}: {clash}. The files share only some ids, so sentences are paired "
            "by position. Check that they belong together"
        )
    for (_, first), second in zip(listed[0], places):
        yield fetched(first), fetched(second)
