"""Reading a folder's manifest, in any released format."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.stored import converted
from phraseproj_cp.dataset.folder import card, features, manifest, statistics
from phraseproj_cp.dataset.folder.manifest import Entry, Hashes, Manifest
from phraseproj_cp.formats import tags


@dataclass(frozen=True)
class _Quality:
    phrases: int
    placed: int
    right: float | None


@dataclass(frozen=True)
class _Entry:
    """The fields of an entry on which later runs and the card depend."""

    language: str
    name: str
    split: str
    command: str
    format: str
    translator: str
    settings: str
    options: Json | None
    source: str | None
    written: int
    corrected: int
    labels: dict[str, _Quality]
    listed: list[str]
    report: str
    features: Json | None
    hashes: Hashes
    inputs: list[tuple[str, str]] = field(default_factory=list)
    refused: dict[str, int] = field(default_factory=dict)


def read_manifest(folder: Path) -> Manifest:
    """An empty one, if the folder has none."""
    path = folder / manifest.NAME
    if not path.exists():
        return Manifest()
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("kind") != manifest.KIND:
            raise ValueError("it is of another kind")
        version = fields.pop("format")
        if version not in range(1, manifest.FORMAT + 1):
            message = f"this has format {version!r}, and this version reads up to {manifest.FORMAT}"
            raise InputError(f"{message}. Upgrade phraseproj-cp", str(path), 1)
        found = _from_format_1(folder, fields) if version == 1 else converted(fields, Manifest)
        if version < 3:
            _add_sources(folder, found)
        _require_sound(found)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise manifest.unreadable(folder, error) from None
    return found


def _require_sound(found: Manifest) -> None:
    for path in [*found.files, *found.hashes()]:
        manifest.require_inside(path)
    for copy in (copy for copies in found.corrections.values() for copy in copies):
        if copy["copy"] and isinstance(copy["source"], str):
            manifest.require_inside(copy["copy"])
    converted(found.files, dict[str, _Entry])
    card.text(found, "", None)  # which uses the counts, and the types of the columns
    if found.pending:
        manifest.require_inside(found.pending["staging"])
        converted(found.pending["spared"], list[str])
        _require_sound(converted(found.pending["manifest"], Manifest))


def _from_format_1(folder: Path, fields: dict[str, Any]) -> Manifest:
    """Format 1 has the card's hash alone. What the card now says is read from the files."""
    shared: Hashes = {"README.md": fields["card"]} if fields["card"] else {}
    shared |= {name: None for name in ("labels.txt", "tags.txt") if (folder / name).is_file()}
    files = {
        path: _entry_from_format_1(folder, path, entry) for path, entry in fields["files"].items()
    }
    has_numbers = "tags.txt" in shared and any(
        "parquet" in entry["format"] for entry in files.values()
    )
    tag_names = list(tags.read_names(str(folder / "tags.txt"))) if has_numbers else []
    return Manifest(files, shared, tag_names, next(reversed(files), ""))


def _entry_from_format_1(folder: Path, path: str, entry: Entry) -> Entry:
    report = f"reports/{entry['language']}/{entry['split']}.jsonl"
    for listed_path in (path, report):
        manifest.require_inside(listed_path)
    hashes: Hashes = {
        file.relative_to(folder).as_posix(): None for file in manifest.files_at(folder / path)
    }
    quality = statistics.of_report(None)
    if (folder / report).is_file():
        hashes[report] = hash_of(folder / report)
        quality = statistics.of_report(folder / report)
    return (
        entry
        | quality
        | {
            "name": entry["split"],
            "split": features.split_name(entry["split"]),
            "command": "transfer",
            "options": None,
            "listed": sorted(quality["labels"].keys() - {statistics.ALL}),
            "report": report,
            "features": features.of_file(folder / path, entry["format"]),
            "hashes": hashes,
        }
    )


def _add_sources(folder: Path, found: Manifest) -> None:
    """Before format 3, only the last config had the inputs' paths, and corrections had no copy."""
    for entry in found.files.values():
        names = [name for name, _ in entry.get("inputs", ())]
        sources = [
            source
            for source in _inputs_in_config(folder, entry)
            if [Path(source).name] == names[:1]
        ]
        entry["source"] = sources[0] if sources else None
        if entry["corrected"]:
            name = entry["name"].removesuffix("_own").removesuffix("_translated")
            key = manifest.corrections_key(entry["command"], entry["language"], name)
            found.corrections[key] = [{"copy": "", "source": ""}]
    if found.pending:
        following = Manifest(**found.pending["manifest"])
        _add_sources(folder, following)
        found.pending["manifest"] = asdict(following)


def _inputs_in_config(folder: Path, entry: Entry) -> list[str]:
    command = "annotate" if entry["command"] == "annotate" else "transfer"
    try:
        section = yaml.safe_load((folder / f"{command}.yaml").read_bytes())[command]
        return [str(path) for path in section["text" if command == "annotate" else "annotated"]]
    except (OSError, yaml.YAMLError, KeyError, TypeError):  # someone has changed it
        return []
