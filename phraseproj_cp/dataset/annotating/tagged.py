"""The tagger's work beside the user's text, as pairs to project."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import validate_annotation
from phraseproj_cp.corpus.pairing import Pairing
from phraseproj_cp.corpus.pairs import Pair
from phraseproj_cp.dataset.annotating.agreement import AGREED
from phraseproj_cp.dataset.annotating.texts import OwnFile, OwnText
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.reader import Reader, ReadOptions, Schema
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.words import Words
from phraseproj_cp.tagging.base import Tagging

_ID = re.compile(r"[ \t]*::id[ \t]+\S+")
_PARQUET = ("parquet", "parquet-shards")
_NO_GRAPH = "# ::snt -\n# ::tok -\n# ::alignments\n(a / amr-empty)"


@dataclass(frozen=True)
class FlatSpans(Schema):
    """A tagger's spans, which neither overlap nor have relations."""

    name = "jsonl"
    family = "tagged"

    own_reader: Reader
    """Of the user's file."""
    counts_tokens: bool
    """Whether the output's spans are to count tokens, and not characters."""

    def __str__(self) -> str:
        return "the tagger's spans"

    @property
    def dialect(self) -> Schema:
        return self.own_reader

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> Json:
        return dict(record.original)

    def record(self, tagging: Tagging, text: OwnText) -> Record:
        """The tagged translation, with the id and the fields of the user's record."""
        found = JsonLinesReader(self.options).from_object(tagging)
        validate_annotation(found.tokens, found.phrases)
        scores = [details.pop("score", None) for details in found.annotation.details]
        has_scores = any(score is not None for score in scores)
        annotation = found.annotation._replace(
            characters=None if self.counts_tokens else found.annotation.characters,
            probabilities=[*map(_probability, scores)] if has_scores else (),
            agreed=tagging.get(AGREED, ()),
        )
        return Record(found.words, annotation, text.id, text.fields)


class RichSpans(FlatSpans):
    """Spans that may overlap, have layers, or be the arguments of relations."""

    may_overlap = True


def _probability(score: Any) -> float:
    return min(max(score, 0), 1) if type(score) in (int, float) else 1


class TaggedRow(NamedTuple):
    raw: Raw
    """The user's record."""
    text: OwnText
    tagging: Tagging | None
    left_out: str = ""
    """Why it has no tagging, if it has none. It must not pass as a text with no entities."""


@dataclass(frozen=True)
class TaggedPairing(Pairing):
    schema: FlatSpans | Reader
    """A reader is that of the tagger's graphs."""
    own_reader: Reader
    path: str

    def __str__(self) -> str:
        return f"{self.schema}; translation: {self.own_reader}"

    def pair(self, row: TaggedRow) -> Pair:
        line, own_record = row.raw
        place = self.path, line
        try:
            if isinstance(self.schema, FlatSpans):
                record = self.schema.record(row.tagging or {"text": "", "spans": []}, row.text)
            else:
                graph = row.tagging["amr"] if row.tagging else _NO_GRAPH
                record = self.schema.read(_with_id(graph, row.text.id))
            translation = self._as_translation(self.own_reader.read(own_record))
        except InputError as error:
            raise error.at(*place) from None
        return Pair(record, translation._replace(left_out=row.left_out), place, place)

    def _as_translation(self, record: Record) -> Translation:
        if record.words.is_raw:
            return Translation(Words.raw(record.words.written), columns={})
        words = record.words._replace(word_of_token=None)
        return self.own_reader.as_read(record)._replace(words=words, questions=())

    def id_in(self, row: TaggedRow) -> str | int | None:
        return row.text.id


def schema_of(
    taggings: Sequence[Tagging], file: OwnFile, options: ReadOptions, output_format: str | None
) -> FlatSpans | Reader:
    graphs = [tagging["amr"] for tagging in taggings if "amr" in tagging]
    if not graphs:
        kind = RichSpans if any(map(_is_rich, taggings)) else FlatSpans
        counts_tokens = output_format in _PARQUET or any(text.has_tokens for text in file.texts)
        return kind(options, file.reader, counts_tokens)
    if len(graphs) < len(taggings):
        raise InputError("the tagger wrote graphs for some texts, and spans for others. Check it")
    with Source("the tagger's graphs", content="\n\n".join(graphs[:1000]).encode()) as source:
        return recognise(source, None, options)


def _is_rich(tagging: Tagging) -> bool:
    places = sorted((span["start"], span["end"]) for span in tagging["spans"])
    overlaps = any(start < end for (_, end), (start, _) in pairwise(places))
    has_layers = any("layer" in span or "piece_of" in span for span in tagging["spans"])
    return overlaps or has_layers or bool(tagging.keys() - {"text", "spans", AGREED})


def _with_id(graph: str, name: str | int | None) -> str:
    """A graph's block with the id of the user's text, in place of the parser's own."""
    lines = [_ID.sub("", line) if line.startswith("#") else line for line in graph.split("\n")]
    heading = [] if name is None else ["# ::id " + "_".join(str(name).split())]
    return "\n".join(heading + [line for line in lines if line.strip() != "#"])
