"""Concept F1: what the output teaches a stand-in for JAMR's first stage, on The Little Prince."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.corpora import ALIGNERS, prince_files, read, remember_cosines
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.core.sentence import COREFERENCE, Sentence

TRAINING = slice(145, 1419)
LONGEST, LEAST = 4, 0.2
FOLDS = 5

SYSTEMS = {
    "the paper's rule": ("gdfa", {"objective": "links", "on_infeasible": "skip"}),
    "links, drop": ("gdfa", {"objective": "links", "on_infeasible": "drop"}),
    "defaults, gdfa links": ("gdfa", {}),
    "defaults": (None, {}),
    "word vectors": (None, ALIGNERS["vectors"]),
    "encoder": (None, ALIGNERS["encoder"]),
}


class Example(NamedTuple):
    tokens: tuple[str, ...]
    items: dict[tuple[int, int], list[str]] | None
    """The concepts of each span, if the sentence is written."""
    concepts: Counter[str]


def examples(sentences: Sequence[Sentence], settings: Settings) -> Iterator[Example]:
    """The aligner learns from these sentences and no others."""
    for sentence, found in zip(sentences, project_stream(sentences, settings)):
        concepts, items = sentence.context.graph.concepts, defaultdict(list)
        spans = [
            (s, p.nodes) for p, s in zip(sentence.phrases, found.spans) if p.label != COREFERENCE
        ]
        for span, nodes in [*spans, *((added.span, added.nodes) for added in found.added)]:
            if span:
                items[span] += map(concepts.get, nodes)
        yield bare(sentence)._replace(items=items if found.accepted else None)


def bare(sentence: Sentence) -> Example:
    tokens = tuple(token.lower() for token in sentence.translation)
    return Example(tokens, None, Counter(sentence.context.graph.concepts.values()))


def counts(training: Sequence[Example], test: Sequence[Example]) -> tuple[int, int]:
    """Right concepts; and predicted and gold ones together."""
    seen, said = Counter(), defaultdict(Counter)
    for tokens, items, _ in (example for example in training if example.items is not None):
        seen.update(tokens[a:b] for a in range(len(tokens)) for b in ends(a, tokens))
        for (a, b), concepts in items.items():
            said[tokens[a:b]][tuple(sorted(concepts))] += 1
    best = {run: own.most_common(1)[0] for run, own in said.items()}
    right = total = 0
    for tokens, _, gold in test:
        found, at = Counter(), 0
        while at < len(tokens):
            known = [tokens[at:b] for b in ends(at, tokens) if tokens[at:b] in best]
            rate, run = max(((best[r][1] / (seen[r] + 0.5), r) for r in known), default=(0, ()))
            found.update(best[run][0] if rate >= LEAST else ())
            at += len(run) if rate >= LEAST else 1
        right, total = right + (found & gold).total(), total + found.total() + gold.total()
    return right, total


def ends(start: int, tokens: Sequence[str]) -> range:
    return range(start + 1, min(start + LONGEST, len(tokens)) + 1)


def held_out(corpus: list[Sentence], part: slice) -> tuple[list[Sentence], list[Sentence]]:
    return corpus[part], corpus[: part.start] + corpus[part.stop :]


def concept_f1(splits: list[tuple[list[Sentence], list[Sentence]]], settings: Settings) -> float:
    """Each training part is projected alone, so that nothing learns from its test part."""
    found = (counts([*examples(own, settings)], [*map(bare, test)]) for own, test in splits)
    right, total = map(sum, zip(*found))
    return 200 * right / total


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
