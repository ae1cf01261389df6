"""Opening a corpus, and making sentences of its raw records."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from phraseproj_cp.core.chunks import Chunk, in_chunks
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source, require_readable
from phraseproj_cp.core.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.core.sentence import Sentence, validate_links
from phraseproj_cp.corpus import cuts, documents, ids, mismatch, questions
from phraseproj_cp.corpus.corrections.file import read_corrections
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.corpus.punctuation import clinging_excess
from phraseproj_cp.corpus.records import Item, paired, tokenise
from phraseproj_cp.corpus.rows import Row, measured, rows_in_step
from phraseproj_cp.formats import pharaoh, recognise, tags
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll.tagged import Conll
from phraseproj_cp.formats.conll.words import word_rows
from phraseproj_cp.formats.old_lexicons import predates_script_cuts
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.text import Text, Translated
from phraseproj_cp.formats.tokenizers import looks_unsegmented, on_spaces, tokenizer
from phraseproj_cp.settings import Settings


class BadRecord(NamedTuple):
    name: str | int
    """Its id, or else its number."""
    error: InputError


class Parsed(NamedTuple):
    """A chunk's records."""

    items: list[Item]
    skipped: dict[int, BadRecord]
    """By number."""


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
    keeps_addresses: bool = False
    """Whether an address that is one annotated token stays one in the translation."""
    splits_punctuation: bool = False
    """Whether raw translations are tokenised, though the settings name no language."""

    def with_tokenizer_for(self, rows: Sequence[Row]) -> "Pairing":
        """The pairing that tokenises raw translations like the annotated side of these rows.

        Links and parses count the words between spaces, so those then stay.
        """
        settings = self.settings
        if settings.tokenize or settings.parses or self.annotated.options.keeps_words:
            return self
        items = [item for item in self.skim(rows) if item.translation.raw]
        if not items or any(item.record.links is not None for item in items):
            return self
        is_raw = clinging_excess(on_spaces(item.translation.written) for item in items) > 0
        is_tokenised = clinging_excess(item.record.tokens for item in items) <= 0
        return replace(self, splits_punctuation=is_raw and is_tokenised)

    @cached_property
    def paths(self) -> list[str]:
        """The file of each of a row's records: annotated, translation, links and parses."""
        parses = [self.settings.parses] if self.settings.parses else []
        return [*self.inputs.paths, *parses]

    def item(self, number: int, row: Row, check_links: bool = True) -> Item:
        """Read one row. Raises an InputError that names the file and the line at fault."""
        form, settings = self.annotated, self.settings
        texts = [text for _, text in row]
        file = 0  # the one being read, which is blamed for an error
        try:
            record = form.read(texts[file])
            if self.translation:
                file += 1
                translation = self.translation.translation(texts[file])
            else:
                translation = _inner_translation(record)
            questions = tokenise(
                form, record, translation, settings, self.keeps_addresses, self.splits_punctuation
            )
            sizes = cuts.word_count(record), len(translation.tokens)
            refuse_past(len(translation.tokens), MAX_TOKENS, "translation tokens")
            link_sets = []
            for _ in self.inputs.links:
                file += 1
                require_readable(texts[file])
                link_sets.append(pharaoh.parse(texts[file]))
                if check_links:
                    validate_links(link_sets[-1], *sizes)
            file += 1
            parse = _parse_rows(texts[file], translation.tokens) if settings.parses else None
            file = 0
            # A record's own links are of its own translation, and not of one that was made here.
            if record.links is not None and not (
                link_sets or isinstance(self.translation, Translated)
            ):
                link_sets.append(record.links)
                validate_links(record.links, *sizes)
            may_cut = check_links and not form.options.for_links
            translation, sentence = paired(
                form, record, translation, link_sets, questions, settings, may_cut
            )
        except InputError as error:
            line, _ = row[file]
            raise error.at(self.paths[file], line) from None
        line, _ = row[0]
        return Item(number, line, record, translation, sentence, parse)

    def parse(self, chunk: Chunk) -> Parsed:
        """Read a chunk. Raises the error of its first bad row, unless those are to be skipped."""
        parsed = Parsed([], {})
        for number, row in enumerate(chunk.rows, chunk.first):
            try:
                parsed.items.append(self.item(number, row))
            except InputError as error:
                if not self.settings.skip_invalid:
                    is_of_link = error.message.startswith("link ")
                    hints = self._hints_on_links(chunk) if is_of_link else ()
                    message = ". Note: ".join([error.message, *hints])
                    raise InputError(message, error.path, error.line) from None
                _, text = row[0]
                name = self.annotated.id_in(text.encode(errors="replace").decode())
                parsed.skipped[number] = BadRecord(number if name is None else name, error)
        return parsed

    def skim(self, rows: Sequence[Row]) -> list[Item]:
        """The rows that can be read if the range of their links is not checked."""
        items = []
        for row in rows:
            with suppress(InputError):
                items.append(self.item(0, row, check_links=False))
        return items

    def _with_any_links(self, chunk: Chunk) -> list[Sentence]:
        """A chunk's sentences, also those whose links are out of range."""
        items = self.skim(chunk.rows)
        return [replace(item.sentence, tokens=item.record.uncut_tokens) for item in items]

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
        """Refuse links that are wrong throughout, though some or all of them are in range."""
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
                parsed.items[0].line if parsed.items and not self.inputs.links else chunk.first,
            )


def _parse_rows(text: str, tokens: Sequence[str]) -> list[list[str]]:
    """The rows of the translation's parse, which must have its tokens."""
    require_readable(text)
    rows = word_rows(text)
    if [row[1] for row in rows] != list(tokens):
        raise InputError(
            f"the {len(rows)} words of this parse are not the translation's {len(tokens)} tokens. "
            "Parse those tokens as they are, or give this file as the translation too"
        )
    return rows


def _inner_translation(record: Record) -> Record:
    """The translation that the annotated record holds itself."""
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
        fields=settings.fields,
        concepts=settings.objective == "logprob",
        translate_names=settings.names == "translation",
        overlaps=settings.overlaps,
        labels=tags.read_names(settings.labels) if settings.labels else (),
        from_language=settings.from_language,
        by_script=not predates_script_cuts(settings.lexicon),
        language=settings.language,
        lenient=settings.skip_invalid,
    )


def corrections_in(settings: Settings) -> Corrections | None:
    """Those of the files that the settings name."""
    if not settings.corrections:
        return None
    options = reader_options(settings)
    all_given = [
        given for path in settings.correction_files for given in read_corrections(path, options)
    ]
    return Corrections(all_given, settings.tokenize)


def open_corpus(
    inputs: Inputs,
    settings: Settings,
    stack: ExitStack,
    may_be_text: bool = False,
    for_links: bool = False,
) -> tuple[Pairing, Iterator[Chunk]]:
    """Recognise the files, and give their raw records. `may_be_text` allows no annotation."""
    if [*inputs.paths, *settings.input_paths].count("-") > 1:
        raise InputError("only one input can be standard input. Give the others as files or pipes")
    for language in (settings.tokenize, settings.from_language):
        tokenizer(language)  # so that a wrong name is refused at once
    sources = [stack.enter_context(Source(path, settings.skip_invalid)) for path in inputs.paths]
    options = reader_options(settings)._replace(
        may_be_text=may_be_text,
        for_links=for_links,
        has_links=bool(inputs.links),
        translation_key=None if inputs.translation else _translation_key(settings),
    )
    annotated = recognise(sources[0], settings.annotated_format, options)
    translation, streams = None, [annotated.records(sources[0])]
    if inputs.translation:
        translation = recognise(sources[1], settings.translation_format, Options(tokens_only=True))
        streams.append(translation.records(sources[1]))
        if annotated.has_questions and type(translation) is Text:
            records, lines = map(list, streams)
            grouped = questions.grouped(annotated, records, lines, inputs.translation)
            streams = [iter(records), grouped or iter(lines)]
            if grouped:
                translation = Translated(translation.options)
        if isinstance(annotated, Conll) and type(translation) is Text:
            streams[1] = documents.without_their_lines(
                annotated, sources[0], sources[1], streams[1]
            )
        streams = ids.in_one_order([annotated, translation], streams, inputs.paths, stack)
    streams += [links.lines() for links in sources[len(streams) :]]
    if settings.parses:
        blocks = stack.enter_context(Source(settings.parses)).blocks()
        streams.append((line, text) for line, text in blocks if word_rows(text))

    pairing = Pairing(inputs, settings, annotated, translation)
    rows = islice(rows_in_step(pairing.paths, streams), inputs.first)
    chunks = measured(in_chunks(rows), sources[0])
    first = next(chunks, None)
    if first is None:
        raise InputError(
            "no sentence was found. Check the file and its format", inputs.annotated, 1
        )
    _require_segmented(pairing, first)
    return pairing.with_tokenizer_for(first.rows), chain([first], chunks)


def _translation_key(settings: Settings) -> str | None:
    """The field that holds the translation: the one named, or else the language's code."""
    is_key = settings.tokenize != "id"  # that is Indonesian, but also every record's id
    return settings.translation_key or (settings.tokenize if is_key else None)


def _require_segmented(pairing: Pairing, chunk: Chunk) -> None:
    """Refuse a translation whose words have no spaces, unless a tokeniser is named."""
    if pairing.settings.tokenize is not None:
        return
    items = pairing.skim(chunk.rows[:50])
    tokens = [
        token for item in items if item.translation.raw for token in item.sentence.translation
    ]
    if looks_unsegmented(tokens):
        file = 1 if pairing.translation else 0
        raise InputError(
            "the translation looks unsegmented: its words have no spaces between them. Pass "
            "--tokenize with its language (such as zh, ja or th) or char, or --tokenize none if "
            "these really are its tokens",
            pairing.inputs.paths[file],
            chunk.rows[0][file][0],
        )
