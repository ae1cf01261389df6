"""What `Doc.to_json()` gives. Entities and each span group are layers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any, ClassVar, NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats import characters, language
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.conll.words import UPOS_TAGS
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.jsonl import arrays, spans, stale, values
from phraseproj_cp.formats.jsonl.lines import first_objects, starts_as_json
from phraseproj_cp.formats.jsonl.parts import PARTIAL
from phraseproj_cp.formats.jsonl.values import Json
from phraseproj_cp.formats.record import PARSE, Placement, Record, TokenColumns

_SIGNS = re.compile(r'"ents"\s*:\s*\[|"spans"\s*:\s*\{\s*(?:\}|"[^"]*"\s*:\s*\[)')
_PARALLEL = re.compile(r'"(?:start|end)"\s*:\s*\[')  # spans as `datasets` stores them
_BARE = re.compile(r'"tokens"\s*:\s*\[\s*\{\s*"id"\s*:\s*0\s*,\s*"start"')
NOTES = "\0notes"  # what was lost in making JSON of a DocBin
_OWN = ("text", "tokens", "ents", "spans", "sents", "id", NOTES, PARTIAL)
# spaCy's name for each column of a parse. Its heads count from 0, and a root is its own head.
ATTRIBUTES = dict(zip(PARSE, ("lemma", "pos", "tag", "morph", "head", "dep")))
_UPOS = UPOS_TAGS | {"SPACE", "CONJ", "None", "_", ""}
_GROUP = "sc"  # where spaCy's span categoriser looks


class _Read(NamedTuple):
    document: Json


def _tokens(document: Json) -> list[Json]:
    listed = document.get("tokens")
    return [own for own in listed if isinstance(own, dict)] if isinstance(listed, list) else []


def _groups(document: Json) -> dict[str, list[Json]]:
    """A document's lists of spans by layer. Its entities are the layer with no name."""
    groups = document.get("spans") or {}
    groups = {"": document.get("ents") or [], **groups} if isinstance(groups, dict) else {"": None}
    if not all(isinstance(items, list) for items in groups.values()):
        raise InputError('"ents" must be a list of spans, and "spans" must map names to such lists')
    return groups


@dataclass(frozen=True)
class SpacyJson(Format):
    """A document to a line; or one document, or a list of them, over many lines."""

    name = "spacy-json"
    family = "spacy"
    extension = ".jsonl"
    holds: ClassVar[Sequence[str]] = (
        "labels",
        "overlaps",
        "layers",
        "answers",
        "details",
        "columns",
    )
    names: tuple[str, ...] = ("",)
    verdicts: stale.Verdicts = stale.Verdicts()  # noqa: RUF009
    grouped: bool = False
    """Whether phrases with no layer may overlap, so that entities alone cannot hold them."""
    attributes: tuple[str, ...] = ()
    """The columns of a parse that the tokens at its start have."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        head = source.head
        if not starts_as_json(head) or _PARALLEL.search(head):
            return False
        if isinstance(next(first_objects(source), {}).get("spans"), list):
            return False
        return bool(_SIGNS.search(head) or (options.tokens_only and _BARE.search(head)))

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        names, documents = set[str](), []
        for _, text in islice(cls(options)._first(source), 1000):
            with suppress(InputError):  # reported when the record is parsed
                documents.append(values.load_object(text))
                names |= {key for key, items in _groups(documents[-1]).items() if items}
        keys = {key for own in documents for token in _tokens(own) for key in token if token[key]}
        attributes = tuple(name for name, key in ATTRIBUTES.items() if key in keys)
        layers = tuple(sorted(names)) or ("",)
        return cls(options, layers, stale.verdicts(documents), attributes=attributes)

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        keeps = reader.options.overlaps != "outermost"
        nests = keeps and "overlaps" in reader.holds and not isinstance(reader, SpacyJson)
        verdicts = reader.verdicts if isinstance(reader, SpacyJson) else stale.Verdicts()
        return cls(reader.options, verdicts=verdicts, grouped=nests)

    @property
    def layers(self) -> Sequence[str]:
        return self.names

    @property
    def marks_missing(self) -> bool:
        return True

    def nests(self, layer: str) -> bool:
        return bool(layer) or self.grouped

    def _first(self, source: Source) -> Iterator[Raw]:
        return (
            self.records(source) if arrays.is_whole(source) else enumerate(source.head.split("\n"))
        )

    def records(self, source: Source) -> Iterator[Raw]:
        return arrays.elements(source)

    def id_in(self, text: str) -> str | int | None:
        with suppress(InputError):
            return values.id_of(values.load_object(text))
        return None

    def parse(self, text: str) -> Record:
        document = values.load_object(text)
        if not isinstance(written := document.get("text"), str):
            raise InputError('the document has no "text". Write it with Doc.to_json()')
        groups = {} if self.options.tokens_only else _groups(document)
        items = [(item, layer) for layer, group in groups.items() for item in group]
        marked = [
            replace(spans.phrase_of(item, layer or "ents"), layer=layer) for item, layer in items
        ]
        places = None
        if isinstance(document.get("tokens"), list) and (written.strip() or document["tokens"]):
            places = [
                spans.phrase_of(token, "tokens").place for token in _edges_only(document["tokens"])
            ]
            edges = [0, *(edge for place in places for edge in place), len(written)]
            if edges != sorted(edges):
                raise InputError("the tokens' offsets do not follow the text. Export it again")
        record = characters.from_text(written, marked, self.options, places)
        record.id, record.rest = values.id_of(document), _Read(document)
        record.details = [
            spans.details(item, [written[own.start : own.end]])
            for (item, _), own in zip(items, marked)
        ]
        record.partial = document.get(PARTIAL) is True or "ents" not in document
        record.notes.update(document.get(NOTES, ()))
        record.translation = document.get(self.options.translation_key or "translation")
        if not (isinstance(record.translation, str) or values.is_strings(record.translation)):
            record.translation = None
        return record

    def columns_of(self, record: Record) -> TokenColumns:
        tokens = _tokens(record.rest.document)
        if not tokens:
            return {}
        columns = {name: [own.get(ATTRIBUTES[name]) for own in tokens] for name in self.attributes}
        if "head" in columns:
            columns["head"] = [
                None if type(head) is not int else 0 if head == index else head + 1
                for index, head in enumerate(columns["head"])
            ]
        return columns

    def fields(self, record: Record, translation: Record) -> Json:
        document, kept = record.rest.document, {}
        is_as_read = translation.columns is not None
        is_parsed = any(own.get(key) for own in _tokens(document) for key in ATTRIBUTES.values())
        if is_parsed and not is_as_read:
            record.notes.add("the tokens' tags, lemmas and parses are not projected")
        for key, value in document.items():
            if key in (*_OWN, self.options.translation_key or "translation"):
                continue
            if not is_as_read and self.verdicts.condemn(key, value):
                record.notes.add(f'the field "{key}" points into the annotated sentence: removed')
            elif value != {}:
                kept[key] = value
        return language.translated(kept, self.options.language, record.notes)

    def render(self, record: Record, placement: Placement) -> str:
        was_spacy = isinstance(record.rest, _Read)
        document = record.rest.document if was_spacy else {}
        facts = self.fields(record, placement.translation) if was_spacy else placement.fields or {}
        name = record.id if placement.id is None else placement.id
        text, places = placement.text, character_spans(record, placement)
        unnamed_layer = _GROUP if self.grouped else ""
        groups: dict[str, list[Json]] = {key: [] for key in (*_groups(document), unnamed_layer)}
        for place, k in sorted((place, k) for k, place in enumerate(places) if place):
            phrase = record.phrases[k]
            item: Json = {"start": place[0], "end": place[1], "label": phrase.label}
            if k < len(record.details):
                item = record.details[k] | item
            layer = phrase.layer or unnamed_layer
            groups.setdefault(layer, []).append({"kb_id": ""} | item if layer else item)
        entities = groups.pop("") or _outermost(groups[_GROUP] if self.grouped else [])
        if any(first["end"] > second["start"] for first, second in pairwise(entities)):
            raise InputError("spaCy's entities cannot overlap. Use --overlaps outermost")
        tokens = _with_spaces(characters.cut_tokens(placement, places), text)
        written: Json = {"text": text, "ents": entities, "spans": groups}
        if record.partial and self.is_text and entities:
            raise InputError(
                "this record's annotation is marked as missing in places, which spaCy's JSON "
                "cannot say. Complete it, or use --output-format spacy or jsonl"
            )
        if record.partial and self.is_text:
            del written["ents"]  # to spaCy, an empty list says O
        elif record.partial:
            written[PARTIAL] = True
        listed = [{"id": k, "start": start, "end": end} for k, (start, end) in enumerate(tokens)]
        written |= _with_columns(listed, placement)
        if placement.is_as_read and isinstance(placement.translation.rest, _Read):
            own = placement.translation.rest.document
            written |= {"sents": own["sents"]} if "sents" in own else {}
        return values.dump(
            ({} if name is None else {"id": name}) | facts | written | {"tokens": listed}
        )


def _with_columns(tokens: list[Json], placement: Placement) -> Json:
    """Give the tokens their attributes. Gives the columns for which spaCy has no name."""
    columns = dict(placement.translation.columns or {})
    by_start = {token["start"]: token for token in tokens}
    words = [by_start.get(start, {}) for start, _ in placement.translation.token_places()]
    if not all(str(tag) in _UPOS for tag in columns.get("upos", ())):  # which spaCy would refuse
        columns["upos_tags"] = columns.pop("upos")
    for name in [name for name in ATTRIBUTES if name in columns]:
        for word, value in zip(words, columns.pop(name)):
            if name != "head":
                word |= {} if value in (None, "_") else {ATTRIBUTES[name]: str(value)}
            elif str(value).isdecimal() and int(value) <= len(words):
                word["head"] = (words[int(value) - 1] if int(value) else word).get("id", 0)
    return {name: list(listed) for name, listed in columns.items()}


def _edges_only(tokens: list[Any]) -> Iterator[Any]:
    for token in tokens:
        yield {key: token.get(key) for key in ("start", "end")} if isinstance(token, dict) else None


def _outermost(items: list[Json]) -> list[Json]:
    kept: list[Json] = []
    for item in sorted(items, key=lambda item: (item["start"], -item["end"])):
        if not kept or kept[-1]["end"] <= item["start"]:
            kept.append(item)
    return kept


def _with_spaces(tokens: list[Span], text: str) -> list[Span]:
    """The tokens as spaCy has them: whatever stands between two, after one space, is one too."""
    places: list[Span] = []
    reached = 0
    for start, end in [*tokens, (len(text), len(text))]:
        if places and reached < start and text[reached] == " ":
            reached += 1
        if reached < start:
            places.append((reached, start))
        if start < end:
            places.append((start, end))
        reached = end
    return places
