"""The one hash by which contents are told apart."""

import hashlib
from pathlib import Path

from phraseproj_cp.core.errors import InputError


def hash_of(content: bytes | str | Path, digits: int = 64) -> str:
    """The SHA-256 of bytes, of a text, of a file, or of a folder's names and contents."""
    if isinstance(content, str):
        content = content.encode()
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()[:digits]
    if content.is_dir():
        files = sorted(file for file in content.rglob("*") if file.is_file())
        listing = [(file.relative_to(content).as_posix(), hash_of(file)) for file in files]
        return hash_of(ascii(listing), digits)
    try:
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:digits]
    except OSError as error:
        raise InputError(
            f"cannot be read: {error.strerror}. Check the path", str(content)
        ) from None
