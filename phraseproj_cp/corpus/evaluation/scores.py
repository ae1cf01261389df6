"""Exact-span scores of a predicted file against a gold one."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.corpus.evaluation.intervals import Counts, f1_interval
from phraseproj_cp.corpus.evaluation.marks import (
    Mark,
    Marked,
    comparable,
    paired,
    read_marked,
    require_unbiased,
)
from phraseproj_cp.settings.groups import ReadingSettings

SCORE_HEADS = ("precision", "recall", "F1", "95% interval")

_ERROR_KINDS = ("missed", "spurious", "wrong_boundary", "wrong_label")


def scores(correct: int = 0, predicted: int = 0, gold: int = 0) -> dict[str, float]:
    return {
        "precision": correct / predicted if predicted else 0.0,
        "recall": correct / gold if gold else 0.0,
        "f1": 2 * correct / (predicted + gold) if correct else 0.0,
        "correct": correct,
        "predicted": predicted,
        "gold": gold,
    }


def total_scores(counts: Counts) -> dict[str, float]:
    return scores(*map(sum, zip(*counts)))


@dataclass
class Evaluation:
    unit: str
    counts: list[tuple[int, int, int]] = field(default_factory=list)
    """Correct, predicted and gold spans of each gold sentence."""
    labels: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    errors: Counter[str] = field(default_factory=Counter)
    relations: Counter[str] = field(default_factory=Counter)
    left_out: int = 0
    without_gold: int = 0

    def add(self, predicted: set[Mark], gold: set[Mark]) -> None:
        """Score one sentence's spans."""
        correct = predicted & gold
        self.counts.append((len(correct), len(predicted), len(gold)))
        if self.unit == "span":
            for kind, marks in (("correct", correct), ("predicted", predicted), ("gold", gold)):
                for mark in marks:
                    self.labels[f"{mark.layer}:{mark.label}" if mark.layer else mark.label][
                        kind
                    ] += 1
        unmatched = sorted(gold - predicted)
        for mark in sorted(predicted - gold):
            kind, explained = self._error_of(mark, unmatched)
            self.errors[kind] += 1
            if explained:  # each wrong prediction accounts for at most one gold span
                unmatched.remove(explained)
        self.errors["missed"] += len(unmatched)

    def _error_of(self, mark: Mark, unmatched: list[Mark]) -> tuple[str, Mark | None]:
        """What kind of error a wrong prediction is, and the gold span that it should have been."""
        for gold in unmatched:
            # A node or an answer has a label of its own, so it may be wrong by any distance.
            is_near = self.unit != "span" or (gold.start < mark.end and mark.start < gold.end)
            if is_near and (gold.label, gold.layer) == (mark.label, mark.layer):
                return "wrong_boundary", gold
        for gold in unmatched:
            if self.unit == "span" and gold._replace(label=mark.label) == mark:
                return "wrong_label", gold
        return "spurious", None

    def add_relations(self, predicted: set[Any], gold: set[Any]) -> None:
        self.relations.update(
            correct=len(predicted & gold), predicted=len(predicted), gold=len(gold)
        )

    def overall(self) -> dict[str, float]:
        return total_scores(self.counts)

    def cells(self) -> list[str]:
        """Under `SCORE_HEADS`."""
        overall, (low, high) = self.overall(), f1_interval(self.counts)
        figures = [f"{100 * overall[name]:.1f}" for name in ("precision", "recall", "f1")]
        return [*figures, f"{100 * low:.1f} to {100 * high:.1f}"]

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "unit": self.unit,
            **self.overall(),
            "f1_interval": f1_interval(self.counts),
            "labels": {label: scores(**self.labels[label]) for label in sorted(self.labels)},
            "errors": {kind: self.errors[kind] for kind in _ERROR_KINDS},
            "sentences": len(self.counts),
            "sentences_left_out": self.left_out,
            "sentences_without_gold": self.without_gold,
        } | ({"relations": scores(**self.relations)} if self.relations.total() else {})

    def as_table(self) -> str:
        rows = self.as_json()["labels"] | {
            "overall" if self.unit == "span" else f"all {self.unit}s": self.overall()
        }
        if self.relations.total():
            rows["all relations"] = scores(**self.relations)
        width = max(map(len, rows))
        lines = [f"{'':{width}}  precision  recall      F1  predicted    gold"]
        lines += [
            f"{name:{width}}  {100 * s['precision']:9.2f}  {100 * s['recall']:6.2f}  "
            f"{100 * s['f1']:6.2f}  {s['predicted']:9}  {s['gold']:6}"
            for name, s in rows.items()
        ]
        lines.append(f"the 95% interval of F1: {self.cells()[-1]}")
        lines.append(
            "errors: " + ", ".join(f"{self.errors[k]} {k.replace('_', ' ')}" for k in _ERROR_KINDS)
        )
        if self.left_out:
            lines.append(f"{self.left_out} gold sentences were left out, and count as missed")
        if self.without_gold:
            lines.append(f"{self.without_gold} sentences have no gold, and are not scored")
        return "\n".join(lines)


def evaluate(
    predicted_path: str, gold_path: str, settings: ReadingSettings, first: int | None = None
) -> Evaluation:
    gold = list(islice(read_marked(gold_path, settings), first))
    predicted = list(read_marked(predicted_path, settings))
    if all(checked.record.left_out for checked in gold):
        raise InputError(
            "no labelled sentence was found. Check the file and its format", gold_path, 1
        )
    for checked in gold:
        require_unbiased(checked.record, gold_path, checked.line)
    partners = paired(predicted, gold, predicted_path)
    matched = len(gold) - partners.count(None)
    result = Evaluation(
        gold[0].unit, left_out=len(gold) - matched, without_gold=len(predicted) - matched
    )
    layers = _layers(predicted)
    layered = len(layers) > 1 and layers <= _layers(gold)  # formats rename them
    for sentence, gold_sentence in zip(partners, gold):
        if gold_sentence.record.left_out:  # so that nobody has said what is right
            result.without_gold += sentence is not None
            result.left_out -= sentence is None
            continue
        if sentence and not comparable(sentence, gold_sentence):
            raise InputError(
                f"this sentence has {_extent(sentence)}, but {gold_path}:{gold_sentence.line} has "
                f"{_extent(gold_sentence)}, and their texts differ. "
                "Project onto the gold file's text",
                predicted_path,
                sentence.line,
            )
        by_characters = not sentence or sentence.text == gold_sentence.text
        wanted = gold_sentence.marks(by_characters, layered)
        given = sentence.marks(by_characters, layered) if sentence else []
        result.add(set(chain(*given)), set(chain(*wanted)))
        result.add_relations(
            sentence.relations(given) if sentence else set(), gold_sentence.relations(wanted)
        )
    return result


def _layers(sentences: list[Marked]) -> set[str]:
    return {phrase.layer for marked in sentences for phrase in marked.record.phrases}


def _extent(marked: Marked) -> str:
    tokens = f"{len(marked.record.tokens)} tokens"
    return f"a graph and {tokens}" if marked.unit == "node" else tokens
