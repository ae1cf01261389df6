"""Kernels release the interpreter's lock, so threads run them on all cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def mapped(function: Callable[[T], R], parts: Iterable[T], threads: int) -> list[R]:
    """In order. The parts never depend on `threads`, so neither does any sum of the results."""
    if threads == 1:
        return [*map(function, parts)]
    pool = ThreadPoolExecutor(threads)
    try:
        return [*pool.map(function, parts)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
