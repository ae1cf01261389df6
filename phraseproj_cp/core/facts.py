"""Hashes of what makes a model, a command or a function the one that it is."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from types import CodeType
from typing import Any

from phraseproj_cp.core import hub
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.makers import HINT, Facts
from phraseproj_cp.core.programs import content_of, short_hash

_MOST_FILES = 10_000  # in a folder that a command names; more is a part of the system
_IN_A_WORD = re.compile(r"""[^\s=,;|&<>'"]+""")  # a path, as in --model=x or sh -c "python x.py"


def of_model(name: str) -> Facts:
    """Of all the files of a model's folder, or of its revision on the Hub."""
    if os.path.isdir(name):
        return {"model": _hash_of_files(Path(name))}
    return {"model": Path(hub.file(name, "config.json")).parent.name[:16]}


def _files_in(path: Path) -> Iterator[Path]:
    """A file, or a folder's files but for the hidden ones and Python's caches."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(
            subfolder for subfolder in subfolders if not subfolder.startswith((".", "__pycache__"))
        )
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if os.path.isfile(file) and os.access(file, os.R_OK))


def _hash_of_files(path: Path) -> str:
    listing = [(file.relative_to(path).as_posix(), hash_of(file)) for file in _files_in(path)]
    return hash_of(ascii(listing), 16)


class NamedFiles:
    """The files and folders that a command names. One that it writes to is no part of it."""

    def __init__(self, words: Sequence[str]) -> None:
        paths = {short_hash(name): Path(name) for name in _names_in(words) if _is_content(name)}
        self._paths = paths
        self._stamps = {key: _stamp(path) for key, path in paths.items()}
        self._hashes = {key: _hash_of_files(path) for key, path in paths.items()}

    def facts(self) -> Facts:
        """The hash of each, as it was when the run began."""
        return dict(self._hashes)

    def forget_written(self) -> None:
        """Call this after the command has run."""
        for key in [key for key in self._hashes if _stamp(self._paths[key]) != self._stamps[key]]:
            del self._hashes[key]

    def are_older_than(self, time: float) -> bool:
        return all(changed <= time for stamp in self._stamps.values() for changed, _ in stamp)


def _names_in(words: Sequence[str]) -> Iterator[str]:
    """All that may be a path. An installed program counts only if it is a script."""
    program = shutil.which(words[0])
    if program and os.access(program, os.R_OK):
        with open(program, "rb") as file:
            if file.read(2) == b"#!" or os.path.dirname(words[0]):
                yield program
    for before, word in pairwise(words):
        yield from (word, *_IN_A_WORD.findall(word))
        if before == "-m":  # a module of Python
            yield from (word.replace(".", "/") + ".py", word.partition(".")[0])


def _is_content(name: str) -> bool:
    """Whether a name is that of a file, or of a folder that is no mere place such as `.` or `/`."""
    if os.path.isdir(name):
        if Path.cwd().is_relative_to(os.path.realpath(name)):
            return False
        return not any(islice(_files_in(Path(name)), _MOST_FILES, None))
    is_device = os.path.abspath(name).startswith(("/dev/", "/proc/"))
    return os.path.isfile(name) and os.access(name, os.R_OK) and not is_device


def _stamp(path: Path) -> list[tuple[float, int]]:
    return [(status.st_mtime, status.st_size) for status in map(os.stat, _files_in(path))]


def of_function(function: Callable[..., Any]) -> Facts:
    """Of its code, and as a hint of the strings that it holds, such as a prompt."""
    held: list[Any] = []
    while isinstance(function, partial):
        held += [*function.args, *function.keywords.values()]
        function = function.func
    owner = getattr(function, "__self__", function)
    held += getattr(owner, "__dict__", {}).values()
    if not hasattr(function, "__code__"):  # an object that can be called
        function = type(function).__call__
    code = getattr(function, "__code__", None)
    if not isinstance(code, CodeType):
        return {}
    held += function.__defaults__ or ()
    held += [function.__globals__.get(name) for name in code.co_names]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is not yet filled
            held.append(cell.cell_contents)
    return {
        f"code for Python {sys.version_info[0]}.{sys.version_info[1]}": short_hash(
            content_of(code)
        ),
        HINT: short_hash([value for value in held if isinstance(value, str)]),
    }
