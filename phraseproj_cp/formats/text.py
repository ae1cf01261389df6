"""A sentence, or a sentence and its translation, to a line."""

import re
from collections.abc import Iterator

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.formats.characters import cut_at
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import offsets, on_spaces, script_cuts, tokenized
from phraseproj_cp.formats.words import Words

_BARS = re.compile(r"(?:^|[ \t])\|\|\|(?:[ \t]|$)")


def _first_lines(source: Source) -> list[str]:
    return [line for line in source.head.split("\n", 100)[:100] if line.strip()]


class TextReader(Reader):
    name = "text"
    family = "text"
    payload = None

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return options.tokens_only or options.may_be_text

    def records(self, source: Source) -> Iterator[Raw]:
        return source.lines()

    def parse(self, text: str) -> Record:
        options = self.options
        if options.tokens_only:
            return Record(Words.raw(text))
        tokens = (
            tokenized(text, options.from_language) if options.from_language else on_spaces(text)
        )
        finer = options.by_script and not (options.from_language or options.keeps_words)
        if finer and (cuts := script_cuts(text)):
            tokens = [text[start:end] for start, end in cut_at(offsets(tokens, text), cuts)[0]]
        return Record(Words(tokens, text, is_raw=True))


class BitextReader(TextReader):
    """`annotated ||| translation`, as fast_align reads and `align --tokens` writes."""

    name = "bitext"

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        lines = _first_lines(source)
        barred = sum(bool(_BARS.search(line)) for line in lines)
        return TextReader.claims(source, options) and 2 * barred > len(lines)

    def __str__(self) -> str:
        return f"{self.name} (the right side of '|||')" if self.options.tokens_only else self.name

    def parse(self, text: str) -> Record:
        sides = _BARS.split(text) if text.strip() else ["", ""]
        if len(sides) != 2:
            raise InputError(
                f"this line has {len(sides) - 1} '|||'. Write 'annotated ||| translation'"
            )
        annotated, translation = sides
        record = super().parse(translation if self.options.tokens_only else annotated)
        return record._replace(translation=translation)


class TextAndQuestionsReader(TextReader):
    """A translation of several lines: a text, and then its questions."""

    def parse(self, text: str) -> Record:
        first, *questions = text.split("\n")
        return Record(Words.raw(first), questions=questions)
