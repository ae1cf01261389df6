"""Reading a folder's manifest, in any released format."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.dataset.folder import card, features, manifest, statistics
from phraseproj_cp.dataset.folder.manifest import Entry, Hashes, Manifest
from phraseproj_cp.formats import tags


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
        found = _from_format_1(folder, fields) if version == 1 else Manifest(**fields)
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
    card.text(found, "", None)  # which uses every field
    if found.pending:
        manifest.require_inside(found.pending["staging"])
        list(found.pending["spared"])
        _require_sound(Manifest(**found.pending["manifest"]))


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
    for own in (path, report):
        manifest.require_inside(own)
    hashes: Hashes = {
        own.relative_to(folder).as_posix(): None for own in manifest.files_at(folder / path)
    }
    quality = statistics.of_report(None)
    if (folder / report).is_file():
        hashes[report] = manifest.hash_of_file(folder / report)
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
        sources = [own for own in _inputs_in_config(folder, entry) if [Path(own).name] == names[:1]]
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
