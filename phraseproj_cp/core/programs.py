"""The user's own programs and functions, which translate or tag."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from types import CodeType
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.hashes import hash_of

_PATIENCE = 3600  # seconds for a batch, which may have to load a model


def short_hash(content: object) -> str:
    return hash_of(ascii(content), 8)


def split_command(command: str, flag: str) -> list[str]:
    """A command's words, as a shell would split it."""
    try:
        words = shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"{flag} cannot be split: {error}. Fix it") from None
    if os.name != "posix":  # where a backslash is no escape, shlex leaves the quotes on
        words = [re.sub(r"""^(["'])(.*)\1$""", r"\2", word) for word in words]
    if not words:
        raise InputError(f"{flag} is empty. Give a program and its arguments")
    return words


def command_name(words: list[str]) -> str:
    """A command's name for a store. Its arguments may hold a key, so only their hash is told."""
    return f"the command {os.path.basename(words[0])} {short_hash(words)}"


def require_program(program: str) -> None:
    if not shutil.which(program):
        raise InputError(f"there is no program '{program}'. Install it, or give its path")


def output_of(words: Sequence[str], lines: Sequence[str]) -> bytes:
    """Run a command, without a shell, on some lines."""
    given = "".join(f"{line}\n" for line in lines).encode()
    try:
        done = subprocess.run(words, input=given, capture_output=True, timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        raise ChildProcessError(f"{words[0]} gave no answer in an hour. Check it") from None
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-300:]
        raise ChildProcessError(
            f"{words[0]} failed with status {done.returncode}: {said or 'it said nothing'}. "
            "Mend it and run again: what is done is kept"
        )
    return done.stdout


def function_name(function: Callable[..., Any]) -> str:
    """A function's name for a store. Lambdas have none, so their code tells them apart."""
    if isinstance(function, partial):
        given = [*function.args, *function.keywords.values()]
        plain = [value for value in given if isinstance(value, str | int | float)]
        return f"{function_name(function.func)} {short_hash(plain)}"
    name = getattr(function, "__name__", type(function).__name__)
    if name == "<lambda>":
        name = f"lambda {short_hash(content_of(function.__code__))}"
    return f"the function {name}"


def content_of(code: CodeType) -> object:
    """What a function does, apart from where it stands in its file."""
    constants = [content_of(x) if isinstance(x, CodeType) else x for x in code.co_consts]
    constants = [sorted(map(ascii, x)) if isinstance(x, frozenset) else x for x in constants]
    return code.co_code, code.co_names, constants


def plain_folder_name(name: str) -> str:
    """A translator's or a tagger's name, in characters that every file system takes."""
    return re.sub(r"[^\w.-]+", "-", name.removeprefix("the "), flags=re.ASCII)[:100]
