"""A last line with a checksum, by which a run knows its card and config without the manifest."""

from pathlib import Path

from phraseproj_cp.core.hashes import hash_of

_SEALS = {
    ".md": "<!-- Written by phraseproj-cp. Checksum: {} -->\n",
    ".yaml": "# Written by phraseproj-cp. Checksum: {}\n",
}


def sealed(name: str, content: bytes) -> bytes:
    return content + _SEALS[Path(name).suffix].format(hash_of(content, 16)).encode()


def is_sealed(path: Path) -> bool:
    if path.suffix not in _SEALS:
        return False
    data = path.read_bytes()
    return data == sealed(path.name, data[: -len(sealed(path.name, b""))])
