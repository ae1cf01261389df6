"""The card's estimated precision for each label, against the gold of xSID's four languages."""

import logging
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import GOLD, path
from phraseproj_cp import Settings, read, transfer
from phraseproj_cp.dataset.folder.statistics import Quality
from phraseproj_cp.pipeline.output import report

FEWEST_SPANS = 20


def differences(language: str) -> dict[str, float]:
    """For each label with enough spans: the estimate less the real precision, in points."""
    english, gold = map(path, GOLD[f"xsid-{language}"])
    golds = [
        {(*phrase.place, phrase.label) for phrase in sentence.phrases}
        for sentence in read(gold, gold)
    ]
    right = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        (entry,) = transfer(
            english, language, folder, Settings(workers=1), translations=gold
        ).values()
        for (_, found), marks in zip(
            report.read(str(Path(folder, entry["report"]))), golds, strict=True
        ):
            for phrase, span in zip(found["phrases"], found["spans"]):
                right[phrase["label"]] += bool(
                    found["written"] and span and (*span, phrase["label"]) in marks
                )
    qualities = {label: Quality(**fields) for label, fields in entry["labels"].items()}
    return {
        label: 100 * ((quality.precision or 0) - right[label] / quality.placed)
        for label, quality in qualities.items()
        if quality.placed >= FEWEST_SPANS
    }


if __name__ == "__main__":
    logging.getLogger("phraseproj_cp").setLevel(logging.ERROR)
    print("| language | labels | mean difference | worst difference | its label |")
    for code in ("de", "zh", "da", "tr"):
        found = differences(code)
        worst = max(found, key=lambda label: abs(found[label]))
        mean = fmean(map(abs, found.values()))
        print(f"| {code} | {len(found)} | {mean:.1f} | {found[worst]:+.1f} | {worst} |", flush=True)
