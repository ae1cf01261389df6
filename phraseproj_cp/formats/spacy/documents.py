"""What `Doc.to_json()` gives. Entities and each span group are layers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any, NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats import characters, language
from phraseproj_cp.formats.jsonl import arrays, spans, stale, values
from phraseproj_cp.formats.jsonl.lines import first_objects, starts_as_json
from phraseproj_cp.formats.jsonl.parts import BLANK_NOTE, PARTIAL
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.words import PARSE, TokenColumns

_SIGNS = re.compile(r'"ents"\s*:\s*\[|"spans"\s*:\s*\{\s*(?:\}|"[^"]*"\s*:\s*\[)')
_PARALLEL = re.compile(r'"(?:start|end)"\s*:\s*\[')  # spans as `datasets` stores them
_BARE = re.compile(r'"tokens"\s*:\s*\[\s*\{\s*"id"\s*:\s*0\s*,\s*"start"')
NOTES = "\0notes"  # what was lost in making JSON of a DocBin
_OWN = ("text", "tokens", "ents", "spans", "sents", "id", NOTES, PARTIAL)
# spaCy's name for each column of a parse. Its heads count from 0, and a root is its own head.
ATTRIBUTES = dict(zip(PARSE, ("lemma", "pos", "tag", "morph", "head", "dep")))


class SpacyDocument(NamedTuple):
    document: Json


def _tokens(document: Json) -> list[Json]:
    listed = document.get("tokens")
    return (
        [token for token in listed if isinstance(token, dict)] if isinstance(listed, list) else []
    )


def span_groups(document: Json) -> dict[str, list[Json]]:
    """A document's lists of spans by layer. Its entities are the layer with no name."""
    groups = document.get("spans") or {}
    groups = {"": document.get("ents") or [], **groups} if isinstance(groups, dict) else {"": None}
    if not all(isinstance(items, list) for items in groups.values()):
        raise InputError('"ents" must be a list of spans, and "spans" must map names to such lists')
    return groups


@dataclass(frozen=True)
class SpacyJsonReader(Reader):
    """A document to a line; or one document, or a list of them, over many lines."""

    name = "spacy-json"
    family = "spacy"
    may_overlap = True

    names: tuple[str, ...] = ("",)
    verdicts: stale.Verdicts = stale.Verdicts()  # noqa: RUF009
    attributes: tuple[str, ...] = ()
    """The columns of a parse that the tokens at its start have."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        head = source.head
        if not starts_as_json(head) or _PARALLEL.search(head):
            return False
        if isinstance(next(first_objects(source), {}).get("spans"), list):
            return False
        return bool(_SIGNS.search(head) or (options.tokens_only and _BARE.search(head)))

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        names, documents = set[str](), []
        for _, text in islice(cls(options)._first(source), 1000):
            with suppress(InputError):  # reported when the record is parsed
                documents.append(values.load_object(text))
                names |= {key for key, items in span_groups(documents[-1]).items() if items}
        keys = {
            key
            for document in documents
            for token in _tokens(document)
            for key in token
            if token[key]
        }
        attributes = tuple(name for name, key in ATTRIBUTES.items() if key in keys)
        layers = tuple(sorted(names)) or ("",)
        return cls(options, layers, stale.verdicts(documents), attributes=attributes)

    @property
    def layers(self) -> Sequence[str]:
        return self.names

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
        return self.from_object(values.load_object(text))

    def from_object(self, document: Json) -> Record:
        if not isinstance(written := document.get("text"), str):
            raise InputError('the document has no "text". Write it with Doc.to_json()')
        groups = {} if self.options.tokens_only else span_groups(document)
        items = [(item, layer) for layer, group in groups.items() for item in group]
        marked = [
            replace(spans.phrase_of(item, layer or "ents"), layer=layer) for item, layer in items
        ]
        is_filled = [not written[slice(*phrase.place)].isspace() for phrase in marked]
        items, marked = list(compress(items, is_filled)), list(compress(marked, is_filled))
        places = None
        if isinstance(document.get("tokens"), list) and (written.strip() or document["tokens"]):
            places = [
                spans.phrase_of(token, "tokens").place for token in _edges_only(document["tokens"])
            ]
            edges = [0, *(edge for place in places for edge in place), len(written)]
            if edges != sorted(edges):
                raise InputError("the tokens' offsets do not follow the text. Export it again")
        record = characters.from_text(written, marked, self.options, places)
        annotation = record.annotation._replace(
            details=[
                spans.details(item, [written[phrase.start : phrase.end]])
                for (item, _), phrase in zip(items, marked)
            ],
            is_partial=document.get(PARTIAL) is True or "ents" not in document,
        )
        translation = document.get(self.options.translation_key or "translation")
        is_translation = isinstance(translation, str) or values.is_strings(translation)
        return Record(
            record.words,
            annotation,
            id=values.id_of(document),
            original=SpacyDocument(document),
            translation=translation if is_translation else None,
            notes=[*document.get(NOTES, ()), *([] if all(is_filled) else [BLANK_NOTE])],
        )

    def columns_of(self, record: Record) -> TokenColumns:
        tokens = _tokens(record.original.document)
        if not tokens:
            return {}
        columns = {
            name: [token.get(ATTRIBUTES[name]) for token in tokens] for name in self.attributes
        }
        if "head" in columns:
            columns["head"] = [
                None if type(head) is not int else 0 if head == index else head + 1
                for index, head in enumerate(columns["head"])
            ]
        return columns

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> Json:
        document, kept = record.original.document, {}
        is_as_read = translation.is_as_read
        is_parsed = any(
            token.get(key) for token in _tokens(document) for key in ATTRIBUTES.values()
        )
        if is_parsed and not is_as_read:
            notes.add("the tokens' tags, lemmas and parses are not projected")
        for key, value in document.items():
            if key in (*_OWN, self.options.translation_key or "translation"):
                continue
            if not is_as_read and self.verdicts.condemn(key, value):
                notes.add(f'the field "{key}" points into the annotated sentence: removed')
            elif value != {}:
                kept[key] = value
        return language.translated(kept, translation, notes)


def _edges_only(tokens: list[Any]) -> Iterator[Any]:
    for token in tokens:
        yield {key: token.get(key) for key in ("start", "end")} if isinstance(token, dict) else None
