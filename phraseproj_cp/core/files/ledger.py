"""A file of JSON objects that runs add to, that people may edit, and that a kill may cut."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zlib import crc32

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.destination import naming, write_whole
from phraseproj_cp.core.plain_data import Json

# A run ends each line with a "check". So a line that has its whole one was not cut by a kill.
_ENDED = re.compile(rb'"check": ?"[0-9a-f]*"\s*[^\s"]')
_ONLY_TEXT = re.compile(rb'\{(?:"\w*(?:"(?::(?: ?"(?:[^"\\]|\\.)*\\?)?)?)?)?')  # nobody's work


def check_of(value: Any) -> str:
    """The "check" that ends a line: a checksum of what a run has put in it."""
    return f"{crc32(json.dumps(value).encode()):08x}"


class Ledger:
    """Reading changes nothing. What needs mending is mended when something is added."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._torn = b""
        """A last line that has no end and cannot be read."""
        self._as_lines: list[Json] | None = None
        """The records, if the file has been saved as one JSON array."""

    def records(self) -> list[tuple[int, Json]]:
        """Each object, after the number of its line."""
        data = self.path.read_bytes().removeprefix(b"\xef\xbb\xbf") if self.path.exists() else b""
        if data.lstrip().startswith(b"["):
            self._as_lines = [self._as_object(item, 1) for item in self._parsed(data, 1)]
            return [(1, record) for record in self._as_lines]
        lines, records = data.splitlines(), []
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    records.append((number, self._as_object(self._parsed(line, number), number)))
            except InputError:
                is_unended = number == len(lines) and not data.endswith((b"\n", b"\r"))
                if not is_unended or _ENDED.search(line):
                    raise
                self._torn = line
                if not _ONLY_TEXT.fullmatch(line):
                    log.warning(
                        f"{self.path}:{number}: this line is not whole, and is not used. Before "
                        f"more is stored, it is moved to {self._aside.name}"
                    )
        return records

    def _parsed(self, data: bytes, first_line: int) -> Any:
        try:
            return json.loads(data.decode())
        except UnicodeError:
            cause, line = "this is not UTF-8. Save it as that", first_line
        except json.JSONDecodeError as error:
            cause = f"this is not JSON ({error.msg.lower()}, column {error.colno}). Fix it"
            line = first_line + error.lineno - 1
        except (RecursionError, ValueError):
            cause, line = (
                "this JSON is nested too deep, or has too long a number. Fix it",
                first_line,
            )
        raise InputError(cause, str(self.path), line)

    def _as_object(self, value: Any, line: int) -> Json:
        if not isinstance(value, dict):
            raise InputError("this is not a JSON object. Fix or remove it", str(self.path), line)
        return value

    @property
    def _aside(self) -> Path:
        return self.path.with_suffix(".cut.txt")

    def append(self, records: Iterable[Json]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self._as_lines is not None:
            write_whole(str(self.path), _lines(self._as_lines))
        with naming(str(self.path)), self.path.open("a+b") as file:
            size = file.seek(0, 2) - len(self._torn)
            if self._torn:
                self._keep_torn()
                file.truncate(size)
            file.seek(max(size - 1, 0))
            has_line_end = file.read(1) in b"\r\n"  # which an editor may leave out
            file.write(_lines(records) if has_line_end else b"\n" + _lines(records))
        self._torn, self._as_lines = b"", None

    def _keep_torn(self) -> None:
        if not _ONLY_TEXT.fullmatch(self._torn):
            with self._aside.open("ab") as file:
                file.write(self._torn + b"\n")


def _lines(records: Iterable[Json]) -> bytes:
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return text.encode(errors="backslashreplace")  # which is JSON's own way to write a surrogate
