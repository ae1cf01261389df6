"""DyGIE's documents of sentences."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.formats.jsonl import stale, values
from phraseproj_cp.formats.jsonl.arrays import elements
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader, starts_as_json
from phraseproj_cp.formats.jsonl.parts import DOCUMENT, JsonParts
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import ReadOptions, Rename
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.writer import Writer

_SENTENCES = re.compile(r'"sentences"\s*:\s*\[\s*\[')
_DYGIE_KEYS = ("doc_key", "dataset", "weight")


class DygieReader(JsonLinesReader):
    """A record is one sentence of a document, in the usual layout."""

    name = "dygie"

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        head = source.head
        annotated = options.tokens_only or '"ner"' in head or '"relations"' in head
        return starts_as_json(head) and bool(_SENTENCES.search(head)) and annotated

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        return cls(options)

    def records(self, source: Source) -> Iterator[Raw]:
        for number, (line, text) in enumerate(elements(source), 1):
            try:
                sentences = [*_sentences(values.load_object(text), number)]
            except InputError as error:
                raise error.at(source.path, line) from None
            except (KeyError, TypeError, ValueError, IndexError):
                raise InputError(
                    'a document needs "sentences" of tokens, and for each a list in "ner" of '
                    '[start, end, label], and in "relations" of [start, end, start, end, label]',
                    source.path,
                    line,
                ) from None
            yield from ((line, json.dumps(sentence)) for sentence in sentences)

    def id_in(self, text: str) -> str | int | None:
        name = json.loads(text).get("doc_key")
        return name if isinstance(name, str | int) else None

    def renamed(self, record: Record, rename: Rename) -> Record:
        """The further translations of a document's sentences make a document of their own."""
        sentence = dict(record.original.record)
        if isinstance(sentence.get("doc_key"), str | int):
            sentence["doc_key"] = rename(sentence["doc_key"])
        return self.from_object(sentence | {DOCUMENT: rename(str(sentence[DOCUMENT]))})


class DygieWriter(Writer):
    name = "dygie"
    family = "json"
    extension = ".jsonl"
    holds = ("labels", "overlaps", "relations")
    packs = "file"

    def unwritable(self, relations: Sequence[Relation]) -> list[int]:
        return [k for k, relation in enumerate(relations) if not relation.is_pair]

    def render(self, record: Record, placement: Placement) -> str:
        """One sentence. `pack` joins those with the same `key` into a document."""
        inclusive = [span and [span[0], span[1] - 1] for span in placement.spans]
        stands = placement.standing(record.annotation, self.unwritable(record.annotation.relations))
        leaders = record.annotation.leaders(placement.spans)
        was_json = isinstance(record.original, JsonParts)
        facts = placement.fields or {}
        if was_json:
            facts = self.schema.fields(record, placement.translation, placement.notes)
        entities = [
            [*place, phrase.label]
            for phrase, place in zip(record.phrases, inclusive)
            if place and phrase.label
        ]
        relations = []
        for number, relation in enumerate(record.annotation.relations):
            if stands(~number):
                head, tail = (inclusive[leaders[k] or 0] or [] for _, k in relation.arguments)
                relations.append([*head, *tail, relation.label])
        document = record.original.record.get(DOCUMENT) if was_json else None
        if document is None:  # it was not read as DyGIE, which refuses a key that it does not know
            document = facts.get("doc_key")
            for key in [key for key in facts if key not in _DYGIE_KEYS and not key.startswith("_")]:
                placement.notes.add(f'dygie holds no field "{key}": removed')
                facts = {name: value for name, value in facts.items() if name != key}
        return values.dump(
            {
                "key": f"sentence {placement.number}" if document is None else document,
                "facts": {"doc_key": str(record.id or placement.number)} | facts,
                "tokens": placement.tokens,
                "ner": entities,
                "relations": relations,
            }
        )

    def pack(self, lines: str, path: str) -> None:
        with open(path, "w", encoding="utf-8", newline="") as file:
            for _, group in groupby(values.objects_in(lines), lambda sentence: sentence["key"]):
                sentences = list(group)
                token_lists = [sentence["tokens"] for sentence in sentences]
                starts = list(accumulate(map(len, token_lists), initial=0))
                document = sentences[0]["facts"] | {"sentences": token_lists}
                for field in ("ner", "relations"):
                    document[field] = [
                        [
                            [*(edge + start for edge in edges), label]
                            for *edges, label in sentence[field]
                        ]
                        for sentence, start in zip(sentences, starts)
                    ]
                file.write(values.dump(document))


def _sentences(document: Json, number: int) -> Iterator[Json]:
    """A document's sentences, each as a record of the usual layout."""
    sentences = document.pop("sentences")
    all_entities = document.pop("ner", None) or [[]] * len(sentences)
    all_relations = document.pop("relations", None) or [[]] * len(sentences)
    # What else points into the document is marked so, to be removed with a note.
    facts = {
        key: [[0, 0]] if stale.points({key: value}) else value
        for key, value in document.items()
        if not (isinstance(value, list) and not any(value))
    }
    start = 0
    for tokens, entities, relations in zip(sentences, all_entities, all_relations, strict=True):
        spans = [[first - start, last - start + 1, label] for first, last, label, *_ in entities]
        pairs = []
        for head_first, head_last, tail_first, tail_last, label, *_ in relations:
            head = _index_of_span(spans, head_first - start, head_last - start + 1)
            tail = _index_of_span(spans, tail_first - start, tail_last - start + 1)
            pairs.append({"type": label, "head": head, "tail": tail})
        yield facts | {DOCUMENT: number, "tokens": tokens, "spans": spans, "relations": pairs}
        start += len(tokens)


def _index_of_span(spans: list[list[Any]], start: int, end: int) -> int:
    """The index of the span at that place. If there is none, one with no label is added."""
    for index, span in enumerate(spans):
        if span[:2] == [start, end]:
            return index
    spans.append([start, end, ""])
    return len(spans) - 1
