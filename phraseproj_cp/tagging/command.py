"""Any program that reads a text to a line, and writes those records in a format that we read."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from phraseproj_cp.core import programs
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.facts import NamedFiles
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.formats import language, recognise
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl import writing
from phraseproj_cp.formats.record import ANCHORS, Placement, Record
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, Tagging

_ESCAPES = re.compile("-[LR][RSC]B-|&(?:amp|apos|quot|lt|gt);")  # of tokenisers, for signs
_ADVICE = "Let it write one record for each line that it reads, in their order"


class CommandTagger(Tagger):
    batch_size = 2000  # each batch may load a model anew

    @classmethod
    def claims(cls, choice: TaggerChoice) -> bool:
        return choice.command is not None

    def __init__(self, choice: TaggerChoice) -> None:
        self._words = programs.split_command(choice.command or "", "--tagger-command")
        programs.require_program(self._words[0])
        self._files = NamedFiles(self._words)

    @property
    def name(self) -> str:
        return programs.command_name(self._words)

    def facts(self) -> Facts:
        return self._files.facts()

    def is_unchanged_since(self, time: float) -> bool:
        return self._files.are_older_than(time)

    def tag(self, texts: list[str]) -> list[Tagging]:
        records = self._records(programs.output_of(self._words, texts))
        self._files.forget_written()
        for number, (text, (record, _)) in enumerate(zip(texts, records), 1):
            if _letters(text) not in map(_letters, (record.written, record.natural_text or "")):
                raise InputError(
                    f"{self.name} was given {text!r:.80} as line {number}, and wrote a record of "
                    f"{record.written!r:.80}. {_ADVICE}"
                )
        if len(records) != len(texts):
            raise InputError(
                f"{self.name} wrote {len(records)} records for {len(texts)} lines. {_ADVICE}"
            )
        return [annotation for _, annotation in records]

    def _records(self, output: bytes) -> list[tuple[Record, Tagging]]:
        if not output.strip():
            return []
        options = Options(may_be_text=True, language=language.UNCHANGED)
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "output")
            path.write_bytes(output)
            try:
                with Source(str(path)) as source:
                    form = recognise(source, None, options)
                    return [
                        _read(form, text, line, str(path)) for line, text in form.records(source)
                    ]
            except InputError as error:
                raise InputError(
                    f"line {error.line} of what {self.name} wrote: {error.message}"
                ) from None


def _letters(text: str) -> str:
    """What no tokeniser changes."""
    return "".join(filter(str.isalnum, _ESCAPES.sub("", text).casefold()))


def _read(form: Format, text: str, line: int, path: str) -> tuple[Record, Tagging]:
    try:
        record = form.read(text)
    except InputError as error:
        raise error.at(path, line) from None
    return record, {"amr": text} if form.payload == "graphs" else _over_characters(record)


def _over_characters(record: Record) -> Tagging:
    """A record's spans and relations, with offsets that count characters."""
    tokens = record.token_places()
    places = record.characters or [
        (tokens[own.start][0], tokens[own.end - 1][1]) for own in record.phrases
    ]
    spans = [None if own.layer == ANCHORS else place for own, place in zip(record.phrases, places)]
    plain = replace(record, text=record.written, characters=places, rest=None)
    fields = writing.spans_and_relations(plain, Placement(plain, spans), spans, None, typed=True)
    return {"text": plain.text, **fields}
