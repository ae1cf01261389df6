"""Parquet, as Hugging Face's `datasets` writes it. Each row is read as a JSON record."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from phraseproj_cp.core.errors import InputError, import_extra
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.reader import ReadOptions

METADATA_KEY = b"huggingface"
_SHARD = re.compile(r"-([0-9]{1,9})-of-([0-9]{1,9}).*")


def import_arrow() -> ModuleType:
    import_extra("pyarrow.parquet", "parquet", "Parquet")
    return import_extra("pyarrow", "parquet", "Parquet")


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    arrow = import_arrow()
    try:
        yield arrow.parquet.ParquetFile(source.seekable())
    except (arrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        message = f"this Parquet file cannot be read ({error}). Check that it is whole"
        raise InputError(message, source.path) from None


def fits_json(kind: Any) -> bool:
    """Whether JSON can hold the values of an Arrow type."""
    types = import_arrow().types
    if types.is_map(kind) or types.is_union(kind):
        return False
    if types.is_dictionary(kind):
        return fits_json(kind.value_type)
    if types.is_nested(kind):
        return all(fits_json(kind.field(k).type) for k in range(kind.num_fields))
    tests = ("null", "boolean", "integer", "float32", "float64", "string", "large_string")
    return any(getattr(types, f"is_{name}")(kind) for name in tests)


def features_in(schema: Any) -> Json:
    """The features that `datasets` has stored in a schema, by column."""
    try:
        return dict(json.loads(schema.metadata[METADATA_KEY])["info"]["features"])
    except (TypeError, KeyError, ValueError):
        return {}


def _classes(feature: Any, key: str = "") -> Iterator[tuple[str, list[str]]]:
    """The names of each `ClassLabel` in a feature, after its key, however `datasets` nests it."""
    if isinstance(feature, list):
        yield from (named for inner in feature for named in _classes(inner, key))
    elif isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
        yield key, list(feature.get("names") or ())
    elif isinstance(feature, dict):
        for name, inner in feature.items():
            yield from _classes(inner, key if name == "feature" else name)


def class_names(schema: Any) -> dict[tuple[str, str], list[str]]:
    """The names of each `ClassLabel` of a schema, by its column and its key within that."""
    return {
        (column, key): names
        for column, feature in features_in(schema).items()
        for key, names in _classes(feature)
    }


def arrow_schema_of(path: str) -> Any:
    with Source(path) as source, _opened(source) as file:
        return file.schema_arrow


def _shards(source: Source) -> list[Path]:
    """The Parquet files of a folder, in order."""
    paths = sorted(Path(source.path).rglob("*.parquet")) if source.is_folder else []
    splits = {_SHARD.sub("", path.as_posix()) for path in paths if _SHARD.search(path.name)}
    if len(splits) > 1:
        raise InputError(
            f"this folder has the shards of {len(splits)} splits. Give each a folder of its own",
            source.path,
        )
    numbered = [found for path in paths if (found := _SHARD.search(path.name))]
    if numbered and len(numbered) < int(numbered[0][2]):
        present = {int(found[1]) for found in numbered}
        first = 1 if int(numbered[0][2]) in present else 0  # some count from 1
        missing = next(number for number in count(first) if number not in present)
        raise InputError(
            f"shard {missing:0{len(numbered[0][1])}} of {numbered[0][2]} is missing. "
            "Add it, or give the others as files",
            source.path,
        )
    return paths


def _rows(batch: Any) -> Iterator[Json]:
    """Columns that JSON cannot hold, such as sound and dates, travel in Arrow's own bytes."""
    opaque = [field.name for field in batch.schema if not fits_json(field.type)]
    for k, row in enumerate(batch.drop_columns(opaque).to_pylist()):
        if opaque:
            row[parts.OPAQUE] = base64.b64encode(
                batch.select(opaque).slice(k, 1).serialize()
            ).decode()
        yield row


@dataclass(frozen=True)
class ParquetReader(JsonLinesReader):
    name = "parquet"
    is_text = False
    counts = "row"

    arrow_schema: Any = None

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return source.magic == b"PAR1" or bool(_shards(source))

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        with ExitStack() as stack:
            shards = _shards(source)
            first_file = stack.enter_context(Source(str(shards[0]))) if shards else source
            file = stack.enter_context(_opened(first_file))
            schema = file.schema_arrow
            rows = [row for batch in islice(file.iter_batches(500), 1) for row in _rows(batch)]
        classes = class_names(schema)
        for shard in shards[1:]:
            if class_names(arrow_schema_of(str(shard))) != classes:
                raise InputError(
                    f"this shard's ClassLabels differ from those of {shards[0].name}, "
                    "so its numbers mean other labels. Convert each with the same --labels",
                    str(shard),
                )
        list_classes = {
            column: names
            for (column, key), names in classes.items()
            if not key and column in schema.names and "list" in str(schema.field(column).type)
        }
        numbered = [column for column in map(parts.numbered_field, rows) if column]
        numbered += [
            column
            for column, names in list_classes.items()
            if names and all(map(tags.TAG.fullmatch, names))
        ]
        field = numbered[0] if numbered else None
        labels = tuple(list_classes.get(field or "", ())) or options.labels
        reader = cls.for_records(rows, options._replace(labels=labels), field, classes)
        return replace(reader, arrow_schema=schema)

    def records(self, source: Source) -> Iterator[Raw]:
        number = 0
        for path in [*map(str, _shards(source))] or [""]:
            with ExitStack() as stack:
                file = stack.enter_context(Source(path)) if path else source
                for batch in stack.enter_context(_opened(file)).iter_batches(256):
                    for row in _rows(batch):
                        number += 1
                        yield number, json.dumps(row, ensure_ascii=False)


@dataclass(frozen=True)
class ShardsReader(ParquetReader):
    """A folder of Parquet files."""

    name = "parquet-shards"

    files: tuple[str, ...] = ()

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return bool(_shards(source))

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        names = tuple(path.relative_to(source.path).as_posix() for path in _shards(source))
        return replace(super().for_file(source, options), files=names)
