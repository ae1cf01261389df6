"""Keeping compiled kernels outside the package, under a hash of their source.

Numba's own key holds a file's path and date, so every new environment would compile again.
"""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching

from phraseproj_cp.core.hashes import hash_of

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from phraseproj_cp\.([\w.]+) import (?:\(([^)]*)\)|(.*))", re.MULTILINE)
_VERSIONS = (sys.version_info[:2], numba.__version__, llvmlite.__version__, np.__version__)


@cache
def folder_for(module: str) -> str | None:
    """The folder of a module's compiled kernels, or None if it cannot be written."""
    module = module.removeprefix(f"{_PACKAGE.name}.")
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("phraseproj-cp")
    folder = os.path.join(root, f"{module}-{_source_hash(module)}")
    try:
        os.makedirs(folder, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _source_hash(module: str) -> str:
    """A hash of the module and of all that it imports, whose code a kernel may hold."""
    modules, sources = [module], [repr(_VERSIONS)]
    for name in modules:  # the list grows
        source, imported = _read(name)
        sources.append(source)
        modules += [other for other in imported if other not in modules]
    return hash_of("".join(sources), 16)


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """A module's source, and the modules of this package that it imports."""
    source = _PACKAGE.joinpath(*module.split(".")).with_suffix(".py").read_text("utf-8")
    imported = []
    for origin, names_in_brackets, names in _IMPORT.findall(source):
        folder = _PACKAGE.joinpath(*origin.split("."))
        if not folder.is_dir():
            imported.append(origin)
            continue
        for name in re.findall(r"\w+", names_in_brackets or names):
            if (folder / f"{name}.py").is_file():
                imported.append(f"{origin}.{name}")
    return source, imported


class _ContentLocator(caching._CacheLocator):  # type: ignore[misc]
    """Tells Numba where a kernel is kept. The folder's name already stands for its source."""

    def __init__(self, function: Callable[..., Any], source_path: str) -> None:
        self._module = function.__module__
        self._py_file = source_path

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_path: str) -> "_ContentLocator":
        return cls(function, source_path)

    def get_cache_path(self) -> str | None:
        return folder_for(self._module)

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "kernel"


class _ContentCacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_ContentLocator,)


class ContentCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache of one kernel, in the folder that `folder_for` names."""

    _impl_class = _ContentCacheImpl

    def is_filled(self) -> bool:
        try:
            return bool(self._cache_file._load_index())
        except Exception:  # a damaged pickle can raise any
            return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        """None if the kernel is to be compiled, as it is if its files are damaged."""
        try:
            return super().load_overload(signature, context)
        except Exception:
            self.flush()
            return None
