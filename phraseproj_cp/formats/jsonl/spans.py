"""One span of a JSON record, under the names that different tools give its parts."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Phrase, Span
from phraseproj_cp.formats.jsonl.stale import points
from phraseproj_cp.formats.jsonl.values import is_index, is_strings

JsonSpan = Json | list[Any]

_EDGES = (("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"))
LABELS = ("label", "type", "labels", "entity_type", "entity_group", "entity", "tag", "category")
_TEXTS = ("text", "word", "mention", "surface", "phrase")

_IDENTIFIER = re.compile(r"(?i)id$|wiki|title|link|ur[il]|canonical|normali[sz]ed|kb|layer")


def edges(item: Any) -> tuple[Any, Any] | None:
    """The keys or the indexes of an item's start and end, if it is a span."""
    if isinstance(item, list):
        return (0, 1) if len(item) == 3 and is_index(item[0]) and is_index(item[1]) else None
    if isinstance(item, dict):
        for start, end in _EDGES:
            if is_index(item.get(start)) and is_index(item.get(end)):
                return start, end
    return None


def phrase_of(item: Any, field: str) -> Phrase:
    keys = edges(item)
    label = keys and (item[2] if isinstance(item, list) else _label(item))
    if keys is None or not isinstance(label, str):
        raise InputError(
            f'"{field}" must be a list of spans such as {{"start": 0, "end": 2, "label": "X"}}'
        )
    return Phrase(int(item[keys[0]]), int(item[keys[1]]), label.strip(), layer=layer_of(item))


def layer_of(item: Any) -> str:
    layer = item.get("layer") if isinstance(item, dict) else None
    return layer if isinstance(layer, str) else ""


def like(item: JsonSpan, label: str, ids: Sequence[Any]) -> JsonSpan:
    """A new span in the dialect of another. `ids` are taken."""
    if isinstance(item, list):
        return [0, 0, label]
    made: Json = dict.fromkeys([*(edges(item) or ()), *(item.keys() & {"text"})], 0)
    if isinstance(item.get("id"), str):
        made["id"] = next(name for k in count(1) if (name := f"added{k}") not in ids)
    elif is_index(item.get("id")):
        made["id"] = max(filter(is_index, ids)) + 1
    return made | _label_entry(item, label)


def relabelled(item: JsonSpan, label: str) -> JsonSpan:
    return [*item[:2], label] if isinstance(item, list) else item | _label_entry(item, label)


def _label_entry(item: Json, label: str) -> Json:
    key = _label_key(item) or "label"
    return {key: [label] if isinstance(item.get(key), list) else label}


def _label_key(item: Json) -> str | None:
    keys = [key for key in LABELS if key in item]
    return next(iter(keys or (key for key, value in item.items() if value == _label(item))), None)


def _label(item: Json) -> Any:
    """The span's label: under a known name, or else its only other string."""
    label = next((item[key] for key in LABELS if key in item), None)
    if label is None:
        others = [k for k, v in item.items() if isinstance(v, str) and k not in _TEXTS]
        others = [key for key in others if not key.endswith(("id", "layer"))]
        return item[others[0]] if len(others) == 1 else ""
    return label[0] if is_strings(label) and len(label) == 1 else label


def text_of(item: JsonSpan, phrase: Phrase, whole: str) -> str | None:
    """What a span says its words are: its `text`, or another field that its offsets just miss.

    `whole` is the text that the offsets count, or empty if they count tokens.
    """
    if not isinstance(item, dict):
        return None
    if isinstance(item.get("text"), str):
        return item["text"]
    size = phrase.end - phrase.start
    around = whole[max(0, phrase.start - size + 1) : phrase.end + size - 1]
    for key, value in item.items():
        is_nearby = isinstance(value, str) and len(value) == size and value in around
        if is_nearby and _may_repeat(key) and key != _label_key(item):
            return value
    return None


def details(item: JsonSpan, words: Sequence[str]) -> Json:
    """What a span says besides its place, its `words` and its label."""
    if isinstance(item, list):
        return {}
    known_keys = (*(edges(item) or ()), _label_key(item), *_TEXTS, "layer", "piece_of")
    return {
        key: value
        for key, value in item.items()
        if key not in known_keys and value not in (None, "")
        if not (_is_stale(key, value) or _repeats(key, value, words))
    }


def _repeats(key: str, value: Any, words: Sequence[str]) -> bool:
    """Whether a field is a copy of its span's words."""
    is_copy = isinstance(value, str) and "".join(value.split()) == "".join("".join(words).split())
    return is_copy and _may_repeat(key)


def _may_repeat(key: str) -> bool:
    """A label, or a name in a knowledge base, can only look like a copy of the span's words."""
    return key not in LABELS and not _IDENTIFIER.search(key)


def _is_stale(key: str, value: Any) -> bool:
    return key in ("tokens", "head") or points({key: value})


def moved(
    item: JsonSpan, span: Span, text: str, original: Sequence[str], notes: set[str]
) -> JsonSpan:
    """The item with a new span. Copies of the `original` words are rewritten, and offsets go."""
    if isinstance(item, list):
        return [*span, item[2]]
    new: Json = dict(zip(edges(item) or (), span))
    for key, value in item.items():
        if key == "text" or (_repeats(key, value, original) and key != _label_key(item)):
            new[key] = text
    stale = {key for key, value in item.items() if key not in new and _is_stale(key, value)}
    notes.update(
        f'the spans\' "{key}" points into the annotated sentence: removed' for key in stale
    )
    return {key: new.get(key, value) for key, value in item.items() if key not in stale}
