"""Telling which fields of a record point into the annotated sentence.

A field is judged once for the file, by its first records, so that all rows fare alike.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats.jsonl.values import is_index

_OFFSET = re.compile(
    r"(?i)(?:.*_|char|token)?(?:start|end|begin|offset|span|pos|position|indices)s?"
    r"(?:_?(?:char|token|offset|idx|index|pos|position|mapping)s?)?"
)
_PER_TOKEN = re.compile(r"\w*_tags|[ux]?pos|lemmas|heads|deprels?|input_ids|attention_mask|words")
_DEEPEST = 20
_SLIPS = 0.1  # the share of a field's offsets that may be out of range, by a fault of the data


def points(value: Any, size: float = math.inf, named: bool = False, depth: int = 0) -> bool:
    """Whether a value holds offsets that fit a sentence of `size` characters.

    They stand under a name such as `start`, or lead the lists of a list.
    """
    if depth > _DEEPEST:
        return False
    if isinstance(value, dict):
        return any(points(v, size, bool(_OFFSET.fullmatch(k)), depth + 1) for k, v in value.items())
    if isinstance(value, list):
        return any(_is_span(v, size) or points(v, size, named, depth + 1) for v in value)
    return named and type(value) is int and 0 <= value <= size


def _is_span(value: Any, size: float) -> bool:
    leads = isinstance(value, list) and 2 <= len(value) <= 8 and all(map(is_index, value[:2]))
    return leads and all(0 <= index <= size for index in value[:2])


class Verdicts(NamedTuple):
    """On the fields that look like offsets, or like an entry for each token, at a file's start."""

    stale: frozenset[str] = frozenset()
    innocent: frozenset[str] = frozenset()
    """Their numbers do not fit their sentences, as times in seconds would not."""
    not_per_token: frozenset[str] = frozenset()

    @classmethod
    def of(cls, sightings: Iterable[tuple[str, bool]]) -> "Verdicts":
        """Judge by sightings, each of a field that looks like offsets and of whether they fit."""
        counts = Counter(sightings)
        keys = {key for key, _ in counts}
        stale = {key for key in keys if counts[key, False] <= _SLIPS * counts[key, True]}
        return cls(frozenset(stale), frozenset(keys - stale))

    def condemn(self, key: str, value: Any, tokens: int | None = None) -> bool:
        """Whether a field is stale.

        `tokens` is the length of a list with an entry for each token.
        """
        if key in self.stale:
            return True
        listed = _is_per_token(key, value, None if key in self.not_per_token else tokens)
        return listed or (key not in self.innocent and points({key: value}))


def _is_per_token(key: str, value: Any, tokens: int | None) -> bool:
    listed = isinstance(value, list) and bool(value)
    return listed and (len(value) == tokens or bool(_PER_TOKEN.fullmatch(key)))


def verdicts(records: Sequence[Json]) -> Verdicts:
    """The verdicts on the fields of a file's first records."""
    of_offsets = Verdicts.of(sighting for record in records for sighting in _sightings(record))
    lists = [
        (key, value, len(record["tokens"]))
        for record in records
        if isinstance(record.get("tokens"), list)
        for key, value in record.items()
        if isinstance(value, list)
    ]
    by_chance = frozenset(key for key, value, tokens in lists if len(value) != tokens)
    listed = {
        name
        for name, value, token_count in lists
        if _is_per_token(name, value, None if name in by_chance else token_count)
    }
    return Verdicts(of_offsets.stale | listed, of_offsets.innocent, by_chance)


def _sightings(record: Json) -> Iterator[tuple[str, bool]]:
    """Each field of a record that looks like offsets, and whether they fit its text."""
    texts = [record.get(key) for key in ("text", "tokens", "utt", "annot_utt")]
    size = max(
        len(" ".join(map(str, text)) if isinstance(text, list) else str(text or ""))
        for text in texts
    )
    for key, value in record.items():
        if points({key: value}):
            yield key, points({key: value}, size)
