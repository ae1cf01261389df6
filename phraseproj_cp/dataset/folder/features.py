"""The types of a file's columns. `datasets` must be told them where a split cannot show them.

A type is `None` (not known), a name such as `"string"`, or a mapping with one key: `list` and
the items' type, `struct` and the fields' types, or `classes` and their names.
"""

import json
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.dataset.folder.manifest import Entry, files_at
from phraseproj_cp.formats import readers_of
from phraseproj_cp.formats.jsonl.parquet import arrow_schema_of, class_names
from phraseproj_cp.formats.reader import ReadOptions

Type = Any

_MIXED = "json"  # the type of values that have no other in common
_NAMES = {bool: "bool", int: "int64", float: "float64", str: "string"}
_ARROW_NAMES = {"double": "float64", "float": "float32", "null": None}
_JSON_NAME = re.compile(r"\.(?:jsonl?|ndjson)(?:\.(?:gz|bz2|xz))?$")


def split_name(name: str) -> str:
    """A name that `datasets` takes for a split. It keeps `all` for itself."""
    return "all_data" if name == "all" else re.sub(r"\W", "_", name)


def loader_of(path: str, format_name: str) -> str | None:
    """How `datasets` would load a file, which it decides by the name. None if it cannot."""
    if format_name in ("jsonl", "json") and _JSON_NAME.search(path):
        return "json"
    is_parquet = format_name == "parquet" and path.endswith(".parquet")
    return "parquet" if is_parquet or format_name == "parquet-shards" else None


def of_file(path: Path, format_name: str) -> Type:
    loader = loader_of(path.name, format_name)
    if loader is None or not path.exists():
        return None
    try:
        if loader == "parquet":
            return _of_parquet(next(file for file in files_at(path) if file.suffix == ".parquet"))
        return reduce(merged, map(_of_value, _records(path, format_name)), None)
    except (InputError, ValueError, StopIteration):  # someone has changed the file
        return None


def tag_names(entry: Entry) -> list[str]:
    """The names of a file's numbered tags, if it has such. Of several layers, the first's."""
    columns = (entry["features"] or {}).get("struct", {})
    for name in sorted(columns, key=lambda name: name not in ("ner_tags", "tags")):
        items = columns[name].get("list") if isinstance(columns[name], dict) else None
        if isinstance(items, dict) and "O" in items.get("classes", ()):
            return list(items["classes"])
    return []


def _records(path: Path, format_name: str) -> Iterator[Any]:
    with Source(str(path)) as source:
        reader = readers_of("annotated")[format_name](ReadOptions())
        yield from (json.loads(text) for _, text in reader.records(source))


def _of_value(value: Any) -> Type:
    if isinstance(value, list):
        return {"list": reduce(merged, map(_of_value, value), None)}
    if isinstance(value, dict):
        return {"struct": {key: _of_value(item) for key, item in value.items()}}
    return _NAMES.get(type(value))


def _of_parquet(path: Path) -> Type:
    schema = arrow_schema_of(str(path))
    classes = class_names(schema)
    return {
        "struct": {
            column.name: _of_arrow(column.type, column.name, "", classes) for column in schema
        }
    }


def _of_arrow(kind: Any, column: str, key: str, classes: dict[tuple[str, str], Any]) -> Type:
    name = str(kind)
    if name.startswith(("list", "large_list")):
        return {"list": _of_arrow(kind.value_type, column, key, classes)}
    if name.startswith("struct"):
        return {
            "struct": {
                child.name: _of_arrow(child.type, column, child.name, classes) for child in kind
            }
        }
    if (column, key) in classes:
        return {"classes": list(classes[column, key])}
    return _ARROW_NAMES.get(name, name)


def merged(first: Type, second: Type) -> Type:
    """The type that holds the values of both."""
    if first == second or first is None or second is None:
        return first or second
    if isinstance(first, str) or isinstance(second, str) or first.keys() != second.keys():
        are_numbers = all(kind in ("int64", "float64") for kind in (first, second))
        return "float64" if are_numbers else _MIXED
    if "list" in first:
        return {"list": merged(first["list"], second["list"])}
    if "classes" in first:
        shorter, longer = sorted((first["classes"], second["classes"]), key=len)
        return {"classes": longer} if longer[: len(shorter)] == shorter else "int64"
    fields, more = first["struct"], second["struct"]
    return {"struct": {key: merged(fields.get(key), more.get(key)) for key in fields | more}}


def for_card(columns: Type) -> list[dict[str, Any]]:
    """The fields of a `struct`, as a card writes its features."""
    return [{"name": name, **_written(kind)} for name, kind in columns["struct"].items()]


def _written(kind: Type) -> dict[str, Any]:
    if not isinstance(kind, dict):
        return {"dtype": kind or "null"}
    if "classes" in kind:
        return {
            "dtype": {"class_label": {"names": {str(k): x for k, x in enumerate(kind["classes"])}}}
        }
    if "struct" in kind:
        return {"struct": for_card(kind)}
    items = _written(kind["list"])
    return {"list": items if "list" in items else next(iter(items.values()))}
