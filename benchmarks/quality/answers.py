"""Exact answers on XQuAD, from SQuAD file to SQuAD file, each language left out of the fit."""

import tempfile
from pathlib import Path

from benchmarks.corpora import ALIGNERS, path
from benchmarks.weights.networks import each_left_out
from phraseproj_cp import Settings, evaluate
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.pipeline.files import run_files


def exact(annotated: str, translation: str, **settings: object) -> float:
    gold = path(f"xquad/{translation}.json")  # as a translation, its answers are not read
    with tempfile.TemporaryDirectory() as scratch:
        out, inputs = str(Path(scratch, "out")), Inputs(path(f"xquad/{annotated}.json"), gold)
        run_files(inputs, [out], Settings(tokenize=translation, workers=1, **settings))
        return 100 * evaluate(out, gold)["recall"]


if __name__ == "__main__":
    print(f"| language | {' | '.join(ALIGNERS)} | into English, statistical |")
    for language in each_left_out(("es", "zh", "th")):
        row = [exact("en", language, **chosen) for chosen in ALIGNERS.values()]
        cells = " | ".join(f"{figure:.1f}" for figure in (*row, exact(language, "en")))
        print(f"| {language} | {cells} |", flush=True)
