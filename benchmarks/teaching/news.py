"""`annotate` with dslim/bert-base-NER on Spanish news, against the labels that people gave it.

In a new folder, the first run translates and tags, and the second shows the time of all the rest.
`--scale` times that rest on 2,900 and on 29,000 captions. It needs the neural extra, and Apertium.
"""

import argparse
import logging
import re
import time
from pathlib import Path
from typing import Any

from benchmarks.corpora import path
from benchmarks.translating.speed import captions
from phraseproj_cp import annotate, evaluate

TAGGER = "dslim/bert-base-NER"


def ways() -> dict[str, dict[str, Any]]:
    return {
        "M2M100": {"translations": path("own-text/entities/es.train.en.txt.gz")},
        "DeepL": {"translations": path("own-text/entities/es.train.en.deepl.txt.gz")},
        "Apertium": {"translator_command": "apertium -u spa-eng"},
    }


def news(folder: Path) -> None:
    gold = path("own-text/entities/es.train.conll.gz")
    print("| translator | agreement | precision | F1 | seconds |")
    for name, way in ways().items():
        for agreement in (False, True):
            started = time.perf_counter()
            (written,) = annotate(
                gold, "es", folder, tagger=TAGGER, agreement=agreement, replace_labels=True, **way
            )
            seconds, scores = time.perf_counter() - started, evaluate(folder / written, gold)
            cells = f"{100 * scores['precision']:.1f} | {100 * scores['f1']:.1f} | {seconds:.1f}"
            print(f"| {name} | {agreement} | {cells} |", flush=True)


def long_words(texts: list[str]) -> list[list[tuple[int, int, str]]]:
    """A tagger that takes no time."""
    return [[(*word.span(), "X") for word in re.finditer(r"\w{8,}", text)] for text in texts]


def scale(folder: Path) -> None:
    for count in (290, 2_900, 29_000):  # the first only loads the libraries
        for language in ("de", "en"):
            lines = captions(language)[:count]
            (folder / f"{count}.{language}").write_text("\n".join(lines), "utf-8")
        started = time.perf_counter()
        given = folder / f"{count}.en"
        annotate(
            folder / f"{count}.de", "de", folder / str(count), tagger=long_words, translations=given
        )
        print(f"| {count:,} | {time.perf_counter() - started:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it keeps the tagger's results for another run")
    parser.add_argument("--scale", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    logging.disable(logging.WARNING)
    (scale if arguments.scale else news)(arguments.folder)
