"""Translations of a CoNLL file that have a line for each -DOCSTART- too."""

from collections.abc import Iterator
from itertools import compress

from phraseproj_cp.core.files.destination import is_stream
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.formats.conll.columns import DOCSTART
from phraseproj_cp.formats.conll.tagged import ConllReader


def without_their_lines(
    reader: ConllReader, annotated: Source, translation: Source, lines: Iterator[Raw]
) -> Iterator[Raw]:
    """The lines, less those of the documents' starts, if the count shows that it has them."""
    if DOCSTART not in annotated.head or is_stream(annotated.path) or is_stream(translation.path):
        return lines
    is_sentence = bytearray()
    with Source(annotated.path, lenient=True) as source:
        for _, text in reader.records(source):
            is_sentence += b"\0" * f"\n{text}".count(f"\n{DOCSTART}") + b"\1"
    with Source(translation.path, lenient=True) as source:
        last_filled = max((number for number, text in source.lines() if text.strip()), default=0)
    return compress(lines, is_sentence) if last_filled == len(is_sentence) else lines
