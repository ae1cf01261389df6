"""A DocBin, whose documents are read and rendered as JSON."""

import json
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any, Self

from phraseproj_cp.errors import InputError, import_extra
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl.values import Json, objects_in
from phraseproj_cp.formats.source import Raw, Source
from phraseproj_cp.formats.spacy.documents import SpacyJson

_ZLIB = (b"x\x01", b"x\x9c", b"x\xda")


def _spacy() -> ModuleType:
    return import_extra("spacy", "spacy", "a DocBin")


class DocBin(SpacyJson):
    name = "spacy"
    is_text = False
    suffix = ".spacy"
    packs = "file"
    counts = "document"

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return source.magic.startswith(_ZLIB)

    @classmethod
    def for_output(cls, reader: Format) -> Self:
        _spacy()
        return super().for_output(reader)

    def _first(self, source: Source) -> Iterator[Raw]:
        return self.records(source)

    def records(self, source: Source) -> Iterator[Raw]:
        spacy = _spacy()
        try:
            stored = spacy.tokens.DocBin(store_user_data=True).from_bytes(source.seekable().read())
            for number, doc in enumerate(stored.get_docs(spacy.vocab.Vocab()), 1):
                yield number, json.dumps(_as_json(doc), ensure_ascii=False)
        except (ValueError, KeyError, TypeError, IndexError) as error:
            message = f"this is no DocBin that spaCy can read ({error}). Check that it is whole"
            raise InputError(message, source.path) from None

    def pack(self, lines: str, path: str) -> None:
        spacy = _spacy()
        stored, vocabulary = spacy.tokens.DocBin(store_user_data=True), spacy.vocab.Vocab()
        for document in objects_in(lines):
            stored.add(_as_doc(document, vocabulary))
        stored.to_disk(path)


def _as_json(doc: Any) -> Json:
    """`Doc.to_json()` leaves out user data, and the ids of spans."""

    def items(own: Any) -> list[Json]:
        found = [(s.start_char, s.end_char, s.label_, s.kb_id_, s.id_) for s in own]
        keys = ("start", "end", "label", "kb_id", "id")
        return [{k: v for k, v in zip(keys, item) if v != "" or k == "label"} for item in found]

    facts: Json = {}
    for key, value in doc.user_data.items():
        extension = isinstance(key, tuple) and key[:1] + key[2:] == ("._.", None, None)
        with suppress(TypeError, ValueError):
            json.dumps(value)
            if extension:
                facts.setdefault("_", {})[key[1]] = value
            elif isinstance(key, str):
                facts[key] = value
    return facts | {
        "cats": doc.cats,
        "text": doc.text,
        "tokens": [{"start": token.idx, "end": token.idx + len(token)} for token in doc],
        "ents": items(doc.ents),
        "spans": {name: items(group) for name, group in doc.spans.items()},
    }


def _as_doc(document: Json, vocabulary: Any) -> Any:
    text, tokens = document.pop("text"), document.pop("tokens")
    starts = [token["start"] for token in tokens[1:]] + [len(text)]
    doc = _spacy().tokens.Doc(
        vocabulary,
        words=[text[token["start"] : token["end"]] for token in tokens],
        spaces=[token["end"] < start for token, start in zip(tokens, starts)],
    )

    def placed(items: list[Json]) -> list[Any]:
        return [
            doc.char_span(
                i["start"], i["end"], i["label"], i.get("kb_id", ""), span_id=str(i.get("id", ""))
            )
            for i in items
        ]

    doc.ents = placed([{**item, "label": item["label"] or "_"} for item in document.pop("ents")])
    for name, items in document.pop("spans").items():
        doc.spans[name] = placed(items)
    for key in ("cats", "_"):
        if isinstance(document.get(key), dict):
            own = document.pop(key)
            doc.cats |= own if key == "cats" else {}
            doc.user_data |= {("._.", k, None, None): v for k, v in own.items() if key == "_"}
    doc.user_data |= document
    return doc
