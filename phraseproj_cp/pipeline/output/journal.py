"""Output files that appear only when they are whole, and the journal that lets a run resume.

While a run lasts, OUT is written as OUT.partial. OUT.resume starts with a line that identifies the
job, and gains a line after each chunk is flushed, with the sizes and counts so far. Each line
has a checksum of all the lines and all the output up to it, so that damage ends what is trusted.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, NamedTuple, Self
from zlib import crc32

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.destination import Destination, is_stream, naming
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.stored import converted
from phraseproj_cp.corpus import causes
from phraseproj_cp.pipeline.output.files import OutputFiles
from phraseproj_cp.pipeline.output.results import Result
from phraseproj_cp.settings import Settings
from phraseproj_cp.version import __version__

JOURNAL_FORMAT = 2
_MOST_NOTES = 100  # some name their record, and those could be as many as the records


@dataclass(frozen=True)
class _State:
    """A line of the journal after the first."""

    sizes: list[int]
    tally: dict[str, int]
    warnings: dict[str, str]
    notes: list[str]
    doubted: causes.Streaks


class Resumption(NamedTuple):
    """What decides whether an interrupted run is this one."""

    inputs: Sequence[str]
    settings: Settings

    def identity(self, outputs: Sequence[str]) -> Json | None:
        """The journal's first line. A run on pipes has no journal."""
        settings = self.settings
        read = [*self.inputs, *settings.input_paths, *settings.model_folders]
        if any(map(is_stream, [*outputs, *read])):
            if settings.resume:
                raise InputError("--resume needs files, not pipes, for every input and output")
            return None
        return {
            "format": JOURNAL_FORMAT,
            "version of phraseproj-cp": __version__,
            "inputs": [hash_of(Path(path)) for path in read],
            "outputs": [os.path.basename(os.path.realpath(path)) for path in outputs],
            "settings": json.loads(json.dumps(settings.decisive())),
        }


class Outputs:
    """The files are locked on entry, and changed only from the first write on.

    Without a `resumption` there is no journal.
    """

    def __init__(self, writing: OutputFiles, resumption: Resumption | None = None) -> None:
        self.chunks_done = 0
        self.tally: Counter[str] = Counter()
        self.warnings: dict[str, str] = {}
        self.notes: set[str] = set()
        self.doubted: causes.Streaks = {}
        self._writing = writing
        self._resume = bool(resumption and resumption.settings.resume)
        self._has_begun = False
        self._sizes = [0] * len(writing.paths)
        self._files: list[Destination] = []
        self._journal: BinaryIO | None = None
        self._journal_path = Path(f"{os.path.realpath(writing.paths[0])}.resume")
        self._journal_size = self._checksum = 0
        self._identity = resumption.identity(writing.paths) if resumption else None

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
        with ExitStack() as stack:
            journal = stack.enter_context(self._journal_path.open("rb"))
            partials = [stack.enter_context(open(str(f.partial), "rb")) for f in self._files]
            lines = _whole_lines(journal)
            _, checksum, earlier = next(lines, (b"", 0, identity))
            for name, value in identity.items():
                if earlier.get(name) != value:
                    raise InputError(
                        f"cannot resume: the {name} changed since the interrupted run. "
                        "Change back, or leave out --resume to start afresh",
                        str(self._journal_path),
                    )
            with suppress(ValueError, OverflowError, MemoryError):
                for text, claimed, fields in lines:
                    state = converted(fields, _State)
                    for file, size in zip(partials, state.sizes):
                        checksum = crc32(file.read(size - file.tell()), checksum)
                    checksum = crc32(text, checksum)
                    if checksum != claimed:
                        break
                    self.tally, self.warnings = Counter(state.tally), state.warnings
                    self.notes, self.doubted = set(state.notes), state.doubted
                    self._sizes, self._journal_size = state.sizes, journal.tell()
                    self._checksum, self.chunks_done = checksum, self.chunks_done + 1

    def begin(self) -> None:
        """Cut the files back to what is trusted. Nothing is changed before this."""
        if self._has_begun:
            return
        self._has_begun = True
        if self._identity:  # first, so that an old journal never describes new partial files
            self._journal = self._journal_path.open("ab")
            self._journal.truncate(self._journal_size)
            if not self.chunks_done:
                self._append_to_journal(self._identity)
        elif self._files[0].partial:
            self._journal_path.unlink(missing_ok=True)
        for file, size in zip(self._files, self._sizes):
            file.truncate(size)

    def write(self, contents: Sequence[bytes]) -> None:
        self.begin()
        for k, (file, content) in enumerate(zip(self._files, contents)):
            file.write(content)
            self._sizes[k] += len(content)
            self._checksum = crc32(content, self._checksum)

    def append(self, result: Result) -> None:
        """Write a chunk's result, and then the line of the journal that vouches for it."""
        self.write(result.contents)
        self.tally.update(result.tally)
        self.warnings = result.warnings | self.warnings
        new_notes = sorted(result.notes - self.notes)
        self.notes.update(new_notes[: _MOST_NOTES - len(self.notes)])
        self.doubted = causes.joined(self.doubted, result.doubted)
        state = _State(self._sizes, self.tally, self.warnings, sorted(self.notes), self.doubted)
        self._append_to_journal(vars(state))

    def _append_to_journal(self, state: dict[str, Any]) -> None:
        if self._journal:
            text = json.dumps(state).encode()
            self._checksum = crc32(text, self._checksum)
            with naming(str(self._journal_path)):
                self._journal.write(b"%d %s\n" % (self._checksum, text))
                self._journal.flush()

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """Give whole files their names. After an error, keep only what can be resumed."""
        try:
            if not error:
                self.begin()
                self._prepare()
                for file in reversed(self._files):
                    file.finish()
            elif not self._has_begun:
                return
            elif self._identity and (self.chunks_done or not isinstance(error, InputError)):
                error.add_note("Run the same command with --resume to continue")
                return
            self.clear()
        finally:
            self._leave_as_found()

    def _prepare(self) -> None:
        try:
            for file in self._files:
                file.prepare()
        except InputError:  # resuming would meet it again
            self.clear()
            raise

    def clear(self) -> None:
        """Remove the partial files and the journal."""
        for file in self._files:
            file.discard()
        if self._journal:
            self._journal.close()  # Windows removes no open file
            self._journal_path.unlink(missing_ok=True)

    def _leave_as_found(self) -> None:
        """Close the files. What an interrupted run has written stays, for `--resume`."""
        with suppress(OSError):  # each write was flushed, so its failure is already known
            if self._journal:
                self._journal.close()
        for file in self._files:
            if self._has_begun or file.size:
                file.close()
            else:
                file.discard()


def _whole_lines(journal: BinaryIO) -> Iterator[tuple[bytes, int, dict[str, Any]]]:
    """Each line's text, checksum and content. A killed run may have left part of one."""
    with suppress(ValueError, TypeError):
        for line in journal:
            if not line.endswith(b"\n"):
                return
            check, text = line[:-1].split(b" ", 1)
            yield text, int(check), dict(json.loads(text))
