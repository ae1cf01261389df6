"""F1, alignment error rate and calibration, each with networks fitted without its language."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain

import numpy as np

from benchmarks.corpora import ALIGNERS, GOLD, f1, labelled, questions, word_links
from benchmarks.weights.networks import each_left_out
from phraseproj_cp import Projector, Settings, project_stream
from phraseproj_cp.core.sentence import Link
from phraseproj_cp.pipeline.project import Projected

Judged = list[tuple[float, bool]]  # each span's confidence, and whether it is right


def error_rate(language: str, aligner: str, **more: str) -> float:
    """XL-WA has only sure links, so this is 100 less their F1."""
    sentences, gold = zip(*word_links(language))
    projector = Projector.fit(sentences, Settings(**ALIGNERS[aligner] | more))

    def links_of(projected: Projected) -> list[list[Link]]:
        return [links for stretch in projected.stretches for _, links in stretch.links()]

    with ExitStack() as stack:
        found = [*chain.from_iterable(projector._pipeline(sentences, stack).project(links_of))]
    right = sum(len(wanted.intersection(predicted)) for predicted, wanted in zip(found, gold))
    return 100 - 200 * right / sum(map(len, [*found, *gold]))


def figures(language: str, aligner: str, judged: Judged) -> Iterator[tuple[str, float]]:
    corpora = {name: labelled(name) for name in GOLD if name.endswith(language)}
    corpora |= {f"xquad-{language}": questions(language)} if language in ("es", "zh", "th") else {}
    for name, corpus in corpora.items():
        found = list(
            project_stream((sentence for sentence, _ in corpus), Settings(**ALIGNERS[aligner]))
        )
        judged += [
            (sure, (*span, phrase.label) in {(*mark.place, mark.label) for mark in gold})
            for (sentence, gold), projection in zip(corpus, found)
            for phrase, span, sure in zip(sentence.phrases, projection.spans, projection.confidence)
            if span
        ]
        yield name, f1(corpus, found)
    if language in ("es", "hu", "ru"):
        yield f"xl-wa-{language}", error_rate(language, aligner)


def fifths(judged: Judged) -> str:
    parts = np.array_split(np.array(sorted(judged, key=lambda span: span[0])), 5)
    return "  ".join("{:.1f}/{:.1f}".format(*100 * part.mean(axis=0)) for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shipped", action="store_true", help="use the package's own networks")
    judged: dict[str, Judged] = {aligner: [] for aligner in ALIGNERS}
    print(f"| corpus | {' | '.join(ALIGNERS)} |")
    for language in each_left_out(shipped=parser.parse_args().shipped):
        found = [dict(figures(language, name, judged[name])) for name in ALIGNERS]
        for name in found[0]:
            print(
                f"| {name} | {' | '.join(f'{scores[name]:.1f}' for scores in found)} |", flush=True
            )
        if language in ("es", "hu", "ru"):
            grown = error_rate(language, "statistical", symmetrize="grow-diag-final-and")
            print(f"| xl-wa-{language}, without the link network | {grown:.1f} |")
    for aligner in ALIGNERS:
        print(f"{aligner}, confidence/precision by fifths: {fifths(judged[aligner])}")


if __name__ == "__main__":
    main()
