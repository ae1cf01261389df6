"""Parquet, as Hugging Face's `datasets` writes it. Each row is read as a JSON record."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from phraseproj_cp.data.errors import InputError, import_extra
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.files.source import Raw, Source
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.jsonl.values import Json, objects_in
from phraseproj_cp.formats.record import Placement, Record

_ROWS = 4096  # in memory at once
_METADATA = b"huggingface"
_SHARD = re.compile(r"-[0-9]+-of-[0-9]+.*")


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
    try:
        return dict(json.loads(schema.metadata[_METADATA])["info"]["features"])
    except (TypeError, KeyError, ValueError):
        return {}


def _classes(feature: Any, key: str = "") -> Iterator[tuple[str, list[str]]]:
    """The names of each `ClassLabel` in a feature, after its key, however `datasets` nests it."""
    if isinstance(feature, list):
        yield from (found for own in feature for found in _classes(own, key))
    elif isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
        yield key, list(feature.get("names") or ())
    elif isinstance(feature, dict):
        for name, own in feature.items():
            yield from _classes(own, key if name == "feature" else name)


def _shards(source: Source) -> list[Path]:
    found = sorted(Path(source.path).rglob("*.parquet")) if source.is_folder else []
    splits = {_SHARD.sub("", path.as_posix()) for path in found if _SHARD.search(path.name)}
    if len(splits) > 1:
        raise InputError(
            f"this folder has the shards of {len(splits)} splits. Give each a folder of its own",
            source.path,
        )
    return found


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
    suffix = ".parquet"
    packs = "file"
    counts = "row"

    schema: Any = None
    wanted: tuple[str, ...] = ()
    """The names that `--labels` gives, where the file has its own."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return source.magic == b"PAR1" or bool(_shards(source))

    @property
    def keeps_overlaps(self) -> bool:
        return True

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        with ExitStack() as stack:
            shards = [stack.enter_context(Source(str(path))) for path in _shards(source)[:1]]
            file = stack.enter_context(_opened([*shards, source][0]))
            schema = file.schema_arrow
            first = [row for batch in islice(file.iter_batches(500), 1) for row in _rows(batch)]
        features = _features(schema).items()
        classes = {(f, key): names for f, own in features for key, names in _classes(own)}
        named = {
            field: names
            for (field, key), names in classes.items()
            if not key and field in schema.names and "list" in str(schema.field(field).type)
        }
        tagged = (key for key, own in named.items() if own and all(map(tags.TAG.fullmatch, own)))
        field = next(filter(None, map(parts.numbered_field, first)), None) or next(tagged, None)
        own = options._replace(labels=tuple(named.get(field or "", ())) or options.labels)
        return replace(
            cls.for_records(first, own, field, classes), schema=schema, wanted=options.labels
        )

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        """A tag's number is that of `--labels`, or else the input's. No file makes up its own."""
        _arrow()
        made = super().for_output(reader)
        if isinstance(reader, Parquet):
            made = cls(**{k: v for k, v in vars(reader).items() if k in cls.__dataclass_fields__})
        if made.wanted:
            made = replace(made, options=made.options._replace(labels=made.wanted))
        flat = reader.holds[0] == "labels" and "overlaps" not in reader.holds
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
                own = stack.enter_context(Source(path)) if path else source
                for batch in stack.enter_context(_opened(own)).iter_batches(256):
                    for row in _rows(batch):
                        yield (number := number + 1), json.dumps(row, ensure_ascii=False)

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
        """Columns that were read keep their types, unless their tags have become numbers."""
        arrow = _arrow()
        known = {field.name: field for field in self.schema or ()}
        field = self.numbered
        if field in known and "int" not in str(known[field].type):
            known[field] = arrow.field(field, arrow.list_(arrow.int64()))
        schema, used = arrow.schema([]), set[Any]()
        for rows in _batches(lines):
            used.update(tag for row in rows for tag in row.get(field or "", ()))
            keys = dict.fromkeys(key for row in rows for key in row if key != parts.OPAQUE)
            found = [
                known.get(key) or arrow.field(key, arrow.array([row.get(key) for row in rows]).type)
                for key in keys
            ]
            schema = arrow.unify_schemas(
                [schema, arrow.schema(found)], promote_options="permissive"
            )
        fields = {
            f.name: f for f in [*schema, *(f for f in known.values() if not _is_json(f.type))]
        }
        fields = fields or known or {"tokens": arrow.field("tokens", arrow.list_(arrow.string()))}
        features = {
            key: feature
            for key, feature in _features(self.schema or schema).items()
            if key in fields and fields[key] == known.get(key)
        }
        if field and field in fields:
            fields[field] = known.get(field) or arrow.field(field, arrow.list_(arrow.int64()))
            names = self.tag_names[: max(len(self.options.labels), *(k + 1 for k in used), 0)]
            labels = {"names": names, "_type": "ClassLabel"}
            large = arrow.types.is_large_list(fields[field].type)
            features[field] = {"feature": labels, "_type": "LargeList" if large else "Sequence"}
        ordered = [fields[key] for key in dict.fromkeys([*known, *fields]) if key in fields]
        return arrow.schema(ordered, {_METADATA: json.dumps({"info": {"features": features}})})


@dataclass(frozen=True)
class Shards(Parquet):
    """A folder of Parquet files. It is written with the same names, and its rows shared out."""

    name = "parquet-shards"
    extension = ""
    suffix = ""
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
                    count = None if name == self.files[-1] else -(-size // _ROWS)
                    for batch in islice(batches, count):
                        writer.write_batch(batch)


def _batches(lines: str) -> Iterator[list[Json]]:
    rows = objects_in(lines)
    return iter(lambda: list(islice(rows, _ROWS)), [])


def _table(rows: list[Json], schema: Any, opaque: Any) -> Any:
    arrow = _arrow()
    packed = (base64.b64decode(row[parts.OPAQUE]) for row in rows if len(opaque))
    rest = arrow.Table.from_batches(
        [arrow.ipc.read_record_batch(b, opaque) for b in packed], opaque
    )
    columns = [
        rest[f.name]
        if f.name in opaque.names
        else arrow.array([row.get(f.name) for row in rows], f.type)
        for f in schema
    ]
    return arrow.Table.from_arrays(columns, schema=schema)
