"""F1 among other text and in long records, and finding the pairs that are not translations."""

import logging
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from benchmarks.corpora import GOLD, Labelled, f1, labelled, path, prince_files, questions, read
from phraseproj_cp import Phrase, Sentence, Settings, project_stream
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.formats.tokenizers import tokenizer

FAULTS = ("30 shifted", "shifted", "shuffled", "half shuffled", "half scattered", "untranslated")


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
            Phrase(p.start + at, p.end + at, p.label)
            for at, of_sentence in zip(starts, marks)
            for p in of_sentence
        ]
        return [token for text in texts for token in text], moved

    records = []
    for k in range(0, len(corpus), size):
        sentences, gold = zip(*corpus[k : k + size])
        tokens, phrases = side([s.tokens for s in sentences], [s.phrases for s in sentences])
        translation, marks = side([s.translation for s in sentences], list(gold))
        records.append((Sentence(tokens, phrases, translation), marks))
    return records


def spoilt(sentences: list[Sentence], fault: str) -> tuple[list[Sentence], list[bool]]:
    """The corpus with one of `FAULTS`; and which pairs are now bad."""
    rng, texts = random.Random(1), [sentence.translation for sentence in sentences]
    size, start = len(texts), rng.randrange(len(texts) - 30)
    places = {
        "30 shifted": range(start, start + 30),
        "half shuffled": range(size // 2, size),
        "half scattered": rng.sample(range(size), size // 2),
    }.get(fault, range(size))
    run = [texts[k] for k in places]
    moved = rng.sample(run, len(run)) if "shuffled" in fault else [*run[1:], run[0]]
    for k, text in zip(places, [s.tokens for s in sentences] if fault == "untranslated" else moved):
        texts[k] = text
    changed = [replace(s, translation=text) for s, text in zip(sentences, texts)]
    return changed, [a.translation != b.translation for a, b in zip(sentences, changed)]


def left_out(sentences: list[Sentence]) -> list[bool]:
    return [not found.accepted for found in project_stream(sentences, Settings(min_parallel=0.5))]


def bad_pairs() -> None:
    corpora = {name: [s for s, _ in labelled(name)] for name in GOLD}
    corpora |= {"prince": read(prince_files(None))}
    corpora |= {f"xquad-{code}": [s for s, _ in questions(code)] for code in ("zh", "th")}
    corpora |= {
        f"{name}, 60": corpora[name][100:160] for name in ("xsid-zh", "opinion-ru", "prince")
    }
    print(f"| bad left out, % (good) | {' | '.join(FAULTS)} | clean |")
    for name, sentences in corpora.items():
        cells = []
        for fault in FAULTS:
            changed, bad = spoilt(sentences, fault)
            out = [*zip(left_out(changed), bad)]
            shares = (100 * out.count((True, k)) / max(bad.count(k), 1) for k in (True, False))
            cells.append("{:.1f} ({:.1f})".format(*shares))
        print(f"| {name} | {' | '.join(cells)} | {sum(left_out(sentences))} |", flush=True)
    for size in (10, 30, 40, 60, 100):
        parts = [corpus[k : k + size] for corpus in corpora.values() for k in range(0, 240, size)]
        lost = [out for part in parts for out in left_out(part)]
        print(f"clean corpora of {size}: {sum(lost)} of {len(lost)} left out", flush=True)


def long_records() -> None:
    for size in (1, 5, 10, 20, 40):
        corpus = joined(labelled("europarl-es"), size)
        print(
            f"records of {size}: {f1(corpus, project_stream(s for s, _ in corpus)):.1f}", flush=True
        )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for place, figure in among_captions(labelled("xsid-de"), captions()):
        print(f"xsid-de {place}: {figure:.1f}", flush=True)
    long_records()
    bad_pairs()
