"""Replacing a folder that an earlier run wrote, and no other."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats.files.source import digest

_LISTING = ".phraseproj-files"
_FORMAT = 2  # format 1 had only the names, one to a line


def _contents(folder: str) -> dict[str, str]:
    files = sorted(file for file in Path(folder).rglob("*") if not file.is_dir())
    found = {file.relative_to(folder).as_posix(): digest(str(file)) for file in files}
    return {name: own for name, own in found.items() if name != _LISTING}


def require_replaceable(folder: str, made: str | None = None) -> None:
    """It is replaced whole, so it must be as a run left it, or else the same as what is `made`."""
    there, listing = _contents(folder), Path(folder, _LISTING)
    text = os.fsdecode(listing.read_bytes()) if listing.is_file() else ""
    written = None
    with suppress(ValueError, KeyError, TypeError):
        written = dict(json.loads(text)["sha256"])
    names = set(text.split("\n") if written is None else written)
    if (os.path.exists(folder) and not os.path.isdir(folder)) or not names.issuperset(there):
        raise InputError(
            "the output is a folder, and would replace what is there. Give a new or empty one",
            folder,
        )
    cause = "has been changed since it was written"
    if written is None:
        written = _contents(made) if made else there
        cause = "may have been edited, as it differs from what this run writes"
    if there and (
        changed := [n for n in sorted({*there, *written}) if there.get(n) != written.get(n)]
    ):
        raise InputError(
            f"{changed[0]} {cause}, and the folder would be replaced. Give another one. To keep "
            "the edits, pass this one as --corrections",
            folder,
        )


def replace_folder(target: str, made: str, aside: str) -> None:
    listing = {"format": _FORMAT, "sha256": _contents(made)}
    Path(made, _LISTING).write_bytes(json.dumps(listing, indent=1).encode())
    if os.path.isdir(target):
        shutil.copymode(target, made)
        os.rename(target, aside)
    os.rename(made, target)
