"""Compiling kernels with Numba: on first use, or ahead of it in several processes."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial, wraps
from importlib import import_module
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from filelock import FileLock, Timeout
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from phraseproj_cp.core.kernels.arrays import JIT_IS_OFF
from phraseproj_cp.core.kernels.cache import ContentCache, folder_for

F = TypeVar("F", bound=Callable[..., Any])

# Division by zero gives NaN as in NumPy, and no entry point for C is compiled.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F, **options: object) -> F:
    """Compile a function that Python calls. Its annotations must give its exact types."""
    if JIT_IS_OFF:
        return _interpreted(function)
    dispatcher = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    if folder := folder_for(function.__module__):
        _KERNELS.append(CachedKernel(dispatcher, folder))
    return cast(F, dispatcher)


# A kernel whose sums may be reordered, which lets the processor add several numbers at once.
fastmath_kernel = partial(kernel, fastmath=True)


def allocating(function: F) -> F:
    """Compile a function that only kernels call. An entry for Python is slow to compile."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inner(function: F) -> F:
    """Compile a function that only kernels call and that makes no array, so counts no reference."""
    return cast(F, numba.njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """Copy a function into each kernel that calls it."""
    return cast(F, numba.njit(inline="always")(function))


def _interpreted(function: F) -> F:
    """A kernel as plain Python. As in compiled code, hashes overflow without a warning."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(_with_attributes, arguments))

    return cast(F, call)


def _with_attributes(value: Any) -> Any:
    """The same value, with tables whose rows have their fields as attributes."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return value.view((np.record, value.dtype))
    if hasattr(value, "_fields"):
        return type(value)(*map(_with_attributes, value))
    return value


class CachedKernel:
    """A kernel with its cache, and a lock that keeps two processes from both compiling it.

    The lock is made anew for each use, as one that was made before a fork is refused after it.
    """

    def __init__(self, dispatcher: Any, folder: str) -> None:
        self.dispatcher = dispatcher
        self.function = dispatcher.py_func
        self.cache = dispatcher._cache = ContentCache(self.function)
        self._lock_path = os.path.join(folder, f"{self.function.__name__}.lock")
        self._compile_unlocked = dispatcher.compile
        dispatcher.compile = self._compile

    def signature(self) -> tuple[Any, ...]:
        """Numba's types of the arguments, from the function's annotations."""
        hints = get_type_hints(self.function, include_extras=True)
        del hints["return"]
        return tuple(numba.typeof(_example_of(hint)) for hint in hints.values())

    def compile_unless_taken(self) -> None:
        """Compile or load the kernel, unless another process is doing so."""
        with suppress(Timeout), global_compiler_lock, FileLock(self._lock_path, blocking=False):
            self._compile_unlocked(self.signature())

    def _compile(self, signature: Any) -> Any:
        # Numba's lock comes first everywhere, so that threads cannot wait for each other.
        with global_compiler_lock, FileLock(self._lock_path):
            return self._compile_unlocked(signature)


_KERNELS: list[CachedKernel] = []


def _example_of(hint: Any) -> Any:
    """A value of an annotated type: an array, a named tuple of such, or a number."""
    if get_origin(hint) is Annotated:
        _, array = get_args(hint)
        return np.zeros((0,) * array.dimensions, array.dtype)
    if hasattr(hint, "_fields"):
        fields = get_type_hints(hint, include_extras=True)
        return hint(*map(_example_of, fields.values()))
    return hint()


def kernels_of(modules: Iterable[str]) -> list[CachedKernel]:
    """The kernels that these modules of the package define, in order."""
    names = [import_module(f"phraseproj_cp.{module}").__name__ for module in modules]
    return [cached for name in names for cached in _KERNELS if cached.function.__module__ == name]


@cache
def announce_compiling(can_be_kept: bool) -> None:
    """Tell the user, once, why the run is slow."""
    when = "only a first run does"
    if not can_be_kept:
        when = "every run does, as no cache folder is writable. NUMBA_CACHE_DIR names one"
    logging.getLogger("phraseproj_cp").info(
        f"compiling the kernels, which takes up to half a minute; {when}"
    )


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if module.startswith("phraseproj_cp."):
            announce_compiling(folder_for(module) is not None)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
