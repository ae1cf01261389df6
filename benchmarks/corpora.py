"""The development corpora, and running the command on them. docs/results.md says where from."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from phraseproj_cp import Sentence, Settings
from phraseproj_cp.reading.layout import Inputs, open_corpus
from phraseproj_cp.evaluation import Mark, read_marked

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

GOLD = {
    "opinion-es": ("opinion-targets/en.tsv", "opinion-targets/es.gold.tsv"),
    "opinion-ru": ("opinion-targets/en.tsv", "opinion-targets/ru.gold.tsv"),
    "europarl-es": ("europarl-ner/en.conll", "europarl-ner/es.gold.conll"),
    "xsid-de": ("xsid/en.conll", "xsid/de.gold.conll"),
    "xsid-zh": ("xsid/en.conll", "xsid/zh.gold.conll"),
}

Labelled = list[tuple[Sentence, list[Mark]]]


def path(name: str) -> str:
    if not (DATA / name).exists():
        sys.exit(f"{DATA / name} is missing. docs/results.md says where the corpora come from")
    return str(DATA / name)


def read(inputs: Inputs) -> list[Sentence]:
    with ExitStack() as stack:
        layout, chunks = open_corpus(inputs, Settings(), stack)
        return [sentence for chunk in chunks for sentence in layout.sentences(chunk)]


def prince_files(links: str) -> Inputs:
    names = ("en.jamr.amr", "zh.tok.txt", f"en-zh.{links}.links")
    annotated, translation, given = (path(f"little-prince/{name}") for name in names)
    return Inputs(annotated, translation, [given])


def labelled(name: str, *aligners: str) -> Labelled:
    annotated, gold = map(path, GOLD[name])
    links = [path(f"opinion-targets/en-{name[-2:]}.{aligner}.links") for aligner in aligners]
    marks = [marked.marks for marked in read_marked(gold, Settings())]
    return list(zip(read(Inputs(annotated, gold, links)), marks))


def f1(corpus: Labelled, spans: list[list[tuple[int, int] | None]]) -> float:
    correct = total = 0
    for (sentence, gold), found in zip(corpus, spans, strict=True):
        marks = {(*span, p.label) for p, span in zip(sentence.phrases, found) if span}
        correct += len(marks.intersection(gold))
        total += len(marks) + len(gold)
    return 200 * correct / total


class Cost(NamedTuple):
    seconds: float
    peak_mib: float
    """Of the largest single process."""
    summary: str


def command(inputs: Inputs, *flags: object) -> list[str]:
    words = [sys.executable, "-m", "phraseproj_cp", "project", inputs.annotated]
    words += [inputs.translation] if inputs.translation else []
    return [*words, *(f"--links={links}" for links in inputs.links), *map(str, flags)]


def timed(words: list[str], one_core: bool = False) -> Cost:
    """Run a whole command, start-up included. Linux only."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    # A child's peak starts from its parent's size, so a small process stands between them.
    meter = "import os,sys; p=os.spawnvp(1,sys.argv[1],sys.argv[1:]); _,s,u=os.wait4(p,0); print(u.ru_maxrss); sys.exit(bool(s))"  # noqa: E501
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-ISc", meter, *pin, *words], capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(seconds, int(done.stdout.split()[-1]) / 1024, done.stderr)
