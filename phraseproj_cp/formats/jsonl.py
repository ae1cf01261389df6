"""JSON Lines, with token offsets, character offsets or `ner_tags`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import characters, tags
from phraseproj_cp.formats.base import Annotated, Format, Options, Projected
from phraseproj_cp.formats.source import Record, Source, require_utf8
from phraseproj_cp.problem import Link
from phraseproj_cp.sentence import Phrase

Json = dict[str, Any]

_SPAN_FIELDS = ("spans", "entities")
_EXAMPLE = '{"start": 0, "end": 2, "label": "X"}'


def load_object(text: str) -> Json:
    try:
        record = json.loads(text)
        if "\\u" in text:  # an escape can name half of a character
            require_utf8(json.dumps(record, ensure_ascii=False))
    except RecursionError:
        raise InputError("this JSON is nested too deeply. Flatten the record") from None
    except InputError:
        raise
    except ValueError as error:
        cause = (
            f"{error.msg} at column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else error
        )
        raise InputError(f"this is not JSON ({cause}). Put one whole object on each line") from None
    if not isinstance(record, dict):
        raise InputError("this is not a JSON object. Put one object on each line, not a list")
    return record


@dataclass(frozen=True)
class JsonLines(Format):
    name = "jsonl"

    options: Options = Options()  # noqa: RUF009 (a tuple, so it is immutable)
    scheme: str = "IOB2"

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        tagged = []
        for line in source.head.split("\n") if '"ner_tags"' in source.head else ():
            try:
                tagged.append(_strings(load_object(line), "ner_tags"))
            except InputError:
                continue  # reported when the record is parsed
        return cls(options, tags.scheme_of(tagged))

    def records(self, source: Source) -> Iterator[Record]:
        return (record for record in source.lines() if record[1].strip())

    def parse(self, text: str) -> Annotated:
        record = load_object(text)
        name = record.get("id")
        name = name if name is None or (type(name) is int and abs(name) < 2**53) else str(name)
        links = _links(record)
        phrases: list[Phrase]
        raw = record["text"] if _counts_characters(record) else None
        if self.options.tokens_only and raw is None:
            tokens, phrases = _strings(record, "tokens"), []
        elif raw is not None:
            keep_words = self.options.has_links or links is not None or self.options.tokens_only
            marked = [] if self.options.tokens_only else self._spans(record)
            tokens, phrases = characters.to_tokens(raw, marked, keep_words)
        elif _uses_tags(record):
            tokens, row_tags = _strings(record, "tokens"), _strings(record, "ner_tags")
            if len(row_tags) != len(tokens):
                raise InputError(
                    f"{len(tokens)} tokens have {len(row_tags)} ner_tags. Give one each"
                )
            phrases = tags.decode(row_tags)
        else:
            tokens, phrases = _strings(record, "tokens"), self._spans(record)
        key = self._translation_field(record)
        translation = record.get(key)
        if translation is not None and not isinstance(translation, str):
            translation = _strings(record, key)
        return Annotated(tokens, phrases, name, raw, translation, links, record)

    def _translation_field(self, record: Json) -> str:
        key = self.options.translation_key
        return key if key and key in record else "translation"

    def _spans(self, record: Json) -> list[Phrase]:
        key = _span_field(record)
        if key not in record and not self.options.may_be_text:
            raise InputError(
                'the record has no "spans" or "ner_tags". If it has none, give "spans": []'
            )
        items = record.get(key, [])
        phrases = []
        for item in items if isinstance(items, list) else [None]:
            parts: Any = (
                [item.get("start"), item.get("end"), item.get("label", "")]
                if isinstance(item, dict)
                else item
            )
            if not (_starts_with_indexes(parts, 3) and isinstance(parts[2], str)):
                raise InputError(f'"{key}" must be a list of spans such as {_EXAMPLE}')
            phrases.append(Phrase(int(parts[0]), int(parts[1]), parts[2]))
        return phrases

    def marks(self, annotated: Annotated) -> list[tuple[int, int, str]]:
        if annotated.text is None:
            return super().marks(annotated)
        return [(start, end, label) for start, end, label, _ in self._spans(annotated.rest)]

    def render(self, annotated: Annotated, projected: Projected) -> str:
        original: Json = annotated.rest if isinstance(annotated.rest, dict) else {}
        record: Json = {} if projected.id is None else {"id": projected.id}
        spent = ("links", "tokens", self._translation_field(original))
        record |= {k: v for k, v in original.items() if k not in spent and k not in record}
        text = " ".join(projected.tokens) if projected.text is None else projected.text
        if "text" in record:
            record["text"] = text
        spans = projected.spans
        if _counts_characters(original):
            marked = self._spans(original)
            spans = characters.to_characters(
                original["text"], marked, text, projected.tokens, spans
            )
        else:
            record["tokens"] = list(projected.tokens)
        key = _span_field(original)
        if "ner_tags" in original:
            record["ner_tags"] = tags.encode(
                annotated.phrases, projected.spans, len(projected.tokens), self.scheme
            )
        if not _uses_tags(original):
            items = original.get(key) or [_as_json(phrase) for phrase in annotated.phrases]
            moved = sorted((span, k) for k, span in enumerate(spans) if span)
            record[key] = [
                _moved(
                    items[k],
                    start,
                    end,
                    text[start:end]
                    if _counts_characters(original)
                    else " ".join(projected.tokens[start:end]),
                )
                for (start, end), k in moved
            ]
        return json.dumps(record, ensure_ascii=False) + "\n"


def _span_field(record: Json) -> str:
    return next((key for key in _SPAN_FIELDS if key in record), _SPAN_FIELDS[0])


def _uses_tags(record: Json) -> bool:
    return "ner_tags" in record and _span_field(record) not in record


def _counts_characters(record: Json) -> bool:
    """Prodigy keeps `tokens` beside `text`, but as objects, and its offsets count characters."""
    tokens = record.get("tokens")
    described = isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], dict)
    return isinstance(record.get("text"), str) and (tokens is None or described)


def _strings(record: Json, key: str) -> list[str]:
    value = record.get(key)
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        advice = {"tokens": ', or "text" a string', "ner_tags": ": export the tags' names, not ids"}
        raise InputError(f'"{key}" must be a list of strings{advice.get(key, ", or a string")}')
    return value


def _starts_with_indexes(item: Any, size: int) -> bool:
    """Data frames write 3 as 3.0."""
    if not isinstance(item, list) or len(item) != size:
        return False
    return all(type(x) is int or (type(x) is float and x.is_integer()) for x in item[:2])


def _links(record: Json) -> list[Link] | None:
    links = record.get("links")
    if links is None:
        return None
    if not isinstance(links, list) or not all(_starts_with_indexes(link, 2) for link in links):
        raise InputError(
            '"links" must be a list of pairs of whole numbers, such as [[0, 0], [1, 2]]'
        )
    return [(int(i), int(j)) for i, j in links]


def _as_json(phrase: Phrase) -> Json:
    item: Json = {"start": phrase.start, "end": phrase.end, "label": phrase.label}
    return item | {"nodes": phrase.nodes} if phrase.nodes else item


def _moved(item: Json | list[Any], start: int, end: int, text: str) -> Json | list[Any]:
    if isinstance(item, list):
        return [start, end, item[2]]
    moved = {k: v for k, v in item.items() if k not in ("token_start", "token_end")}
    return moved | {"start": start, "end": end} | ({"text": text} if "text" in item else {})
