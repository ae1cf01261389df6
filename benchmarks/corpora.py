"""The development corpora. docs/results.md says where from."""

import json
import os
import sys
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path

import phraseproj_cp
from phraseproj_cp import Phrase, Projection, Sentence, Settings
from phraseproj_cp.core.sentence import with_context
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.formats import characters, pharaoh
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.tokenizers import offsets, tokenizer
from phraseproj_cp.model.encoders.network import Encoder
from phraseproj_cp.model.learning.block import pair_of

DATA = Path(
    os.environ.get("PHRASEPROJ_CORPORA", Path(__file__).resolve().parents[2] / "shared" / "data")
)

GOLD = {
    "opinion-es": ("opinion-targets/en.tsv", "opinion-targets/es.gold.tsv"),
    "opinion-ru": ("opinion-targets/en.tsv", "opinion-targets/ru.gold.tsv"),
    "europarl-es": ("europarl-ner/en.conll", "europarl-ner/es.gold.conll"),
    **{f"xsid-{x}": ("xsid/en.conll", f"xsid/{x}.gold.conll") for x in ("de", "zh", "da", "tr")},
}

ALIGNERS = {
    "statistical": {},
    "vectors": {"aligner": "neural", "layer": 0},
    "encoder": {"aligner": "neural"},
}

Labelled = list[tuple[Sentence, list[Phrase]]]  # the gold is over the translation's tokens


def path(name: str) -> str:
    if not (DATA / name).exists():
        sys.exit(f"{DATA / name} is missing. docs/results.md says where the corpora come from")
    return str(DATA / name)


def read(inputs: Inputs, settings: Settings | None = None) -> list[Sentence]:
    return list(islice(phraseproj_cp.read(*inputs[:3], settings), inputs.first))


def prince_files(links: str | None) -> Inputs:
    given = [path(f"little-prince/en-zh.{links}.links")] if links else []
    return Inputs(path("little-prince/en.jamr.amr"), path("little-prince/zh.tok.txt"), given)


@cache
def labelled(name: str, *aligners: str) -> Labelled:
    annotated, gold = map(path, GOLD[name])
    links = [path(f"opinion-targets/en-{name[-2:]}.{aligner}.links") for aligner in aligners]
    marks = [list(sentence.phrases) for sentence in read(Inputs(gold, gold))]
    return list(zip(read(Inputs(annotated, gold, links)), marks))


@cache
def questions(language: str) -> Labelled:
    """XQuAD. Each answer's label is its number, and its gold is the tokens that cover it."""

    def paragraphs(code: str) -> list[dict]:
        articles = json.loads(Path(path(f"xquad/{code}.json")).read_bytes())["data"]
        return [paragraph for article in articles for paragraph in article["paragraphs"]]

    def answers(paragraph: dict) -> list[Phrase]:
        found = [
            (qa["answers"][0]["answer_start"], qa["answers"][0]["text"]) for qa in paragraph["qas"]
        ]
        return [Phrase(at, at + len(text), str(k)) for k, (at, text) in enumerate(found)]

    corpus, cut = [], tokenizer(language)
    for ours, theirs in zip(paragraphs("en"), paragraphs(language)):
        text, tokens = theirs["context"], cut(theirs["context"])
        record = characters.from_text(ours["context"], answers(ours), ReadOptions())
        sentence = Sentence(record.tokens, record.phrases, tokens)
        asides = [
            Sentence(characters.words_and_marks(a["question"]), (), cut(b["question"]))
            for a, b in zip(ours["qas"], theirs["qas"])
        ]
        gold = characters.from_text(
            text, answers(theirs), ReadOptions(for_links=True), offsets(tokens, text)
        )
        corpus.append((with_context(sentence, questions=asides), list(gold.phrases)))
    return corpus


def more_text(language: str) -> list[Sentence]:
    lines = Path(path(f"xl-wa/en-{language}.text.tsv")).read_text("utf-8").splitlines()
    return [Sentence(a.split(" "), [], b.split(" ")) for a, b, *_ in (x.split("\t") for x in lines)]


@cache
def remember_cosines() -> None:
    """For benchmarks of quality, which align the same pairs many times."""
    known, fresh = {}, Encoder.similarities

    def similarities(encoder: Encoder, sentences: list[Sentence]) -> list:
        new = [sentence for sentence in sentences if pair_of(sentence) not in known]
        known.update(zip(map(pair_of, new), fresh(encoder, new) if new else ()))
        return [known[pair_of(sentence)] for sentence in sentences]

    Encoder.similarities = similarities


def word_links(language: str) -> list[tuple[Sentence, set[tuple[int, int]]]]:
    lines = Path(path(f"xl-wa/en-{language}.gold.tsv")).read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return [(Sentence(a.split(" "), [], b.split(" ")), {*pharaoh.parse(k)}) for a, b, k in rows]


def f1(corpus: Labelled, projections: Iterable[Projection]) -> float:
    correct = total = 0
    for (sentence, gold), found in zip(corpus, projections, strict=True):
        marks = {(*span, p.label) for p, span in zip(sentence.phrases, found.spans) if span}
        marks |= {(*added.span, added.label) for added in found.added}
        marks = marks if found.accepted else set()
        correct += len(marks.intersection((*mark.place, mark.label) for mark in gold))
        total += len(marks) + len(gold)
    return 200 * correct / total
