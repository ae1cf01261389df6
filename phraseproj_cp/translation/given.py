"""Translations that are given in a file. A line is written whole, or its record is left out."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.letters import letters
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.text import TextAndQuestionsReader, TextReader
from phraseproj_cp.translation.checks.identifying import require_language
from phraseproj_cp.translation.checks.replies import Checks
from phraseproj_cp.translation.originals import Original
from phraseproj_cp.translation.prose import natural
from phraseproj_cp.translation.translators.base import Direction, Fault


class Screen:
    """Empties each faulty line, so that its record is left out and counted."""

    def __init__(
        self, direction: Direction, path: str, flag: str, corrected: Container[str] = ()
    ) -> None:
        """`flag` gives the lines' language. `corrected` has the `letters` of checked lines."""
        self._language, self._flag = direction.to, flag
        self._checks, self._path, self._corrected = Checks(direction), path, corrected
        self._faults: dict[int, Fault] = {}

    def lines(self, originals: Sequence[Original], lines: Sequence[tuple[int, str]]) -> list[str]:
        """The translation of each record, from the numbered lines of the file."""
        texts = [
            " ".join(original.texts[0].sentences) if original.texts else ""
            for original in originals
        ]
        require_language([line for _, line in lines], self._language, self._path, self._flag)
        screened = []
        for text, (number, line) in zip(texts, lines):
            is_believed = not text or letters(line) in self._corrected
            if not is_believed and (fault := self._checks.fault_of_given(text, line)):
                self._faults[number] = fault
            screened.append("" if number in self._faults else line)
        if self._faults:
            reasons = ", ".join(f"{n:,} {why}" for why, n in self.counts()["refused"].items())
            log.warning(
                f"{self._path}: lines that are left out: {reasons}. The first is line "
                f"{min(self._faults):,}. --min-parallel 0 keeps them"
            )
        return screened + [line for _, line in lines[len(screened) :]]

    def chunks(
        self, originals: Sequence[Original], reader: Reader | None, chunks: Iterable[Chunk]
    ) -> Iterator[Chunk]:
        """A corpus with its translations screened, if they are plain lines. Questions stay."""
        if type(reader) not in (TextReader, TextAndQuestionsReader):
            yield from chunks
            return
        held = list(chunks)
        translations = [row[1] for chunk in held for row in chunk.rows]
        lines = [(number, text.partition("\n")[0]) for number, text in translations]
        screened = (
            (number, new_line + text.removeprefix(line))
            for (number, text), (_, line), new_line in zip(
                translations, lines, self.lines(originals, lines)
            )
        )
        for chunk in held:
            yield replace(chunk, rows=[(row[0], next(screened), *row[2:]) for row in chunk.rows])

    def counts(self) -> dict[str, dict[str, int]]:
        reasons = Counter(fault.reason for fault in self._faults.values())
        return {"refused": dict(sorted(reasons.items()))}


def read_translations(path: str, format_name: str | None, language: str) -> list[tuple[int, str]]:
    """Each record of a file of translations as natural text, after the number of its line."""
    with Source(path) as source:
        reader, texts = recognise(source, format_name, ReadOptions(tokens_only=True)), []
        for line, raw in reader.records(source):
            try:
                texts.append((line, natural(reader.read_unchecked(raw), language)))
            except InputError as error:
                raise error.at(path, line) from None
    return texts
