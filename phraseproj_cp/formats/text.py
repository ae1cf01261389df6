"""A sentence, or a sentence and its translation, to a line."""

import json
import re
from collections.abc import Iterator, Sequence

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.characters import cut_at
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import offsets, on_spaces, script_cuts, tokenized

_BARS = re.compile(r"(?:^|[ \t])\|\|\|(?:[ \t]|$)")


def _first_lines(source: Source) -> list[str]:
    return [line for line in source.head.split("\n", 100)[:100] if line.strip()]


class Text(Format):
    name = "text"
    family = "text"
    roles = ("annotated", "translation")
    payload = None
    holds = ()

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return options.tokens_only or options.may_be_text

    def records(self, source: Source) -> Iterator[Raw]:
        return source.lines()

    def parse(self, text: str) -> Record:
        options = self.options
        if options.tokens_only:
            return Record((), text=text, raw=True)
        tokens = (
            tokenized(text, options.from_language) if options.from_language else on_spaces(text)
        )
        finer = options.by_script and not (options.from_language or options.keeps_words)
        if finer and (cuts := script_cuts(text)):
            tokens = [text[start:end] for start, end in cut_at(offsets(tokens, text), cuts)[0]]
        return Record(tokens, text=text, raw=True)


class Bitext(Text):
    """`annotated ||| translation`, as fast_align reads and `align --tokens` writes."""

    name = "bitext"

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        lines = _first_lines(source)
        barred = sum(bool(_BARS.search(line)) for line in lines)
        return Text.claims(source, options) and 2 * barred > len(lines)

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
        record.translation = translation
        return record


class Translated(Text):
    """How the package hands itself a translation: a JSON list of it, and its questions.

    The translation is a text, a list of tokens, or an object with `text` and perhaps `tokens`.
    """

    @staticmethod
    def line(texts: Sequence[str], is_vouched_for: bool = False, left_out: str = "") -> str:
        """The line for a text and its questions."""
        first = {"text": texts[0], "vouched": is_vouched_for, "left_out": left_out}
        return json.dumps([first, *texts[1:]], ensure_ascii=False)

    def parse(self, text: str) -> Record:
        written, *questions = json.loads(text)
        if isinstance(written, list):
            return Record(written)
        fields = written if isinstance(written, dict) else {"text": written}
        return Record(
            fields.get("tokens", ()),
            text=fields["text"],
            raw="tokens" not in fields,
            questions=questions,
            left_out=fields.get("left_out", ""),
            is_vouched_for=fields.get("vouched", False),
        )
