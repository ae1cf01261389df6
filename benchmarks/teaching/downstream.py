"""What `transfer` teaches a CRF tagger, tested on gold in the other language.

Each figure is a mean of three samples. No test sentence is in training, and the language is left
out of the networks' fit. It needs the translate extra, and Apertium with apertium-eng-spa.
"""

import argparse
import logging
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean

import numpy as np
import pycrfsuite
from scipy.optimize import linear_sum_assignment

from benchmarks.corpora import GOLD, path
from benchmarks.weights.networks import each_left_out
from phraseproj_cp import Phrase, Settings, read, transfer
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import tokenizer
from phraseproj_cp.formats.words import Words
from phraseproj_cp.translation.asking import Asker
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.passages import Passage
from phraseproj_cp.translation.prose import natural
from phraseproj_cp.translation.store import open_store
from phraseproj_cp.translation.translators import translator_for
from phraseproj_cp.translation.translators.base import Direction, Machine

SAMPLES = 3
TRANSLATORS = {
    "de": TranslationOptions(translator="google-t5/t5-small"),
    "es": TranslationOptions(translator_command="apertium -u eng-spa"),
}
WAYS = {
    "`transfer`, four translations": ({}, 4),
    "`transfer`": ({}, 1),
    "`transfer --min-coverage 1`": ({"min_coverage": 1}, 1),
    "`transfer --min-parallel 0`": ({"min_parallel": 0}, 1),
    "the paper's rule": ({"objective": "links", "on_infeasible": "skip", "min_parallel": 0}, 1),
}

Tagged = list[tuple[Sequence[str], Sequence[Phrase]]]


def tagged(name: str | Path) -> Tagged:
    return [(sentence.tokens, sentence.phrases) for sentence in read(name, name)]


def tags_of(tokens: Sequence[str], phrases: Sequence[Phrase]) -> list[str]:
    return tags.encode([(p.place, p.label) for p in phrases], len(tokens), "IOB2", set())


def features(tokens: Sequence[str]) -> list[list[str]]:
    words = ["<s>", "<s>", *(token.lower() for token in tokens), "</s>", "</s>"]
    return [
        ["bias", f"title={token.istitle()}", f"digit={any(map(str.isdigit, token))}"]
        + [f"{step}={words[k + 2 + step]}" for step in range(-2, 3)]
        + [f"start={words[k + 2][:3]}", f"end={words[k + 2][-3:]}", f"end2={words[k + 2][-2:]}"]
        for k, token in enumerate(tokens)
    ]


def f1(training: Tagged, test: Tagged) -> float:
    trainer = pycrfsuite.Trainer(
        params={"c1": 0.05, "c2": 0.1, "max_iterations": 60}, verbose=False
    )
    for tokens, phrases in training:
        trainer.append(features(tokens), tags_of(tokens, phrases))
    with tempfile.TemporaryDirectory() as scratch:
        trainer.train(model := str(Path(scratch, "crf")))
        tagger = pycrfsuite.Tagger()
        tagger.open(model)
        found = [(set(tags.decode(tagger.tag(features(t)))), set(gold)) for t, gold in test]
    return 200 * sum(len(a & b) for a, b in found) / sum(len(a) + len(b) for a, b in found)


def through_brackets(english: Tagged, language: str, folder: Path) -> Tagged:
    """EasyProject (Chen et al., 2023): each pair of brackets takes the label of the phrase whose
    own translation is most like it. A sentence that loses a bracket is left out."""

    def marked(tokens: Sequence[str], phrases: Sequence[Phrase]) -> str:
        words = list(tokens)
        for start, end in (phrase.place for phrase in phrases):
            words[start], words[end - 1] = (
                (f"[{words[start]}]",) * 2
                if end == start + 1
                else (f"[{words[start]}", f"{words[end - 1]}]")
            )
        return natural(Record(Words(words)), "en")

    texts = [
        [marked(t, slots), *(" ".join(t[p.start : p.end]) for p in slots)] for t, slots in english
    ]
    translator = translator_for(TRANSLATORS[language], Machine())
    direction = Direction("en", language)
    translator.require(direction)
    store = open_store(folder, translator, direction, probe=lambda _: None)
    asker, found = Asker(translator, direction, store), []
    asker.fill([Passage(text) for of_record in texts for text in of_record], 1)
    for (_, phrases), questions in zip(english, texts):
        known = [asker.translation(Passage(text)) for text in questions]
        whole, *alone = (made.choices[0] if made else text for made, text in zip(known, questions))
        parts = re.split(r"\[([^\[\]]*)\]", whole)
        cut = [tokenizer(language)(part) for part in parts]
        if not (known[0] and len(parts) // 2 == len(phrases) and all(cut[1::2])):
            continue
        alike = [
            SequenceMatcher(None, a.lower(), b.lower()).ratio() for a in parts[1::2] for b in alone
        ]
        _, order = linear_sum_assignment(np.reshape(alike, (len(alone), len(alone))), maximize=True)
        edges = np.cumsum([*map(len, cut)]).tolist()
        spans = [
            Phrase(edges[2 * k], edges[2 * k + 1], phrases[j].label) for k, j in enumerate(order)
        ]
        found.append(([token for part in cut for token in part], spans))
    return found


def samples(language: str) -> Iterator[tuple[Tagged, Tagged, Tagged]]:
    """The English to train on, and the test in English and in the language."""

    def key(tokens: Sequence[str]) -> str:
        return "".join(filter(str.isalnum, "".join(tokens).lower()))

    english, gold = (
        tagged(path(name)) for name in GOLD["xsid-de" if language == "de" else "opinion-es"]
    )
    pool = tagged(path("xsid/en.train.conll.gz")) if language == "de" else english
    for seed in range(SAMPLES):
        rng = random.Random(seed)
        test = range(len(gold)) if language == "de" else rng.sample(range(len(gold)), 500)
        tested = {key(english[k][0]) for k in test}
        others = [example for example in pool if key(example[0]) not in tested]
        yield (
            rng.sample(others, min(len(others), 2000)),
            [english[k] for k in test],
            [gold[k] for k in test],
        )


def figures(language: str, folder: Path) -> dict[str, list[float]]:
    found, choice = defaultdict(list), TRANSLATORS[language]
    for training, english, test in samples(language):
        rows = (
            "".join(map("{}\t{}\n".format, example[0], tags_of(*example))) + "\n"
            for example in training
        )
        (folder / "train.conll").write_text("".join(rows), "utf-8")
        for way, (chosen, count) in WAYS.items():
            if count == 1 or choice.translator:
                data = folder / str(count)  # apart, as asking for four changes the first
                transfer(
                    folder / "train.conll", language, data, Settings(workers=1, **chosen),
                    translator=choice.translator, per_sentence=count,
                    translator_command=choice.translator_command,
                )  # fmt: skip
                found[way].append(f1(tagged(data / language / "train.conll"), test))
        found["brackets"].append(f1(through_brackets(training, language, folder), test))
        found["English on English"].append(f1(training, english))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it keeps the translations for another run")
    folder = parser.parse_args().folder
    folder.mkdir(exist_ok=True)
    logging.disable(logging.WARNING)
    for language in each_left_out(TRANSLATORS):
        for way, own in figures(language, folder).items():
            print(
                f"| {language} | {way} | {fmean(own):.1f} | {min(own):.1f} | {max(own):.1f} |",
                flush=True,
            )
