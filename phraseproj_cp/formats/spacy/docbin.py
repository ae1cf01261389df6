"""A DocBin, whose documents are read and rendered as JSON."""

import json
from collections.abc import Iterator
from itertools import chain
from types import ModuleType
from typing import Any

import orjson

from phraseproj_cp.core.errors import InputError, import_extra
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.jsonl.parts import PARTIAL
from phraseproj_cp.formats.jsonl.values import objects_in
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import ReadOptions, Schema
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.spacy.documents import NOTES, SpacyJsonReader
from phraseproj_cp.formats.spacy.documents_writer import SpacyJsonWriter
from phraseproj_cp.formats.writer import WriteOptions

_ZLIB = (b"x\x01", b"x\x9c", b"x\xda")


_ATTRS = "span_group_attrs"


def _spacy() -> ModuleType:
    return import_extra("spacy", "spacy", "a DocBin")


class DocBinReader(SpacyJsonReader):
    name = "spacy"
    is_text = False
    counts = "document"

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return source.magic.startswith(_ZLIB)

    def _first(self, source: Source) -> Iterator[Raw]:
        return self.records(source)

    def records(self, source: Source) -> Iterator[Raw]:
        spacy = _spacy()
        try:
            stored = spacy.tokens.DocBin(store_user_data=True).from_bytes(source.seekable().read())
            for number, doc in enumerate(stored.get_docs(spacy.vocab.Vocab()), 1):
                yield number, json.dumps(as_json(doc), ensure_ascii=False)
        except (ValueError, KeyError, TypeError, IndexError) as error:
            message = f"this is no DocBin that spaCy can read ({error}). Check that it is whole"
            raise InputError(message, source.path) from None


class DocBinWriter(SpacyJsonWriter):
    name = "spacy"
    extension = ".spacy"
    packs = "file"
    _is_json = False

    def __init__(self, schema: Schema, options: WriteOptions) -> None:
        _spacy()
        super().__init__(schema, options)

    def render(self, record: Record, placement: Placement) -> str:
        document = json.loads(super().render(record, placement))
        items = chain(document.setdefault("ents", []), *document["spans"].values())
        for item in (*items, document):
            for key in [key for key, value in item.items() if not _survives(value)]:
                del item[key]
                placement.notes.add(
                    f'a DocBin cannot hold the number in the field "{key}": removed'
                )
        return values.dump(document)

    def pack(self, lines: str, path: str) -> None:
        spacy = _spacy()
        stored, vocabulary = spacy.tokens.DocBin(store_user_data=True), spacy.vocab.Vocab()
        for document in objects_in(lines):
            stored.add(as_doc(document, vocabulary))
        stored.to_disk(path)


def as_json(doc: Any) -> Json:
    """A `Doc` as JSON, with what `Doc.to_json()` leaves out: user data, ids, what is missing."""
    unused = dict(doc.user_data)
    by_span: dict[tuple[Any, ...], Json] = {}
    facts: Json = {}
    for key, value in doc.user_data.items():
        extension = isinstance(key, tuple) and key[0] == "._." and len(key) > 3
        if not _survives(value):
            continue
        if isinstance(key, str):
            facts[key] = unused.pop(key)
        elif extension and key[2:] == (None, None):
            facts.setdefault("_", {})[key[1]] = unused.pop(key)
        elif extension and key[3] is not None:
            by_span.setdefault(key[2:4], {})[key] = value

    def item(span: Any) -> Json:
        parts = span.start_char, span.end_char, span.label_, span.kb_id_, span.id_
        fields = dict(zip(("start", "end", "label", "kb_id", "id"), parts))
        more = by_span.get(parts[:2], {})
        fields["_"] = {key[1]: unused.pop(key, value) for key, value in more.items()}
        return {
            key: value for key, value in fields.items() if value not in ("", {}) or key == "label"
        }

    document = {
        "cats": doc.cats,
        "text": doc.text,
        "tokens": _tokens_of(doc),
        "ents": [*map(item, doc.ents)],
        "spans": {name: [*map(item, group)] for name, group in doc.spans.items()},
        _ATTRS: {
            name: span_group.attrs
            for name, span_group in doc.spans.items()
            if span_group.attrs and _survives(span_group.attrs)
        },
    }
    if len(doc) and not doc.has_annotation("ENT_IOB", require_complete=True):
        document[PARTIAL] = True
    names = {key[1] if isinstance(key, tuple) and key[0] == "._." else key for key in unused}
    names |= {
        f"attrs of {name}"
        for name, span_group in doc.spans.items()
        if not _survives(span_group.attrs)
    }
    notes = [
        f"the user data {name!r} is of tokens, or is not plain data: removed" for name in names
    ]
    if len(doc) > 1 and doc.has_annotation("SENT_START"):
        document["sents"] = [
            {"start": sentence.start_char, "end": sentence.end_char} for sentence in doc.sents
        ]
    return facts | document | {NOTES: notes}


def _tokens_of(doc: Any) -> list[Json]:
    """Each token's place and attributes, as `Doc.to_json()` has them."""
    tokens: list[Json] = [{"start": token.idx, "end": token.idx + len(token)} for token in doc]
    for key in ("lemma", "pos", "tag", "morph", "dep"):
        if len(doc) and doc.has_annotation(key.upper()):
            for fields, token in zip(tokens, doc):
                fields[key] = str(token.morph) if key == "morph" else getattr(token, f"{key}_")
                fields |= {"head": token.head.i} if key == "dep" else {}
    return tokens


def _survives(value: Any) -> bool:
    """Whether a value fits both JSON, whose keys are strings, and a DocBin's 64-bit numbers."""
    try:
        orjson.dumps(value)
    except TypeError:
        return False
    return True


def as_doc(document: Json, vocabulary: Any) -> Any:
    """The `Doc` of a rendered document, which is used up."""
    text, tokens = document.pop("text"), document.pop("tokens")
    starts = [token["start"] for token in tokens[1:]] + [len(text)]

    def attribute(key: str) -> list[Any] | None:
        is_there = any(key in token for token in tokens)
        blank = None if key == "head" else ""
        return [token.get(key, blank) for token in tokens] if is_there else None

    sentence_starts = {sentence["start"] for sentence in document.pop("sents", ())}
    has_sentences = sentence_starts and not attribute("dep")  # a parse has its own
    doc = _spacy().tokens.Doc(
        vocabulary,
        words=[text[token["start"] : token["end"]] for token in tokens],
        spaces=[token["end"] < start for token, start in zip(tokens, starts)],
        lemmas=attribute("lemma"),
        pos=attribute("pos"),
        tags=attribute("tag"),
        morphs=attribute("morph"),
        heads=attribute("head") if attribute("dep") else None,
        deps=attribute("dep"),
        sent_starts=[token["start"] in sentence_starts for token in tokens]
        if has_sentences
        else None,
    )

    def placed(item: Json) -> Any:
        place, name = (item.pop("start"), item.pop("end")), str(item.pop("id", ""))
        span = doc.char_span(*place, item.pop("label"), str(item.pop("kb_id", "")), span_id=name)
        more = item.pop("_") | item if isinstance(item.get("_"), dict) else item
        doc.user_data |= {("._.", key, *place): value for key, value in more.items()}
        return span

    entities = [placed({**item, "label": item["label"] or "_"}) for item in document.pop("ents")]
    doc.set_ents(entities, default="missing" if document.pop(PARTIAL, None) else "outside")
    attrs = document.pop(_ATTRS, None) or {}
    for name, items in document.pop("spans").items():
        doc.spans[name] = [*map(placed, items)]
        doc.spans[name].attrs.update(attrs.get(name) or {})
    for key in ("cats", "_"):
        if isinstance(document.get(key), dict):
            entries = document.pop(key)
            doc.cats |= entries if key == "cats" else {}
            doc.user_data |= {("._.", k, None, None): v for k, v in entries.items() if key == "_"}
    doc.user_data |= document
    return doc
