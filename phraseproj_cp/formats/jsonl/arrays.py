"""JSON records in one array, on any number of lines; and DyGIE's documents of sentences."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, groupby, islice
from typing import Any, Self

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.files.source import Raw, Source
from phraseproj_cp.formats.jsonl import stale, values
from phraseproj_cp.formats.jsonl.lines import JsonLines, starts_as_json
from phraseproj_cp.formats.jsonl.parts import DOCUMENT, Parts
from phraseproj_cp.formats.jsonl.values import Json
from phraseproj_cp.formats.record import Placement, Record

_GAP = re.compile(r"[\s,]*")
_SENTENCES = re.compile(r'"sentences"\s*:\s*\[\s*\[')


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
    found = []
    for _, text in islice(records, 1000):
        with suppress(InputError):  # reported when the record is parsed
            found.append(values.load_object(text))
    return found


def pack_array(records: Iterable[Json], path: str) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write("[")
        file.writelines(
            f"{',' * (k > 0)}\n{values.dump(own)[:-1]}" for k, own in enumerate(records)
        )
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
    def keeps_overlaps(self) -> bool:
        return True

    def records(self, source: Source) -> Iterator[Raw]:
        for number, (line, text) in enumerate(elements(source), 1):
            try:
                sentences = [*_sentences(values.load_object(text), number)]
            except InputError as error:
                raise error.at(source.path, line) from None
            except (KeyError, TypeError, ValueError):
                raise InputError(
                    'a document needs "sentences" of tokens, and for each a list in "ner" of '
                    '[start, end, label], and in "relations" of [start, end, start, end, label]',
                    source.path,
                    line,
                ) from None
            yield from ((line, json.dumps(own)) for own in sentences)

    def unwritable(self, record: Record) -> list[int]:
        return [k for k, own in enumerate(record.relations) if not own.is_pair]

    def render(self, record: Record, placement: Placement) -> str:
        tokens = placement.translation.tokens
        places = [span and [span[0], span[1] - 1] for span in placement.spans]
        stands = record.standing(placement.spans, self.unwritable(record))
        leaders = record.leaders(placement.spans)
        own = isinstance(record.rest, Parts)
        facts = self.fields(record, placement.translation) if own else placement.fields or {}
        ner = [[*at, p.label] for p, at in zip(record.phrases, places) if at and p.label]
        relations = [
            [*(edge for _, j in own.arguments for edge in places[leaders[j] or 0] or ()), own.label]
            for k, own in enumerate(record.relations)
            if stands(~k)
        ]
        name = {"doc_key": str(record.id or placement.number)}
        document = record.rest.record.get(DOCUMENT) if own else None
        key = f"sentence {placement.number}" if document is None else document
        return values.dump({"key": key, "facts": name | facts, "own": [tokens, ner, relations]})

    def pack(self, lines: str, path: str) -> None:
        with open(path, "w", encoding="utf-8", newline="") as file:
            for _, group in groupby(values.objects_in(lines), lambda own: own["key"]):
                rows = list(group)
                sentences, *lists = zip(*(row["own"] for row in rows))
                starts = [*accumulate(map(len, sentences), initial=0)]
                document = rows[0]["facts"] | {"sentences": sentences}
                for field, own in zip(("ner", "relations"), lists):
                    document[field] = [
                        [[*(edge + start for edge in item[:-1]), item[-1]] for item in items]
                        for items, start in zip(own, starts)
                    ]
                file.write(values.dump(document))


def _sentences(document: Json, number: int) -> Iterator[Json]:
    """What else points into the document is marked so, to be removed with a note."""
    sentences, start = document.pop("sentences"), 0
    ner, relations = (
        document.pop(key, None) or [[]] * len(sentences) for key in ("ner", "relations")
    )
    facts = {
        key: [[0, 0]] if stale.points({key: value}) else value
        for key, value in document.items()
        if not (isinstance(value, list) and not any(value))
    }
    for tokens, marks, pairs in zip(sentences, ner, relations, strict=True):
        items: list[Any] = [[a - start, b - start + 1, label] for a, b, label, *_ in marks]

        def index(a: int, b: int, items: list[Any] = items, start: int = start) -> int:
            if (place := [a - start, b - start + 1]) not in (own[:2] for own in items):
                items.append([*place, ""])
            return [own[:2] for own in items].index(place)

        links = [{"type": r[4], "head": index(*r[:2]), "tail": index(*r[2:4])} for r in pairs]
        yield facts | {DOCUMENT: number, "tokens": tokens, "spans": items, "relations": links}
        start += len(tokens)
