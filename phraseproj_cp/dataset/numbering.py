"""The numbers of tags in Parquet, which all files of a folder share."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.jsonl.parquet import Parquet


def needed_tags(writers: Sequence[Format], labels: Collection[str]) -> list[str]:
    """The tags that these writers are to number, in the order that a new folder gives them."""
    numbering = [
        own for own in writers if isinstance(own, Parquet) and (own.as_tags or own.numbered)
    ]
    if not numbering:
        return []
    scheme = numbering[0].scheme
    given = [*dict.fromkeys(name for writer in numbering for name in writer.options.labels)]
    of_one_token = [tags.encode([((0, 1), label)], 1, scheme, set())[0] for label in sorted(labels)]
    complete = tags.completed([*dict.fromkeys([*(given or ["O"]), *of_one_token])], scheme)
    return complete if given else sorted(complete, key=lambda tag: (tag != "O", tag[2:], tag))


def with_numbers(writer: Format, reader: Format, tag_names: Sequence[str]) -> Format:
    """The writer, numbering its tags so. How the input is read does not change."""
    if not (tag_names and isinstance(writer, Parquet)):
        return writer
    reader = replace(reader, options=reader.options._replace(labels=tuple(tag_names)))
    if isinstance(reader, Parquet):
        reader = replace(reader, wanted=tuple(tag_names))
    return type(writer).for_output(reader)
