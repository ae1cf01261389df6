"""In a worker: a projected chunk becomes the bytes of the outputs, and its counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus import causes
from phraseproj_cp.corpus.pairs import Item
from phraseproj_cp.formats import pharaoh
from phraseproj_cp.pipeline.output.files import OutputFiles, Texts
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.project import Projected
from phraseproj_cp.pipeline.projection import tally
from phraseproj_cp.pipeline.projection.explanation import explain, placements
from phraseproj_cp.pipeline.projection.outcome import Outcome


@dataclass
class Result:
    """What one chunk adds to a run."""

    contents: list[bytes] = field(default_factory=list)
    """For each output file."""
    tally: Counter[str] = field(default_factory=Counter)
    warnings: dict[str, str] = field(default_factory=dict)
    """By kind. A run shows the first of each kind."""
    notes: set[str] = field(default_factory=set)
    doubted: causes.Streaks = field(default_factory=dict)
    share_read: float | None = None

    @classmethod
    def begun(cls, projected: Projected) -> "Result":
        """With what is known before anything is projected."""
        chunk, skipped, _ = projected
        result = cls(share_read=chunk.share_read)
        result.tally.update(sentences=len(chunk.rows), invalid=len(skipped))
        if skipped:
            first_error = skipped[min(skipped)].error
            result.warnings["invalid"] = f"the first bad record skipped: {first_error}"
        return result


def of_links(files: OutputFiles, projected: Projected) -> Result:
    """What `align` writes: each sentence's links, and perhaps its tokens."""
    result, rows = Result.begun(projected), list[Texts]()
    for stretch in projected.stretches:
        for item, links in stretch.links():
            tokens = [_both_sides(item.sentence)] if len(files.paths) > 1 else []
            rows.append([pharaoh.render(links), *tokens])
            result.tally["links"] += len(links)
    for number in projected.skipped:
        rows.insert(number - projected.chunk.first, ["\n"] * len(files.paths))
    result.contents = files.contents(rows)
    return result


def _both_sides(sentence: Sentence) -> str:
    sides = sentence.tokens, sentence.translation
    words = (" ".join("_".join(token.split()) or "_" for token in side) for side in sides)
    return f"{' ||| '.join(words)}\n"


def of_annotation(writing: Writing, projected: Projected) -> Result:
    """The annotated translations, and perhaps the report."""
    result, rows = Result.begun(projected), list[Texts]()
    sentences: dict[int, Sentence] = {}
    doubted: dict[int, str] = {}
    for stretch in projected.stretches:
        for items, outcome in stretch.outcomes():
            rows += _rows(writing, items, outcome, result)
            sentences |= {item.number: item.sentence for item in items}
            doubted |= _doubts(items, outcome)
    first = projected.chunk.first
    for number, (name, error) in projected.skipped.items():
        rows.insert(number - first, writing.invalid(name, number, error))
    result.contents = writing.contents(rows, is_first=first == 1)
    result.tally.update(doubted.values())
    result.doubted = causes.streaks_of(doubted, sentences)
    return result


def _rows(writing: Writing, items: Sequence[Item], outcome: Outcome, result: Result) -> list[Texts]:
    """What each output gets for each sentence of a batch. This adds to the result's counts."""
    counts, all_placed = result.tally, list(placements(outcome))
    can_be_held = np.array(list(map(writing.can_hold, items, all_placed)))
    counts["not_held"] += int((outcome.accepted & ~can_be_held).sum())
    outcome.accepted &= can_be_held
    projections = explain(outcome) if writing.needs_projections else repeat(None)
    rows = [
        writing.texts(item, placed, projection, counts, result.notes)
        for item, placed, projection in zip(items, all_placed, projections)
    ]
    annotations = [item.record.annotation for item in items]
    counts["agreed"] += sum(len(annotation.agreed) for annotation in annotations)
    counts["graph_nodes"] += sum(annotation.node_count for annotation in annotations)
    counts.update(tally.count(outcome))
    if writing.is_own_text:  # where the placing of spans says little of their precision
        del counts["right_per_myriad"]
    return rows


def _doubts(items: Sequence[Item], outcome: Outcome) -> dict[int, str]:
    """What is wrong with each pair that seems not to be a translation, by its number."""
    doubts = {}
    for index in np.flatnonzero(
        (outcome.translation_probability < 0.5) & ~outcome.is_withheld
    ).tolist():
        item = items[index]
        if outcome.untranslated[index]:
            doubts[item.number] = "untranslated"
        else:
            doubts[item.number] = "unrelated" if any(item.sentence.translation) else "empty"
    return doubts
