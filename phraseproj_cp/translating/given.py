"""Translations that are given in a file, a line for each record, pass the same checks."""

import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from phraseproj_cp.corrections.letters import letters
from phraseproj_cp.data.chunks import Chunk
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.text import Text, Translated
from phraseproj_cp.replies.checks import ECHO, REFUSAL, Checks
from phraseproj_cp.replies.refusals import stock_replies
from phraseproj_cp.translating.asking import told
from phraseproj_cp.translating.originals import Original
from phraseproj_cp.translating.prose import natural
from phraseproj_cp.translators.base import Direction, Fault


class Screen:
    """Empties each faulty line, so that its record is left out and counted."""

    def __init__(self, direction: Direction, path: str, corrected: Container[str] = ()) -> None:
        """`corrected` has the `letters` of the translations that people have worked on."""
        self._checks, self._path, self._corrected = Checks(direction), path, corrected
        self._faults: dict[int, Fault] = {}

    def lines(self, originals: Sequence[Original], lines: Sequence[tuple[int, str]]) -> list[str]:
        """The translation of each record, from the numbered lines of the file."""
        texts = [" ".join(own.texts[0].sentences) if own.texts else "" for own in originals]
        stock = stock_replies((text, line) for text, (_, line) in zip(texts, lines))
        screened = []
        for text, (number, line) in zip(texts, lines):
            judged = self._judged(text, line, stock)
            if isinstance(judged, Fault):
                self._faults[number] = judged
            screened.append("" if isinstance(judged, Fault) else judged)
        if self._faults:
            log.warning(
                f"{self._path}: {len(self._faults):,} lines are not translations, and are left "
                f"out: {told(self._faults.values())}. The first is line {min(self._faults):,}. "
                "--min-parallel 0 keeps them"
            )
        return screened + [line for _, line in lines[len(screened) :]]

    def _judged(self, text: str, line: str, stock: Container[str]) -> str | Fault:
        has_bad_bytes = re.search("[\ud800-\udfff]", line)  # which the reader will tell
        if not (text and line.strip()) or has_bad_bytes or letters(line) in self._corrected:
            return line
        reply = REFUSAL if line in stock else self._checks.sound(text, [line])
        if reply == ECHO:  # the test for pairs that are not translations counts those
            return line
        if isinstance(reply, Fault):
            return reply
        return line if letters(reply[0]) == letters(line) else reply[0]

    def chunks(
        self, originals: Sequence[Original], form: Format | None, chunks: Iterable[Chunk]
    ) -> Iterator[Chunk]:
        """A corpus with its translations screened, if they are plain lines."""
        if type(form) not in (Text, Translated):
            yield from chunks
            return
        held = list(chunks)
        raws = [row[1] for chunk in held for row in chunk.rows]
        texts = [json.loads(line) if type(form) is Translated else [line] for _, line in raws]
        lines = self.lines(originals, [(number, own[0]) for (number, _), own in zip(raws, texts)])
        if type(form) is Translated:
            lines = [json.dumps([line, *own[1:]]) for line, own in zip(lines, texts)]
        new_lines = iter(lines)
        for chunk in held:
            rows = [(row[0], (row[1][0], next(new_lines)), *row[2:]) for row in chunk.rows]
            yield replace(chunk, rows=rows)

    def counts(self) -> dict[str, dict[str, int]]:
        reasons = Counter(fault.reason for fault in self._faults.values())
        return {"refused": dict(sorted(reasons.items()))}


def read_translations(path: str, format_name: str | None, language: str) -> list[tuple[int, str]]:
    """Each record of a file of translations as natural text, after the number of its line."""
    with Source(path) as source:
        form, texts = recognise(source, format_name, Options(tokens_only=True)), []
        for line, raw in form.records(source):
            try:
                texts.append((line, natural(form.translation(raw), language)))
            except InputError as error:
                raise error.at(path, line) from None
    return texts
