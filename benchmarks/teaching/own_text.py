"""What each kind of training data teaches, tested on reviews that people wrote.

A seed decides the English tagger, a spaCy pipeline. The translations are M2M100's. A CRF is trained
for each language. No test sentence is in any training data.
"""

import argparse
import logging
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import path
from benchmarks.teaching.downstream import Tagged, f1, tagged, tags_of
from benchmarks.translating.junk import lines
from phraseproj_cp import Settings, annotate, transfer
from phraseproj_cp.cli.main import main as phraseproj

LANGUAGES = ("es", "ru")


def corpus(name: str) -> Tagged:
    return tagged(path(f"own-text/opinions/{name}.conll.gz"))


def key(tokens: list[str]) -> str:
    return "".join(filter(str.isalnum, "".join(tokens).lower()))


def english_tagger(folder: Path, seed: int) -> Path:
    """Trained with spaCy's own commands and defaults, for twelve epochs."""
    trained, data, config = folder / f"tagger-{seed}", folder / "en.spacy", folder / "ner.cfg"
    if not (trained / "model-last").exists():
        phraseproj(["convert", path("own-text/opinions/en.train.conll.gz"), "-o", str(data)])
        spacy = [sys.executable, "-m", "spacy"]
        subprocess.run(
            [*spacy, "init", "config", config, "-F", "-p", "ner"], check=True, capture_output=True
        )
        options = [f"--paths.train={data}", f"--paths.dev={data}", f"--system.seed={seed}"]
        options += ["--training.max_epochs=12", "--training.eval_frequency=1000"]
        subprocess.run(
            [*spacy, "train", config, "-o", trained, *options], check=True, capture_output=True
        )
    return trained / "model-last"


def training_sets(language: str, folder: Path, seed: int) -> dict[str, Tagged]:
    tested = {key(list(tokens)) for tokens, _ in corpus(f"{language}.test")}

    def unseen(
        name: str, sentences: Tagged, translations: list[str], side: list[str]
    ) -> tuple[Path, Path]:
        """Files of the sentences whose `side` in the language is no test sentence."""
        kept = [index for index, text in enumerate(side) if key([text]) not in tested]
        rows = (
            "".join(map("{}\t{}\n".format, sentences[k][0], tags_of(*sentences[k]))) + "\n"
            for k in kept
        )
        (folder / f"{name}.conll").write_text("".join(rows), "utf-8")
        (folder / f"{name}.txt").write_text("".join(translations[k] + "\n" for k in kept), "utf-8")
        return folder / f"{name}.conll", folder / f"{name}.txt"

    english, by_people = corpus("en.train"), corpus(f"{language}.train")
    forth, back = lines(f"opinions/en.train.{language}"), lines(f"opinions/{language}.train.en")
    data, settings = folder / "data", Settings(workers=1)
    annotated, translations = unseen("translated", english, forth, forth)
    transfer(annotated, language, data, settings, translations=translations)
    text, translations = unseen(
        "own", by_people, back, [" ".join(tokens) for tokens, _ in by_people]
    )
    labelled, tagger = {}, english_tagger(folder, seed)
    for agreement in (False, True):
        annotate(
            text,
            language,
            data,
            settings,
            tagger=tagger,
            translations=translations,
            agreement=agreement,
            replace_labels=True,
        )
        labelled[agreement] = tagged(data / language / "own.conll")
    translated = tagged(data / language / "translated.conll")
    peer = [
        pair for pair in corpus(f"en.train.{language}.peer") if key(list(pair[0])) not in tested
    ]
    return {
        "translated, Easy-Label-Projection's labels": peer,
        "translated, `transfer`": translated,
        "own text, `annotate`": labelled[True],
        "both": translated + labelled[True],
        "both, `--no-agreement`": translated + labelled[False],
        "own text, labelled by people": tagged(text),
    }


def main(folder: Path, seeds: int) -> None:
    scores: dict[str, list[float]] = defaultdict(list)
    tests = [corpus(f"{language}.test") for language in LANGUAGES]
    for seed in range(seeds):
        sets = [training_sets(language, folder, seed) for language in LANGUAGES]
        for name in sets[0]:
            scores[name].append(fmean(f1(data[name], test) for data, test in zip(sets, tests)))
        print(f"| training data, after {seed + 1} seeds | mean F1 | spread |")
        for name, of_seeds in scores.items():
            print(
                f"| {name} | {fmean(of_seeds):.1f} | {max(of_seeds) - min(of_seeds):.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it keeps the taggers for another run")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    logging.disable(logging.WARNING)
    main(arguments.folder, arguments.seeds)
