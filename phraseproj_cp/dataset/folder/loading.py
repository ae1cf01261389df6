"""The head of the card, from which `datasets.load_dataset` learns the folder's files."""

import glob
import json
from functools import reduce
from typing import Any

from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.languages import language_of
from phraseproj_cp.dataset.folder import features
from phraseproj_cp.dataset.folder.manifest import Entry, Manifest


def loader(manifest: Manifest) -> str | None:
    """`datasets` loads one type of file from a folder. That is the last run's, if it can be."""
    paths = sorted(manifest.files, key=lambda path: path != manifest.latest)
    loaders = (features.loader_of(path, manifest.files[path]["format"]) for path in paths)
    return next(filter(None, loaders), None)


def loadable(manifest: Manifest) -> dict[str, Entry]:
    """The files that the card lists for loading. An empty one would stop the others."""
    chosen = loader(manifest)
    return {
        path: entry
        for path, entry in manifest.files.items()
        if chosen and entry["written"] and features.loader_of(path, entry["format"]) == chosen
    }


def front_matter(manifest: Manifest) -> dict[str, Any]:
    entries = manifest.files.values()
    is_translated = any(entry["command"] == "transfer" for entry in entries)
    is_found = any(entry["command"] == "annotate" for entry in entries)
    facts: dict[str, Any] = {
        "language": sorted({language_of(entry["language"]) for entry in entries}),
        "language_creators": [
            name
            for name, holds in (("machine-generated", is_translated), ("found", is_found))
            if holds
        ],
        "annotations_creators": ["machine-generated"],
        "multilinguality": ["translation"],
    }
    by_language: dict[str, dict[str, Entry]] = {}
    for path, entry in loadable(manifest).items():
        by_language.setdefault(entry["language"], {})[path] = entry
    for language, files in by_language.items():
        facts.setdefault("configs", []).append(_config(language, files))
        types = [entry["features"] for entry in files.values()]
        is_plain_from_files = loader(manifest) == "parquet" and all(
            kind == types[0] for kind in types
        )
        if all(types) and not is_plain_from_files:
            stated = features.for_card(reduce(features.merged, types))
            facts.setdefault("dataset_info", []).append(
                {"config_name": language, "features": stated}
            )
    return facts


def _config(language: str, files: dict[str, Entry]) -> dict[str, Any]:
    """`datasets` keys its cache on a config alone, so that holds a hash of the content."""
    patterns: dict[str, list[str]] = {}
    for path, entry in files.items():
        inside = "/**/*.parquet" if entry["format"] == "parquet-shards" else ""
        patterns.setdefault(entry["split"], []).append(glob.escape(path) + inside)
    content = hash_of(json.dumps([entry["hashes"] for entry in files.values()]).encode())
    return {
        "config_name": language,
        "description": f"content {content[:16]}",
        "data_files": [
            {"split": split, "path": of_split[0] if len(of_split) == 1 else of_split}
            for split, of_split in patterns.items()
        ],
    }
