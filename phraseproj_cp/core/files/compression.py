"""Compressed files, which are known by the ends of their names."""

import bz2
import gzip
import lzma
import os
import zlib
from typing import Any, BinaryIO

_CODECS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}

READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error)


def _codec_of(path: str) -> Any:
    return _CODECS.get(os.path.splitext(path)[1].lower())


def decompressing(file: BinaryIO, path: str) -> BinaryIO:
    """The content of an open file."""
    codec = _codec_of(path)
    return codec.open(file) if codec else file


def compress(data: bytes, path: str) -> bytes:
    """Compress as the file's name asks. Parts compressed apart join into one valid file."""
    codec = _codec_of(path)
    if codec is gzip:
        return gzip.compress(data, compresslevel=6, mtime=0)
    return bytes(codec.compress(data)) if codec else data


def extension_of(path: str) -> str:
    """A path's last extension in lower case, but for that of its compression."""
    stem, extension = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if extension in _CODECS else extension
