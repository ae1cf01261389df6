"""Exact answers on XQuAD, from SQuAD file to SQuAD file, each language left out of the fit."""

import tempfile
from pathlib import Path

from benchmarks import quality
from benchmarks.corpora import path
from phraseproj_cp import Settings, evaluate
from phraseproj_cp.corpus.pipeline import run_files
from phraseproj_cp.reading.layout import Inputs

if __name__ == "__main__":
    print("| language | aligner | exact % | with a span | nested | optimal |")
    for language in quality.each_left_out(False, ("es", "zh", "th")):
        gold = path(f"xquad/{language}.json")  # as a translation, its answers are not read
        for aligner in quality.ALIGNERS:
            with tempfile.TemporaryDirectory() as scratch:
                out, settings = (
                    str(Path(scratch, "out")),
                    Settings(tokenize=language, aligner=aligner),
                )
                tally = run_files(Inputs(path("xquad/en.json"), gold), [out], settings).tally
                exact = 100 * evaluate(out, gold)["recall"]
            counts = " | ".join(str(tally[name]) for name in ("projected", "nested", "optimal"))
            print(f"| {language} | {aligner} | {exact:.1f} | {counts} |", flush=True)
