"""Reading corrections: annotated translations in any format, or the page's export."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Phrase, Span
from phraseproj_cp.formats import characters, is_binary, records_of
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.source import Source, require_readable

KIND = "phraseproj-corrections"
FORMAT = 2  # which added the annotated `tokens` that a line's phrases count


class Given(NamedTuple):
    """Of one translation. Spans count the characters of `text`, which has no spaces."""

    line: int
    id: str | None
    text: str
    whole: list[Phrase] | None
    fixes: list[tuple[Phrase, Span | None]]
    """Or else single phrases of the annotated sentence, with their spans."""

    tokens: Sequence[str] | None = None
    """The annotated tokens that those phrases count. In format 1 they are version 0.2.0's."""


def read_corrections(path: str, options: Options) -> Iterator[Given]:
    """Of the annotated file's `options`, only the names of tags are true of this file too."""
    options = Options(labels=options.labels)
    with Source(path) as source:
        if is_binary(source) or f'"{KIND}"' not in source.head[:1000]:
            for line, record in records_of(source, None, options):
                text, places = characters.squeezed_record(record)
                marks = [p._replace(start=a, end=b) for p, (a, b) in zip(record.phrases, places)]
                yield Given(line, None if record.id is None else str(record.id), text, marks, [])
            return
        for line, text in source.lines():
            try:
                require_readable(text)
                yield from [_exported(line, values.load_object(text))] if text.strip() else ()
            except InputError as error:
                raise error.at(path, line) from None
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                message = f"this correction is damaged ({error!r}). Download it from the page again"
                raise InputError(message, path, line) from None


def _exported(line: int, record: dict[str, Any]) -> Given:
    if record["format"] not in (1, FORMAT):
        raise InputError(
            f"these corrections have format {record['format']!r}, and this version reads {FORMAT}. "
            "Upgrade phraseproj-cp"
        )
    tokens = values.strings(record, "translation")
    edges = characters.squeezed_edges(tokens)
    fixes = []
    for item in record["phrases"]:
        phrase = Phrase(
            int(item["start"]), int(item["end"]), str(item["label"]),
            tuple(map(str, item.get("nodes", ()))), layer=str(item.get("layer", "")),
        )  # fmt: skip
        start, end = map(int, item["span"] or (0, 0))
        if item["span"] and not 0 <= start < end <= len(tokens):
            raise ValueError(f"the span {start}-{end} is out of range")
        fixes.append((phrase, (edges[start], edges[end]) if end else None))
    name = None if record.get("id") is None else str(record["id"])
    counted = values.strings(record, "tokens") if record["format"] > 1 else None
    return Given(line, name, characters.squeezed("".join(tokens)), None, fixes, counted)
