"""The translations that have been made, a line for each sentence. Nothing is ever taken out."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.ledger import Ledger, check_of
from phraseproj_cp.core.makers import Stored, new_place, stores_of
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.programs import plain_folder_name
from phraseproj_cp.core.stored import converted
from phraseproj_cp.formats.record import Record
from phraseproj_cp.translation import migration
from phraseproj_cp.translation.prose import Prose
from phraseproj_cp.translation.translators.base import Direction, Translator

KIND, FORMAT = "phraseproj-translations", 3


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


class TranslationStore:
    """The lines of one translator in one direction, and all hand edits for its languages.

    Without a `ledger`, it is held in memory alone.
    """

    def __init__(
        self,
        lines: Iterable[Line] = (),
        ledger: Ledger | None = None,
        heading: Callable[[], Json] = dict,
        last_heading: Json | None = None,
        earlier_texts: Callable[[Record, str], list[Prose]] | None = None,
    ) -> None:
        self.earlier_texts = earlier_texts
        """If an earlier release wrote some lines: the sentences that it made of a record."""
        self._ledger, self._heading, self._last_heading = ledger, heading, last_heading
        self.path = ledger and ledger.path
        self._lines: dict[str, list[Line]] = {}
        self._remember(lines)

    def _remember(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self._lines.setdefault(line.text, []).append(line)

    def __iter__(self) -> Iterator[Line]:
        return (line for lines in self._lines.values() for line in lines)

    def lines(self, text: str, steering: str = "") -> list[Line]:
        return [line for line in self._lines.get(text, ()) if line.steering == steering]

    def edit(self, text: str, steering: str = "") -> Line | None:
        """A person's line for a text. It holds under any steering, unless there are several."""
        edits = [line for line in self._lines.get(text, ()) if line.is_edited]
        return max(reversed(edits), key=lambda line: line.steering == steering, default=None)

    def add(self, lines: Sequence[Line]) -> None:
        """Append lines. A heading goes first, if the translator's facts are not those recorded."""
        heading = self._heading()
        is_due = heading != self._last_heading and (lines or (self.path and self.path.exists()))
        if self._ledger and (lines or is_due):
            self._ledger.append([*([heading] if is_due else []), *map(_record, lines)])
            self._last_heading = heading
        self._remember(lines)


class _TranslationFile(NamedTuple):
    ledger: Ledger
    headings: list[Json]
    lines: list[Line]


def open_store(
    folder: Path,
    translator: Translator,
    direction: Direction,
    probe: Callable[[TranslationStore], bool | None],
) -> TranslationStore:
    """The translator's store. `probe` asks again for a few of a store's texts."""
    root, file_name = folder / "translations", _file_name(direction)
    languages = _without_own_codes(file_name)
    paths = [path for path in root.glob("*/*.jsonl") if _without_own_codes(path.name) == languages]
    files = {path: _read(Ledger(path)) for path in sorted(paths, key=os.path.getmtime)}
    namesakes = [
        Stored(path, file.headings[-1].get("facts") if file.headings else None)
        for path, file in files.items()
        if path.name == file_name and _is_named(file, translator.name)
    ]
    facts = translator.facts(direction)
    its_stores = stores_of(
        translator, facts, namesakes, lambda path: probe(TranslationStore(files[path].lines))
    )
    target = (
        files[its_stores[-1]]
        if its_stores
        else _TranslationFile(Ledger(new_place(root, translator, file_name)), [], [])
    )
    # Of two edits of one text, the later counts: that of its own store, or of the newer file.
    others = [line for path in files if path not in its_stores for line in files[path].lines]
    lines = [line for line in others if line.is_edited]
    lines += [line for path in its_stores for line in files[path].lines]

    def heading() -> Json:
        fields = {"kind": KIND, "format": FORMAT, "translator": translator.name}
        return fields | {"facts": translator.facts(direction)}

    has_format_1 = any(
        not file.headings or file.headings[0]["format"] == 1 for file in files.values()
    )
    earlier_texts = migration.texts_of_format_1 if has_format_1 else None
    last_heading = next(reversed(target.headings), None)
    return TranslationStore(lines, target.ledger, heading, last_heading, earlier_texts)


def _is_named(file: _TranslationFile, name: str) -> bool:
    """Whether a translator of this name wrote it. With no heading, its folder tells."""
    names = {heading.get("translator", name) for heading in file.headings}
    return names == {name} if names else file.ledger.path.parent.name == plain_folder_name(name)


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


def _read(ledger: Ledger) -> _TranslationFile:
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
    return _TranslationFile(ledger, headings, lines)


def _require_known_format(heading: dict[str, Any]) -> None:
    if not isinstance(heading.get("facts", {}), dict):
        raise InputError('the "facts" of this heading are damaged. Remove the line')
    if heading.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"this store has format {heading.get('format')!r}, and this version reads up to "
            f"{FORMAT}. Upgrade phraseproj-cp"
        )


@dataclass(frozen=True)
class _StoredLine:
    """As a run writes it, or as a person may."""

    text: str
    translations: list[str] | str
    asked: float = 1
    steering: str = ""
    missed: list[str] = field(default_factory=list)
    check: Any = None


def _line(record: Json) -> Line:
    try:
        stored = converted(record, _StoredLine)
    except ValueError as error:
        advice = 'A line needs a "text", and a list of "translations". Fix or remove it'
        raise InputError(f"this line is misshapen ({error}). {advice}") from None
    translations = stored.translations
    translations = [translations] if isinstance(translations, str) else translations
    is_edited = stored.check != check_of(translations)
    filled = [translation for translation in translations if translation.strip()]
    return Line(stored.text, filled, int(stored.asked), stored.steering, stored.missed, is_edited)


def _record(line: Line) -> dict[str, Any]:
    record = {"text": line.text, "translations": list(line.translations), "asked": line.asked}
    optional = {"steering": line.steering, "missed": list(line.missed)}
    record |= {key: value for key, value in optional.items() if value}
    return record | {"check": check_of(line.translations)}
