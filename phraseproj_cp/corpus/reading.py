"""Opening a corpus, and making sentences of its raw records."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from phraseproj_cp.corpus import mismatch
from phraseproj_cp.corpus.chunks import Chunk, Row, in_chunks, rows_in_step
from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import amr_rules, pharaoh, recognise
from phraseproj_cp.formats.base import Annotated, Format, Options
from phraseproj_cp.formats.jamr import Jamr
from phraseproj_cp.formats.source import Source
from phraseproj_cp.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.problem import Link
from phraseproj_cp.projector import needs_model
from phraseproj_cp.sentence import Sentence, validate_links, validate_whole
from phraseproj_cp.settings import Settings
from phraseproj_cp.tokenizers import looks_unsegmented, tokenizer


class Inputs(NamedTuple):
    annotated: str
    translation: str | None = None
    links: Sequence[str] = ()
    first: int | None = None
    """Read only this many sentences."""

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.annotated, self.translation, *self.links) if path]


@dataclass(slots=True)
class Item:
    number: int
    line: int
    annotated: Annotated
    sentence: Sentence
    text: str | None
    """The untouched translation, unless it came as tokens."""


class Layout(NamedTuple):
    """How to make a sentence of a row."""

    inputs: Inputs
    settings: Settings
    annotated: Format
    translation: Format | None

    def item(self, number: int, row: Row, check_links: bool = True) -> Item:
        """Raises an InputError that names the file and line at fault."""
        inputs, settings, annotated_format, translation_format = self
        at = 0  # the file being read
        try:
            annotated = annotated_format.read(row[0][1])
            given: str | Sequence[str] | None = annotated.translation
            if translation_format:
                at = 1
                given = translation_format.translation(row[1][1])
            tokens, text = _tokenize(given, settings.tokenize)
            link_sets: list[list[Link]] = []
            for _, line in row[at + 1 :]:
                at += 1
                link_sets.append(pharaoh.parse(line))
                if check_links:
                    validate_links(link_sets[-1], len(annotated.tokens), len(tokens))
            at = 0
            if not link_sets and annotated.links is not None:
                link_sets.append(annotated.links)
                validate_links(annotated.links, len(annotated.tokens), len(tokens))
            links = link_sets[0] if link_sets else None
            sentence = Sentence(annotated.tokens, annotated.phrases, tokens, links, link_sets[1:])
            validate_whole(sentence, needs_model(settings, links is not None))
        except InputError as error:
            raise error.at(inputs.paths[at], row[at][0]) from None
        return Item(number, row[0][0], annotated, sentence, text)

    def items(self, chunk: Chunk) -> tuple[list[Item], dict[int, InputError]]:
        """Raises the error of the first bad row; with `skip_invalid`, gives each by its number."""
        items, skipped = [], {}
        for number, row in enumerate(chunk.rows, chunk.first):
            try:
                items.append(self.item(number, row))
            except InputError as error:
                if not self.settings.skip_invalid:
                    hints = (
                        self.diagnose(chunk).values() if error.message.startswith("link ") else ()
                    )
                    message = ". Note: ".join([error.message, *hints])
                    raise InputError(message, error.path, error.line) from None
                skipped[number] = error
        return items, skipped

    def sentences(self, chunk: Chunk) -> list[Sentence]:
        return [item.sentence for item in self.items(chunk)[0]]

    def skim(self, rows: Sequence[Row]) -> list[Item]:
        """The rows that can be read if the range of their links is not checked."""
        items = []
        for row in rows:
            with suppress(InputError):
                items.append(self.item(0, row, check_links=False))
        return items

    def diagnose(self, chunk: Chunk) -> dict[str, str]:
        """What a chunk's bad records may have in common."""
        sentences = [item.sentence for item in self.skim(chunk.rows)]
        found = mismatch.suspicions(sentences, chunk.first)
        fault = mismatch.link_fault(sentences)
        return found | {"links": fault} if fault else found


def _tokenize(
    given: str | Sequence[str] | None, language: str | None
) -> tuple[Sequence[str], str | None]:
    if given is None:
        raise InputError(
            "this record has no translation. Give a TRANSLATION file, or name the metadata "
            "key or JSON field that holds it with --translation-key"
        )
    text = None
    if isinstance(given, str):
        refuse_past(len(given), 100 * MAX_TOKENS, "characters of translation")
        text, given = given, tokenizer(language)(given)
    refuse_past(len(given), MAX_TOKENS, "translation tokens")
    return given, text


def open_corpus(
    inputs: Inputs, settings: Settings, stack: ExitStack, for_links: bool = False
) -> tuple[Layout, Iterator[Chunk]]:
    """`for_links` is set when only the aligner will run, so that plain text will do."""
    if [*inputs.paths, *settings.input_paths].count("-") > 1:
        raise InputError("only one input can be standard input. Give the others as files or pipes")
    tokenizer(settings.tokenize)
    sources = [stack.enter_context(Source(path)) for path in inputs.paths]
    sources[0].require_content()
    options = Options(
        may_be_text=for_links,
        has_links=bool(inputs.links),
        translation_key=None
        if inputs.translation
        else settings.translation_key or settings.tokenize,
        token_column=settings.token_column,
        tag_column=settings.tag_column,
    )
    formats = [recognise(sources[0], settings.annotated_format, options)]
    if isinstance(formats[0], Jamr) and formats[0].by_rules:
        try:
            amr_rules.libraries()
        except InputError as error:
            raise error.at(inputs.annotated, 1) from None
    if inputs.translation:
        formats.append(
            recognise(sources[1], settings.translation_format, Options(tokens_only=True))
        )
    layout = Layout(inputs, settings, formats[0], formats[1] if inputs.translation else None)
    streams = [form.records(source) for form, source in zip(formats, sources)]
    streams += [source.lines() for source in sources[len(formats) :]]
    chunks = in_chunks(islice(rows_in_step(inputs.paths, streams), inputs.first), sources[0])
    first = next(chunks, None)
    if first is None:
        raise InputError(
            "no sentence was found. Check the file and its format", inputs.annotated, 1
        )
    _require_segmented(layout, first)
    return layout, chain([first], chunks)


def _require_segmented(layout: Layout, chunk: Chunk) -> None:
    if layout.settings.tokenize is not None:
        return
    items = layout.skim(chunk.rows[:50])
    tokens = [t for item in items if item.text for t in item.sentence.translation]
    if looks_unsegmented(tokens):
        at = 1 if layout.translation else 0
        raise InputError(
            "the translation looks unsegmented: its words have no spaces between them. Pass "
            "--tokenize zh, ja or char, or --tokenize none if these really are its tokens",
            layout.inputs.paths[at],
            chunk.rows[0][at][0],
        )
