"""Output files that appear only when they are whole, and the journal that lets a run resume.

While a run lasts, OUT is written as OUT.partial. OUT.resume starts with a line that identifies the
job, and gains a line after each chunk is flushed, with the sizes and counts so far.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

from phraseproj_cp.corpus import doubts
from phraseproj_cp.corpus.job import Result
from phraseproj_cp.corpus.writing import Writing
from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.destination import Destination, is_stream, naming
from phraseproj_cp.formats.source import digest
from phraseproj_cp.settings import Settings
from phraseproj_cp.version import __version__

JOURNAL_FORMAT = 1


class Outputs:
    """The files are locked on entry, and changed only from the first write on.

    Without `inputs` there is no journal.
    """

    def __init__(self, writing: Writing, inputs: Sequence[str] | None, settings: Settings) -> None:
        self.chunks_done = 0
        self.tally: Counter[str] = Counter()
        self.warnings: dict[str, str] = {}
        self.notes: set[str] = set()
        self.doubted: list[doubts.Run] = []
        self._writing = writing
        self._resume = settings.resume
        self._begun = False
        self._sizes = [0] * len(writing.paths)
        self._files: list[Destination] = []
        self._journal: BinaryIO | None = None
        self._journal_path = Path(f"{os.path.realpath(writing.paths[0])}.resume")
        self._journal_size = 0
        self._identity: dict[str, Any] | None = None
        read = [*(inputs or ()), *settings.input_paths]
        if inputs and not any(map(is_stream, [*writing.paths, *read])):
            self._identity = {
                "format": JOURNAL_FORMAT,
                "version of phraseproj-cp": __version__,
                "inputs": list(map(digest, read)),
                "outputs": [os.path.basename(os.path.realpath(path)) for path in writing.paths],
                "settings": json.loads(json.dumps(settings.decisive())),
            }
        elif settings.resume:
            raise InputError("--resume needs files, not pipes, for every input and output")

    def __enter__(self) -> Self:
        try:
            for number in range(len(self._writing.paths)):
                self._files.append(self._writing.open(number))
            if self._identity and self._resume and self._journal_path.exists():
                self._recall(self._identity)
        except BaseException:
            self._leave_as_found()
            raise
        return self

    def _recall(self, identity: dict[str, Any]) -> None:
        """Take up the last state that the journal and the partial files both hold whole."""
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
            sizes = [file.size for file in self._files]
            for state in states:
                if any(map(int.__gt__, state["sizes"], sizes)):
                    break
                self.tally, self.warnings = Counter(state["tally"]), state["warnings"]
                self.notes, self.doubted = set(state["notes"]), state["doubted"]
                self._sizes, self._journal_size = state["sizes"], journal.tell()
                self.chunks_done += 1

    def begin(self) -> None:
        if self._begun:
            return
        self._begun = True
        if self._identity:  # first, so that an old journal never describes new partial files
            self._journal = self._journal_path.open("ab")
            self._journal.truncate(self._journal_size)
            if not self.chunks_done:
                self._note(self._identity)
        elif self._files[0].partial:
            self._journal_path.unlink(missing_ok=True)
        for file, size in zip(self._files, self._sizes):
            file.truncate(size)

    def write(self, pieces: Sequence[bytes]) -> None:
        self.begin()
        for k, (file, piece) in enumerate(zip(self._files, pieces)):
            file.write(piece)
            self._sizes[k] += len(piece)

    def append(self, result: Result) -> None:
        self.write(result.pieces)
        self.tally.update(result.tally)
        self.warnings = result.warnings | self.warnings
        self.notes |= result.notes
        self.doubted = doubts.joined(self.doubted, zip(result.doubted, result.doubted))
        said = {"warnings": self.warnings, "notes": sorted(self.notes), "doubted": self.doubted}
        self._note({"sizes": self._sizes, "tally": self.tally, **said})

    def _note(self, state: dict[str, Any]) -> None:
        if self._journal:
            with naming(str(self._journal_path)):
                self._journal.write(json.dumps(state).encode() + b"\n")
                self._journal.flush()

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if not error:
                self.begin()
                for file in self._files:
                    file.prepare()
                for file in reversed(self._files):
                    file.finish()
            elif not self._begun:
                return
            elif self._identity and (self.chunks_done or not isinstance(error, InputError)):
                error.add_note("Run the same command with --resume to continue")
                return
            for file in self._files:
                file.discard()
            if self._identity:
                self._journal_path.unlink(missing_ok=True)
        finally:
            self._leave_as_found()

    def _leave_as_found(self) -> None:
        """What an interrupted run has written stays, for `--resume`."""
        with suppress(OSError):  # each write was flushed, so its failure is already known
            if self._journal:
                self._journal.close()
        for file in self._files:
            file.close() if self._begun or file.size else file.discard()


def _whole_lines(journal: BinaryIO) -> Iterator[dict[str, Any]]:
    """A run that was killed may have left part of a line."""
    with suppress(ValueError, TypeError):
        yield from (dict(json.loads(line)) for line in journal if line.endswith(b"\n"))
