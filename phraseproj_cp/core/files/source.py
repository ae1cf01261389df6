"""Reading a text file once, as a stream of lines or blocks."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain
from operator import methodcaller
from types import TracebackType
from typing import BinaryIO, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.compression import READ_ERRORS, decompressing
from phraseproj_cp.core.limits import MAX_RECORD_CHARS

Raw = tuple[int, str]  # a record: the number of its first line, and its text

_READ_SIZE = 1 << 18
_TOO_LONG = (
    f"a sentence runs past the limit of {MAX_RECORD_CHARS:,} characters. "
    "Check the format, and that sentences are separated"
)


def require_utf8(text: str) -> None:
    """Refuse bytes that are not UTF-8. They were read as surrogates, so their line is known."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start)
        raise InputError("this is not UTF-8 text. Save the file as UTF-8", line=line) from None


def require_readable(text: str) -> None:
    """Refuse a record that is too long, or is not UTF-8."""
    if len(text) > MAX_RECORD_CHARS:
        raise InputError(_TOO_LONG)
    if not text.isascii():
        require_utf8(text)


class Source:
    """An open file, pipe or folder; `-` is standard input.

    If it is `lenient`, a record that is too long is cut short, and left for its parser to refuse.
    """

    def __init__(self, path: str, lenient: bool = False, content: bytes | None = None) -> None:
        """With a `content`, nothing is opened, and the path is only a name for errors."""
        self.path = path
        self._lenient = lenient
        self.is_folder = content is None and os.path.isdir(path)
        self._raw = self._open() if content is None else io.BufferedReader(io.BytesIO(content))
        self._text = io.TextIOWrapper(
            decompressing(self._raw, path), "utf-8-sig", errors="surrogateescape"
        )

    def _open(self) -> io.BufferedReader:
        if self.path == "-" and sys.stdin is None:
            raise InputError("standard input is closed. Give a path")
        name = sys.stdin.fileno() if self.path == "-" else self.path
        try:
            return open(os.devnull if self.is_folder else name, "rb")
        except OSError as error:
            raise InputError(
                f"cannot be read: {error.strerror}. Check the path", self.path
            ) from None

    @cached_property
    def magic(self) -> bytes:
        """The first four bytes."""
        return self._raw.peek(4)[:4]

    def seekable(self) -> BinaryIO:
        """The file's bytes from the start, for a format that is not text."""
        file = self._raw if self._raw.seekable() else self._copy
        file.seek(0)
        return file

    @cached_property
    def _copy(self) -> BinaryIO:
        return io.BytesIO(self._raw.read())

    @cached_property
    def head(self) -> str:
        """The start of the text, by which its format is recognised."""
        head = self._read_more() if self.magic else ""
        if "\0" in head[:8] or "\udc80" <= head[:1] <= "\udcff":
            raise InputError(
                "this is not UTF-8 text. Save it as UTF-8; if it is compressed, "
                "end its name in .gz, .xz or .bz2",
                self.path,
                1,
            )
        return head

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._text.close()
        self._raw.close()

    def _read_more(self) -> str:
        try:
            return self._text.read(_READ_SIZE)
        except READ_ERRORS as error:
            raise InputError(
                f"cannot be read: {error}. Check that it is whole, and compressed as its name says",
                self.path,
            ) from None

    def require_content(self) -> None:
        if self.is_folder:
            raise InputError(
                "this is a folder, with no .txt file of brat's, no .parquet file and no seq.in. "
                "Give a file",
                self.path,
            )
        if not self.head.strip() and len(self.head) < _READ_SIZE:
            raise InputError("the file is empty. Check the path", self.path, 1)

    def share_read(self) -> float | None:
        size = os.fstat(self._raw.fileno()).st_size
        return self._raw.tell() / size if size and self._raw.seekable() else None

    def whole(self) -> str:
        self.head += "".join(iter(self._read_more, ""))
        return self.head

    def lines(self) -> Iterator[Raw]:
        return chain.from_iterable(self._split(methodcaller("split", "\n"), 1))

    def blocks(self, blank: str = " \t") -> Iterator[Raw]:
        """Runs of lines between lines that hold nothing but `blank` characters."""
        leading = re.compile(f"[{blank}]*\n")
        empty = blank + "\n"
        for records in self._split(re.compile(f"\n[{blank}]*\n").split, 2):
            for record in records:
                line, text = record
                if text[:1] not in empty:
                    yield record
                elif text.lstrip(empty):
                    gap = leading.match(text)
                    yield (line + 1, text[gap.end() :]) if gap else record

    def _split(self, split: Callable[[str], list[str]], newlines: int) -> Iterator[Iterable[Raw]]:
        """The records that end in each stretch of the file. `newlines` stand between two."""
        line, rest, stretch = 1, "", self.head
        cut_lines = 0  # of the middle of a record that is too long
        while stretch:
            *texts, rest = split(rest + stretch)
            if len(texts[0] if texts else rest) > MAX_RECORD_CHARS and not self._lenient:
                raise InputError(_TOO_LONG, self.path, line)
            sizes = [text.count("\n") + newlines for text in texts]
            if texts:
                sizes[0], cut_lines = sizes[0] + cut_lines, 0
            elif len(rest) > MAX_RECORD_CHARS + 2 * _READ_SIZE:
                cut_lines += rest.count("\n", MAX_RECORD_CHARS, -_READ_SIZE)
                rest = f"{rest[:MAX_RECORD_CHARS]}…{rest[-_READ_SIZE:]}"
            *starts, line = accumulate(sizes, initial=line)
            yield zip(starts, texts)
            stretch = self._read_more()
        if rest:
            yield [(line, rest)]
