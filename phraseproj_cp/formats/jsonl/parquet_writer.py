"""Writing Parquet, with the features that Hugging Face's `datasets` reads."""

import base64
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.jsonl import parts
from phraseproj_cp.formats.jsonl.lines_writer import JsonLinesWriter
from phraseproj_cp.formats.jsonl.parquet import (
    METADATA_KEY,
    ParquetReader,
    ShardsReader,
    features_in,
    fits_json,
    import_arrow,
)
from phraseproj_cp.formats.jsonl.values import objects_in
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.writer import WriteOptions

_ONLY_SHARD = "data-00000-of-00001.parquet"
_ROWS = 4096  # in memory at once


class ParquetWriter(JsonLinesWriter):
    name = "parquet"
    extension = ".parquet"
    packs = "file"
    is_typed = True

    def __init__(self, schema: Schema, options: WriteOptions) -> None:
        """A tag's number is that of `--labels`, or else the input's. No file makes up its own."""
        import_arrow()
        super().__init__(schema, options)
        self._schema_read = schema.arrow_schema if isinstance(schema, ParquetReader) else None
        is_flat = schema.payload == "labels" and not schema.may_overlap
        if is_flat and len(schema.layers) == 1:
            self.as_tags = "ner_tags" if schema.tag_kind == "ner" else "tags"
        if self.labels and self.as_tags:
            self.numbered, self.scheme = self.as_tags, tags.scheme_of([self.labels])
        elif self.labels:
            self.numbered = self._dialect.tagged

    def render(self, record: Record, placement: Placement) -> str:
        if self.as_tags and not self.numbered:
            placement.notes.add(
                "tags are written by name. With --labels FILE they get numbers, the same in "
                "every split"
            )
        return super().render(record, placement)

    def pack(self, lines: str, path: str) -> None:
        arrow = import_arrow()
        try:
            schema = self._arrow_schema(lines)
            opaque = arrow.schema([field for field in schema if not fits_json(field.type)])

            with arrow.parquet.ParquetWriter(path, schema) as writer:
                for rows in _batches(lines):
                    writer.write_table(_table(rows, schema, opaque))
        except (arrow.ArrowException, OverflowError) as error:
            raise InputError(
                f"the records do not fit one Parquet schema ({error}). Use --output-format jsonl"
            ) from None

    def _arrow_schema(self, lines: str) -> Any:
        """The output's schema. Columns keep their types, unless their tags have become numbers."""
        arrow = import_arrow()
        as_read = {field.name: field for field in self._schema_read or ()}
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
                *(column for column in as_read.values() if not fits_json(column.type)),
            ]
        }
        fields = fields or as_read or {"tokens": arrow.field("tokens", arrow.list_(arrow.string()))}
        features = {
            key: feature
            for key, feature in features_in(self._schema_read or schema).items()
            if key in fields and fields[key] == as_read.get(key)
        }
        if field and field in fields:
            fields[field] = as_read.get(field) or arrow.field(field, arrow.list_(arrow.int64()))
            names = self.tag_names[: max(len(self.labels), *(k + 1 for k in used), 0)]
            labels = {"names": names, "_type": "ClassLabel"}
            large = arrow.types.is_large_list(fields[field].type)
            features[field] = {"feature": labels, "_type": "LargeList" if large else "Sequence"}
        ordered = [fields[key] for key in dict.fromkeys([*as_read, *fields]) if key in fields]
        return arrow.schema(ordered, {METADATA_KEY: json.dumps({"info": {"features": features}})})


class ShardsWriter(ParquetWriter):
    """A folder of Parquet files, with the input's names. The rows are shared out."""

    name = "parquet-shards"
    extension = ""
    packs = "folder"

    def pack(self, lines: str, path: str) -> None:
        files = self.schema.files if isinstance(self.schema, ShardsReader) else (_ONLY_SHARD,)
        super().pack(lines, f"{path}.parquet")
        with import_arrow().parquet.ParquetFile(f"{path}.parquet") as whole:
            size = -(-whole.metadata.num_rows // len(files))
            batches = whole.iter_batches(min(size, _ROWS) or 1)
            for name in files:
                Path(path, name).parent.mkdir(parents=True, exist_ok=True)
                with import_arrow().parquet.ParquetWriter(
                    Path(path, name), whole.schema_arrow
                ) as writer:
                    batch_count = None if name == files[-1] else -(-size // _ROWS)
                    for batch in islice(batches, batch_count):
                        writer.write_batch(batch)


def _batches(lines: str) -> Iterator[list[Json]]:
    rows = objects_in(lines)
    return iter(lambda: list(islice(rows, _ROWS)), [])


def _table(rows: list[Json], schema: Any, opaque: Any) -> Any:
    """The rows as an Arrow table. The `opaque` columns come from their packed bytes."""
    arrow = import_arrow()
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
