"""How the package hands itself a tagger's spans, with the id and fields of the user's record."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.dataset.annotating.agreement import AGREED
from phraseproj_cp.dataset.annotating.texts import OwnText
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.record import Record
from phraseproj_cp.tagging.base import Tagging


@dataclass(frozen=True)
class Tagged(Format):
    """Spans that neither overlap nor have relations."""

    name = "jsonl"  # the format that it is written in, unless another is asked for
    family = "tagged"

    own_format: Format
    """Of the user's file."""
    counts_tokens: bool = False
    """Whether the output's spans are to count tokens, and not characters."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return False

    def __str__(self) -> str:
        return "the tagger's spans"

    @property
    def dialect(self) -> Format:
        return self.own_format

    def records(self, source: Source) -> Iterator[Raw]:
        return source.lines()

    @staticmethod
    def line(own: OwnText, annotation: Tagging) -> str:
        found = {key: value for key, value in annotation.items() if key != AGREED}
        agreed = annotation.get(AGREED, [])
        return json.dumps(
            {"id": own.id, "fields": own.fields, "annotation": found, "agreed": agreed}
        )

    def parse(self, text: str) -> Record:
        given = json.loads(text)
        record = JsonLines(self.options).from_object(given["annotation"])
        scores = [details.pop("score", None) for details in record.details]
        if any(score is not None for score in scores):
            record.probabilities = [
                min(max(own, 0), 1) if type(own) in (int, float) else 1 for own in scores
            ]
        record.agreed = given["agreed"]
        record.id, record.rest = given["id"], given["fields"]
        if self.counts_tokens:
            record.characters = None
        return record

    def id_in(self, text: str) -> str | int | None:
        name: str | int | None = json.loads(text)["id"]
        return name

    def fields(self, record: Record, translation: Record) -> dict[str, Any]:
        return dict(record.rest)


@dataclass(frozen=True)
class RichlyTagged(Tagged):
    """Spans that may overlap, have layers, or be the arguments of relations."""

    holds = JsonLines.holds
