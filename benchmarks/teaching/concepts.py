"""Concept F1: what the output teaches a stand-in for JAMR's first stage, on The Little Prince."""

import argparse
from collections.abc import Iterator, Sequence

from benchmarks.corpora import ALIGNERS, prince_files, read, remember_cosines
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.core.sentence import COREFERENCE, Sentence
from phraseproj_cp.corpus.evaluation.scores import total_scores
from phraseproj_cp.experiments.concepts import Example, counts

TRAINING = slice(145, 1419)
FOLDS = 5

SYSTEMS = {
    "the paper's rule": ("gdfa", {"objective": "links", "on_infeasible": "skip"}),
    "links, drop": ("gdfa", {"objective": "links", "on_infeasible": "drop"}),
    "defaults, gdfa links": ("gdfa", {}),
    "defaults": (None, {}),
    "word vectors": (None, ALIGNERS["vectors"]),
    "encoder": (None, ALIGNERS["encoder"]),
}


def examples(sentences: Sequence[Sentence], settings: Settings) -> Iterator[Example]:
    """Those that are written. The aligner learns from these sentences and no others."""
    for sentence, found in zip(sentences, project_stream(sentences, settings)):
        placed = zip(sentence.phrases, found.spans)
        aligned = [(span, p.nodes) for p, span in placed if span and p.label != COREFERENCE]
        aligned += [(tuple(added.span), added.nodes) for added in found.added]
        if found.accepted:
            yield Example.of(sentence.translation, sentence.context.graph.concepts, aligned)


def bare(sentence: Sentence) -> Example:
    return Example.of(sentence.translation, sentence.context.graph.concepts)


def held_out(corpus: list[Sentence], part: slice) -> tuple[list[Sentence], list[Sentence]]:
    return corpus[part], corpus[: part.start] + corpus[part.stop :]


def concept_f1(splits: list[tuple[list[Sentence], list[Sentence]]], settings: Settings) -> float:
    """Each training part is projected alone, so that nothing learns from its test part."""
    rows = [
        row
        for training, test in splits
        for row in counts(examples(training, settings), [*map(bare, test)])
    ]
    return 100 * total_scores(rows)["f1"]


def figures(corpus: list[Sentence], settings: Settings) -> tuple[float, float]:
    """By cross-validation over the training part, which is for tuning; and on the test part."""
    training, test = held_out(corpus, TRAINING)
    size = -(-len(training) // FOLDS)
    folds = [held_out(training, slice(k * size, (k + 1) * size))[::-1] for k in range(FOLDS)]
    return concept_f1(folds, settings), concept_f1([(training, test)], settings)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    remember_cosines()
    print("| training data | cross-validated | test |")
    for name, (links, chosen) in SYSTEMS.items():
        found = figures(read(prince_files(links)), Settings(**chosen))
        print("| {} | {:.1f} | {:.1f} |".format(name, *found), flush=True)
