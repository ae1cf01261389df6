"""Parquet, as Hugging Face's `datasets` writes it. Each row is read as a JSON record."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from types import ModuleType
from typing import Any, Self

from phraseproj_cp.data.errors import InputError, import_extra
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.jsonl.values import Json, objects_in
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.formats.source import Raw, Source

_ROWS = 4096  # in memory at once
_METADATA = b"huggingface"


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


def _tag_names(feature: Any) -> list[str]:
    """Of a list of `ClassLabel`s, in the ways in which `datasets` has written that."""
    inner = feature[0] if isinstance(feature, list) and feature else feature.get("feature")
    return list(inner.get("names") or ()) if isinstance(inner, dict) else []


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
    keeps_overlaps = True
    is_text = False
    suffix = ".parquet"
    packs = "file"
    counts = "row"

    schema: Any = None
    wanted: tuple[str, ...] = ()
    """The names that `--labels` gives, where the file has its own."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return source.magic == b"PAR1"

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        with _opened(source) as file:
            schema = file.schema_arrow
            first = [row for batch in islice(file.iter_batches(500), 1) for row in _rows(batch)]
        named = {key: _tag_names(feature) for key, feature in _features(schema).items()}
        tagged = (key for key, own in named.items() if own and all(map(tags.TAG.fullmatch, own)))
        field = next(filter(None, map(parts.numbered_field, first)), None) or next(tagged, None)
        own = options._replace(labels=tuple(named.get(field or "", ())) or options.labels)
        return replace(cls.for_records(first, own, field), schema=schema, wanted=options.labels)

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        """A tag's number is that of `--labels`, or else the input's. No file makes up its own."""
        _arrow()
        made = reader if isinstance(reader, cls) else super().for_output(reader)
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
        with _opened(source) as file:
            rows = (row for batch in file.iter_batches(256) for row in _rows(batch))
            yield from enumerate((json.dumps(row, ensure_ascii=False) for row in rows), 1)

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
            features[field] = {"feature": labels, "_type": "Sequence"}
        ordered = [fields[key] for key in dict.fromkeys([*known, *fields]) if key in fields]
        return arrow.schema(ordered, {_METADATA: json.dumps({"info": {"features": features}})})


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
