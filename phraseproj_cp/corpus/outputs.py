"""Output files that appear only when they are whole, and the journal that lets a run resume.

While a run lasts, OUT is written as OUT.partial. OUT.resume starts with a line that identifies the
job, and gains a line after each chunk is flushed, with the sizes and counts so far.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

from phraseproj_cp.corpus.job import Result
from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.source import is_stream, open_stream
from phraseproj_cp.settings import Settings
from phraseproj_cp.version import __version__

JOURNAL_FORMAT = 1


def require_writable(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    taken = [(path, "an input") for path in inputs if not is_stream(path)]
    if list(outputs).count("-") > 1:
        raise InputError("only one output can go to standard output. Give the other a path")
    for path in outputs:
        if not path or os.path.isdir(path):
            raise InputError("this is a folder. Give the path of a file to write", path or ".")
        if is_stream(path):
            continue
        folder = os.path.dirname(os.path.realpath(path))
        if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
            raise InputError("its folder is missing or read-only. Choose another path", path)
        for name in (path, f"{path}.partial", f"{path}.resume"):
            for other, role in taken:
                if _same_file(name, other):
                    raise InputError(f"this output is also {role}. Choose another path", name)
        taken.append((path, "another output"))


def _same_file(a: str, b: str) -> bool:
    exist = os.path.exists(a) and os.path.exists(b)
    return os.path.samefile(a, b) if exist else os.path.realpath(a) == os.path.realpath(b)


def digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Check the path", path) from None


class Outputs:
    def __init__(self, paths: Sequence[str], inputs: Sequence[str], settings: Settings) -> None:
        self.chunks_done = 0
        self.tally: Counter[str] = Counter()
        self.warnings: dict[str, str] = {}
        self._paths = [path if is_stream(path) else os.path.realpath(path) for path in paths]
        self._partials = [None if is_stream(p) else Path(f"{p}.partial") for p in self._paths]
        self._sizes = [0] * len(paths)
        self._files: list[BinaryIO] = []
        self._journal: BinaryIO | None = None
        self._journal_path = Path(f"{self._paths[0]}.resume")
        self._journal_size = 0
        self._identity: dict[str, Any] | None = None
        inputs = [*inputs, *settings.input_paths]
        if not any(map(is_stream, [*paths, *inputs])):
            self._identity = {
                "format": JOURNAL_FORMAT,
                "version of phraseproj-cp": __version__,
                "inputs": list(map(digest, inputs)),
                "outputs": list(map(os.path.basename, self._paths)),
                "settings": json.loads(json.dumps(settings.decisive())),
            }
            if settings.resume and self._journal_path.exists():
                self._recall(self._identity)
        elif settings.resume:
            raise InputError("--resume needs files, not pipes, for every input and output")
        self._resumed = self.chunks_done > 0

    def _recall(self, identity: dict[str, Any]) -> None:
        """Take up the last state that the journal and the partial files both hold whole."""
        sizes = [p.stat().st_size if p and p.exists() else -1 for p in self._partials]
        with self._journal_path.open("rb") as journal:
            states = _whole_lines(journal)
            earlier = next(states, identity)
            for name, value in identity.items():
                if earlier.get(name) != value:
                    raise InputError(
                        f"cannot resume: the {name} changed since the interrupted run. "
                        "Change back, or leave out --resume to start afresh",
                        str(self._journal_path),
                    )
            for state in states:
                if any(map(int.__gt__, state["sizes"], sizes)):
                    break
                self.tally, self.warnings = Counter(state["tally"]), state["warnings"]
                self._sizes, self._journal_size = state["sizes"], journal.tell()
                self.chunks_done += 1

    def __enter__(self) -> Self:
        if self._identity:  # first, so that an old journal never describes new partial files
            self._journal = _reopen(self._journal_path, self._journal_size)
            if not self._resumed:
                self._note(self._identity)
        else:
            self._journal_path.unlink(missing_ok=True)
        for path, partial, size in zip(self._paths, self._partials, self._sizes):
            self._files.append(_reopen(partial, size) if partial else open_stream(path))
        return self

    def append(self, result: Result) -> None:
        for k, (file, piece) in enumerate(zip(self._files, result.pieces)):
            file.write(piece)
            file.flush()
            self._sizes[k] += len(piece)
        self.tally.update(result.tally)
        self.warnings = result.warnings | self.warnings
        self._note({"sizes": self._sizes, "tally": self.tally, "warnings": self.warnings})

    def _note(self, state: dict[str, Any]) -> None:
        if self._journal:
            self._journal.write(json.dumps(state).encode() + b"\n")
            self._journal.flush()

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for file in [*self._files, self._journal]:
            with suppress(OSError):  # each write was flushed, so its failure is already `error`
                if file:
                    file.close()
        worth_keeping = self._identity and (self._resumed or not isinstance(error, InputError))
        if error and worth_keeping:
            error.add_note("Run the same command with --resume to continue")
            return
        for path, partial in reversed(list(zip(self._paths, self._partials))):
            if partial and error:
                partial.unlink(missing_ok=True)
            elif partial:
                partial.replace(path)
        self._journal_path.unlink(missing_ok=True)


def _reopen(path: Path, size: int) -> BinaryIO:
    file = path.open("ab")
    file.truncate(size)
    return file


def _whole_lines(journal: BinaryIO) -> Iterator[dict[str, Any]]:
    """A run that was killed may have left part of a line."""
    with suppress(ValueError, TypeError):
        yield from (dict(json.loads(line)) for line in journal if line.endswith(b"\n"))
