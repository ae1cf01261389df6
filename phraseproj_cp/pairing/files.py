"""Opening a corpus, and making sentences of its raw records."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from phraseproj_cp.corrections.matching import Corrections
from phraseproj_cp.data.chunks import Chunk, in_chunks
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.data.sentence import Sentence, validate_links
from phraseproj_cp.doubts import mismatch
from phraseproj_cp.formats import pharaoh, recognise, tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll.words import word_rows
from phraseproj_cp.formats.files.source import Source, require_readable
from phraseproj_cp.formats.lexicons import storage_format
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.text import Text, Translated
from phraseproj_cp.pairing import cuts, ids, questions
from phraseproj_cp.pairing.records import Item, paired, with_tokens
from phraseproj_cp.pairing.rows import Row, measured, rows_in_step
from phraseproj_cp.settings import Settings
from phraseproj_cp.tokenizers import looks_unsegmented, tokenizer

Skipped = dict[int, tuple[str | int, InputError]]  # by number, each bad record's id and its fault


class Inputs(NamedTuple):
    annotated: str
    translation: str | None = None
    links: Sequence[str] = ()
    first: int | None = None
    """Read only this many sentences."""

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.annotated, self.translation, *self.links) if path]


@dataclass(frozen=True)
class Pairing:
    """How to make a sentence of a row."""

    inputs: Inputs
    settings: Settings
    annotated: Format
    translation: Format | None

    @property
    def paths(self) -> list[str]:
        """Of a row's records."""
        return [*self.inputs.paths, *filter(None, [self.settings.parses])]

    def item(self, number: int, row: Row, check_links: bool = True) -> Item:
        """Raises an InputError that names the file and line at fault."""
        form, settings, at = self.annotated, self.settings, 0  # `at` is the file being read
        try:
            record = form.read(row[0][1])
            at += bool(self.translation)
            given = self.translation.translation(row[1][1]) if self.translation else _own(record)
            translation, asides = with_tokens(form, record, given, settings)
            sizes = cuts.word_count(record), len(translation.tokens)
            refuse_past(sizes[1], MAX_TOKENS, "translation tokens")
            link_sets = []
            for _ in self.inputs.links:
                at += 1
                require_readable(row[at][1])
                link_sets.append(pharaoh.parse(row[at][1]))
                if check_links:
                    validate_links(link_sets[-1], *sizes)
            at += 1
            parse = _parse(row[at][1], translation.tokens) if settings.parses else None
            at = 0
            new = isinstance(self.translation, Translated)  # so the record's links are of another
            if not link_sets and record.links is not None and not new:
                link_sets.append(record.links)
                validate_links(record.links, *sizes)
            may_cut = check_links and not form.options.for_links
            both = paired(form, record, translation, link_sets, asides, settings, may_cut)
        except InputError as error:
            raise error.at(self.paths[at], row[at][0]) from None
        return Item(number, row[0][0], record, *both, parse)

    def items(
        self, chunk: Chunk, corrections: Corrections | None = None
    ) -> tuple[list[Item], Skipped]:
        """Raises the error of the first bad row, unless those are to be skipped."""
        chunk.parsed = items, skipped = chunk.parsed or self._parsed(chunk)
        return [_corrected(item, corrections) for item in items] if corrections else items, skipped

    def numbered(self, chunk: Chunk, corrections: Corrections | None) -> list[tuple[int, Sentence]]:
        return [(item.number, item.sentence) for item in self.items(chunk, corrections)[0]]

    def _parsed(self, chunk: Chunk) -> tuple[list[Item], Skipped]:
        items, skipped = [], {}
        for number, row in enumerate(chunk.rows, chunk.first):
            try:
                items.append(self.item(number, row))
            except InputError as error:
                if not self.settings.skip_invalid:
                    of_link = error.message.startswith("link ")
                    hints = self.diagnose(chunk).values() if of_link else ()
                    message = ". Note: ".join([error.message, *hints])
                    raise InputError(message, error.path, error.line) from None
                name = self.annotated.id_in(row[0][1].encode(errors="replace").decode())
                skipped[number] = number if name is None else name, error
        return items, skipped

    def skim(self, rows: Sequence[Row]) -> list[Item]:
        """The rows that can be read if the range of their links is not checked."""
        items = []
        for row in rows:
            with suppress(InputError):
                items.append(self.item(0, row, check_links=False))
        return items

    def diagnose(self, chunk: Chunk) -> dict[str, str]:
        """What a chunk's bad records may have in common."""
        sentences = [
            item.sentence._replace(tokens=item.record.released)
            if item.record.counted
            else item.sentence
            for item in self.skim(chunk.rows)
        ]
        found = mismatch.suspicions(sentences, chunk.first, True)
        fault = mismatch.link_fault(sentences)
        return found | {"links": fault} if fault else found


def _corrected(item: Item, corrections: Corrections) -> Item:
    sentence = corrections.applied(item.sentence, item.number)
    if sentence is item.sentence:
        return item
    return replace(
        item, sentence=sentence, translation=item.translation.cut_into(sentence.translation)
    )


def _parse(text: str, tokens: Sequence[str]) -> list[list[str]]:
    require_readable(text)
    rows = word_rows(text)
    if [row[1] for row in rows] != list(tokens):
        raise InputError(
            f"the {len(rows)} words of this parse are not the translation's {len(tokens)} tokens. "
            "Parse those tokens as they are, or give this file as the translation too"
        )
    return rows


def _own(record: Record) -> Record:
    given = record.translation
    if given is None:
        raise InputError(
            "this record has no translation. Give a TRANSLATION file, or name the metadata "
            "key or JSON field that holds it with --translation-key"
        )
    return Record((), text=given, raw=True) if isinstance(given, str) else Record(given)


def reader_options(settings: Settings) -> Options:
    return Options(
        token_column=settings.token_column,
        tag_column=settings.tag_column,
        comments=settings.comments,
        concepts=settings.objective == "logprob",
        translate_names=settings.names == "translation",
        overlaps=settings.overlaps,
        labels=tags.read_names(settings.labels) if settings.labels else (),
        from_language=settings.from_language,
        by_script=not _has_old_lexicon(settings),
        language=settings.language,
        lenient=settings.skip_invalid,
    )


def _has_old_lexicon(settings: Settings) -> bool:
    """Up to format 2, its annotated words were never cut by their script."""
    if not (settings.lexicon and os.path.isfile(settings.lexicon)):
        return False
    with Source(settings.lexicon) as source:
        return storage_format(source) in (1, 2)


def open_corpus(
    inputs: Inputs,
    settings: Settings,
    stack: ExitStack,
    may_be_text: bool = False,
    for_links: bool = False,
) -> tuple[Pairing, Iterator[Chunk]]:
    """Plain text will do where only the aligner is to run."""
    if [*inputs.paths, *settings.input_paths].count("-") > 1:
        raise InputError("only one input can be standard input. Give the others as files or pipes")
    tokenizer(settings.tokenize), tokenizer(settings.from_language)
    sources = [stack.enter_context(Source(path, settings.skip_invalid)) for path in inputs.paths]
    language = settings.tokenize if settings.tokenize != "id" else None  # Indonesian is no key
    options = reader_options(settings)._replace(
        may_be_text=may_be_text,
        for_links=for_links,
        has_links=bool(inputs.links),
        translation_key=None if inputs.translation else settings.translation_key or language,
    )
    formats = [recognise(sources[0], settings.annotated_format, options)]
    if inputs.translation:
        formats.append(
            recognise(sources[1], settings.translation_format, Options(tokens_only=True))
        )
    streams = [form.records(source) for form, source in zip(formats, sources)]
    if formats[0].has_questions and type(formats[-1]) is Text:
        records, lines = map(list, streams)
        grouped = questions.grouped(formats[0], records, lines, sources[1].path)
        streams = [iter(records), grouped or iter(lines)]
        formats[1] = Translated(formats[1].options) if grouped else formats[1]
    pairing = Pairing(inputs, settings, formats[0], formats[1] if inputs.translation else None)
    streams += [source.lines() for source in sources[len(formats) :]]
    if inputs.translation:
        streams[:2] = ids.in_one_order(formats, streams[:2], inputs.paths, stack)
    if settings.parses:
        blocks = stack.enter_context(Source(settings.parses)).blocks()
        streams.append(raw for raw in blocks if word_rows(raw[1]))
    rows = islice(rows_in_step(pairing.paths, streams), inputs.first)
    chunks = measured(in_chunks(rows), sources[0])
    first = next(chunks, None)
    if first is None:
        raise InputError(
            "no sentence was found. Check the file and its format", inputs.annotated, 1
        )
    _require_segmented(pairing, first)
    return pairing, chain([first], chunks)


def _require_segmented(pairing: Pairing, chunk: Chunk) -> None:
    if pairing.settings.tokenize is not None:
        return
    items = pairing.skim(chunk.rows[:50])
    tokens = [t for item in items if item.translation.raw for t in item.sentence.translation]
    if looks_unsegmented(tokens):
        at = 1 if pairing.translation else 0
        raise InputError(
            "the translation looks unsegmented: its words have no spaces between them. Pass "
            "--tokenize with its language (such as zh, ja or th) or char, or --tokenize none if "
            "these really are its tokens",
            pairing.inputs.paths[at],
            chunk.rows[0][at][0],
        )
