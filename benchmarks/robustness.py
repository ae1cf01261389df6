"""F1 among other text and in long records, and finding the pairs that are not translations."""

import random
from collections.abc import Iterator
from itertools import accumulate

from benchmarks.corpora import GOLD, Labelled, f1, labelled, path, prince_files, questions, read
from phraseproj_cp import Phrase, Sentence, Settings, project_stream
from phraseproj_cp.corpus import doubts
from phraseproj_cp.reading.layout import Inputs
from phraseproj_cp.tokenizers import tokenizer


def captions() -> list[Sentence]:
    pairs = read(
        Inputs(path("multi30k/en.txt.gz"), path("multi30k/de.txt.gz")), Settings(tokenize="de")
    )
    return [Sentence(tokenizer("en")(" ".join(s.tokens)), [], s.translation) for s in pairs]


def among_captions(corpus: Labelled, others: list[Sentence]) -> Iterator[tuple[str, float]]:
    size, total = len(corpus), len(corpus) + len(others)
    for name, places, rest in (
        ("alone", range(size), []),
        ("before", range(size), others),
        ("after", range(len(others), total), others),
        ("scattered", sorted(random.Random(0).sample(range(total), size)), others),
        (
            "after twice as many",
            range(2 * len(others), total + len(others)),
            [*others, *map(reworded, others)],
        ),
    ):
        mixed = list(rest)
        for place, (sentence, _) in zip(places, corpus):
            mixed.insert(place, sentence)
        found = list(project_stream(mixed))
        yield name, f1(corpus, map(found.__getitem__, places))


def reworded(sentence: Sentence) -> Sentence:
    return Sentence(sentence.tokens[:-1], [], sentence.translation[:-1])


def joined(corpus: Labelled, size: int) -> Labelled:
    def side(texts: list, marks: list) -> tuple[list[str], list[Phrase]]:
        starts = accumulate(map(len, texts), initial=0)
        moved = [
            Phrase(p.start + at, p.end + at, p.label) for at, own in zip(starts, marks) for p in own
        ]
        return [token for text in texts for token in text], moved

    records = []
    for k in range(0, len(corpus), size):
        sentences, gold = zip(*corpus[k : k + size])
        tokens, phrases, translations, *_ = zip(*sentences)
        translation, marks = side(translations, gold)
        records.append((Sentence(*side(tokens, phrases), translation), marks))
    return records


def spoilt(
    sentences: list[Sentence], size: int, shuffled: bool
) -> tuple[list[Sentence], list[bool]]:
    """A run whose translations are shuffled or shifted by one; and which pairs are now bad."""
    rng, texts = random.Random(size), [sentence.translation for sentence in sentences]
    start = rng.randrange(len(texts) - size)
    run = texts[start : start + size]
    texts[start : start + size] = rng.sample(run, size) if shuffled else [*run[1:], run[0]]
    changed = [s._replace(translation=text) for s, text in zip(sentences, texts)]
    return changed, [a.translation != b.translation for a, b in zip(sentences, changed)]


def left_out(sentences: list[Sentence]) -> list[bool]:
    return [not found.accepted for found in project_stream(sentences, Settings(min_parallel=0.5))]


def bad_pairs() -> None:
    corpora = {name: [s for s, _ in labelled(name)] for name in GOLD}
    corpora |= {"prince": read(prince_files(None)), "xquad-zh": [s for s, _ in questions("zh")]}
    print("| corpus | bad left out % (worst) | good left out % (worst) | clean: left out, warned |")
    for name, sentences in corpora.items():
        rates = []
        for size in (size for size in (30, 100, 150, 500) if size < 0.65 * len(sentences)):
            for shuffled in (False, True):
                changed, bad = spoilt(sentences, size, shuffled)
                out = [*zip(left_out(changed), bad)]
                rates.append(
                    [100 * out.count((True, kind)) / bad.count(kind) for kind in (True, False)]
                )
        caught, lost = zip(*rates)
        clean = [k for k, out in enumerate(left_out(sentences)) if out]
        warned = bool(doubts.warning(doubts.joined([], zip(clean, clean)), 0, False))
        print(
            f"| {name} | {sum(caught) / len(rates):.1f} ({min(caught):.1f}) "
            f"| {sum(lost) / len(rates):.1f} ({max(lost):.1f}) | {len(clean)}, {warned} |",
            flush=True,
        )


def long_records() -> None:
    for size in (1, 5, 10, 20, 40):
        corpus = joined(labelled("europarl-es"), size)
        print(
            f"records of {size}: {f1(corpus, project_stream(s for s, _ in corpus)):.1f}", flush=True
        )


if __name__ == "__main__":
    for place, figure in among_captions(labelled("xsid-de"), captions()):
        print(f"xsid-de {place}: {figure:.1f}", flush=True)
    long_records()
    bad_pairs()
