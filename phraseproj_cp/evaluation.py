"""Exact-span scores of a predicted file against a gold one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.source import Source
from phraseproj_cp.settings import Settings

Mark = tuple[int, int, str]

_ERROR_KINDS = ("missed", "spurious", "wrong_boundary", "wrong_label")


class Marked(NamedTuple):
    line: int
    annotated: Record
    marks: list[Mark]
    """Labelled spans; for AMR, each node's span under its address."""
    is_amr: bool


def read_marked(path: str, settings: Settings) -> Iterator[Marked]:
    options = Options(
        has_links=True, token_column=settings.token_column, tag_column=settings.tag_column
    )
    with Source(path) as source:
        source.require_content()
        form = recognise(source, settings.annotated_format, options)
        for line, text in form.records(source):
            try:
                annotated = form.read(text)
            except InputError as error:
                raise error.at(path, line) from None
            is_amr = form.holds == ("graphs",)
            places = annotated.characters or [p[:2] for p in annotated.phrases]
            marks = [
                (*place, name)
                for place, p in zip(places, annotated.phrases)
                for name in (p.nodes if is_amr else [p.label])
                if not (is_amr and p.label)
            ]
            annotated.rest = None
            yield Marked(line, annotated, marks, is_amr)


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
    is_amr: bool
    counts: list[tuple[int, int, int]] = field(default_factory=list)
    """Correct, predicted and gold spans of each gold sentence."""
    labels: defaultdict[str, list[int]] = field(
        default_factory=lambda: defaultdict(lambda: [0] * 3)
    )
    errors: Counter[str] = field(default_factory=Counter)
    left_out: int = 0

    def add(self, predicted: set[Mark], gold: set[Mark]) -> None:
        self.counts.append((len(predicted & gold), len(predicted), len(gold)))
        for column, marks in enumerate(() if self.is_amr else (predicted & gold, predicted, gold)):
            for _, _, label in marks:
                self.labels[label][column] += 1
        # Each wrong prediction accounts for at most one gold span.
        unmatched = sorted(gold - predicted)
        for start, end, label in sorted(predicted - gold):
            near = [
                g
                for g in unmatched
                if g[2] == label and (self.is_amr or (g[0] < end and start < g[1]))
            ]
            same = [g for g in unmatched if g[:2] == (start, end) and not self.is_amr]
            self.errors["wrong_boundary" if near else "wrong_label" if same else "spurious"] += 1
            if near or same:
                unmatched.remove((near or same)[0])
        self.errors["missed"] += len(unmatched)

    def overall(self) -> dict[str, float]:
        return scores(*(sum(row[k] for row in self.counts) for k in range(3)))

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "unit": "node" if self.is_amr else "span",
            **self.overall(),
            "labels": {label: scores(*self.labels[label]) for label in sorted(self.labels)},
            "errors": {kind: self.errors[kind] for kind in _ERROR_KINDS},
            "sentences": len(self.counts),
            "sentences_left_out": self.left_out,
        }

    def as_table(self) -> str:
        rows = self.as_json()["labels"] | {
            "all nodes" if self.is_amr else "overall": self.overall()
        }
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
        return "\n".join(lines)


def evaluate(
    predicted_path: str, gold_path: str, settings: Settings, first: int | None = None
) -> Evaluation:
    gold = list(islice(read_marked(gold_path, settings), first))
    predicted = list(read_marked(predicted_path, settings))
    if not gold:
        raise InputError("no sentence was found. Check the file and its format", gold_path, 1)
    result = Evaluation(gold[0].is_amr, left_out=len(gold) - len(predicted))
    for ours, theirs in zip(_paired(predicted, gold, predicted_path), gold):
        if ours and _extent(ours) != _extent(theirs):
            raise InputError(
                f"this sentence has {_extent(ours)}, but {gold_path}:{theirs.line} has "
                f"{_extent(theirs)}. Project onto the gold file's own tokens, in its own format",
                predicted_path,
                ours.line,
            )
        result.add(set(ours.marks if ours else ()), set(theirs.marks))
    return result


def _extent(marked: Marked) -> str:
    tokens, text = marked.annotated.tokens, marked.annotated.text
    size = f"{len(tokens)} tokens" if text is None else f"{len(text)} characters"
    return f"a graph and {size}" if marked.is_amr else size


def _paired(predicted: list[Marked], gold: list[Marked], path: str) -> Sequence[Marked | None]:
    """By position; or, where sentences were left out, by id or else by number."""
    if len(predicted) == len(gold):
        return predicted
    places = {str(number): number - 1 for number in range(1, len(gold) + 1)}
    places |= {str(g.annotated.id): k for k, g in enumerate(gold) if g.annotated.id is not None}
    paired: list[Marked | None] = [None] * len(gold)
    for marked in predicted:
        place = places.get(str(marked.annotated.id))
        if place is None or paired[place]:
            raise InputError(
                f"the file has {len(predicted):,} sentences and the gold has {len(gold):,}, and "
                "this one has no id that tells which it is. Check that the files belong together",
                path,
                marked.line,
            )
        paired[place] = marked
    return paired
