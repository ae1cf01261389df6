"""Telling the user: the one error that they can cause, the log, and missing extras."""

import difflib
import importlib
import logging
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from types import ModuleType

log = logging.getLogger("phraseproj_cp")

_CONTROL = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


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


def printable(text: str) -> str:
    """One line for a terminal, to which control characters would be commands."""
    return _CONTROL.sub("\ufffd", text)


def say(line: str) -> None:
    """Print to standard error. If that is closed, the run goes on, and nothing joins the data."""
    with suppress(OSError):
        if sys.stderr:
            print(printable(line), file=sys.stderr)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        kind = "warning" if record.levelno >= logging.WARNING else "note"
        for line in getattr(record, "lines", None) or [f"{kind}: {record.getMessage()}"]:
            say(line)


def print_messages() -> None:
    """Send the log to standard error, as notes and warnings."""
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)


def nearest(given: object, choices: Iterable[str]) -> str:
    """The end of a message about a name that is not among the choices."""
    options = list(choices)
    close = difflib.get_close_matches(str(given).lower(), options, n=1, cutoff=0.5)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(options)}"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra ({error}). "
            f'In your clone of phraseproj-cp, run: pip install ".[{extra}]"'
        ) from None
