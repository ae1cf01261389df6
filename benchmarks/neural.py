"""The neural aligner against simalign on the same model. Needs `pip install simalign`."""

import logging
import tempfile
import time
import warnings
from dataclasses import replace
from itertools import product
from pathlib import Path

import simalign
import torch

from benchmarks.corpora import GOLD, Labelled, command, f1, labelled, path, timed
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.model.encoder import encoder
from phraseproj_cp.reading.layout import Inputs
from phraseproj_cp.settings import DEFAULT_MODEL

NEURAL = Settings(aligner="neural", device="cpu", workers=2)
MODELS = ("google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base", DEFAULT_MODEL)


def argmax_links(
    corpus: Labelled, layer: int, model: str = DEFAULT_MODEL
) -> tuple[list[list[tuple[int, int]]], float]:
    """With argmax only, simalign's fastest method. The seconds leave out loading the model."""
    aligner = simalign.SentenceAligner(model, matching_methods="a", layer=layer)
    started = time.perf_counter()
    links = [
        aligner.get_word_aligns(list(s.tokens), list(s.translation))["inter"] for s, _ in corpus
    ]
    return links, time.perf_counter() - started


def min_max_f1(corpus: Labelled, links: list[list[tuple[int, int]]]) -> float:
    spans = []
    for (sentence, _), own in zip(corpus, links):
        linked = [[j for i, j in own if p.start <= i < p.end] for p in sentence.phrases]
        spans.append([(min(js), max(js) + 1) if js else None for js in linked])
    return f1(corpus, spans)


def our_f1(corpus: Labelled, model: str = DEFAULT_MODEL) -> float:
    settings = replace(NEURAL, model=model)
    return f1(corpus, [p.spans for p in project_stream((s for s, _ in corpus), settings)])


def speed(folder: Path) -> None:
    corpus = labelled("opinion-es")
    inputs = Inputs(*map(path, GOLD["opinion-es"]))
    _, theirs = argmax_links(corpus, 8)
    ours = timed(command(inputs, "--aligner", "neural", "--device", "cpu", "-o", folder / "out"))
    print(
        f"opinion-es: whole command {len(corpus) / ours.seconds:.1f}/s in {ours.peak_mib:.0f} MiB, "
        f"simalign {len(corpus) / theirs:.1f}/s: {theirs / ours.seconds:.1f} times",
        flush=True,
    )


def slots() -> None:
    corpora = {name: labelled(name) for name in ("xsid-zh", "xsid-de")}
    cases = list(product(MODELS, corpora))
    # Ours runs last, because it sets PyTorch to one thread.
    theirs = [
        [min_max_f1(corpora[name], argmax_links(corpora[name], k, model)[0]) for k in (4, 8)]
        for model, name in cases
    ]
    for (model, name), (low, high) in zip(cases, theirs):
        ours = our_f1(corpora[name], model)
        print(f"{model}, {name}: F1 {ours:.1f}; min-max {low:.1f} at layer 4, {high:.1f} at 8")


def quantised() -> None:
    corpora = [labelled(name) for name in ("xsid-zh", "xsid-de")]
    for precision in ("float32", "int8"):
        if precision == "int8":
            model = encoder(NEURAL)._model
            torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)
        started = time.perf_counter()
        figures = ", ".join(f"{our_f1(corpus):.1f}" for corpus in corpora)
        print(f"{precision}: F1 {figures} in {time.perf_counter() - started:.0f} s", flush=True)


if __name__ == "__main__":
    logging.disable(logging.INFO)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch))
    slots()
    quantised()
