"""`transfer.json`: each file that a run wrote, with its hash and with how it was made."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.destination import write_whole

KIND, FORMAT = "phraseproj-transfer", 3
NAME = "transfer.json"
NO_TRANSLATOR = "no translator"  # as an entry's, if the tagger was of the text's own language

Entry = dict[str, Any]  # of one split in one language; docs/folder.md lists its fields
# By a file's path in the folder. None stands for a file whose hash version 0.3.0 did not record.
Hashes = dict[str, str | None]
# A file of corrections: its `copy` in the folder, and its `source`. Format 2 had neither.
Copy = dict[str, str]


@dataclass
class Manifest:
    files: dict[str, Entry] = field(default_factory=dict)
    """By the path of the data."""
    shared: Hashes = field(default_factory=dict)
    """The files that are of the whole folder: the card, the lists and the configs."""
    tags: list[str] = field(default_factory=list)
    """The tags that have been given numbers, which they keep for good."""
    latest: str = ""
    """The key in `files` of the last run's first file."""
    corrections: dict[str, list[Copy]] = field(default_factory=dict)
    """The files that are applied to each part, the oldest first, by `corrections_key`."""
    pending: dict[str, Any] | None = None
    """A change that has begun: the `staging` folder, the next `manifest`, and `spared` files."""

    def hashes(self) -> Hashes:
        """Of all files that are the runs' own."""
        of_data = {
            path: digest
            for entry in self.files.values()
            for path, digest in entry["hashes"].items()
        }
        return of_data | self.shared

    def save(self, folder: Path) -> None:
        fields = {"kind": KIND, "format": FORMAT, **asdict(self)}
        if not self.pending:
            del fields["pending"]
        write_whole(str(folder / NAME), json.dumps(fields, indent=1).encode() + b"\n")


def corrections_key(command: str, language: str, name: str) -> str:
    return f"{command}/{language}/{name}"


def relative_to(folder: Path, path: str) -> str:
    return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()


def files_at(path: Path) -> Iterator[Path]:
    """A file, or all the files of a folder, in order."""
    return (file for file in [path, *sorted(path.rglob("*"))] if file.is_file())


def require_inside(path: str) -> None:
    """A manifest may be someone else's, and must not name a file outside its folder."""
    parts = PurePosixPath(path.replace("\\", "/")).parts
    if not parts or ".." in parts or Path(path).anchor:
        raise ValueError(f"'{path}' is outside the folder")


def unreadable(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"this record of earlier runs cannot be read ({error}). Move it away: the next run then "
        "keeps a copy of each file that it replaces",
        str(folder / NAME),
        1,
    )
