"""The translations that have been made, a line for each sentence. Nothing is ever taken out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.programs import folder_name, plain_folder_name
from phraseproj_cp.formats.files.ledger import Ledger, check_of
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.translators.base import Direction

KIND, FORMAT = "phraseproj-translations", 2


class Line(NamedTuple):
    text: str
    translations: Sequence[str]
    asked: int = 1
    """How many translations were asked for."""
    steering: str = ""
    missed: Sequence[str] = ()
    """The terms that no try brought through."""
    is_edited: bool = False
    """A person has written it, which shows in a `check` that no longer fits."""


class Store:
    """The file of one translator and one direction."""

    def __init__(
        self, folder: Path, translator: str, direction: Direction, identity: str = ""
    ) -> None:
        """`identity` tells two translators apart that have one name."""
        self._heading = {"kind": KIND, "format": FORMAT, "translator": translator}
        if identity:
            self._heading["identity"] = identity
        names = plain_folder_name(translator), folder_name(translator, identity)
        plain, hashed = (folder / "translations" / own / _file_name(direction) for own in names)
        self._open(hashed if hashed.exists() else plain)
        if any(self._is_of_another(heading) for heading in self._headings) and self.path == plain:
            self._open(hashed)

    def _open(self, path: Path) -> None:
        self.path, self._ledger = path, Ledger(path)
        self._headings, lines = _read(self._ledger)
        self._lines: dict[str, list[Line]] = {}
        for line in lines:
            self._lines.setdefault(line.text, []).append(line)

    def _is_of_another(self, heading: dict[str, Any]) -> bool:
        return any(
            heading.get(key, own) != own for key, own in self._heading.items() if key != "format"
        )

    def __iter__(self) -> Iterator[Line]:
        return (line for lines in self._lines.values() for line in lines)

    def lines(self, text: str, steering: str = "") -> list[Line]:
        return [line for line in self._lines.get(text, ()) if line.steering == steering]

    def edit(self, text: str, steering: str = "") -> Line | None:
        """A person's line for a text. It holds under any steering, unless there are several."""
        edits = [line for line in self._lines.get(text, ()) if line.is_edited]
        return max(reversed(edits), key=lambda line: line.steering == steering, default=None)

    def add(self, lines: Sequence[Line]) -> None:
        if not lines:
            return
        headings = [] if self._heading in self._headings else [self._heading]
        self._ledger.append([*headings, *map(_record, lines)])
        self._headings += headings
        for line in lines:
            self._lines.setdefault(line.text, []).append(line)

    def edits_elsewhere(self, texts: Iterable[str]) -> dict[Path, int]:
        """For each other store of these languages, its edits of these texts that this one lacks."""
        wanted = {text for text in texts if not self.edit(text)}
        languages = _without_own_codes(self.path.name)
        counts = {}
        for path in sorted(self.path.parents[1].glob("*/*.jsonl")):
            if path == self.path or _without_own_codes(path.name) != languages:
                continue
            try:
                _, lines = _read(Ledger(path))
            except InputError:  # which the run that uses that store will tell
                continue
            if count := len({line.text for line in lines if line.is_edited} & wanted):
                counts[path] = count
        return counts


def _file_name(direction: Direction) -> str:
    """Such as `en-es.jsonl`, or `en-es=spa.jsonl` if the translator is told a code of its own."""
    codes = direction.origin, direction.to
    sides = [
        code if told == code else code + "=" + re.sub(r"\W", "_", told)
        for code, told in zip(codes, direction.told)
    ]
    return "-".join(sides) + ".jsonl"


def _without_own_codes(file_name: str) -> str:
    return re.sub(r"=\w+", "", file_name)


def _read(ledger: Ledger) -> tuple[list[dict[str, Any]], list[Line]]:
    """A store's headings and its lines."""
    headings, lines = [], []
    for number, record in ledger.records():
        try:
            if record.get("kind") == KIND:
                _require_known_format(record)
                headings.append(record)
            else:
                lines.append(_line(record))
        except InputError as error:
            raise error.at(str(ledger.path), number) from None
    return headings, lines


def _require_known_format(heading: dict[str, Any]) -> None:
    if heading.get("format") not in (1, FORMAT):
        raise InputError(
            f"this store has format {heading.get('format')!r}, and this version reads up to "
            f"{FORMAT}. Upgrade phraseproj-cp"
        )


def _line(record: dict[str, Any]) -> Line:
    text, asked = record.get("text"), record.get("asked", 1)
    translations: Any = record.get("translations")
    if isinstance(translations, str):
        translations = [translations]
    missed = record.get("missed", [])
    are_lists = values.is_strings(translations) and values.is_strings(missed)
    if not (isinstance(text, str) and are_lists and values.is_index(asked)):
        raise InputError('a line needs a "text", and a list of "translations". Fix or remove it')
    is_edited = record.get("check") != check_of(translations)
    return Line(text, translations, asked, str(record.get("steering", "")), missed, is_edited)


def _record(line: Line) -> dict[str, Any]:
    record = {"text": line.text, "translations": list(line.translations), "asked": line.asked}
    optional = {"steering": line.steering, "missed": list(line.missed)}
    record |= {key: value for key, value in optional.items() if value}
    return record | {"check": check_of(line.translations)}
