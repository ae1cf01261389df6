"""An option is declared once, as a field of a dataclass. Its flag and its YAML key follow."""

import dataclasses
import math
import os
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from phraseproj_cp.core.errors import InputError, nearest

T = TypeVar("T")

SEVERAL = -1  # the `path_count` of an option that may be repeated


class Option(NamedTuple):
    """How an option is typed, checked and explained."""

    default: Any
    kind: type
    """`bool`, `int`, `float`, `str`, or `Path` for the path of a file, which is held as text."""
    help: str = ""
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    least: float = 0
    most: float = math.inf
    path_count: int = 1
    """How many paths it takes."""
    heading: str = ""
    """Under which `--help` shows it."""
    in_config: bool = True
    """False if it could run a program, name an address or hold a secret."""

    def checked(self, name: str, value: Any) -> Any:
        """A value in its proper type."""
        wrong = f"{name.replace('_', '-')} cannot be {value!r}."
        if value is None and self.default is None:
            return value
        if self.choices:
            if not isinstance(value, str) or value.lower() not in self.choices:
                raise InputError(f"{wrong} {nearest(value, self.choices)}")
            return value.lower()
        if self.kind is bool:
            if not isinstance(value, bool):
                raise InputError(f"{wrong} Give true or false")
            return value
        if self.path_count == 2:
            paths = value if isinstance(value, list | tuple) else ()
            if len(paths) != 2 or not all(isinstance(path, str | os.PathLike) for path in paths):
                raise InputError(
                    f"{wrong} Give two files: the annotated language's, then the other's"
                )
            return tuple(map(os.fspath, paths))
        if self.path_count == SEVERAL and isinstance(value, list | tuple):
            paths = tuple(dict.fromkeys(self.checked(name, item or "") for item in value))
            return paths if len(paths) > 1 else next(iter(paths), None)
        if self.kind in (str, Path):
            if not isinstance(value, str | os.PathLike) or not value:
                raise InputError(f"{wrong} Give text (in YAML, put it in quotes)")
            return os.fspath(value)
        if type(value) not in (int, self.kind) or not self.least <= value <= self.most:
            number = "a whole number" if self.kind is int else "a number"
            upper = f"to {self.most:g}" if self.most < math.inf else "up"
            raise InputError(f"{wrong} Give {number} from {self.least:g} {upper}")
        return self.kind(value)


def option(default: T, *args: Any, **keywords: Any) -> T:
    """A field of a dataclass. The arguments are those of `Option`."""
    return dataclasses.field(
        default=default, metadata={"option": Option(default, *args, **keywords)}
    )


def options_of(group: type) -> dict[str, Option]:
    return {field.name: field.metadata["option"] for field in dataclasses.fields(group)}
