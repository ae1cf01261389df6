"""Replacing a folder that an earlier run wrote, and no other."""

import json
import os
import shutil
from pathlib import Path

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.hashes import hash_of

_LISTING = ".phraseproj-files"
_FORMAT = 2  # format 1 had only the names, one to a line


def _contents(folder: str) -> dict[str, str]:
    """The hash of each file, by its path in the folder."""
    files = sorted(file for file in Path(folder).rglob("*") if not file.is_dir())
    hashes = {file.relative_to(folder).as_posix(): hash_of(file) for file in files}
    hashes.pop(_LISTING, None)
    return hashes


def require_replaceable(folder: str, made: str | None = None) -> None:
    """Refuse a folder that is not as a run left it, since it is to be replaced whole.

    A listing of format 1 has no hashes. Such a folder must be the same as the one just `made`.
    """
    present, listing = _contents(folder), Path(folder, _LISTING)
    text = os.fsdecode(listing.read_bytes()) if listing.is_file() else ""
    try:
        expected = dict(json.loads(text)["sha256"])
        listed, cause = set(expected), "has been changed since it was written"
    except (ValueError, KeyError, TypeError):
        expected = _contents(made) if made else present
        listed, cause = (
            set(text.split("\n")),
            "may have been edited, as it differs from what this run writes",
        )
    is_file = os.path.exists(folder) and not os.path.isdir(folder)
    if is_file or not listed.issuperset(present):
        raise InputError(
            "the output is a folder, and would replace what is there. Give a new or empty one",
            folder,
        )
    changed = [name for name in {*present, *expected} if present.get(name) != expected.get(name)]
    if present and changed:
        raise InputError(
            f"{min(changed)} {cause}, and the folder would be replaced. Give another one. Edited "
            "annotation can be kept with --corrections",
            folder,
        )


def replace_folder(target: str, made: str, aside: str) -> None:
    """Put the folder `made` in the target's place, after moving that `aside`."""
    listing = {"format": _FORMAT, "sha256": _contents(made)}
    Path(made, _LISTING).write_bytes(json.dumps(listing, indent=1).encode())
    if os.path.isdir(target):
        shutil.copymode(target, made)
        os.rename(target, aside)
    os.rename(made, target)
