"""What a tagger has found, a line for each text, so that nothing is tagged twice."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.core import makers
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.ledger import Ledger, check_of
from phraseproj_cp.core.makers import Stored
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.progress import Progress
from phraseproj_cp.core.stored import converted
from phraseproj_cp.tagging.base import Tagger, Tagging

KIND, FORMAT = "phraseproj-annotations", 2
_SCORE_SLACK = 0.02  # by which a model's probability may differ from one batch to another


class _TagFile(NamedTuple):
    ledger: Ledger
    heading: Json
    """The last one."""
    made: dict[str, Tagging]
    edited: dict[str, Tagging]


class TagStore:
    """What one tagger has found in the translations out of one language."""

    def __init__(self, folder: Path, tagger: Tagger, language: str, texts: Sequence[str]) -> None:
        """Some of the `texts` may be tagged again, to tell whose a store is."""
        self._tagger, root, file_name = tagger, folder / "tagged", f"{language}.jsonl"
        paths = sorted(root.glob(f"*/{file_name}"), key=os.path.getmtime)
        files = {path: _read(Ledger(path)) for path in paths}
        files = {
            path: file for path, file in files.items() if file.heading.get("tagger") == tagger.name
        }
        namesakes = [Stored(path, file.heading.get("facts")) for path, file in files.items()]
        its_stores = makers.stores_of(
            tagger, tagger.facts(), namesakes, lambda path: self._gives(files[path].made, texts)
        )
        self._annotations = {
            text: found for path in its_stores for text, found in files[path].made.items()
        }
        for file in files.values():
            self._annotations |= file.edited
        self._ledger = (
            files[its_stores[-1]].ledger
            if its_stores
            else Ledger(makers.new_place(root, tagger, file_name))
        )
        self._last_heading = files[its_stores[-1]].heading if its_stores else None
        if its_stores:
            self._add({})

    def _gives(self, stored: Mapping[str, Tagging], texts: Sequence[str]) -> bool | None:
        """Whether the tagger finds the same again. Texts with spans tell the most."""
        known = [text for text in dict.fromkeys(texts) if text in stored]
        with_spans = makers.spread([text for text in known if stored[text].get("spans")])
        probes = [*dict.fromkeys([*with_spans, *makers.spread(known)])][: makers.PROBES]
        expected = {text: stored[text] for text in probes}
        return makers.gives_the_same(self._tagger, expected, self._tagger.tag, _are_alike)

    def annotations(self, texts: Iterable[str]) -> dict[str, Tagging]:
        """The annotation of each text. Those that the store lacks are tagged now."""
        wanted, size = [*dict.fromkeys(texts)], self._tagger.batch_size
        missing = [text for text in wanted if text not in self._annotations]
        with Progress("texts tagged", 0, len(missing)) as progress:
            for start in range(0, len(missing), size):
                batch = missing[start : start + size]
                self._add(dict(zip(batch, self._tagger.tag(batch), strict=True)))
                progress.add(len(batch))
        return {text: self._annotations[text] for text in wanted}

    def _add(self, annotations: dict[str, Tagging]) -> None:
        tagger = self._tagger
        heading = {"kind": KIND, "format": FORMAT, "tagger": tagger.name, "facts": tagger.facts()}
        records: list[Json] = [] if heading == self._last_heading else [heading]
        records += [
            {"text": text, "found": found, "check": check_of(found)}
            for text, found in annotations.items()
        ]
        if records:
            self._ledger.append(records)
        self._last_heading = heading
        self._annotations |= annotations


def _read(ledger: Ledger) -> _TagFile:
    file = _TagFile(ledger, {}, {}, {})
    for line, record in ledger.records():
        is_known = record.get("format") in (1, FORMAT) and isinstance(record.get("facts", {}), dict)
        if record.get("kind") == KIND and is_known:
            file = file._replace(heading=record)
        elif isinstance(record.get("text"), str) and _is_tagging(record.get("found")):
            is_edited = record.get("check") != check_of(record["found"])
            (file.edited if is_edited else file.made)[record["text"]] = record["found"]
        else:
            message = f"this is no line of a tagger's store of format 1 to {FORMAT}. Remove it"
            raise InputError(message, str(ledger.path), line)
    return file


def _are_alike(first: Tagging, second: Tagging) -> bool:
    """Whether two annotations are the same, but for the rounding of their scores."""

    def without_scores(annotation: Tagging) -> Tagging:
        return annotation | {"spans": [span | {"score": 0} for span in annotation.get("spans", ())]}

    pairs = zip(first.get("spans", ()), second.get("spans", ()))
    return without_scores(first) == without_scores(second) and all(
        abs(_score(one) - _score(other)) <= _SCORE_SLACK for one, other in pairs
    )


def _score(span: Json) -> float:
    return span["score"] if isinstance(span.get("score"), float) else 1.0


@dataclass(frozen=True)
class _StoredSpan:
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class _StoredSpans:
    text: str
    spans: list[_StoredSpan]


def _is_tagging(found: Any) -> bool:
    if isinstance(found, dict) and "amr" in found:
        return isinstance(found["amr"], str)
    try:
        converted(found, _StoredSpans)
    except ValueError:
        return False
    return True
