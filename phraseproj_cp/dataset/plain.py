"""`text` and `convert`, which need no translation."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.chunks import CHUNK_SENTENCES
from phraseproj_cp.core.errors import log
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import Sentence, Span
from phraseproj_cp.core.units import posed_phrases
from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.corpus.pairs import Item, Place
from phraseproj_cp.formats import recognise, records_of
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.formats.record import Record
from phraseproj_cp.pipeline.output.files import OutputFiles
from phraseproj_cp.pipeline.output.journal import Outputs
from phraseproj_cp.pipeline.output.summary import UNLABELLED_NOTE
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.projection.projection import Placed
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.prose import natural

_LINE_BREAK = re.compile("\r\n|[\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def _opened(
    path: str, settings: Settings, stack: ExitStack
) -> tuple[Reader, Iterator[list[tuple[int, Record]]]]:
    source = stack.enter_context(Source(path))
    options = reader_options(settings)._replace(concepts=False)
    reader = recognise(source, settings.annotated_format, options)
    records = records_of(reader, source)
    return reader, iter(lambda: list(islice(records, CHUNK_SENTENCES)), [])


def write_text(path: str, output: str, settings: Settings) -> None:
    """A line for each record, and after it one for each of its questions."""
    with ExitStack() as stack:
        _, chunks = _opened(path, settings, stack)
        files = OutputFiles([output])
        files.require_writable([], [path, *settings.input_paths])
        outputs = stack.enter_context(Outputs(files))
        for chunk in chunks:
            texts = (
                text
                for _, record in chunk
                for text in (natural(record, settings.from_language), *record.questions)
            )
            outputs.write(files.contents([[_LINE_BREAK.sub(" ", text) + "\n"] for text in texts]))


def convert(path: str, output: str, settings: Settings) -> None:
    """Each record is its own translation, and every span stays where it is."""
    settings = replace(settings, overlaps=settings.overlaps or "keep")
    notes, tally, number = set[str](), Counter[str](), 0
    with ExitStack() as stack:
        reader, chunks = _opened(path, settings, stack)
        writing = Writing.of(reader, output, None, settings, input_path=path)
        writing.require_writable([], [path, *settings.input_paths])
        outputs = stack.enter_context(Outputs(writing))
        for chunk in chunks:
            rows, is_first = [], number == 0
            for line, record in chunk:
                number += 1
                item, placed = _onto_itself(reader, record, number, (path, line), settings)
                tally.update(nested=list(placed.spans).count(None), unlabelled=not placed.accepted)
                rows.append(writing.texts(item, placed, None, tally, notes))
            outputs.write(writing.contents(rows, is_first))
    if tally["nested"]:
        notes.add(f"{tally['nested']:,} spans overlap a longer one, and are left out")
    if tally["unlabelled"]:
        notes.add(f"{tally['unlabelled']:,} {UNLABELLED_NOTE}")
    for note in sorted(notes)[:100]:
        log.info(note)
    written = number - tally["unlabelled"]
    log.info(f"{written:,} records, read as {reader}, are written as {writing.writer.name}")


def _onto_itself(
    reader: Reader, record: Record, number: int, place: Place, settings: Settings
) -> tuple[Item, Placed]:
    sentence = Sentence(record.tokens, record.phrases, record.tokens)
    spans: list[Span | None] = [phrase.place for phrase in record.phrases]
    if settings.overlaps == "outermost":
        is_outermost = posed_phrases(Batch([sentence]), "outermost")
        spans = [span if is_kept else None for span, is_kept in zip(spans, is_outermost)]
    translation, words = reader.as_read(record), record.words
    if words.text is None:
        translation = translation._replace(words=words._replace(text=words.natural_text))
    placed = Placed(not record.left_out, spans, (), range(len(spans)))
    return Item(number, record, translation, sentence, place), placed
