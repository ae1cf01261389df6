"""Checking what a run has stored against the dataclass that declares its fields.

Both functions raise a ValueError that names the field at fault. Keys that are not declared are
passed over. msgspec is imported late, as most runs read nothing stored.
"""

from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Versioned:
    """Any stored object, as far as it can be read before its format is known."""

    format: Any


def decoded(text: str | bytes, kind: type[T]) -> T:
    """JSON, as that kind."""
    import msgspec

    return msgspec.json.decode(text, type=kind)


def converted(value: Any, kind: type[T]) -> T:
    """Plain data, as that kind."""
    import msgspec

    return msgspec.convert(value, kind)
