"""Reading a text file once, as a stream of lines or blocks, and writing one."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain
from operator import methodcaller
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

from phraseproj_cp.errors import InputError
from phraseproj_cp.limits import MAX_RECORD_CHARS

Record = tuple[int, str]  # the number of its first line, and its text

_CODECS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_PIECE = 1 << 18


def compress(data: bytes, path: str) -> bytes:
    """Compress as the file's name asks. Pieces compressed apart join into one valid file."""
    codec = _CODECS.get(os.path.splitext(path)[1].lower())
    if codec is gzip:
        return gzip.compress(data, compresslevel=6, mtime=0)
    return bytes(codec.compress(data)) if codec else data


def require_utf8(text: str) -> None:
    """Bytes that are not UTF-8 are read as surrogates, so that the error can name their line."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start)
        raise InputError("this is not UTF-8 text. Save the file as UTF-8", line=line) from None


class Source:
    """An open file or pipe; `-` is standard input. `head` is its start, for recognising it."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            self._raw = open(sys.stdin.fileno() if path == "-" else path, "rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}. Check the path", path) from None
        codec = _CODECS.get(os.path.splitext(path)[1].lower())
        self._text = io.TextIOWrapper(
            codec.open(self._raw) if codec else self._raw, "utf-8-sig", errors="surrogateescape"
        )
        try:
            self.head = self._piece()
            if "\0" in self.head[:8] or "\udc80" <= self.head[:1] <= "\udcff":
                raise InputError(
                    "this is not UTF-8 text. Save it as UTF-8; if it is compressed, "
                    "end its name in .gz, .xz or .bz2",
                    path,
                    1,
                )
        except InputError:
            self._raw.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._text.close()
        self._raw.close()

    def _piece(self) -> str:
        try:
            return self._text.read(_PIECE)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(
                f"cannot be read: {error}. Check that it is whole, and compressed as its name says",
                self.path,
            ) from None

    def require_content(self) -> None:
        if not self.head.strip() and len(self.head) < _PIECE:
            raise InputError("the file is empty. Check the path", self.path, 1)

    def share_read(self) -> float | None:
        size = os.fstat(self._raw.fileno()).st_size
        return self._raw.tell() / size if size and self._raw.seekable() else None

    def whole(self) -> str:
        return self.head + "".join(iter(self._piece, ""))

    def lines(self) -> Iterator[Record]:
        return chain.from_iterable(self._split(methodcaller("split", "\n"), 1))

    def blocks(self, blank: str = " \t") -> Iterator[Record]:
        """Runs of lines between lines that hold nothing but `blank` characters."""
        leading = re.compile(f"[{blank}]*\n")
        empty = blank + "\n"
        for records in self._split(re.compile(f"\n[{blank}]*+\n").split, 2):
            for record in records:
                line, text = record
                if text[:1] not in empty:
                    yield record
                elif text.lstrip(empty):
                    gap = leading.match(text)
                    yield (line + 1, text[gap.end() :]) if gap else record

    def _split(
        self, split: Callable[[str], list[str]], newlines: int
    ) -> Iterator[Iterable[Record]]:
        """The records that end in each piece of the file. `newlines` stand between two."""
        line, rest, piece = 1, "", self.head
        while piece:
            *texts, rest = split(rest + piece)
            if len(texts[0] if texts else rest) > MAX_RECORD_CHARS:
                raise InputError(
                    f"a sentence runs past the limit of {MAX_RECORD_CHARS:,} characters. "
                    "Check the format, and that sentences are separated",
                    self.path,
                    line,
                )
            *starts, line = accumulate([t.count("\n") + newlines for t in texts], initial=line)
            yield zip(starts, texts)
            piece = self._piece()
        if rest:
            yield [(line, rest)]


def is_stream(path: str) -> bool:
    """Standard input or output, a pipe or a device."""
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path))


def open_stream(path: str) -> BinaryIO:
    return open(os.dup(sys.stdout.fileno()) if path == "-" else path, "wb")


def write_whole(path: str, data: bytes) -> None:
    """Replace a file at once, so that a failure leaves the earlier one intact."""
    data = compress(data, path)
    if is_stream(path):
        with open_stream(path) as stream:
            stream.write(data)
        return
    target = os.path.realpath(path)
    unfinished = Path(f"{target}.partial")
    try:
        unfinished.write_bytes(data)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
