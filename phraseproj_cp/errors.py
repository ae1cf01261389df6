"""The one error that users can cause, and the import of optional features."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Bad input or usage. The message gives the cause and what to do about it."""

    def __init__(self, message: str, path: str = "", line: int = 0) -> None:
        super().__init__(message, path, line)
        self.message = message
        self.path = path
        self.line = line

    def at(self, path: str, first_line: int) -> "InputError":
        """Place an error whose `line` counts from zero within a record."""
        return self if self.path else InputError(self.message, path, first_line + self.line)

    def __str__(self) -> str:
        if not self.path:
            return self.message
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra ({error}). "
            f'In your clone of phraseproj-cp, run: pip install ".[{extra}]"'
        ) from None
