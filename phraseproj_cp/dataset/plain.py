"""`text` and `convert`, which need no translation."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice

from phraseproj_cp.data.batch import Batch
from phraseproj_cp.data.chunks import CHUNK_SENTENCES
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.data.units import posed_phrases
from phraseproj_cp.translating.prose import natural
from phraseproj_cp.formats import language, recognise, records_of
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.record import Record
from phraseproj_cp.output.writing import Writing
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.pairing.records import Item
from phraseproj_cp.pipeline.journal import Outputs
from phraseproj_cp.projection.projection import Placed
from phraseproj_cp.settings import Settings

_LINE_BREAK = re.compile("\r\n|[\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def _opened(
    path: str, settings: Settings, stack: ExitStack
) -> tuple[Format, Iterator[list[tuple[int, Record]]]]:
    source = stack.enter_context(Source(path))
    options = reader_options(settings)._replace(language=language.UNCHANGED, concepts=False)
    form = recognise(source, settings.annotated_format, options)
    records = records_of(form, source)
    return form, iter(lambda: list(islice(records, CHUNK_SENTENCES)), [])


def write_text(path: str, output: str, settings: Settings) -> None:
    """A line for each record, and after it one for each of its questions."""
    with ExitStack() as stack:
        form, chunks = _opened(path, settings, stack)
        writing = Writing([output], settings, form)
        writing.require_writable([], [path, *settings.input_paths])
        outputs = stack.enter_context(Outputs(writing, None, settings))
        for chunk in chunks:
            texts = (
                t
                for _, own in chunk
                for t in (natural(own, settings.from_language), *own.questions)
            )
            outputs.write(writing.contents([[_LINE_BREAK.sub(" ", text) + "\n"] for text in texts]))


def convert(path: str, output: str, settings: Settings) -> None:
    """Each record is its own translation, and every span stays where it is."""
    settings = replace(settings, overlaps=settings.overlaps or "keep")
    notes, tally, number = set[str](), Counter[str](), 0
    with ExitStack() as stack:
        form, chunks = _opened(path, settings, stack)
        writing = Writing.of(form, output, None, settings)
        writing.require_writable([], [path, *settings.input_paths])
        outputs = stack.enter_context(Outputs(writing, None, settings))
        for chunk in chunks:
            rows = []
            for line, record in chunk:
                number += 1
                sentence = Sentence(record.tokens, record.phrases, record.tokens)
                kept = (
                    posed_phrases(Batch([sentence]), "outermost")
                    if settings.overlaps == "outermost"
                    else None
                )
                spans = [
                    p[:2] if kept is None or kept[k] else None for k, p in enumerate(record.phrases)
                ]
                tally["nested"] += spans.count(None)
                own = replace(record, text=record.natural_text) if record.text is None else record
                item, placed = (
                    Item(number, line, record, own, sentence),
                    Placed(True, spans, (), range(len(spans))),
                )
                try:
                    rows.append(writing.texts(item, placed, None, tally))
                except InputError as error:
                    raise error.at(path, line) from None
                notes |= record.notes
                if record.translation is not None or record.links is not None:
                    notes.add("a record's own translation and links are not carried over")
            outputs.write(writing.contents(rows))
    if tally["nested"]:
        notes.add(f"{tally['nested']:,} spans overlap a longer one, and are left out")
    for note in sorted(notes)[:100]:
        log.info(note)
    assert writing.writer
    log.info(f"{number:,} records, read as {form}, are written as {writing.writer.name}")
