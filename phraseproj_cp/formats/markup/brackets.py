"""Slots in brackets, as in MASSIVE: `will it rain in [place_name : oslo]`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.markup import top
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.writer import Writer

_LABEL = r"[^\s\[\]:\\]{1,200}"
_OPENING = re.compile(rf"\[ ?({_LABEL})(?: : ?|: )")
_SIGN = re.compile(rf"{_OPENING.pattern}|\\([\[\]\\])|[\[\]]")
_SPECIAL = re.compile(r"[\[\]\\]")
_LINE_ENDS = str.maketrans("\r\n", "  ")


def unbracketed(line: str) -> tuple[str, list[Phrase]]:
    """The text, and its slots over characters. Brackets with no label are text."""
    parts, size, reached = list[str](), 0, 0
    opened: list[tuple[int, str | None]] = []
    slots = []
    for sign in _SIGN.finditer(line):
        written = "" if sign[1] else sign[2] or sign[0]
        size += sign.start() - reached
        if sign[0][0] == "[":
            opened.append((size, sign[1]))
        elif sign[0] == "]" and opened:
            start, label = opened.pop()
            if label:
                slots.append(Phrase(start, size, label))
                written = ""
        parts += line[reached : sign.start()], written
        size, reached = size + len(written), sign.end()
    if unclosed := [label for _, label in opened if label]:
        raise InputError(f"the slot '{unclosed[0]}' is not closed. End it with ']'")
    return "".join([*parts, line[reached:]]), sorted(slots, key=_outer_first)


def _outer_first(slot: Phrase) -> tuple[int, int, str]:
    return slot.start, -slot.end, slot.label


def read(line: str, options: ReadOptions) -> Record:
    return characters.from_text(*unbracketed(line), options)


def bracketed(record: Record, placement: Placement) -> str:
    """The text with its slots. Its own brackets get a backslash only if they would be misread."""
    text, places = placement.text.translate(_LINE_ENDS), character_spans(record, placement)
    slots = [Phrase(*at, phrase.label) for phrase, at in zip(record.phrases, places) if at]
    slots.sort(key=_outer_first)
    signs = [(slot.start, 1, k, f"[{slot.label} : ") for k, slot in enumerate(slots)]
    signs += [(slot.end, 0, k, "]") for k, slot in enumerate(slots)]
    for escaped in (r"\g<0>", r"\\\g<0>"):
        parts, reached = list[str](), 0
        for at, _, _, sign in [*sorted(signs), (len(text), 0, 0, "")]:
            parts += _SPECIAL.sub(escaped, text[reached:at]), sign
            reached = at
        with suppress(InputError):
            if unbracketed(line := "".join(parts)) == (text, slots):
                return line
    raise InputError(
        "brackets cannot hold spans that cross, nor a label that is empty or has a space or a "
        "colon. Use --overlaps outermost, or --output-format jsonl"
    )


@dataclass(frozen=True)
class BracketsReader(Reader):
    name = "brackets"
    family = "brackets"
    may_overlap = True

    top: bool = False
    """Whether it is in the dialect of TOP."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        """Plain text may hold a note such as [sic: x], so there a fifth must have a slot."""
        lines = [line for line in source.head.split("\n", 200)[:200] if line.strip()]
        slotted = sum(bool(_OPENING.search(line) or top.starts(line)) for line in lines)
        return slotted > (len(lines) / 5 if options.tokens_only or options.may_be_text else 0)

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        return cls(options, any(map(top.starts, source.head.split("\n", 200)[:200])))

    def __str__(self) -> str:
        return f"{self.name} (as in TOP)" if self.top else self.name

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> dict[str, Any]:
        return {"intent": record.original}

    def records(self, source: Source) -> Iterator[Raw]:
        return source.lines()

    def parse(self, text: str) -> Record:
        return top.read(text) if self.top else read(text, self.options)


class BracketsWriter(Writer):
    name = "brackets"
    family = "brackets"
    holds = ("labels", "overlaps")

    def render(self, record: Record, placement: Placement) -> str:
        if isinstance(self.schema, BracketsReader) and self.schema.top:
            return top.written(record, placement) + "\n"
        if placement.fields:
            placement.notes.add("brackets hold nothing but the text and its slots")
        return bracketed(record, placement) + "\n"
