"""What a helper process keeps between calls, and the calls that `processes.py` makes in it."""

from collections.abc import Callable
from typing import Any

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.pipeline.prepare import Shelf

_shelf: Shelf = {}
_stage: Callable[[Chunk, Shelf], Any] | None = None


def ping() -> None:
    """Do nothing. Once this is answered, the helper has imported what parsing needs."""


def set_stage(stage: Callable[[Chunk, Shelf], Any]) -> None:
    global _stage
    _stage = stage


def run_stage(chunk: Chunk) -> Any:
    assert _stage
    return _stage(chunk, _shelf)
