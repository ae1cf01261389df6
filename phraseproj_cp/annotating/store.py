"""What a tagger has found, a line for each text, so that nothing is tagged twice."""

from collections.abc import Iterable
from pathlib import Path

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.programs import folder_name
from phraseproj_cp.formats.files.ledger import Ledger, check_of
from phraseproj_cp.output.progress import Progress
from phraseproj_cp.taggers.base import Annotation, Tagger

KIND, FORMAT = "phraseproj-annotations", 1


class TagStore:
    """The file of one tagger, for the translations out of one language."""

    def __init__(self, folder: Path, tagger: Tagger, language: str) -> None:
        self._tagger = tagger
        name = folder_name(tagger.name, tagger.identity)
        self._ledger = Ledger(folder / "tagged" / name / f"{language}.jsonl")
        self._annotations: dict[str, Annotation] = {}
        self._has_heading = False
        for line, record in self._ledger.records():
            if record.get("kind") == KIND and record.get("format") == FORMAT:
                self._has_heading = True
            elif isinstance(record.get("text"), str) and _is_annotation(record.get("found")):
                self._annotations[record["text"]] = record["found"]
            else:
                message = f"this is no line of a tagger's store of format {FORMAT}. Remove it"
                raise InputError(message, str(self._ledger.path), line)

    @property
    def has_scores(self) -> bool:
        """Whether the tagger says how sure it is."""
        return any(
            "score" in span for own in self._annotations.values() for span in own.get("spans", ())
        )

    def annotations(self, texts: Iterable[str]) -> dict[str, Annotation]:
        """The annotation of each text. Those that the store lacks are tagged now."""
        wanted, size = [*dict.fromkeys(texts)], self._tagger.batch_size
        missing = [text for text in wanted if text not in self._annotations]
        with Progress("texts tagged", 0, len(missing)) as progress:
            for start in range(0, len(missing), size):
                batch = missing[start : start + size]
                self._add(dict(zip(batch, self._tagger.tag(batch), strict=True)))
                progress.add(len(batch))
        return {text: self._annotations[text] for text in wanted}

    def _add(self, annotations: dict[str, Annotation]) -> None:
        heading = {"kind": KIND, "format": FORMAT, "tagger": self._tagger.name}
        records = [
            {"text": text, "found": found, "check": check_of(found)}
            for text, found in annotations.items()
        ]
        self._ledger.append(records if self._has_heading else [heading, *records])
        self._has_heading = True
        self._annotations |= annotations


def _is_annotation(found: object) -> bool:
    if not isinstance(found, dict):
        return False
    if "amr" in found:
        return isinstance(found["amr"], str)
    types = {"start": int, "end": int, "label": str}
    spans = found.get("spans")
    return (
        isinstance(found.get("text"), str)
        and isinstance(spans, list)
        and all(
            isinstance(own, dict) and isinstance(own.get(key), kind)
            for own in spans
            for key, kind in types.items()
        )
    )
