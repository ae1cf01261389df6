"""Compiling kernels with Numba, and keeping the result outside the package."""

import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from phraseproj_cp\.([\w.]+) import", re.MULTILINE)

_PLAIN: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F, **options: object) -> F:
    """Numba reads its cache folder when it wraps a function, so others' setting is put back."""
    folder = _folder(function.__module__.partition(".")[2])
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        wrap = numba.njit(cache=bool(folder), nogil=True, **_PLAIN, **options)
        return cast(F, wrap(function))
    finally:
        numba.config.CACHE_DIR = theirs


def allocating(function: F) -> F:
    """For what only kernels call. It needs no way in from Python, which is slow to compile."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_PLAIN)(function))


def inner(function: F) -> F:
    """The same, if it makes no array. It counts no references, which is faster still."""
    return cast(F, numba.njit(no_cpython_wrapper=True, _nrt=False, **_PLAIN)(function))


def inlined(function: F) -> F:
    return cast(F, numba.njit(inline="always")(function))


@cache
def _folder(module: str) -> str:
    """Numba notices a change to a kernel's own file only, so the name covers what that imports."""
    modules = [module]
    digest = hashlib.sha256()
    for name in modules:
        path = _PACKAGE.joinpath(*name.split(".")).with_suffix(".py")
        source = path.read_text("utf-8") if path.is_file() else ""
        digest.update(source.encode())
        modules += [found for found in _IMPORT.findall(source) if found not in modules]
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("phraseproj-cp")
    folder = os.path.join(root, f"{module}-{digest.hexdigest()[:16]}")
    try:
        os.makedirs(folder, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return folder


class _Announcer(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, started: Any) -> None:
        package, _, module = started.data["dispatcher"].py_func.__module__.partition(".")
        if package == _PACKAGE.name and not self.said:
            self.said = True
            when = (
                "only a first run does"
                if _folder(module)
                else "every run does, as no cache folder is writable. NUMBA_CACHE_DIR names one"
            )
            logging.getLogger(package).info(
                f"compiling the kernels, which takes up to half a minute; {when}"
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
