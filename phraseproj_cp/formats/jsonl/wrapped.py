"""JSON records in a list inside one object, as Rasa's `rasa_nlu_data.common_examples`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from phraseproj_cp.core.errors import InputError, nearest
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats.jsonl import arrays, parts, values
from phraseproj_cp.formats.jsonl.fields import Fields
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.jsonl.lines_writer import JsonLinesWriter
from phraseproj_cp.formats.reader import ReadOptions

Keys = tuple[str, ...]

_DEEPEST = 5  # objects around the list


def _only_object(source: Source) -> Json | None:
    """The file's content, if that is one JSON object."""
    head = source.head.strip()
    if not head.startswith("{") or ("\n" in head and not arrays.is_whole(source)):
        return None
    try:
        content: Json = json.loads(source.whole())
    except (ValueError, RecursionError):  # which the reader of its format reports
        return None
    return content


def _lists_in(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, list[Json]]]:
    """Each list of objects, after the keys that lead to it."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield keys, value
    elif isinstance(value, dict) and len(keys) < _DEEPEST:
        for key, inner in value.items():
            yield from _lists_in(inner, (*keys, key))


def _candidates(wrapper: Json, fields: Fields) -> list[Keys]:
    """The lists that hold annotated records. An object with words of its own is a record itself."""

    def has_words(record: Any) -> bool:
        named = {fields.text, fields.tokens}
        return isinstance(record, dict) and (parts.has_words(record) or bool(named & record.keys()))

    def is_annotated(record: Json) -> bool:
        return parts.is_annotated(record, None) or fields.spans in record

    return [
        keys
        for keys, records in (() if has_words(wrapper) else _lists_in(wrapper))
        if any(has_words(record) and is_annotated(record) for record in records[:1000])
    ]


def _with_records(wrapper: Any, keys: Keys, records: list[Json]) -> Any:
    if not keys:
        return records
    return wrapper | {keys[0]: _with_records(wrapper[keys[0]], keys[1:], records)}


@dataclass(frozen=True)
class WrappedReader(JsonLinesReader):
    name = "wrapped-json"
    counts = "record"

    keys: Keys = ()
    wrapper: str = "[]"
    """As JSON, without the records."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        wrapper, fields = _only_object(source), Fields.parse(options.fields)
        return wrapper is not None and bool(fields.records or _candidates(wrapper, fields))

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        wrapper, fields = _only_object(source) or {}, Fields.parse(options.fields)
        lists = dict(_lists_in(wrapper))
        names = {".".join(keys): keys for keys in lists}
        if fields.records and fields.records not in names:
            raise InputError(
                f"there is no list '{fields.records}'. {nearest(fields.records, names)}"
            )
        found = [names[fields.records]] if fields.records else _candidates(wrapper, fields)
        if len(found) != 1:
            raise InputError(
                f"this has the lists {', '.join(names) or 'none'}. Choose the one that holds the "
                "records, with --fields records=NAME"
            )
        (keys,) = found
        first = [record for record in lists[keys][:1000] if isinstance(record, dict)]
        emptied = json.dumps(_with_records(wrapper, keys, []))
        return replace(cls.for_records(first, options), keys=keys, wrapper=emptied)

    def records(self, source: Source) -> Iterator[Raw]:
        listed = dict(_lists_in(_only_object(source)))[self.keys]
        return ((number, json.dumps(record)) for number, record in enumerate(listed, 1))


class WrappedWriter(JsonLinesWriter):
    """The rest of the wrapper passes through. Records of another format get none."""

    name = "wrapped-json"
    extension = ".json"
    packs = "file"

    def pack(self, lines: str, path: str) -> None:
        read = (
            self.schema if isinstance(self.schema, WrappedReader) else WrappedReader(ReadOptions())
        )
        whole = _with_records(json.loads(read.wrapper), read.keys, list(values.objects_in(lines)))
        text = json.dumps(whole, ensure_ascii=False, indent=1)
        Path(path).write_bytes(f"{text}\n".encode(errors="backslashreplace"))
