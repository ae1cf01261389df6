"""A folder of documents, each a .txt file with an .ann file beside it."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import ClassVar, Self

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.limits import MAX_RECORD_CHARS
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.brat import standoff, writing
from phraseproj_cp.formats.files.source import Raw, Source, require_utf8
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.record import Placement, Record

_SUFFIXES = (".ann", ".a1", ".a2")  # BioNLP has the given entities in .a1, and the rest in .a2
_RESERVED = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)[0-9]")  # no file on Windows has these names


def _names(folder: str, suffix: str) -> list[str]:
    """In natural order, so that 2 comes before 10 as in a file of lines."""
    found = (file.relative_to(folder) for file in Path(folder).rglob(f"*{suffix}"))
    names = [file.as_posix().removesuffix(suffix) for file in found if file.name[0] != "."]
    return sorted(names, key=lambda name: (re.sub("[0-9]+", lambda n: n[0].zfill(20), name), name))


def _text(path: Path) -> str:
    """With its BOM and its line ends, which offsets may count."""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read(MAX_RECORD_CHARS + 1)


@dataclass(frozen=True)
class Brat(Format):
    name = "brat"
    extension = ""
    holds: ClassVar[Sequence[str]] = ("labels", "overlaps", "pieces", "relations")
    is_text = False
    packs = "folder"
    counts = "document"

    folder: str = ""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return source.is_folder and bool(_names(source.path, ".txt"))

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        return cls(options, source.path)

    def records(self, source: Source) -> Iterator[Raw]:
        names = _names(self.folder, ".txt")
        annotated = {
            s: set(_names(self.folder, s)) for s in _SUFFIXES * (not self.options.tokens_only)
        }
        for suffix, own in annotated.items():
            if orphans := own.difference(names):
                path = str(Path(self.folder, min(orphans) + suffix))
                raise InputError("it has no .txt file beside it. Add its text, or remove it", path)
        for number, name in enumerate(names, 1):
            found = [suffix for suffix, own in annotated.items() if name in own]
            suffixes = [".txt", *(found[:1] if ".ann" in found else found)]
            files = {suffix: _text(Path(self.folder, name + suffix)) for suffix in suffixes}
            yield number, json.dumps({"id": name} | files)

    def id_in(self, text: str) -> str | int | None:
        return values.id_in(text)

    def parse(self, text: str) -> Record:
        files = json.loads(text)
        name, written = files.pop("id"), files.pop(".txt")
        lines = {s: re.split("\r\n?|\n", own.removeprefix("\ufeff")) for s, own in files.items()}
        origins = [(".txt", k) for k in range(written.count("\n") + 1)]
        try:
            require_utf8(written)
            origins = [(suffix, k) for suffix, own in lines.items() for k in range(len(own))]
            annotation = "\n".join(chain(*lines.values()))
            require_utf8(annotation)
            record = standoff.read(written, annotation, self.options)
        except InputError as error:
            suffix, line = (origins or [(".txt", 0)])[error.line]
            raise InputError(
                error.message, str(Path(self.folder, name + suffix)), line + 1
            ) from None
        if files and ".ann" not in files:
            given = {line.split()[0] for line in lines.get(".a1", ()) if line.strip()}
            record.rest = record.rest._replace(given=given)
        record.id = name
        return record

    def paired(self, record: Record, translation: Record) -> list[tuple[str, str]]:
        if isinstance(translation.rest, standoff.Standoff) and translation.id != record.id:
            raise InputError(
                f"{record.id}.txt is paired with the translation {translation.id}.txt. "
                "Give both folders the same file names"
            )
        return []

    def unwritable(self, record: Record) -> list[int]:
        return writing.unwritable(record)

    def render(self, record: Record, placement: Placement) -> str:
        if placement.fields:
            record.notes.add("brat holds nothing but the text and its annotation")
        lines = writing.lines(record, characters.of_spans(record, placement), placement.text)
        name = record.id if placement.id is None else placement.id
        given = record.rest.given if isinstance(record.rest, standoff.Standoff) else None
        files = dict.fromkeys(_SUFFIXES[:1] if given is None else _SUFFIXES[1:], "")
        for line in lines:
            suffix = ".ann" if given is None else ".a1" if line.split()[0] in given else ".a2"
            files[suffix] += f"{line}\n"
        return values.dump({"id": name, "files": files | {".txt": placement.text}})

    def pack(self, lines: str, path: str) -> None:
        """An id from another format may be any text, so it is made a plain name."""
        Path(path).mkdir()
        for number, document in enumerate(values.objects_in(lines), 1):
            name = f"{number:06}" if document["id"] is None else str(document["id"])
            name = name if self.folder else re.sub(r"^\.|[^\w.-]", "_", name)[:60] or "_"
            name += "_" * bool(_RESERVED.fullmatch(name) and not self.folder)
            while Path(path, f"{name}.txt").exists():
                name += f"-{number}"
            Path(path, name).parent.mkdir(parents=True, exist_ok=True)
            for suffix, content in document["files"].items():
                Path(path, name + suffix).write_bytes(content.encode())
        for name in _names(self.folder, ".conf") if self.folder else ():
            Path(path, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(self.folder, f"{name}.conf"), Path(path, f"{name}.conf"))
