"""JSON records in one array, on any number of lines; and DyGIE's documents of sentences."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, groupby, islice
from typing import Any, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl import stale, values
from phraseproj_cp.formats.jsonl.lines import JsonLines, starts_as_json
from phraseproj_cp.formats.jsonl.parts import DOCUMENT, JsonParts
from phraseproj_cp.formats.jsonl.values import Json
from phraseproj_cp.formats.record import Placement, Record

_GAP = re.compile(r"[\s,]*")
_SENTENCES = re.compile(r'"sentences"\s*:\s*\[\s*\[')

_DYGIE_KEYS = ("doc_key", "dataset", "weight")


def is_whole(source: Source) -> bool:
    """Whether its records are in an array, or run over several lines."""
    head = source.head.lstrip()
    return starts_as_json(head) and (head[0] == "[" or head.partition("\n")[0].strip() == "{")


def elements(source: Source) -> Iterator[Raw]:
    """Each record's text, be they in an array or one after another."""
    if not is_whole(source):
        yield from (raw for raw in source.lines() if raw[1].strip())
        return
    text, decoder = source.whole(), json.JSONDecoder()
    listed = text.lstrip()[0] == "["
    at, line, counted = text.index("[") + 1 if listed else 0, 1, 0
    while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if listed and text[at] == "]" and not text[at + 1 :].strip():
            return
        try:
            end = decoder.raw_decode(text, at)[1]
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply, or has too long a number")
            line = getattr(error, "lineno", line)
            raise InputError(f"this is not JSON ({cause}). Fix it", source.path, line) from None
        yield line, text[at:end]
        at = end
    if listed:
        raise InputError("the array is not closed. Check that the file is whole", source.path, line)


def first_of(records: Iterable[Raw]) -> list[Json]:
    objects = []
    for _, text in islice(records, 1000):
        with suppress(InputError):  # reported when the record is parsed
            objects.append(values.load_object(text))
    return objects


def pack_array(records: Iterable[Json], path: str) -> None:
    """Write one JSON array, with a record to a line."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write("[")
        for number, record in enumerate(records):
            file.write(",\n" if number else "\n")
            file.write(values.dump(record).removesuffix("\n"))
        file.write("\n]\n")


class JsonArray(JsonLines):
    name = "json"
    extension = ".json"
    packs = "file"

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return is_whole(source)

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        return cls.for_records(first_of(elements(source)), options)

    def records(self, source: Source) -> Iterator[Raw]:
        return elements(source)

    def pack(self, lines: str, path: str) -> None:
        pack_array(values.objects_in(lines), path)


class Dygie(JsonLines):
    """A record is one sentence of a document, in the usual layout."""

    name = "dygie"
    packs = "file"
    holds = ("labels", "overlaps", "relations")

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        head = source.head
        annotated = options.tokens_only or '"ner"' in head or '"relations"' in head
        return starts_as_json(head) and bool(_SENTENCES.search(head)) and annotated

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        return cls(options)

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        return cls(reader.options)

    @property
    def marks_missing(self) -> bool:
        return False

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

    def variant(self, text: str, renamed: Callable[[Any], str | int]) -> str:
        sentence = json.loads(text)
        if (name := self.id_in(text)) is not None:
            sentence["doc_key"] = renamed(name)
        return json.dumps(sentence | {DOCUMENT: renamed(str(sentence[DOCUMENT]))})

    def unwritable(self, record: Record) -> list[int]:
        return [k for k, relation in enumerate(record.relations) if not relation.is_pair]

    def render(self, record: Record, placement: Placement) -> str:
        """One sentence. `pack` joins those with the same `key` into a document."""
        inclusive = [span and [span[0], span[1] - 1] for span in placement.spans]
        stands = record.standing(placement.spans, self.unwritable(record))
        leaders = record.leaders(placement.spans)
        was_json = isinstance(record.rest, JsonParts)
        facts = self.fields(record, placement.translation) if was_json else placement.fields or {}
        entities = [
            [*place, phrase.label]
            for phrase, place in zip(record.phrases, inclusive)
            if place and phrase.label
        ]
        relations = []
        for number, relation in enumerate(record.relations):
            if stands(~number):
                head, tail = (inclusive[leaders[k] or 0] or [] for _, k in relation.arguments)
                relations.append([*head, *tail, relation.label])
        document = record.rest.record.get(DOCUMENT) if was_json else None
        if document is None:  # it was not read as DyGIE, which refuses a key that it does not know
            document = facts.get("doc_key")
            for key in [key for key in facts if key not in _DYGIE_KEYS and not key.startswith("_")]:
                record.notes.add(f'dygie holds no field "{key}": removed')
                facts = {name: value for name, value in facts.items() if name != key}
        return values.dump(
            {
                "key": f"sentence {placement.number}" if document is None else document,
                "facts": {"doc_key": str(record.id or placement.number)} | facts,
                "tokens": placement.translation.tokens,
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
