"""The numbers of tags in Parquet, which all files of a folder share."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from phraseproj_cp.formats import tags
from phraseproj_cp.formats.jsonl.parquet_writer import ParquetWriter
from phraseproj_cp.formats.writer import Writer


class TagNames(NamedTuple):
    """In the order of their numbers."""

    needed: Sequence[str] = ()
    given: Sequence[str] = ()
    """The first of those, which the input or `--labels` has numbered."""


def agree(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two lists of tags mean the same by each number that both have."""
    return all(one == other for one, other in zip(first, second))


def tags_for(writers: Sequence[Writer], labels: Collection[str]) -> TagNames:
    """The tags that these writers are to number, in the order that a new folder gives them."""
    numbering = [
        writer
        for writer in writers
        if isinstance(writer, ParquetWriter) and (writer.as_tags or writer.numbered)
    ]
    if not numbering:
        return TagNames()
    scheme = numbering[0].scheme
    given = [*dict.fromkeys(name for writer in numbering for name in writer.labels)]
    of_one_token = [tags.encode([((0, 1), label)], 1, scheme, set())[0] for label in sorted(labels)]
    complete = tags.completed([*dict.fromkeys([*(given or ["O"]), *of_one_token])], scheme)
    if not given:
        complete.sort(key=lambda tag: (tag != "O", tag[2:], tag))
    return TagNames(complete, given)


def with_numbers(writer: Writer, tag_names: Sequence[str]) -> Writer:
    """The writer, numbering its tags so. How the input is read does not change."""
    if not (tag_names and isinstance(writer, ParquetWriter)):
        return writer
    return type(writer)(writer.schema, writer.options._replace(labels=tuple(tag_names)))
