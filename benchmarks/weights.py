"""Fit the networks on the development corpora, and write them to kernels/networks.json.

Boundaries are counted on a first projection. In use that is of a language that the network has not
seen, so here too it is made by a network fitted without the language, and without such counts.
"""

import argparse
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import torch

from benchmarks.conditions import Condition, conditions
from benchmarks.corpora import ALIGNERS, Labelled, more_text, remember_cosines, word_links
from phraseproj_cp import Sentence, Settings
from phraseproj_cp.align import linking
from phraseproj_cp.corrections import fitting
from phraseproj_cp.data.batch import Batch, link_keys
from phraseproj_cp.data.sentence import Correction
from phraseproj_cp.kernels import network
from phraseproj_cp.kernels.arrays import among
from phraseproj_cp.learning.block import Block, pair_of
from phraseproj_cp.learning.corpus import Learner
from phraseproj_cp.spans.model import SpanModel
from phraseproj_cp.spans.probabilities import span_weights
from phraseproj_cp.spans.signal_types import OF_PHRASE, OF_SPAN, OF_TOKEN, ROLES

SPAN_SIGNALS = [*OF_SPAN.names, *OF_TOKEN.names * len(ROLES), *OF_PHRASE.names]
BOUNDARY_SIGNALS = ("opens", "closes", "label_opens", "label_closes")

SPAN_NETWORKS = {
    "spans": ("statistical", "encoder"),
    "spans by vectors": ("statistical", "vectors"),
}

RIVALS = 20  # of each right span: the likeliest, and some drawn at random
STEPS, BATCH, RATE = 2500, 256, 0.015
SPAN_DECAY, LINK_DECAY = 0.7, 0.1  # with less, a language that is left out fares worse
BOUNDARY_DROPOUT, DROPOUT = 0.3, 0.15
WITHOUT: set[str] = set()  # the corpora that are not to be fitted on
FLOOR = 1e-3  # under the right span's probability, as the gold has faults too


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
    fitted, seen = learner.from_first_block(block, (), ())
    return SpanModel(fitted.model), [seen.get(pair_of(sentence)) for sentence in sentences]


def phrase_examples(corpus: Labelled, aligner: str) -> Iterator[np.ndarray]:
    """A label that is a number only pairs a phrase with its gold."""
    sentences = []
    for sentence, gold in corpus:
        marked = Correction({}, gold)
        if sentence.phrases and sentence.phrases[0].label.isdigit():
            spans = {mark.label: mark[:2] for mark in gold}
            marked = Correction({k: spans.get(p.label) for k, p in enumerate(sentence.phrases)})
            sentence = sentence._replace(phrases=[p._replace(label="") for p in sentence.phrases])
        sentences.append(sentence._knowing(correction=marked))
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
            own = np.flatnonzero(spans["unit"] == unit)
            yield dense[own[np.argsort(-rank[own])[: RIVALS + 1]]]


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
        back = [(Sentence(s.translation, [], s.tokens), {k[::-1] for k in own}) for s, own in gold]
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


def fit(
    examples: list[Examples], names: list[str], without: Iterable[str] = (), seed: int = 0
) -> dict:
    """Of either network. The signals `without` are held at zero."""
    torch.manual_seed(seed)
    rng, of_spans = np.random.default_rng(seed), examples[0].answers.ndim == 2
    signals, answers = (np.concatenate([own[k] for own in examples]) for k in (2, 3))
    chance = np.concatenate([np.full(len(e.answers), e.weight / len(e.answers)) for e in examples])
    used = torch.tensor([name not in without for name in names])[:, None]
    of_boundaries = torch.tensor([name in BOUNDARY_SIGNALS for name in names])
    inner = (0.05 * torch.randn(len(names), network.HIDDEN)).requires_grad_()
    output = (0.3 * torch.randn(network.HIDDEN)).requires_grad_()
    optimiser = torch.optim.AdamW(
        [inner, output], weight_decay=SPAN_DECAY if of_spans else LINK_DECAY
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, total_steps=STEPS, pct_start=0.1
    )
    for rows in rng.choice(
        len(chance), (STEPS, BATCH * (1 if of_spans else 4)), p=chance / chance.sum()
    ):
        values, wanted = torch.as_tensor(signals[rows]).float(), torch.as_tensor(answers[rows])
        shape = (len(rows), *[1] * of_spans)
        values[: int(BOUNDARY_DROPOUT * len(rows))] *= ~of_boundaries
        hidden = values @ (inner * used)
        kept = (torch.rand(*shape, network.HIDDEN) > DROPOUT) / (1 - DROPOUT)
        score = hidden[..., 0] + (hidden.relu() * (kept * output)).sum(-1)
        if of_spans:
            loss = -(score.masked_fill(~wanted, -1e4).softmax(1)[:, 0] + FLOOR).log().mean()
        else:
            loss = torch.nn.functional.binary_cross_entropy_with_logits(score, wanted.float())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    found: dict[str, list] = {}
    for name, row in zip(names, (inner * used).detach().double().numpy().round(3).tolist()):
        found.setdefault(name, []).append(row)
    weights = {name: rows[0] if len(rows) == 1 else rows for name, rows in found.items()}
    return weights | {"output": output.detach().double().numpy().round(3).tolist()}


@cache
def examples() -> tuple[list[Examples], list[Examples]]:
    chosen = [c for c in conditions() if c.source not in WITHOUT]
    first, spans = (
        list(span_examples(c._replace(neural=False) for c in chosen if c.weight > 0.6)),
        [],
    )
    for language in dict.fromkeys(condition.language for condition in chosen):
        plain = fit([e for e in first if e.language != language], SPAN_SIGNALS, BOUNDARY_SIGNALS)
        use(**dict.fromkeys(SPAN_NETWORKS, plain))
        spans += span_examples(c for c in chosen if c.language == language)
    return spans, [] if "xl-wa" in WITHOUT else list(link_examples())


@cache
def networks(left_out: str = "") -> dict[str, dict]:
    spans, links = ([e for e in own if e.language != left_out] for own in examples())
    return {
        **{
            name: fit([e for e in spans if e.aligner in aligners], SPAN_SIGNALS)
            for name, aligners in SPAN_NETWORKS.items()
        },
        "links": fit(links, [*linking.OF_CELL.names]) if links else plain_links(),
    }


def plain_links() -> dict:
    """With no gold links: a link is a cell whose two directions average over a half."""
    first = {"bias": -4.3, "forward": 4, "backward": 4}
    rest = [0] * (network.HIDDEN - 1)
    return {name: [first.get(name, 0), *rest] for name in (*linking.OF_CELL.names, "output")}


def use(**fitted: dict) -> None:
    """In this process, from now on."""
    network.fitted().update(fitted)
    span_weights.cache_clear()


def save() -> None:
    parts = (
        b'"%s": {\n%s\n}'
        % (kind.encode(), b",\n".join(orjson.dumps({n: w})[1:-1] for n, w in own.items()))
        for kind, own in network.fitted().items()
    )
    Path(network.__file__).with_name("networks.json").write_bytes(b"{%s}\n" % b",\n".join(parts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-xl-wa", action="store_true", help="it is not for commercial use")
    if parser.parse_args().without_xl_wa:
        WITHOUT.add("xl-wa")
        use(links=plain_links())
    remember_cosines()
    use(**networks())
    save()
