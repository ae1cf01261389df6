"""Play the corrector from the gold: F1 against the share of sentences corrected as suggested.

Each language is left out of the networks' fit, unless --shipped is given.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from matplotlib.figure import Figure

from benchmarks.corpora import GOLD, Labelled, f1, labelled, questions
from benchmarks.weights.networks import each_left_out
from phraseproj_cp import Projection, Settings, project_stream, write
from phraseproj_cp.review.reading import read_cards
from phraseproj_cp.review.suggesting import suggest

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2)
PLOT = Path(__file__).resolve().parents[2] / "docs" / "corrections.png"


class Point(NamedTuple):
    after: float
    unlearned: float
    """With the least sure sentences corrected, and nothing learned."""
    others_gain: float
    """Of the sentences that were not corrected."""


def projected(corpus: Labelled, chosen: list[int], folder: Path) -> list[Projection]:
    with (folder / "corrections").open("w") as file:
        for k in chosen:
            sentence, gold = corpus[k]
            spans = [(*mark.place, mark.label) for mark in gold]
            print(json.dumps({"id": k, "tokens": sentence.translation, "spans": spans}), file=file)
    settings = Settings(corrections=folder / "corrections" if chosen else None)
    return list(project_stream((replace(s, id=k) for k, (s, _) in enumerate(corpus)), settings))


def curve(corpus: Labelled, shares: tuple[float, ...] = SHARES) -> tuple[float, list[Point]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, points = Path(scratch), []
        first = projected(corpus, [], folder)
        sentences = [replace(sentence, id=None) for sentence, _ in corpus]
        write(folder / "out", sentences, first, Settings(output_format="jsonl"), folder / "report")
        cards = list(read_cards(str(folder / "report")))
        unsure = sorted(
            range(len(first)), key=lambda k: min([c or 0 for c in first[k].confidence], default=1)
        )
        for count in (round(share * len(corpus)) for share in shares):
            chosen = [card.number - 1 for card in suggest(cards, count)]
            second, plain = projected(corpus, chosen, folder), set(unsure[:count])
            fixed = projected(corpus, sorted(plain), folder)
            others = sorted(set(range(len(corpus))).difference(chosen))
            before, after = (
                f1([corpus[k] for k in others], [r[k] for k in others]) for r in (first, second)
            )
            unlearned = [(fixed if k in plain else first)[k] for k in range(len(corpus))]
            points.append(Point(f1(corpus, second), f1(corpus, unlearned), after - before))
    return f1(corpus, first), points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shipped", action="store_true", help="use the package's own networks")
    corpora = {name: labelled(name) for name in GOLD}
    corpora |= {f"xquad-{language}": questions(language) for language in ("es", "zh", "th")}
    figure, left = Figure(figsize=(7, 4), layout="constrained"), []
    axes = figure.add_subplot(xlabel="sentences corrected (%)", ylabel="F1 over all sentences")
    print(
        "| corpus | before | a tenth corrected | without learning | others: at a tenth | at worst |"
    )
    for language in each_left_out(shipped=parser.parse_args().shipped):
        for name in (name for name in corpora if name.endswith(language)):
            before, points = curve(corpora[name])
            after, unlearned, gain = points[SHARES.index(0.1)]
            worst = min(point.others_gain for point in points)
            print(
                f"| {name} | {before:.1f} | {after:.1f} | {unlearned:.1f} "
                f"| {gain:+.1f} | {worst:+.1f} |",
                flush=True,
            )
            style = {"xsid": "o-", "xqua": "^:"}.get(name[:4], "s--")
            axes.plot(
                [0, *(100 * s for s in SHARES)],
                [before, *(p.after for p in points)],
                style,
                label=name,
            )
            left += [(100 - before, 100 - after, 100 - unlearned)] * name.startswith("xsid")
    before, after, unlearned = map(fmean, zip(*left))
    print(
        f"xSID errors left at a tenth: {after / before:.0%}; "
        f"without learning, {unlearned / before:.0%}"
    )
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", fontsize="small")
    figure.savefig(PLOT, dpi=100)


if __name__ == "__main__":
    main()
