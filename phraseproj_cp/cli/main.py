"""The entry point, and the one place where errors are printed."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from phraseproj_cp.cli.arguments import parser
from phraseproj_cp.cli.commands import COMMANDS
from phraseproj_cp.corpus.job import collect_garbage_rarely
from phraseproj_cp.errors import InputError


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        kind = "warning" if record.levelno >= logging.WARNING else "note"
        print(f"{kind}: {record.getMessage()}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    collect_garbage_rarely()
    log = logging.getLogger("phraseproj_cp")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    try:
        status = COMMANDS[arguments.command](arguments)
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error), error, 2)
    except KeyboardInterrupt as error:
        return _fail("interrupted", error, 130)
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(place + (error.strerror or str(error)), error, 1)
    return status


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """Argparse gives up on an optional positional after a flag, so take it from the rest."""
    root = parser()
    arguments, rest = root.parse_known_args(argv)
    if rest and getattr(arguments, "translation", "") is None and not rest[0].startswith("--"):
        arguments.translation = rest.pop(0)
    if rest:
        root.error(f"unrecognized arguments: {' '.join(rest)}")
    return arguments


def _fail(message: str, error: BaseException, status: int) -> int:
    notes = getattr(error, "__notes__", []) if status != 2 else []
    print(". ".join([f"phraseproj: error: {message}", *notes]), file=sys.stderr)
    return status
