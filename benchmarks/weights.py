"""Fit the span model's weights on the development corpora, and print them for scoring/weights.py.

Russian is never read here, so that it can check the result.
"""

import argparse
import random
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment, minimize

from benchmarks.corpora import Labelled, labelled
from phraseproj_cp import Settings
from phraseproj_cp.posed import positions
from phraseproj_cp.preparation import prepare
from phraseproj_cp.model.span_model import Reader, candidate_count, weights
from phraseproj_cp.model.signals import SIGNALS
from phraseproj_cp.units import outermost

# Signals may only count the way that their meaning says, which keeps them sane on other corpora.
FOR = {"association", "anchored", "opens", "closes", "similar"}
EITHER_WAY = {"longer", "omitted"}
# Set by F1, with trust. The fit would raise them, which loses with poor links on small corpora.
HELD = {"link_hull", "link_cover"}


class Choices(NamedTuple):
    """Every phrase's candidates, stacked, with the row of the right one."""

    values: np.ndarray
    starts: np.ndarray
    right: np.ndarray


def with_omissions(corpus: Labelled, rate: float) -> Labelled:
    """Cut some gold spans out of the translation: these corpora seldom omit a phrase."""
    rng = random.Random(0)
    changed = []
    for sentence, gold in corpus:
        size = len(sentence.translation)
        cut = [mark for mark in gold if rng.random() < rate]
        keep = [not any(start <= j < end for start, end, _ in cut) for j in range(size)]
        if not any(keep):
            continue
        place = list(accumulate(keep, initial=0))
        links = sentence.links and [(i, place[j]) for i, j in sentence.links if keep[j]]
        translation = [token for token, kept in zip(sentence.translation, keep) if kept]
        marks = [(place[m[0]], place[m[1]], m[2]) for m in gold if m not in cut]
        changed.append((sentence._replace(translation=translation, links=links), marks))
    return changed


def conditions(neural: bool) -> Iterator[list[Labelled]]:
    """Each counts equally, and is a list of corpora that are learned from apart."""
    spanish, europarl = labelled("opinion-es"), labelled("europarl-es")
    yield [spanish[:700]]
    yield [with_omissions(spanish[700:1400], 0.2)]
    yield [europarl]
    yield [with_omissions(europarl, 0.15)]
    yield [labelled("xsid-de")]
    yield [labelled("xsid-zh")]
    awesome = labelled("opinion-es", "awesome")
    yield [with_omissions(awesome[1300:], 0.05)]
    yield [labelled("opinion-es", "mgiza")[1300:]]
    if not neural:
        yield [labelled("opinion-es", "fast_align")[:700]]
        yield [awesome[k : k + 8] for k in range(0, 700, 8)]


def phrase_choices(corpus: Labelled, settings: Settings) -> Iterator[tuple[np.ndarray, int]]:
    sentences = [sentence for sentence, _ in corpus]
    model, cosines = prepare(iter([sentences[::2], sentences[1::2]]), settings, 2)
    reader = Reader(model)
    for k, (sentence, gold) in enumerate(corpus):
        units, owner = outermost(sentence.phrases, len(sentence.tokens))
        if not units:
            continue
        reading = reader.read(sentence, cosines[k % 2][k // 2] if cosines else None)
        linked = positions(sentence.links or [], owner, len(units))
        capacity = candidate_count(owner, linked, len(sentence.translation))
        rows, values = reading.signals(owner, linked, capacity)
        # The gold files do not say which span belongs to which phrase of the same label.
        both = reading.alignment.forward.T + reading.alignment.backward
        fit = [
            [
                both[p.start : p.end, s:e].sum() + 0.01 if label == p.label else -1
                for s, e, label in gold
            ]
            for p in sentence.phrases
        ]
        pairs = zip(*linear_sum_assignment(np.reshape(fit, (len(units), -1)), maximize=True))
        answers = {unit: list(gold[g][:2]) for unit, g in pairs if fit[unit][g] > 0}
        for unit in range(len(units)):
            own = rows[:, 0] == unit
            spans = rows[own, 1:3].tolist()
            if answers.get(unit, [0, 0]) in spans:
                yield values[own], spans.index(answers.get(unit, [0, 0]))


def gather(neural: bool) -> list[Choices]:
    settings = Settings(aligner="neural" if neural else "statistical")
    gathered = []
    for corpora in conditions(neural):
        blocks, right = zip(*(c for corpus in corpora for c in phrase_choices(corpus, settings)))
        starts = np.cumsum([0, *map(len, blocks)])[:-1]
        gathered.append(Choices(np.concatenate(blocks).astype(float), starts, starts + right))
    return gathered


def fit(gathered: list[Choices], start: np.ndarray) -> np.ndarray:
    """Maximise the mean log probability of the gold spans, with a floor for faults in the gold."""

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = 1e-4 * w @ w, 2e-4 * w
        for values, starts, right in gathered:
            sizes = np.diff(starts, append=len(values))
            score = values @ w
            p = np.exp(score - np.repeat(np.maximum.reduceat(score, starts), sizes))
            p /= np.repeat(np.add.reduceat(p, starts), sizes)
            share = 1 / len(right) / len(gathered)
            total -= share * np.log(p[right] + 1e-3).sum()
            pull = p[right] / (p[right] + 1e-3)
            gradient += share * ((p * np.repeat(pull, sizes)) @ values - pull @ values[right])
        return total, gradient

    bounds = [
        (w, w)
        if name in HELD
        else (0 if name in FOR else None, None if name in FOR | EITHER_WAY else 0)
        for name, w in zip(SIGNALS, start.astype(float))
    ]
    return minimize(loss, start.astype(float), jac=True, method="L-BFGS-B", bounds=bounds).x


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    columns = [fit(gather(neural), weights(neural)) for neural in (False, True)]
    for name, *pair in zip(SIGNALS, *columns):
        print(f'    "{name}": {tuple(round(float(w), 2) + 0.0 for w in pair)},')


if __name__ == "__main__":
    main()
