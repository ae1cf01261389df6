"""Exact-span scores of a predicted file against a gold one."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.evaluation.marks import Mark, Marked, comparable, paired, read_marked
from phraseproj_cp.settings import Settings

_ERROR_KINDS = ("missed", "spurious", "wrong_boundary", "wrong_label")


def scores(correct: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": correct / predicted if predicted else 0.0,
        "recall": correct / gold if gold else 0.0,
        "f1": 2 * correct / (predicted + gold) if correct else 0.0,
        "correct": correct,
        "predicted": predicted,
        "gold": gold,
    }


@dataclass
class Evaluation:
    unit: str
    counts: list[tuple[int, int, int]] = field(default_factory=list)
    """Correct, predicted and gold spans of each gold sentence."""
    labels: defaultdict[str, list[int]] = field(
        default_factory=lambda: defaultdict(lambda: [0] * 3)
    )
    errors: Counter[str] = field(default_factory=Counter)
    relations: list[int] = field(default_factory=lambda: [0] * 3)
    left_out: int = 0
    without_gold: int = 0

    def add(self, predicted: set[Mark], gold: set[Mark]) -> None:
        self.counts.append((len(predicted & gold), len(predicted), len(gold)))
        for column, marks in enumerate((predicted & gold, predicted, gold)):
            for mark in marks if self.unit == "span" else ():
                self.labels[f"{mark.layer}:{mark.label}" if mark.layer else mark.label][column] += 1
        # Each wrong prediction accounts for at most one gold span.
        unmatched, labelled = sorted(gold - predicted), self.unit == "span"
        for mark in sorted(predicted - gold):
            near = [
                g
                for g in unmatched
                if g[2:4] == mark[2:4]
                and (not labelled or (g.start < mark.end and mark.start < g.end))
            ]
            same = [g for g in unmatched if labelled and g._replace(label=mark.label) == mark]
            self.errors["wrong_boundary" if near else "wrong_label" if same else "spurious"] += 1
            if near or same:
                unmatched.remove((near or same)[0])
        self.errors["missed"] += len(unmatched)

    def add_relations(self, predicted: set[Any], gold: set[Any]) -> None:
        for column, found in enumerate((predicted & gold, predicted, gold)):
            self.relations[column] += len(found)

    def overall(self) -> dict[str, float]:
        return scores(*(sum(row[k] for row in self.counts) for k in range(3)))

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "unit": self.unit,
            **self.overall(),
            "labels": {label: scores(*self.labels[label]) for label in sorted(self.labels)},
            "errors": {kind: self.errors[kind] for kind in _ERROR_KINDS},
            "sentences": len(self.counts),
            "sentences_left_out": self.left_out,
            "sentences_without_gold": self.without_gold,
        } | ({"relations": scores(*self.relations)} if any(self.relations) else {})

    def as_table(self) -> str:
        rows = self.as_json()["labels"] | {
            "overall" if self.unit == "span" else f"all {self.unit}s": self.overall()
        }
        if any(self.relations):
            rows["all relations"] = scores(*self.relations)
        width = max(map(len, rows))
        lines = [f"{'':{width}}  precision  recall      F1  predicted    gold"]
        lines += [
            f"{name:{width}}  {100 * s['precision']:9.2f}  {100 * s['recall']:6.2f}  "
            f"{100 * s['f1']:6.2f}  {s['predicted']:9}  {s['gold']:6}"
            for name, s in rows.items()
        ]
        lines.append(
            "errors: " + ", ".join(f"{self.errors[k]} {k.replace('_', ' ')}" for k in _ERROR_KINDS)
        )
        if self.left_out:
            lines.append(f"{self.left_out} gold sentences were left out, and count as missed")
        if self.without_gold:
            lines.append(f"{self.without_gold} sentences have no gold, and are not scored")
        return "\n".join(lines)


def evaluate(
    predicted_path: str, gold_path: str, settings: Settings, first: int | None = None
) -> Evaluation:
    gold = list(islice(read_marked(gold_path, settings), first))
    predicted = list(read_marked(predicted_path, settings))
    if not gold:
        raise InputError("no sentence was found. Check the file and its format", gold_path, 1)
    found = paired(predicted, gold, predicted_path)
    matched = len(gold) - found.count(None)
    result = Evaluation(
        gold[0].unit, left_out=len(gold) - matched, without_gold=len(predicted) - matched
    )
    layered = len(named := _layers(predicted)) > 1 and named <= _layers(gold)  # formats rename them
    for ours, theirs in zip(found, gold):
        if ours and not comparable(ours, theirs):
            raise InputError(
                f"this sentence has {_extent(ours)}, but {gold_path}:{theirs.line} has "
                f"{_extent(theirs)}, and their texts differ. Project onto the gold file's text",
                predicted_path,
                ours.line,
            )
        by_characters = not ours or ours.text == theirs.text
        wanted = theirs.marks(by_characters, layered)
        given = ours.marks(by_characters, layered) if ours else []
        result.add(set(chain(*given)), set(chain(*wanted)))
        result.add_relations(ours.relations(given) if ours else set(), theirs.relations(wanted))
    return result


def _layers(sentences: list[Marked]) -> set[str]:
    return {phrase.layer for marked in sentences for phrase in marked.record.phrases}


def _extent(marked: Marked) -> str:
    return "a graph and " * (marked.unit == "node") + f"{len(marked.record.tokens)} tokens"
