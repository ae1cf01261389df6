"""Correct `annotate`'s suggested queue from the gold: what it finds, and what the others gain.

It also draws random samples, to see how often their interval holds the whole set's F1. The taggers
are those of `teaching.news` and `teaching.own_text`. It needs the neural and the spacy extra.
"""

import argparse
import json
import logging
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import path
from benchmarks.teaching.downstream import tagged
from benchmarks.teaching.news import TAGGER
from benchmarks.teaching.own_text import english_tagger
from phraseproj_cp import Settings, annotate
from phraseproj_cp.corpus.evaluation.intervals import Counts, f1_interval
from phraseproj_cp.corpus.evaluation.scores import evaluate, total_scores
from phraseproj_cp.review.reading import read_cards
from phraseproj_cp.review.suggesting import suggest

QUEUE, SAMPLE, SAMPLES = 100, 150, 200


def f1(counts: Counts) -> float:
    return total_scores(counts)["f1"]


def cells(folder: Path, stem: str, language: str, tagger: str | Path) -> Iterator[str]:
    gold, english = path(f"{stem}.train.conll.gz"), path(f"{stem}.train.en.txt.gz")

    def counts_with(corrections: Path | None) -> tuple[Counts, str]:
        settings = Settings(corrections=corrections, comments=True, workers=1)
        options = {"translations": english, "replace_labels": True, "no_corrections": True}
        ((written, entry),) = annotate(
            gold, language, folder, settings, tagger=tagger, **options
        ).items()
        return evaluate(str(folder / written), gold, Settings()).counts, entry["report"]

    before, report = counts_with(None)
    queue = [card.number - 1 for card in suggest(list(read_cards(str(folder / report))), QUEUE)]
    sentences, corrections = tagged(gold), folder / "queue.jsonl"
    with corrections.open("w", encoding="utf-8") as file:
        for index in queue:
            tokens, phrases = sentences[index]
            spans = [(*phrase.place, phrase.label) for phrase in phrases]
            print(json.dumps({"id": index + 1, "tokens": tokens, "spans": spans}), file=file)
    after, _ = counts_with(corrections)
    others = sorted(set(range(len(before))).difference(queue))
    yield str(sum(before[index][1] == 0 for index in queue))
    yield str(sum(before[index][2] - before[index][0] for index in queue))
    for counts in (before, after):
        yield f"{100 * f1([counts[index] for index in others]):.1f}"
    for counts in (before, after):
        yield f"{100 * f1(counts):.1f}"
    rng = random.Random(0)
    intervals = [f1_interval(rng.sample(before, SAMPLE)) for _ in range(SAMPLES)]
    yield str(sum(low <= f1(before) <= high for low, high in intervals))


def main(folder: Path) -> None:
    opinions = english_tagger(folder, seed=0)
    print(
        "| text | queued with no span | queued gold spans that were not found | others, before "
        f"| others, after | all, before | all, after | intervals that hold, of {SAMPLES} |"
    )
    for kind, language, tagger in (
        ("opinions", "es", opinions),
        ("opinions", "ru", opinions),
        ("entities", "es", TAGGER),
    ):
        found = cells(folder / kind, f"own-text/{kind}/{language}", language, tagger)
        print(f"| {kind}, {language} | {' | '.join(found)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it keeps the taggers' work for another run")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    logging.disable(logging.WARNING)
    main(arguments.folder)
