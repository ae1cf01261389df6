"""The entry point, and the one place where errors are printed."""

import argparse
from collections.abc import Sequence

from phraseproj_cp.cli.arguments import parser
from phraseproj_cp.cli.commands import COMMANDS
from phraseproj_cp.cli.interrupts import never_dropped
from phraseproj_cp.core.errors import InputError, print_messages, say
from phraseproj_cp.pipeline.workers.worker import collect_garbage_rarely


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(argv)
    collect_garbage_rarely()
    print_messages()
    try:
        with never_dropped():
            status = COMMANDS[arguments.command](arguments)
    except InputError as error:
        return _fail(str(error), error, 2)
    except KeyboardInterrupt as error:
        return _fail("interrupted", error, 130)
    except MemoryError as error:
        return _fail("memory ran out. Give it more, or use fewer --workers", error, 1)
    except BrokenPipeError:  # the reader, such as head, has all that it wants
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
    """Print the error. Bad input, whose status is 2, gets no note on how to resume."""
    notes = [] if status == 2 else getattr(error, "__notes__", [])
    say(". ".join([f"phraseproj: error: {message}", *notes]))
    return status
