"""Making room for a file. What is not as a run left it is kept under another name."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from phraseproj_cp.core.errors import log
from phraseproj_cp.core.files.destination import replace_file
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.dataset.folder.manifest import Hashes
from phraseproj_cp.dataset.folder.seals import is_sealed

KEPT = "kept"


def is_ours(folder: Path, path: str, hashes: Hashes) -> bool:
    """Whether a run wrote the file, and nobody has changed it since."""
    file = folder / path
    if file.is_symlink() or not file.is_file():
        return False
    return hash_of(file) == hashes.get(path) or is_sealed(file)


def remove(folder: Path, path: str, hashes: Hashes) -> None:
    """Take a stale file away, and the folders that this leaves empty."""
    if is_ours(folder, path, hashes):
        (folder / path).unlink()
    else:
        _keep(folder, path, hashes)
    for parent in Path(path).parents[:-1]:
        with suppress(OSError):
            (folder / parent).rmdir()


def install(staged: Path, folder: Path, path: str, hashes: Hashes) -> None:
    """Give a staged file its place."""
    target = folder / path
    for parent in reversed(Path(path).parents[:-1]):
        if not (folder / parent).is_dir():
            _keep(folder, parent.as_posix(), hashes)
            (folder / parent).mkdir()
    is_same = target.is_file() and hash_of(target) == hash_of(staged)
    if not (is_same or is_ours(folder, path, hashes)):
        _keep(folder, path, hashes)
    replace_file(staged, target)


def _keep(folder: Path, path: str, hashes: Hashes) -> None:
    if not os.path.lexists(folder / path):
        return
    places = (folder / KEPT / str(number) / path for number in count(1))
    place = next(place for place in places if _is_free(place))
    place.parent.mkdir(parents=True, exist_ok=True)
    os.rename(folder / path, place)
    if path not in hashes:
        cause = "no run wrote it"
    elif hashes[path] is None:
        cause = "an earlier release did not record whether it was changed"
    else:
        cause = "it has been changed since a run wrote it"
    log.warning(f"{folder / path} is kept as {place}, as {cause}")


def _is_free(path: Path) -> bool:
    return not os.path.lexists(path) and not any(parent.is_file() for parent in path.parents)
