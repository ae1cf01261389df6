"""What workers of every kind provide."""

import atexit
import gc
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.data.chunks import Chunk

if TYPE_CHECKING:
    from phraseproj_cp.corpus.job import Result


class Pool(NamedTuple):
    size: Callable[[], int]
    """How many workers it has now."""
    submit: Callable[["Chunk", float], Callable[[], "Result"]]
    """Takes what `Job.run` takes, and gives a way to await the result."""


def collect_garbage_rarely() -> None:
    """For processes of our own: a chunk makes many short-lived objects, and hardly any cycles."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or the last collections walk every library that was imported
