"""File formats. They know no model or solver. A new one is a `Format` and a line in `FORMATS`."""

from collections.abc import Iterator

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats.amr.jamr import Isi, Jamr, UnalignedAmr
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.brackets import Brackets
from phraseproj_cp.formats.brat.folder import Brat
from phraseproj_cp.formats.conll.tagged import Conll
from phraseproj_cp.formats.conll.universal import Conllu
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.jsonl.parquet import Parquet
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.source import Source
from phraseproj_cp.formats.spacy.docbin import DocBin
from phraseproj_cp.formats.spacy.documents import SpacyJson
from phraseproj_cp.formats.squad import Squad
from phraseproj_cp.formats.text import Bitext, Text

# In the order in which they are asked whether a file is theirs.
FORMATS: tuple[type[Format], ...] = (
    Brat,
    Parquet,
    DocBin,
    Squad,
    SpacyJson,
    JsonLines,
    Jamr,
    UnalignedAmr,
    Isi,
    Conllu,
    Conll,
    Brackets,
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
            if name or kind.claims(source, options):
                return kind.for_file(source, options)
    except InputError as error:
        raise error.at(source.path, 1) from None
    raise InputError(
        "this is not AMR, JSON Lines, CoNLL with a column of tags such as O and B-PER, or another "
        "format of docs/formats.md. Give the annotated file first, or name its format with "
        "--annotated-format",
        source.path,
        1,
    )


def records_of(source: Source, name: str | None, options: Options) -> Iterator[tuple[int, Record]]:
    """Each record of an annotated file, after the number of its line."""
    form = recognise(source, name, options._replace(has_links=True))
    for line, text in form.records(source):
        try:
            yield line, form.read(text)
        except InputError as error:
            raise error.at(source.path, line) from None


def writer_for(reader: Format, name: str | None, path: str) -> Format:
    """The format called `name`, or else the one that the path asks for, or else the reader's."""
    if not reader.holds:
        raise InputError(
            "plain text has no annotation to project. For links, use 'phraseproj align'"
        )
    able = {n: k for n, k in with_role("output").items() if reader.holds[0] in k.holds}
    name = name or next(
        (k.name for k in FORMATS if k.suffix and path.lower().endswith(k.suffix)), None
    )
    name = name or (reader.name if reader.name in able else Jamr.name)
    if name not in able:
        raise InputError(
            f"{reader.name} cannot be written as {name}. Use --output-format {' or '.join(able)}"
        )
    return able[name].for_output(reader)
