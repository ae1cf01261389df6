"""Any program that reads a text to a line, and writes those records in a format that we read."""

import re

from phraseproj_cp.core import programs
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.facts import NamedFiles
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.jsonl import writing
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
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

    def require_working(self, sample: str) -> None:
        """A sound command may fail on no input, or on another language, but hardly on both."""
        try:
            programs.output_of(self._words, [])
        except ChildProcessError:
            programs.output_of(self._words, [sample])
        self._files.forget_written()

    def tag(self, texts: list[str]) -> list[Tagging]:
        records = self._records(programs.output_of(self._words, texts))
        self._files.forget_written()
        for number, (text, (record, _)) in enumerate(zip(texts, records), 1):
            if _letters(text) not in map(
                _letters, (record.words.written, record.words.natural_text or "")
            ):
                raise InputError(
                    f"{self.name} was given {text!r:.80} as line {number}, and wrote a record of "
                    f"{record.words.written!r:.80}. {_ADVICE}"
                )
        if len(records) != len(texts):
            raise InputError(
                f"{self.name} wrote {len(records)} records for {len(texts)} lines. {_ADVICE}"
            )
        return [annotation for _, annotation in records]

    def _records(self, output: bytes) -> list[tuple[Record, Tagging]]:
        if not output.strip():
            return []
        try:
            with Source("output", content=output) as source:
                reader = recognise(source, None, ReadOptions(may_be_text=True))
                return [_read(reader, text, line) for line, text in reader.records(source)]
        except InputError as error:
            raise InputError(
                f"line {error.line} of what {self.name} wrote: {error.message}"
            ) from None


def _letters(text: str) -> str:
    """What no tokeniser changes."""
    return "".join(filter(str.isalnum, _ESCAPES.sub("", text).casefold()))


def _read(reader: Reader, text: str, line: int) -> tuple[Record, Tagging]:
    try:
        record = reader.read(text)
    except InputError as error:
        raise error.at("output", line) from None
    return record, {"amr": text} if reader.payload == "graphs" else _over_characters(record)


def _over_characters(record: Record) -> Tagging:
    """A record's spans and relations, with offsets that count characters."""
    tokens = record.words.token_places()
    places = record.annotation.characters or [
        (tokens[phrase.start][0], tokens[phrase.end - 1][1]) for phrase in record.phrases
    ]
    spans = [
        None if phrase.layer == ANCHORS else place for phrase, place in zip(record.phrases, places)
    ]
    plain = Record(record.words, record.annotation._replace(characters=places))
    placement = Placement(Translation(record.words), spans, set())
    fields = writing.spans_and_relations(plain, placement, spans, None, typed=True)
    return {"text": record.words.written, **fields}
