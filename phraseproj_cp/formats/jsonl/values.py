"""Reading JSON, and the kinds of value that records hold."""

import json
import math
import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source, require_utf8
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Link

_ID = re.compile(r'"id"\s*:\s*(?:"([^"\\]{0,200})"|([0-9]{1,15})\b)')


def _finite(literal: str) -> float:
    if math.isinf(number := float(literal)):
        raise InputError(f"the number {literal[:40]} is too large to carry over. Put it in quotes")
    return number


_DECODER = json.JSONDecoder(parse_float=_finite)


def load_object(text: str) -> Json:
    try:
        record = _DECODER.decode(text)
        if "\\u" in text:  # an escape can name half of a character
            require_utf8(json.dumps(record, ensure_ascii=False))
    except RecursionError:
        raise InputError("this JSON is nested too deeply. Flatten the record") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not JSON ({error.msg} at column {error.colno}). "
            "Check that each record is one whole object",
            line=error.lineno - 1,
        ) from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"this is not JSON that can be read ({error}). Fix it") from None
    if not isinstance(record, dict):
        raise InputError("this is not a JSON object. Put one object on each line, not a list")
    return record


def dump(record: Json) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def load_whole(source: Source) -> Any:
    text = source.whole()
    try:
        return load_object(f'{{"whole": {text}}}')["whole"]
    except InputError as error:
        raise error.at(source.path, 1) from None


def objects_in(path: str) -> Iterator[Json]:
    """The records of a file that `dump` filled."""
    with open(path, "rb") as lines:
        yield from map(json.loads, lines)


def id_of(record: Json) -> str | int | None:
    name = record.get("id")
    return name if name is None or (type(name) is int and abs(name) < 2**53) else str(name)


def id_in(text: str) -> str | int | None:
    """The id of a record, even if that is too damaged to parse."""
    try:
        return id_of(load_object(text))
    except InputError:
        match = _ID.search(text, 0, 10_000)
    if not match:
        return None
    name, number = match.groups()
    return int(number) if number else name


def is_index(value: Any) -> bool:
    """Whether a value is a whole number. Data frames write 3 as 3.0."""
    return type(value) is int or (type(value) is float and value.is_integer())


def is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(map(isinstance, value, repeat(str)))


def strings(record: Json, key: str) -> list[str]:
    if not is_strings(record.get(key)):
        other = '"text" ' if key == "tokens" else ""
        raise InputError(f'"{key}" must be a list of strings, or {other}a string')
    return record[key]


def links_of(record: Json) -> list[Link] | None:
    links = record.get("links")
    if links is None:
        return None
    if not isinstance(links, list) or not all(
        isinstance(link, list) and len(link) == 2 and all(map(is_index, link)) for link in links
    ):
        raise InputError(
            '"links" must be a list of pairs of whole numbers, such as [[0, 0], [1, 2]]'
        )
    return [(int(i), int(j)) for i, j in links]
