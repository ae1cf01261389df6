"""Telling which fields of a record point into the annotated sentence."""

import re
from collections.abc import Sequence
from typing import Any

from phraseproj_cp.formats.jsonl.values import Json, is_index

_OFFSET = re.compile(
    r"(?i)(?:.*_|char|token)?(?:start|end|begin|offset|span|pos|position|indices)s?"
    r"(?:_?(?:char|token|offset|idx|index|pos|position|mapping)s?)?"
)
_PER_TOKEN = re.compile(r"\w*_tags|[ux]?pos|lemmas|heads|deprels?|input_ids|attention_mask|words")
_DEEPEST = 20


def points(value: Any, size: int, named: bool = False, depth: int = 0) -> bool:
    """Whether it holds offsets that fit a sentence of `size` characters.

    They stand under a name such as `start`, or lead the lists of a list.
    """
    if depth > _DEEPEST:
        return False
    if isinstance(value, dict):
        return any(points(v, size, bool(_OFFSET.fullmatch(k)), depth + 1) for k, v in value.items())
    if isinstance(value, list):
        return any(_is_span(v, size) or points(v, size, named, depth + 1) for v in value)
    return named and type(value) is int and 0 <= value <= size


def _is_span(value: Any, size: int) -> bool:
    leads = isinstance(value, list) and 2 <= len(value) <= 8 and all(map(is_index, value[:2]))
    return leads and all(0 <= index <= size for index in value[:2])


def not_per_token(records: Sequence[Json]) -> frozenset[str]:
    """Lists that are as long as a sentence only by chance, as some record here shows."""
    return frozenset(
        key
        for record in records
        if isinstance(record.get("tokens"), list)
        for key, value in record.items()
        if isinstance(value, list) and len(value) != len(record["tokens"])
    )


def is_stale(key: str, value: Any, tokens: int | None, size: int) -> bool:
    """`tokens` is the length that gives away a list with an entry for each token."""
    listed = isinstance(value, list) and bool(value)
    return (listed and (len(value) == tokens or bool(_PER_TOKEN.fullmatch(key)))) or points(
        {key: value}, size
    )
