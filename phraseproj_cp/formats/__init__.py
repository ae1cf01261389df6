"""File formats. They know no model or solver. A new one is a `Format` and a line in `FORMATS`."""

from collections.abc import Iterator

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.destination import is_stream
from phraseproj_cp.core.files.source import Source, extension_of
from phraseproj_cp.formats import unknown
from phraseproj_cp.formats.amr.jamr import Isi, Jamr, UnalignedAmr
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.brat.folder import Brat
from phraseproj_cp.formats.conll.tagged import Conll
from phraseproj_cp.formats.conll.universal import Conllu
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
# The format that an extension asks for, and then others whose files are called so.
_BY_EXTENSION: dict[str, tuple[type[Format], ...]] = {
    ".jsonl": (JsonLines, SpacyJson, Dygie),
    ".json": (JsonArray, JsonLines, SpacyJson, Dygie, Squad, LabelStudio),
    ".parquet": (Parquet,),
    ".spacy": (DocBin,),
    ".conll": (Conll,),
    ".conllu": (Conllu,),
    ".amr": (Jamr, Isi, UnalignedAmr),
}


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
                if kind is Text and not name:
                    unknown.refuse_table(source.head, options.tokens_only)
                return kind.for_file(source, options).with_whole_file(source)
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


def writer_for(reader: Format, name: str | None, is_asked_for: bool = True) -> Format:
    """The format called `name`, or else the reader's. One that is asked for has no dialect."""
    if not reader.payload:
        raise InputError(
            "plain text has no annotation to project. For links, use 'phraseproj align'"
        )
    able = {
        kind.name: kind for kind in with_role("output").values() if reader.payload in kind.holds
    }
    if name is None:  # unaligned AMR is only read
        return able.get(reader.name, Jamr).for_output(reader)
    if name not in able:
        raise InputError(
            f"{reader.name} cannot be written as {name}. Use --output-format {' or '.join(able)}"
        )
    writer = able[name].for_output(reader)
    return writer.plain() if is_asked_for else writer


def format_named_by(path: str, reader: Format, input_path: str) -> str | None:
    """The format that an output's extension asks for, unless it suits the input too."""
    if isinstance(reader, Shards) and is_stream(path):  # which cannot take a folder
        return Parquet.name
    extension = extension_of(path)
    fitting = () if extension == extension_of(input_path) else _BY_EXTENSION.get(extension, ())
    return fitting[0].name if fitting and type(reader) not in fitting else None
