"""File formats. They know no model or solver.

A new one is a `Reader`, a `Writer` or both, each with a line in `READERS` or `WRITERS`.
"""

from collections.abc import Iterator

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.compression import extension_of
from phraseproj_cp.core.files.destination import is_stream
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.formats import unknown
from phraseproj_cp.formats.amr.jamr import AmrReader, UnalignedAmrReader
from phraseproj_cp.formats.amr.writers import IbmWriter, IsiWriter, JamrWriter
from phraseproj_cp.formats.brat.folder import BratReader, BratWriter
from phraseproj_cp.formats.conll.tagged import ConllReader
from phraseproj_cp.formats.conll.tagged_writer import ConllWriter
from phraseproj_cp.formats.conll.universal import ConlluReader
from phraseproj_cp.formats.conll.universal_writer import ConlluWriter
from phraseproj_cp.formats.jsonl.arrays import JsonArrayReader, JsonArrayWriter
from phraseproj_cp.formats.jsonl.download import DownloadReader
from phraseproj_cp.formats.jsonl.dygie import DygieReader, DygieWriter
from phraseproj_cp.formats.jsonl.label_studio import LabelStudioReader, LabelStudioWriter
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.jsonl.lines_writer import JsonLinesWriter
from phraseproj_cp.formats.jsonl.parquet import ParquetReader, ShardsReader
from phraseproj_cp.formats.jsonl.parquet_writer import ParquetWriter, ShardsWriter
from phraseproj_cp.formats.jsonl.table import TableReader
from phraseproj_cp.formats.jsonl.wrapped import WrappedReader, WrappedWriter
from phraseproj_cp.formats.markup.brackets import BracketsReader, BracketsWriter
from phraseproj_cp.formats.markup.inline import InlineReader, InlineWriter
from phraseproj_cp.formats.reader import Reader, ReadOptions, Schema
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.sequences import SequencesReader, SequencesWriter
from phraseproj_cp.formats.spacy.docbin import DocBinReader, DocBinWriter
from phraseproj_cp.formats.spacy.documents import SpacyJsonReader
from phraseproj_cp.formats.spacy.documents_writer import SpacyJsonWriter
from phraseproj_cp.formats.squad import SquadReader, SquadWriter
from phraseproj_cp.formats.text import BitextReader, TextReader
from phraseproj_cp.formats.writer import WriteOptions, Writer

# In the order in which they are asked whether a file is theirs.
READERS: tuple[type[Reader], ...] = (
    SequencesReader,
    BratReader,
    ShardsReader,
    ParquetReader,
    DocBinReader,
    DownloadReader,
    SquadReader,
    LabelStudioReader,
    DygieReader,
    SpacyJsonReader,
    WrappedReader,
    JsonArrayReader,
    JsonLinesReader,
    TableReader,
    AmrReader,
    UnalignedAmrReader,
    ConlluReader,
    ConllReader,
    BracketsReader,
    InlineReader,
    BitextReader,
    TextReader,
)

_WRITERS: tuple[type[Writer], ...] = (
    SequencesWriter,
    BratWriter,
    ShardsWriter,
    ParquetWriter,
    DocBinWriter,
    SquadWriter,
    LabelStudioWriter,
    DygieWriter,
    SpacyJsonWriter,
    WrappedWriter,
    JsonArrayWriter,
    JsonLinesWriter,
    JamrWriter,
    IsiWriter,
    IbmWriter,
    ConlluWriter,
    ConllWriter,
    BracketsWriter,
    InlineWriter,
)
WRITERS = {kind.name: kind for kind in _WRITERS}

# The format that an extension asks for, and then others whose files are called so.
_BY_EXTENSION = {
    ".jsonl": ("jsonl", "spacy-json", "dygie"),
    ".json": ("json", "wrapped-json", "jsonl", "spacy-json", "dygie", "squad", "label-studio"),
    ".parquet": ("parquet",),
    ".spacy": ("spacy",),
    ".conll": ("conll",),
    ".conllu": ("conllu",),
    ".amr": ("jamr", "unaligned-amr"),
}


def readers_of(role: str) -> dict[str, type[Reader]]:
    """By name, those that read the `annotated` side, or the `translation`."""
    return {kind.name: kind for kind in READERS if role in kind.roles}


def is_binary(source: Source) -> bool:
    return any(not kind.is_text and kind.claims(source, ReadOptions()) for kind in READERS)


def recognise(source: Source, name: str | None, options: ReadOptions) -> Reader:
    """The format called `name`, or else the one that the file's first records are in."""
    kinds = readers_of("translation" if options.tokens_only else "annotated")
    try:
        for kind in kinds.values():
            if name not in (None, kind.name):
                continue
            if kind.is_text and (source.is_folder or not options.tokens_only):
                source.require_content()
            if kind.is_text and not name:
                unknown.refuse_lookalikes(source.head)
            if name or kind.claims(source, options):
                if kind is TextReader and not name:
                    unknown.refuse_table(source.head, options.tokens_only)
                return kind.for_file(source, options).with_whole_file(source)
    except InputError as error:
        raise error.at(source.path, 1) from None
    raise unknown.of_text(source.head).at(source.path, 1)


def records_of(reader: Reader, source: Source) -> Iterator[tuple[int, Record]]:
    """Each record of an annotated file, after the number of its line."""
    for line, text in reader.records(source):
        try:
            record = reader.read(text)
        except InputError as error:
            raise error.at(source.path, line) from None
        yield line, record


def writer_for(schema: Schema, name: str | None, options: WriteOptions) -> Writer:
    """The writer of the format called `name`, or else of the records' own."""
    if not schema.payload:
        raise InputError(
            "plain text has no annotation to project. For links, use 'phraseproj align'"
        )
    able = {name: kind for name, kind in WRITERS.items() if schema.payload in kind.holds}
    if name is None:  # a format that is only read gets the nearest that is written
        nearest = JamrWriter if schema.payload == "graphs" else JsonLinesWriter
        return able.get(schema.name, nearest)(schema, options)
    if name not in able:
        raise InputError(
            f"{schema.name} cannot be written as {name}. Use --output-format {' or '.join(able)}"
        )
    return able[name](schema, options)


def format_named_by(path: str, schema: Schema, input_path: str) -> str | None:
    """The format that an output's extension asks for, unless it suits the input too."""
    if isinstance(schema, ShardsReader) and is_stream(path):  # which cannot take a folder
        return ParquetWriter.name
    extension = extension_of(path)
    fitting = () if extension == extension_of(input_path) else _BY_EXTENSION.get(extension, ())
    return fitting[0] if fitting and schema.name not in fitting else None
