"""JSON records in one array, on any number of lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader, starts_as_json
from phraseproj_cp.formats.jsonl.lines_writer import JsonLinesWriter
from phraseproj_cp.formats.reader import ReadOptions

_GAP = re.compile(r"[\s,]*")


def is_whole(source: Source) -> bool:
    """Whether its records are in an array, or run over several lines."""
    head = source.head.lstrip()
    return starts_as_json(head) and (head[0] == "[" or head.partition("\n")[0].strip() == "{")


def elements(source: Source) -> Iterator[Raw]:
    """Each record's text, be they in an array or one after another."""
    if not is_whole(source):
        yield from (raw for raw in source.lines() if raw[1].strip())
        return
    text, decoder = source.whole(), json.JSONDecoder()
    listed = text.lstrip()[0] == "["
    at, line, counted = text.index("[") + 1 if listed else 0, 1, 0
    while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if listed and text[at] == "]" and not text[at + 1 :].strip():
            return
        try:
            end = decoder.raw_decode(text, at)[1]
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply, or has too long a number")
            line = getattr(error, "lineno", line)
            raise InputError(f"this is not JSON ({cause}). Fix it", source.path, line) from None
        yield line, text[at:end]
        at = end
    if listed:
        raise InputError("the array is not closed. Check that the file is whole", source.path, line)


def first_of(records: Iterable[Raw]) -> list[Json]:
    objects = []
    for _, text in islice(records, 1000):
        with suppress(InputError):  # reported when the record is parsed
            objects.append(values.load_object(text))
    return objects


def pack_array(records: Iterable[Json], path: str) -> None:
    """Write one JSON array, with a record to a line."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write("[")
        for number, record in enumerate(records):
            file.write(",\n" if number else "\n")
            file.write(values.dump(record).removesuffix("\n"))
        file.write("\n]\n")


class JsonArrayReader(JsonLinesReader):
    name = "json"

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return is_whole(source)

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        return cls.for_records(first_of(elements(source)), options)

    def records(self, source: Source) -> Iterator[Raw]:
        return elements(source)


class JsonArrayWriter(JsonLinesWriter):
    name = "json"
    extension = ".json"
    packs = "file"

    def pack(self, lines: str, path: str) -> None:
        pack_array(values.objects_in(lines), path)
