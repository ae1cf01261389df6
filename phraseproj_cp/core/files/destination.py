"""Writing a file so that it appears only when it is whole, and only one run writes it."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.compression import compress
from phraseproj_cp.core.files.folders import replace_folder, require_replaceable

_OURS = ".phraseproj"  # marks a scratch folder, so that the next run may clear it
_DESCRIPTORS = {"-": 1, "/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}


_READ_IN_FOLDERS = (".txt", ".ann", ".a1", ".a2", ".conf", ".parquet")


def _descriptor(path: str) -> int | None:
    """The file descriptor that a name such as /dev/stdout stands for.

    Opening such a name afresh would empty the file that the shell has opened to append to.
    """
    for name in (path, os.path.abspath(os.readlink(path)) if os.path.islink(path) else path):
        numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name)
        if numbered or name in _DESCRIPTORS:
            return int(numbered[1]) if numbered else _DESCRIPTORS[name]
    return None


def is_stream(path: str) -> bool:
    """Whether a path is standard input or output, a pipe or a device."""
    plain = os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path)
    return _descriptor(path) is not None or not plain


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Put the path into an OSError, as a failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or ("standard output" if path == "-" else path)
        raise


def replace_file(new: str | Path, target: str | Path) -> None:
    """Put a whole file in the target's place, in one step. It takes that one's permissions."""
    if os.path.isfile(target) and not os.path.islink(target):
        shutil.copymode(target, new)
    os.replace(new, target)


class Destination:
    """A stream, or a file that grows as PATH.partial, which is locked from the start."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.partial = None if is_stream(path) else f"{os.path.realpath(path)}.partial"
        with naming(path), ExitStack() as stack:
            if self.partial:
                stack.enter_context(_locked(f"{self.partial}.lock", path))
                self._file: BinaryIO = open(self.partial, "ab")  # noqa: SIM115
                if os.path.isfile(path):
                    os.chmod(self.partial, os.stat(path).st_mode & 0o7777 | 0o200)
            else:
                self._file = _open_stream(path)
            self._stack = stack.pop_all()

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def truncate(self, size: int) -> None:
        if self.partial:
            self._file.truncate(size)

    def write(self, data: bytes) -> None:
        with naming(self.path):
            self._file.write(data)
            self._file.flush()

    def prepare(self) -> None:
        """Do what may yet fail, so that it does before any output is replaced."""

    def finish(self) -> None:
        if self.partial:
            self._close_file()
            replace_file(self.partial, os.path.realpath(self.path))
        self.close()

    def discard(self) -> None:
        if self.partial and not self._file.closed:
            self._close_file()
            with suppress(FileNotFoundError):
                os.remove(self.partial)
        self.close()

    def _close_file(self) -> None:
        with suppress(OSError):  # each write was flushed, so its failure is already known
            self._file.close()

    def close(self) -> None:
        """Close the file, and let go of the lock."""
        self._close_file()
        self._stack.close()


class Packed(Destination):
    """An output that grows as lines, which `pack` makes into a file or a folder at the end."""

    def __init__(self, path: str, pack: Callable[[str, str], None]) -> None:
        self._pack, self._target = pack, path
        with ExitStack() as stack:
            if is_stream(path):
                path = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "lines")
            super().__init__(path)
            self._stack.enter_context(stack.pop_all())
        scratch = f"{os.path.realpath(path)}.packing"
        self._made, self._aside = os.path.join(scratch, "made"), os.path.join(scratch, "earlier")
        if os.path.isdir(self._aside) and not os.path.exists(path):  # a kill between two renames
            os.rename(self._aside, path)
        if os.path.isfile(os.path.join(scratch, _OURS)):
            shutil.rmtree(scratch)

    def prepare(self) -> None:
        assert self.partial
        with naming(self._target):
            scratch = Path(self._made).parent
            scratch.mkdir()
            self._stack.callback(shutil.rmtree, scratch, ignore_errors=True)
            (scratch / _OURS).touch()
            self._pack(self.partial, self._made)
            if os.path.isdir(self._made):
                require_replaceable(self._target, self._made)

    def finish(self) -> None:
        made, target = self._made, os.path.realpath(self._target)
        with naming(self._target):
            if os.path.isdir(made):
                replace_folder(target, made, self._aside)
            elif is_stream(self._target):
                with _open_stream(self._target) as stream:
                    self._copy(stream)
            else:
                with open(f"{made}.whole", "wb") as file:
                    self._copy(file)
                replace_file(file.name, target)
        self.discard()

    def _copy(self, sink: BinaryIO) -> None:
        with open(self._made, "rb") as file:
            for stretch in iter(lambda: file.read(1 << 22), b""):
                sink.write(compress(stretch, self._target))


@contextmanager
def _locked(lock_path: str, output: str) -> Iterator[None]:
    """Hold a file of its own as a lock, since Windows lets nobody read one that is locked."""
    with open(lock_path, "ab") as file:
        if not _takes_lock(file, lock_path):
            raise InputError(
                "another run is writing this file. Wait for it, or choose another path", output
            )
        try:
            yield
        finally:
            if os.name != "posix":  # which removes no open file
                file.close()
            with suppress(OSError):
                os.remove(lock_path)


def _takes_lock(file: BinaryIO, path: str) -> bool:
    from filelock import lock_descriptor

    try:
        # The run that held the lock may have removed the file since it was opened.
        is_taken = lock_descriptor(file.fileno(), blocking=False)
        return is_taken and os.path.samestat(os.fstat(file.fileno()), os.stat(path))
    except OSError as error:  # any other means that this file system has no locks
        return not isinstance(error, FileNotFoundError)


def _open_stream(path: str) -> BinaryIO:
    descriptor = _descriptor(path)
    if descriptor == 1 and sys.stdout is None:
        raise InputError("standard output is closed. Give -o a path")
    return open(path if descriptor is None else os.dup(descriptor), "wb")


def write_whole(path: str, data: bytes) -> None:
    """Write a small file so that it appears whole or not at all."""
    destination = Destination(path)
    try:
        destination.truncate(0)
        destination.write(compress(data, path))
        destination.finish()
    finally:
        destination.discard()


def require_writable(outputs: Sequence[str], inputs: Sequence[str], folder: bool = False) -> None:
    """Refuse outputs that cannot be written, or would harm an input or each other.

    `folder` says that the first output is one.
    """
    taken = [(path, "an input") for path in inputs if not is_stream(path)]
    if [*map(_descriptor, outputs)].count(1) > 1:
        raise InputError("only one output can go to standard output. Give the other a path")
    for path in outputs:
        if not path or (os.path.isdir(path) and not (folder and path == outputs[0])):
            raise InputError("this is a folder. Give the path of a file to write", path or ".")
        if is_stream(path):
            continue
        above = os.path.dirname(os.path.realpath(path))
        if (
            folder
            and path != outputs[0]
            and Path(above).is_relative_to(os.path.realpath(outputs[0]))
        ):
            raise InputError("this is inside the output, which is replaced whole. Move it", path)
        if not os.path.isdir(above) or not os.access(above, os.W_OK):
            raise InputError("its folder is missing or read-only. Choose another path", path)
        for name in (path, f"{path}.partial", f"{path}.resume"):
            for other, role in taken:
                if _same_file(name, other):
                    raise InputError(f"this output is also {role}. Choose another path", name)
        for other in inputs:
            _require_apart(path, other, folder and path == outputs[0])
        taken.append((path, "another output"))
    if folder and is_stream(outputs[0]):
        raise InputError("the output is a folder. Give -o its path")
    if folder:
        require_replaceable(outputs[0])


def _require_apart(output: str, given: str, is_folder: bool) -> None:
    """Nothing may overwrite or join the files of a folder that is read."""
    ours, theirs = Path(os.path.realpath(output)), Path(os.path.realpath(given))
    inside = theirs.is_dir() and ours.is_relative_to(theirs)
    inside = inside and (is_folder or ours.exists() or ours.suffix in _READ_IN_FOLDERS)
    if inside or (is_folder and theirs.is_relative_to(ours)):
        raise InputError(
            f"this output is also an input, as {given} is read. Choose another path", output
        )


def _same_file(first: str, second: str) -> bool:
    exist = os.path.exists(first) and os.path.exists(second)
    return (
        os.path.samefile(first, second)
        if exist
        else os.path.realpath(first) == os.path.realpath(second)
    )
