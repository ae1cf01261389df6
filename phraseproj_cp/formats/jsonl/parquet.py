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
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.jsonl.values import Json, objects_in
from phraseproj_cp.formats.record import Placement, Record

_ROWS = 4096  # in memory at once
_METADATA = b"huggingface"
_SHARD = re.compile(r"-([0-9]{1,9})-of-([0-9]{1,9}).*")


def _arrow() -> ModuleType:
    import_extra("pyarrow.parquet", "parquet", "Parquet")
    return import_extra("pyarrow", "parquet", "Parquet")


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    arrow = _arrow()
    try:
        yield arrow.parquet.ParquetFile(source.seekable())
    except (arrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        message = f"this Parquet file cannot be read ({error}). Check that it is whole"
        raise InputError(message, source.path) from None


def _is_json(kind: Any) -> bool:
    """Whether JSON can hold the values of an Arrow type."""
    types = _arrow().types
    if types.is_map(kind) or types.is_union(kind):
        return False
    if types.is_dictionary(kind):
        return _is_json(kind.value_type)
    if types.is_nested(kind):
        return all(_is_json(kind.field(k).type) for k in range(kind.num_fields))
    tests = ("null", "boolean", "integer", "float32", "float64", "string", "large_string")
    return any(getattr(types, f"is_{name}")(kind) for name in tests)


def _features(schema: Any) -> Json:
    """The features that `datasets` has stored in a schema, by column."""
    try:
        return dict(json.loads(schema.metadata[_METADATA])["info"]["features"])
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
        for column, feature in _features(schema).items()
        for key, names in _classes(feature)
    }


def schema_of(path: str) -> Any:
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
    opaque = [field.name for field in batch.schema if not _is_json(field.type)]
    for k, row in enumerate(batch.drop_columns(opaque).to_pylist()):
        if opaque:
            row[parts.OPAQUE] = base64.b64encode(
                batch.select(opaque).slice(k, 1).serialize()
            ).decode()
        yield row


@dataclass(frozen=True)
class Parquet(JsonLines):
    name = "parquet"
    extension = ".parquet"
    is_text = False
    packs = "file"
    counts = "row"

    schema: Any = None
    wanted: tuple[str, ...] = ()
    """The names that `--labels` gives, where the file has its own."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return source.magic == b"PAR1" or bool(_shards(source))

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        with ExitStack() as stack:
            shards = _shards(source)
            first_file = stack.enter_context(Source(str(shards[0]))) if shards else source
            file = stack.enter_context(_opened(first_file))
            schema = file.schema_arrow
            rows = [row for batch in islice(file.iter_batches(500), 1) for row in _rows(batch)]
        classes = class_names(schema)
        for shard in shards[1:]:
            if class_names(schema_of(str(shard))) != classes:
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
        form = cls.for_records(rows, options._replace(labels=labels), field, classes)
        return replace(form, schema=schema, wanted=options.labels)

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        """A tag's number is that of `--labels`, or else the input's. No file makes up its own."""
        _arrow()
        made = super().for_output(reader)
        if isinstance(reader, Parquet):
            made = cls(**{k: v for k, v in vars(reader).items() if k in cls.__dataclass_fields__})
        if made.wanted:
            made = replace(made, options=made.options._replace(labels=made.wanted))
        flat = reader.payload == "labels" and "overlaps" not in reader.holds
        if flat and len(reader.layers) == 1:
            made = replace(made, as_tags="ner_tags" if reader.tag_kind == "ner" else "tags")
        if not made.options.labels:
            return made
        field = made.as_tags or (reader.tagged if isinstance(reader, JsonLines) else None)
        scheme = tags.scheme_of([made.options.labels]) if made.as_tags else made.scheme
        return replace(made, numbered=field, scheme=scheme)

    def render(self, record: Record, placement: Placement) -> str:
        if self.as_tags and not self.numbered:
            record.notes.add(
                "tags are written by name. With --labels FILE they get numbers, the same in "
                "every split"
            )
        return super().render(record, placement)

    def records(self, source: Source) -> Iterator[Raw]:
        number = 0
        for path in [*map(str, _shards(source))] or [""]:
            with ExitStack() as stack:
                file = stack.enter_context(Source(path)) if path else source
                for batch in stack.enter_context(_opened(file)).iter_batches(256):
                    for row in _rows(batch):
                        number += 1
                        yield number, json.dumps(row, ensure_ascii=False)

    def pack(self, lines: str, path: str) -> None:
        arrow = _arrow()
        try:
            schema = self._schema(lines)
            opaque = arrow.schema([field for field in schema if not _is_json(field.type)])

            with arrow.parquet.ParquetWriter(path, schema) as writer:
                for rows in _batches(lines):
                    writer.write_table(_table(rows, schema, opaque))
        except (arrow.ArrowException, OverflowError) as error:
            raise InputError(
                f"the records do not fit one Parquet schema ({error}). Use --output-format jsonl"
            ) from None

    def _schema(self, lines: str) -> Any:
        """The output's schema. Columns keep their types, unless their tags have become numbers."""
        arrow = _arrow()
        as_read = {field.name: field for field in self.schema or ()}
        field = self.numbered
        if field in as_read and "int" not in str(as_read[field].type):
            as_read[field] = arrow.field(field, arrow.list_(arrow.int64()))
        schema, used = arrow.schema([]), set[Any]()
        for rows in _batches(lines):
            used.update(tag for row in rows for tag in row.get(field or "", ()))
            keys = dict.fromkeys(key for row in rows for key in row if key != parts.OPAQUE)
            batch_fields = [
                as_read.get(key)
                or arrow.field(key, arrow.array([row.get(key) for row in rows]).type)
                for key in keys
            ]
            schema = arrow.unify_schemas(
                [schema, arrow.schema(batch_fields)], promote_options="permissive"
            )
        fields = {
            column.name: column
            for column in [
                *schema,
                *(column for column in as_read.values() if not _is_json(column.type)),
            ]
        }
        fields = fields or as_read or {"tokens": arrow.field("tokens", arrow.list_(arrow.string()))}
        features = {
            key: feature
            for key, feature in _features(self.schema or schema).items()
            if key in fields and fields[key] == as_read.get(key)
        }
        if field and field in fields:
            fields[field] = as_read.get(field) or arrow.field(field, arrow.list_(arrow.int64()))
            names = self.tag_names[: max(len(self.options.labels), *(k + 1 for k in used), 0)]
            labels = {"names": names, "_type": "ClassLabel"}
            large = arrow.types.is_large_list(fields[field].type)
            features[field] = {"feature": labels, "_type": "LargeList" if large else "Sequence"}
        ordered = [fields[key] for key in dict.fromkeys([*as_read, *fields]) if key in fields]
        return arrow.schema(ordered, {_METADATA: json.dumps({"info": {"features": features}})})


@dataclass(frozen=True)
class Shards(Parquet):
    """A folder of Parquet files. It is written with the same names, and its rows shared out."""

    name = "parquet-shards"
    extension = ""
    packs = "folder"

    files: tuple[str, ...] = ("data-00000-of-00001.parquet",)

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return bool(_shards(source))

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        names = tuple(path.relative_to(source.path).as_posix() for path in _shards(source))
        return replace(super().for_file(source, options), files=names)

    def pack(self, lines: str, path: str) -> None:
        super().pack(lines, f"{path}.parquet")
        with _arrow().parquet.ParquetFile(f"{path}.parquet") as whole:
            size = -(-whole.metadata.num_rows // len(self.files))
            batches = whole.iter_batches(min(size, _ROWS) or 1)
            for name in self.files:
                Path(path, name).parent.mkdir(parents=True, exist_ok=True)
                with _arrow().parquet.ParquetWriter(Path(path, name), whole.schema_arrow) as writer:
                    batch_count = None if name == self.files[-1] else -(-size // _ROWS)
                    for batch in islice(batches, batch_count):
                        writer.write_batch(batch)


def _batches(lines: str) -> Iterator[list[Json]]:
    rows = objects_in(lines)
    return iter(lambda: list(islice(rows, _ROWS)), [])


def _table(rows: list[Json], schema: Any, opaque: Any) -> Any:
    """The rows as an Arrow table. The `opaque` columns come from their packed bytes."""
    arrow = _arrow()
    packed = (base64.b64decode(row[parts.OPAQUE]) for row in rows if len(opaque))
    rest = arrow.Table.from_batches(
        [arrow.ipc.read_record_batch(data, opaque) for data in packed], opaque
    )
    columns = [
        rest[field.name]
        if field.name in opaque.names
        else arrow.array([row.get(field.name) for row in rows], field.type)
        for field in schema
    ]
    return arrow.Table.from_arrays(columns, schema=schema)
