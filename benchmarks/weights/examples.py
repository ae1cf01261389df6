"""What the networks are fitted to: the signals of right spans and links, and of their rivals."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import ALIGNERS, Labelled, more_text, word_links
from benchmarks.weights.conditions import Condition
from phraseproj_cp import Sentence, Settings
from phraseproj_cp.core.batch import Batch, link_keys
from phraseproj_cp.core.kernels import network
from phraseproj_cp.core.kernels.arrays import among
from phraseproj_cp.core.sentence import Correction, with_context
from phraseproj_cp.model.align import linking
from phraseproj_cp.model.learning import from_corrections as fitting
from phraseproj_cp.model.learning.block import Block, pair_of
from phraseproj_cp.model.learning.corpus import Learner
from phraseproj_cp.model.spans.model import SpanModel
from phraseproj_cp.model.spans.signal_types import OF_PHRASE, OF_SPAN, OF_TOKEN, ROLES

SPAN_SIGNALS = [*OF_SPAN.names, *OF_TOKEN.names * len(ROLES), *OF_PHRASE.names]
LINK_SIGNALS = [*linking.OF_CELL.names]
BOUNDARY_SIGNALS = ("opens", "closes", "label_opens", "label_closes")

RIVALS = 20  # of each right span: the likeliest, and some drawn at random


class Examples(NamedTuple):
    language: str
    weight: float
    signals: np.ndarray
    answers: np.ndarray
    """For spans, the first of each phrase's is right, and these say which exist."""
    aligner: str = "statistical"


def read_by(sentences: list[Sentence], aligner: str) -> tuple[SpanModel, list]:
    block = Block()
    block.offer(sentences)
    learner = Learner(Settings(recover=False, **ALIGNERS[aligner]))
    fitted, first_block = learner.from_first_block(block, (), ())
    cosines = [first_block.cosines.get(pair_of(sentence)) for sentence in sentences]
    return SpanModel(fitted.model), cosines


def phrase_examples(corpus: Labelled, aligner: str) -> Iterator[np.ndarray]:
    """A label that is a number only pairs a phrase with its gold."""
    sentences = []
    for sentence, gold in corpus:
        marked = Correction({}, gold)
        if sentence.phrases and sentence.phrases[0].label.isdigit():
            spans = {mark.label: mark.place for mark in gold}
            marked = Correction({k: spans.get(p.label) for k, p in enumerate(sentence.phrases)})
            sentence = replace(sentence, phrases=[replace(p, label="") for p in sentence.phrases])
        sentences.append(with_context(sentence, correction=marked))
    reader, cosines = read_by(sentences, aligner)
    rng = np.random.default_rng(0)
    batches = fitting.known_phrases(reader, sentences, cosines)
    all_choices = (choices for known in batches for choices in fitting.choices_of(reader, known))
    for found, _, scores, right in all_choices:
        spans = found.spans
        roles = (found.of_tokens[spans[role]] for role in ROLES)
        dense = np.hstack([found.of_spans, *roles, found.of_phrases[spans["unit"]]])
        rank = (
            np.maximum(scores, -12)
            + rng.random(len(scores))
            + 99 * right
            + 50 * (spans["end"] == 0)
        )
        for unit in spans["unit"][right]:
            rows = np.flatnonzero(spans["unit"] == unit)
            yield dense[rows[np.argsort(-rank[rows])[: RIVALS + 1]]]


def span_examples(chosen: Iterable[Condition]) -> Iterator[Examples]:
    for language, weight, corpora, neural, _ in chosen:
        for aligner in ALIGNERS if neural else ["statistical"]:
            blocks = [block for corpus in corpora for block in phrase_examples(corpus, aligner)]
            signals = np.zeros((len(blocks), RIVALS + 1, len(SPAN_SIGNALS)), np.float16)
            for padded, block in zip(signals, blocks):
                padded[: len(block)] = block
            exist = np.arange(RIVALS + 1) < np.array([*map(len, blocks)])[:, None]
            yield Examples(language, weight, signals, exist, aligner)


def link_examples() -> Iterator[Examples]:
    for language in ("es", "hu", "ru"):
        gold = word_links(language)
        back = [
            (Sentence(s.translation, [], s.tokens), {k[::-1] for k in pairs}) for s, pairs in gold
        ]
        for corpus, more, aligner, weight in (
            (gold, [], "statistical", 1), (gold, more_text(language), "statistical", 1),
            (gold, [], "encoder", 2), (back, [], "statistical", 0.5), (back, [], "encoder", 0.5),
            (gold, [], "vectors", 1.5),
        ):  # fmt: skip
            batch = Batch([sentence for sentence, _ in corpus])
            reader, cosines = read_by([*batch.sentences, *more], aligner)
            seen = reader.align(batch, np.ones(len(batch), bool), cosines)
            keys, signals = map(np.concatenate, zip(*linking.candidates(seen, seen.segments)))
            signals = network.as_matrix(signals)
            right = [
                link_keys(batch.annotated[k] + i, batch.translation[k] + j)
                for k, (_, links) in enumerate(corpus)
                for i, j in links
            ]
            yield Examples(language, weight, signals, among(keys, np.sort(right)))
