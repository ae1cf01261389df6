"""Kernels release the interpreter's lock, so threads run them on all cores."""

import operator
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_in_threads(function: Callable[[T], R], parts: Iterable[T], threads: int) -> list[R]:
    """The function's result for each part, in order.

    The parts never depend on `threads`, so neither does any sum of the results.
    """
    if threads == 1:
        return [*map(function, parts)]
    pool = ThreadPoolExecutor(threads)
    try:
        return [*pool.map(function, parts)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def call_in_threads(threads: int, *calls: Callable[[], R]) -> list[R]:
    """The result of each call, in order."""
    return map_in_threads(operator.call, calls, threads)
