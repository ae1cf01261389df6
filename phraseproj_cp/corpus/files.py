"""A corpus in files: opening them, and making pairs of their raw records."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from phraseproj_cp.core.chunks import Chunk, in_chunks
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source, require_readable
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus import documents, ids, mismatch, questions
from phraseproj_cp.corpus.corrections.file import read_corrections
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.corpus.pairing import Pairing
from phraseproj_cp.corpus.pairs import Pair, Parsed
from phraseproj_cp.corpus.rows import Row, measured, rows_in_step
from phraseproj_cp.formats import pharaoh, recognise, tags
from phraseproj_cp.formats.conll.tagged import ConllReader
from phraseproj_cp.formats.conll.words import word_rows
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.text import TextAndQuestionsReader, TextReader
from phraseproj_cp.formats.tokenizers import (
    ALL_CUTS,
    Tokenizing,
    looks_unsegmented,
    tokenizer,
)
from phraseproj_cp.formats.words import Words
from phraseproj_cp.settings.groups import ReadingSettings


class Inputs(NamedTuple):
    annotated: str
    translation: str | None = None
    links: Sequence[str] = ()
    first: int | None = None
    """Read only this many sentences."""

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.annotated, self.translation, *self.links) if path]

    def require_one_pipe(self, other_paths: Sequence[str]) -> None:
        if [*self.paths, *other_paths].count("-") > 1:
            raise InputError(
                "only one input can be standard input. Give the others as files or pipes"
            )


@dataclass(frozen=True)
class FilePairing(Pairing):
    """Its rows have a raw record of each file."""

    schema: Reader
    inputs: Inputs
    translations: Reader | None
    """None if each record holds its own."""

    def __str__(self) -> str:
        of_translations = f"; translation: {self.translations}" if self.translations else ""
        return f"{self.schema}{of_translations}"

    @cached_property
    def paths(self) -> list[str]:
        """The file of each of a row's records: annotated, translation, links and parses."""
        parses = [self.settings.parses] if self.settings.parses else []
        return [*self.inputs.paths, *parses]

    def pair(self, row: Row) -> Pair:
        unread = iter([(text, (path, line)) for path, (line, text) in zip(self.paths, row)])
        text, place = next(unread)
        blamed = place
        try:
            record = self.schema.read(text)
            if self.translations:
                text, blamed = next(unread)
                translation = self.translations.translation(text)
            else:
                translation = _inner_translation(record)
            translation_place, link_sets, parse = blamed, [], None
            for text, blamed in islice(unread, len(self.inputs.links)):
                require_readable(text)
                link_sets.append((pharaoh.parse(text), blamed))
            for text, blamed in unread:
                require_readable(text)
                parse = word_rows(text), blamed
        except InputError as error:
            raise error.at(*blamed) from None
        if record.links is not None and not link_sets:
            link_sets.append((record.links, place))
        return Pair(record, translation, place, translation_place, link_sets, parse)

    def id_in(self, row: Row) -> str | int | None:
        _, text = row[0]
        return self.schema.id_in(text.encode(errors="replace").decode())

    def explained(self, error: InputError, chunk: Chunk) -> InputError:
        hints = self._hints_on_links(chunk) if error.message.startswith("link ") else ()
        return InputError(". Note: ".join([error.message, *hints]), error.path, error.line)

    def _with_any_links(self, chunk: Chunk) -> list[Sentence]:
        """A chunk's sentences, also those whose links are out of range."""
        items = self.skim(chunk.rows)
        return [replace(item.sentence, tokens=item.record.words.uncut_tokens) for item in items]

    def _hints_on_links(self, chunk: Chunk) -> list[str]:
        """What would explain a chunk's links that are out of range."""
        sentences = self._with_any_links(chunk)
        hint = (
            mismatch.hidden_space(sentences)
            or mismatch.link_fault(sentences)
            or mismatch.shifted_links(sentences, chunk.first)
        )
        if not hint and mismatch.misplaced(sentences).any():
            hint = "the translation looks shifted by a line"
        return [hint] if hint else []

    def require_sound_links(self, chunk: Chunk, parsed: Parsed) -> None:
        if parsed.skipped:
            sentences = self._with_any_links(chunk)
        else:
            sentences = [item.sentence for item in parsed.items]
        fault = mismatch.shifted_links(sentences, chunk.first)
        if len(parsed.skipped) > 1:
            fault = fault or mismatch.link_fault(sentences)
        if fault:
            raise InputError(
                f"{fault}. Mend the links, or leave them out. If they are right, pass "
                "--min-parallel 0",
                self.inputs.links[0] if self.inputs.links else self.inputs.annotated,
                parsed.items[0].place[1] if parsed.items and not self.inputs.links else chunk.first,
            )


def _inner_translation(record: Record) -> Translation:
    """The translation that the annotated record holds itself."""
    given = record.translation
    if given is None:
        raise InputError(
            "this record has no translation. Give a TRANSLATION file, or name the metadata "
            "key or JSON field that holds it with --translation-key"
        )
    return Translation(Words.raw(given) if isinstance(given, str) else Words(given))


def reader_options(settings: ReadingSettings, tokenizing: Tokenizing = ALL_CUTS) -> ReadOptions:
    return ReadOptions(
        token_column=settings.token_column,
        tag_column=settings.tag_column,
        fields=settings.fields,
        renaming=settings.renaming,
        concepts=settings.objective == "logprob",
        labels=tags.read_names(settings.labels) if settings.labels else (),
        from_language=settings.from_language,
        by_script=tokenizing.by_script,
        lenient=settings.skip_invalid,
    )


def corrections_in(settings: ReadingSettings) -> Corrections | None:
    """Those of the files that the settings name."""
    if not settings.corrections:
        return None
    options = reader_options(settings)
    all_given = [
        given for path in settings.correction_files for given in read_corrections(path, options)
    ]
    return Corrections(all_given, settings)


def open_corpus(
    inputs: Inputs,
    settings: ReadingSettings,
    stack: ExitStack,
    may_be_text: bool = False,
    for_links: bool = False,
    tokenizing: Tokenizing = ALL_CUTS,
) -> tuple[FilePairing, Iterator[Chunk]]:
    """Recognise the files, and give their raw records. `may_be_text` allows no annotation."""
    for language in (settings.tokenize, settings.from_language):
        tokenizer(language)  # so that a wrong name is refused at once
    sources = [stack.enter_context(Source(path, settings.skip_invalid)) for path in inputs.paths]
    options = reader_options(settings, tokenizing)._replace(
        may_be_text=may_be_text,
        for_links=for_links,
        has_links=bool(inputs.links),
        translation_key=None if inputs.translation else _translation_key(settings),
    )
    annotated = recognise(sources[0], settings.annotated_format, options)
    translation, streams = None, [annotated.records(sources[0])]
    if inputs.translation:
        translation = recognise(
            sources[1], settings.translation_format, ReadOptions(tokens_only=True)
        )
        streams.append(translation.records(sources[1]))
        if annotated.has_questions and type(translation) is TextReader:
            records, lines = map(list, streams)
            grouped = questions.grouped(annotated, records, lines, inputs.translation)
            streams = [iter(records), grouped or iter(lines)]
            if grouped:
                translation = TextAndQuestionsReader(translation.options)
        if isinstance(annotated, ConllReader) and type(translation) is TextReader:
            streams[1] = documents.without_their_lines(
                annotated, sources[0], sources[1], streams[1]
            )
        streams = ids.in_one_order([annotated, translation], streams, inputs.paths, stack)
    streams += [links.lines() for links in sources[len(streams) :]]
    if settings.parses:
        blocks = stack.enter_context(Source(settings.parses)).blocks()
        streams.append((line, text) for line, text in blocks if word_rows(text))

    pairing = FilePairing(annotated, settings, inputs, translation, tokenizing=tokenizing)
    rows = islice(rows_in_step(pairing.paths, streams), inputs.first)
    chunks = measured(in_chunks(rows), sources[0])
    first = next(chunks, None)
    if first is None:
        raise InputError(
            "no sentence was found. Check the file and its format", inputs.annotated, 1
        )
    _require_segmented(pairing, first)
    return pairing.with_tokenizer_for(first.rows), chain([first], chunks)


def _translation_key(settings: ReadingSettings) -> str | None:
    """The field that holds the translation: the one named, or else the language's code."""
    is_key = settings.tokenize != "id"  # that is Indonesian, but also every record's id
    return settings.translation_key or (settings.tokenize if is_key else None)


def _require_segmented(pairing: FilePairing, chunk: Chunk) -> None:
    """Refuse a translation whose words have no spaces, unless a tokeniser is named."""
    if pairing.settings.tokenize is not None:
        return
    items = pairing.skim(chunk.rows[:50])
    tokens = [
        token
        for item in items
        if item.translation.words.is_raw
        for token in item.sentence.translation
    ]
    if looks_unsegmented(tokens):
        file = 1 if pairing.translations else 0
        raise InputError(
            "the translation looks unsegmented: its words have no spaces between them. Pass "
            "--tokenize with its language (such as zh, ja or th) or char, or --tokenize none if "
            "these really are its tokens",
            pairing.inputs.paths[file],
            chunk.rows[0][file][0],
        )
