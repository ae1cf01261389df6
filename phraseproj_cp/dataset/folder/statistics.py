"""How much of a file was left out, and how well each label's spans are placed."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.pipeline.output import report

ALL = "(all)"  # for graphs and answers, whose labels are concepts and the ids of questions


class Quality(NamedTuple):
    """Of one label, in the records that were written."""

    phrases: int = 0
    placed: int = 0
    right: float | None = 0.0
    """How many of its spans are expected to be right; None if they have no confidence."""

    def plus(self, other: "Quality") -> "Quality":
        right = (
            None
            if self.right is None or other.right is None
            else round(self.right + other.right, 4)
        )
        return Quality(self.phrases + other.phrases, self.placed + other.placed, right)

    @property
    def precision(self) -> float | None:
        return self.right / self.placed if self.right is not None and self.placed else None


def counts(tally: Counter[str], records: int) -> dict[str, int]:
    """Each translation that is left out counts under one reason."""
    left_out = tally["sentences"] - tally["written"]
    empty = min(tally["empty"], tally["not_parallel"])
    reasons = {
        "untranslatable": empty + tally["untranslatable"],
        "lacks_term": tally["lacks_term"],
        "not_parallel": tally["not_parallel"] - empty,
        "incomplete": tally["incomplete"] + tally["not_held"],
        "invalid": tally["invalid"],
        "rejected": tally["rejected"],
        "disputed": tally["disputed"],
    }
    sizes = {"records": records, "translations": tally["sentences"], "written": tally["written"]}
    return sizes | reasons | {"other": max(left_out - sum(reasons.values()), 0)}


def of_report(path: Path | None) -> dict[str, Any]:
    """The `Quality` of each label; and how many sentences people have corrected or rewritten."""
    labels: dict[str, Quality] = {}
    corrected = rewritten = agreed = 0
    for _, entry in report.read(str(path)) if path else ():
        if entry.get("written"):
            corrected += bool(entry.get("corrections") or entry.get("corrected"))
            agreed += len(entry.get("agreed", ()))
            rewritten += "rewritten" in entry
            for label, quality in _phrases(entry):
                labels[label] = labels.get(label, Quality()).plus(quality)
    return {
        "corrected": corrected,
        "edited": rewritten,
        "agreed": agreed,
        "labels": {label: labels[label]._asdict() for label in sorted(labels)},
    }


def _phrases(entry: report.ReportEntry) -> Iterator[tuple[str, Quality]]:
    added = entry.get("added", ())
    phrases = [*entry["phrases"], *added]
    spans = [*entry["spans"], *(span["span"] for span in added)]
    confidences = [*entry["confidence"], *(span["confidence"] for span in added)]
    for phrase, span, confidence in zip(phrases, spans, confidences):
        if phrase.get("layer") != ANCHORS:
            has_label = not (phrase.get("nodes") or entry.get("questions"))
            label = phrase.get("new_label", phrase["label"]) if has_label else ALL
            yield label, Quality(1, 1, confidence) if span else Quality(1, 0, 0.0)
