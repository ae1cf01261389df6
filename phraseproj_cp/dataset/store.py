"""The translations that have been made, a line for each text. The file only ever grows."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats.files.destination import naming
from phraseproj_cp.formats.files.source import Source, require_utf8
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.translators.base import Direction

KIND, FORMAT = "phraseproj-translations", 1


class _Entry(NamedTuple):
    translations: list[str]
    asked: int
    edited: bool


class Store:
    """A person's edit is known by its line's `check`, which no longer fits. It is final."""

    def __init__(self, folder: Path, translator: str, direction: Direction) -> None:
        name = re.sub(r"[^\w.-]+", "-", translator.removeprefix("the "), flags=re.ASCII)[:100]
        self.path = folder / "translations" / name / f"{direction.origin}-{direction.to}.jsonl"
        self._heading = {"kind": KIND, "format": FORMAT, "translator": translator}
        self._entries: dict[str, _Entry] = {}
        if self.path.exists():
            self._mend()
            self._read()

    def get(self, text: str) -> list[str]:
        return self._entries[text].translations if text in self._entries else []

    def has(self, text: str, count: int) -> bool:
        own = self._entries.get(text)
        return bool(own and (own.edited or own.asked >= count))

    def add(self, made: Sequence[tuple[str, Sequence[str]]], asked: int) -> None:
        records = [
            {"text": text, "translations": list(own), "asked": asked, "check": _check(own)}
            for text, own in made
        ]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with naming(str(self.path)), self.path.open("ab") as file:
            heading: list[dict[str, Any]] = [self._heading] * (file.tell() == 0)
            file.write("".join(map(values.dump, [*heading, *records])).encode())
        for record in records:
            self._take(record)

    def _mend(self) -> None:
        """An editor may leave out the last line's end, and a kill may leave part of a line."""
        data = self.path.read_bytes()
        whole = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        if last := data[whole:].rstrip():
            with self.path.open("ab") as file:
                file.write(b"\n") if last.endswith(b"}") else file.truncate(whole)

    def _read(self) -> None:
        with Source(str(self.path)) as source:
            for line, text in (raw for raw in source.lines() if raw[1].strip()):
                try:
                    require_utf8(text)
                    self._take(values.load_object(text))
                except InputError as error:
                    raise error.at(source.path, line) from None

    def _take(self, record: dict[str, Any]) -> None:
        if record.get("kind") == KIND:
            if record.get("format") != FORMAT:
                raise InputError(
                    f"this store has format {record.get('format')!r}, and this version reads "
                    f"{FORMAT}. Upgrade phraseproj-cp"
                )
            return
        text, own, asked = record.get("text"), record.get("translations"), record.get("asked", 1)
        own = [own] if isinstance(own, str) else own
        if not (isinstance(text, str) and values.is_strings(own) and values.is_index(asked)):
            raise InputError(
                'a line needs a "text", and a list of "translations". Fix or remove it'
            )
        assert own is not None
        entry, earlier = (
            _Entry(own, asked, record.get("check") != _check(own)),
            self._entries.get(text),
        )
        if earlier and not entry.edited:
            both = [*dict.fromkeys([*earlier.translations, *own])]
            entry = earlier if earlier.edited else entry._replace(translations=both)
        self._entries[text] = entry


def _check(translations: Sequence[str]) -> str:
    return f"{crc32(json.dumps(list(translations)).encode()):08x}"
