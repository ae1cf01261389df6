"""What a file's name says: the split that it is, and what its output is called."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.destination import is_stream
from phraseproj_cp.dataset.folder.features import split_name

_EXTENSION = re.compile(r"(?i)(?<=.)(?:\.\w+)?(?:\.(?:gz|bz2|xz|zst))?$")
_SHARD = re.compile(r"-\d+-of-\d+.*")
_TRAINING = re.compile(r"(?i)(?<![a-z])train(?:ing)?(?![a-z])")
_HELD_OUT = re.compile(r"(?i)(?<![a-z])(?:dev|devel|val|valid|validation|eval|test[ab]?)(?![a-z])")


class FileNames(NamedTuple):
    """Of `en.train.conll`."""

    file: str
    """`en.train.conll`"""
    stem: str
    """`en.train`, which no other file of the run has. It names the report."""
    split: str
    """`train`, for the card. The shards of one split share it."""
    meanings: Sequence[str]
    """What `{name}` may stand for, in the order of trying: `en`, `en.train` and `train`."""

    def with_suffix(self, suffix: str) -> "FileNames":
        """Other names for the same input, where these are taken."""
        file = self.stem + suffix + self.file.removeprefix(self.stem)
        return FileNames(file, self.stem + suffix, self.split + suffix, self.meanings)


def names_of(paths: Sequence[str]) -> dict[str, FileNames]:
    """Each file's names, by its path. The training file comes first."""
    files = [os.path.basename(os.path.abspath(path)) for path in paths]
    first_part_counts = Counter(_first_part(file).lower() for file in files)
    names: dict[str, FileNames] = {}
    for path, file in zip(paths, files):
        if is_stream(path):
            raise InputError("a data set is made of files, whose names it takes, and no pipe", path)
        file_names = _names(file, first_part_counts[_first_part(file).lower()] == 1)
        for other_path, other in names.items():
            if split_name(other.stem).lower() == split_name(file_names.stem).lower():
                raise InputError(
                    f"its name without extensions is '{file_names.stem}', like that of "
                    f"{other_path}, and that is to name its split. Rename one",
                    path,
                )
        names[path] = file_names
    training = min(paths, key=lambda path: _distance_from_training(names[path].file))
    return {training: names[training]} | names


def _first_part(file: str) -> str:
    return re.sub(r"(?<=.)\..*", "", file)


def _names(file: str, has_unique_first_part: bool) -> FileNames:
    first_part, whole = _first_part(file), _EXTENSION.sub("", file, count=1)
    split_parts = [
        part for part in file.split(".") if _TRAINING.match(part) or _HELD_OUT.match(part)
    ]
    if split_parts and split_parts[0] not in whole.split("."):  # as in `eng.train`
        whole = f"{whole}.{split_parts[0]}"
    says_all = has_unique_first_part and split_parts[:1] in ([], [first_part])
    stem = first_part if says_all else whole
    split = split_name(_SHARD.sub("", split_parts[0] if split_parts else stem) or stem)
    meanings = [first_part, stem, split] if has_unique_first_part else [stem, split]
    return FileNames(file, stem, split, [*dict.fromkeys(meanings)])


def is_held_out(split: str) -> bool:
    """Whether a split is for development or for testing."""
    return bool(_HELD_OUT.search(split)) and not _TRAINING.search(split)


def _distance_from_training(file: str) -> int:
    if _TRAINING.search(file):
        return 0
    return 1 if "train" in file.lower() and not _HELD_OUT.search(file) else 2


def filled(pattern: str, language: str, names: FileNames) -> str:
    """A path with `{to}` and `{name}` filled in. Of several meanings, one that exists wins."""
    paths = [pattern.replace("{to}", language).replace("{name}", name) for name in names.meanings]
    return next(filter(os.path.exists, paths), paths[0])


def require_placeholders(pattern: str | None, languages: int, files: int) -> None:
    for placeholder, count, what in (("{to}", languages, "languages"), ("{name}", files, "files")):
        if pattern and count > 1 and placeholder not in pattern:
            raise InputError(f"with several {what}, this path needs {placeholder} in it", pattern)
