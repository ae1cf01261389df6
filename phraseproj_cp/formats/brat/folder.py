"""A folder of documents, each a .txt file with an .ann file beside it."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source, require_utf8
from phraseproj_cp.core.limits import MAX_RECORD_CHARS
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.formats.brat import standoff, writing
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.writer import Writer

_SUFFIXES = (".ann", ".a1", ".a2")  # BioNLP has the given entities in .a1, and the rest in .a2
_RESERVED = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)[0-9]")  # no file on Windows has these names


def _names(folder: str, suffix: str) -> list[str]:
    """The names of the files with this suffix, in natural order, so that 2 comes before 10."""
    files = (file.relative_to(folder) for file in Path(folder).rglob(f"*{suffix}"))
    names = [file.as_posix().removesuffix(suffix) for file in files if file.name[0] != "."]
    return sorted(
        names, key=lambda name: (re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name)
    )


def _text(path: Path) -> str:
    """A file's text with its BOM and its line ends, which offsets may count."""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read(MAX_RECORD_CHARS + 1)


def _plain_name(text: str) -> str:
    """A name that any system allows for a file. An id from another format may be any text."""
    name = re.sub(r"^\.|[^\w.-]", "_", text)[:60] or "_"
    return f"{name}_" if _RESERVED.fullmatch(name) else name


@dataclass(frozen=True)
class BratReader(Reader):
    name = "brat"
    family = "brat"
    may_overlap = True
    is_text = False
    counts = "document"

    folder: str = ""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return source.is_folder and bool(_names(source.path, ".txt"))

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        return cls(options, source.path)

    def records(self, source: Source) -> Iterator[Raw]:
        """Each document as a JSON object of its id and its files, by suffix."""
        names = _names(self.folder, ".txt")
        wanted_suffixes = () if self.options.tokens_only else _SUFFIXES
        names_with = {suffix: set(_names(self.folder, suffix)) for suffix in wanted_suffixes}
        for suffix, annotated in names_with.items():
            if orphans := annotated.difference(names):
                path = str(Path(self.folder, min(orphans) + suffix))
                raise InputError("it has no .txt file beside it. Add its text, or remove it", path)
        for number, name in enumerate(names, 1):
            present = [suffix for suffix, annotated in names_with.items() if name in annotated]
            suffixes = [".txt", ".ann"] if ".ann" in present else [".txt", *present]
            files = {suffix: _text(Path(self.folder, name + suffix)) for suffix in suffixes}
            yield number, json.dumps({"id": name} | files)

    def id_in(self, text: str) -> str | int | None:
        return values.id_in(text)

    def relabelled(self, record: Record) -> Record:
        kept, standing = self.options.renaming.survivors(record.annotation)
        names, lines = record.original.names, record.original.lines
        original = record.original._replace(
            names=[names[index] for index in kept], lines=[lines[index] for index in standing]
        )
        return super().relabelled(record)._replace(original=original)

    def parse(self, text: str) -> Record:
        files = json.loads(text)
        name, written = files.pop("id"), files.pop(".txt")
        lines = {
            extension: re.split("\r\n?|\n", content.removeprefix("\ufeff"))
            for extension, content in files.items()
        }
        origins = [(".txt", k) for k in range(written.count("\n") + 1)]
        try:
            require_utf8(written)
            origins = [
                (suffix, k) for suffix, content in lines.items() for k in range(len(content))
            ]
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
            return record._replace(id=name, original=record.original._replace(given=given))
        return record._replace(id=name)

    def paired(self, record: Record, translation: Translation) -> list[tuple[str, str]]:
        if isinstance(translation.original, standoff.Standoff) and translation.id != record.id:
            raise InputError(
                f"{record.id}.txt is paired with the translation {translation.id}.txt. "
                "Give both folders the same file names"
            )
        return []


class BratWriter(Writer):
    name = "brat"
    family = "brat"
    extension = ""
    holds = ("labels", "overlaps", "pieces", "relations")
    packs = "folder"

    def unwritable(self, relations: Sequence[Relation]) -> list[int]:
        return writing.unwritable(relations)

    def render(self, record: Record, placement: Placement) -> str:
        if placement.fields:
            placement.notes.add("brat holds nothing but the text and its annotation")
        lines = writing.lines(record, placement)
        ids_in_a1 = (
            record.original.given if isinstance(record.original, standoff.Standoff) else None
        )
        if ids_in_a1 is None:
            files = {".ann": "".join(f"{line}\n" for line in lines)}
        else:
            files = {".a1": "", ".a2": ""}
            for line in lines:
                files[".a1" if line.split()[0] in ids_in_a1 else ".a2"] += f"{line}\n"
        name = record.id if placement.id is None else placement.id
        return values.dump({"id": name, "files": files | {".txt": placement.text}})

    def pack(self, lines: str, path: str) -> None:
        """Write each document's files, and copy brat's configuration from the input."""
        input_folder = self.schema.folder if isinstance(self.schema, BratReader) else ""
        Path(path).mkdir()
        for number, document in enumerate(values.objects_in(lines), 1):
            name = f"{number:06}" if document["id"] is None else str(document["id"])
            if not input_folder:
                name = _plain_name(name)
            while Path(path, f"{name}.txt").exists():
                name += f"-{number}"
            Path(path, name).parent.mkdir(parents=True, exist_ok=True)
            for suffix, content in document["files"].items():
                Path(path, name + suffix).write_bytes(content.encode())
        for name in _names(input_folder, ".conf") if input_folder else ():
            Path(path, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(input_folder, f"{name}.conf"), Path(path, f"{name}.conf"))
