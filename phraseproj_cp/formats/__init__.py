"""File formats. They know no model or solver. A new one is a `Format` and a line in `FORMATS`."""

from collections.abc import Iterator

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats import unknown
from phraseproj_cp.formats.amr.jamr import Isi, Jamr, UnalignedAmr
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.brat.folder import Brat
from phraseproj_cp.formats.conll.tagged import Conll
from phraseproj_cp.formats.conll.universal import Conllu
from phraseproj_cp.formats.files.destination import is_stream
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.jsonl.arrays import Dygie, JsonArray
from phraseproj_cp.formats.jsonl.label_studio import LabelStudio
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.jsonl.parquet import Parquet, Shards
from phraseproj_cp.formats.markup.brackets import Brackets
from phraseproj_cp.formats.markup.inline import Inline
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.sequences import Sequences
from phraseproj_cp.formats.spacy.docbin import DocBin
from phraseproj_cp.formats.spacy.documents import SpacyJson
from phraseproj_cp.formats.squad import Squad
from phraseproj_cp.formats.text import Bitext, Text

# In the order in which they are asked whether a file is theirs.
FORMATS: tuple[type[Format], ...] = (
    Sequences,
    Brat,
    Shards,
    Parquet,
    DocBin,
    Squad,
    LabelStudio,
    Dygie,
    SpacyJson,
    JsonArray,
    JsonLines,
    Jamr,
    UnalignedAmr,
    Isi,
    Conllu,
    Conll,
    Brackets,
    Inline,
    Bitext,
    Text,
)


def with_role(role: str) -> dict[str, type[Format]]:
    return {kind.name: kind for kind in FORMATS if role in kind.roles}


def is_binary(source: Source) -> bool:
    return any(not kind.is_text and kind.claims(source, Options()) for kind in FORMATS)


def recognise(source: Source, name: str | None, options: Options) -> Format:
    """The format called `name`, or else the one that the file's first records are in."""
    kinds = with_role("translation" if options.tokens_only else "annotated")
    try:
        for kind in kinds.values():
            if name not in (None, kind.name):
                continue
            if kind.is_text and (source.is_folder or not options.tokens_only):
                source.require_content()
            if kind.is_text and not name:
                unknown.refuse_lookalikes(source.head)
            if name or kind.claims(source, options):
                return kind.for_file(source, options).with_whole_file(source.path)
    except InputError as error:
        raise error.at(source.path, 1) from None
    raise unknown.of_text(source.head).at(source.path, 1)


def records_of(form: Format, source: Source) -> Iterator[tuple[int, Record]]:
    """Each record of an annotated file, after the number of its line."""
    for line, text in form.records(source):
        try:
            record = form.read(text)
        except InputError as error:
            raise error.at(source.path, line) from None
        yield line, record


def writer_for(reader: Format, name: str | None, path: str) -> Format:
    """The format called `name`, or else the one that the path asks for, or else the reader's."""
    if not reader.payload:
        raise InputError(
            "plain text has no annotation to project. For links, use 'phraseproj align'"
        )
    able = {
        kind.name: kind for kind in with_role("output").values() if reader.payload in kind.holds
    }
    is_asked_for = name is not None
    name = name or _name_asked_by(path, reader)
    if not name:
        name = reader.name if reader.name in able else Jamr.name  # unaligned AMR is only read
    if name not in able:
        raise InputError(
            f"{reader.name} cannot be written as {name}. Use --output-format {' or '.join(able)}"
        )
    writer = able[name].for_output(reader)
    return writer.plain() if is_asked_for else writer


def _name_asked_by(path: str, reader: Format) -> str | None:
    """The format that an output's suffix names. A stream cannot take a folder of shards."""
    for kind in FORMATS:
        if kind.suffix and path.lower().endswith(kind.suffix):
            return kind.name
    return Parquet.name if isinstance(reader, Shards) and is_stream(path) else None
