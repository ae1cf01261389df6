"""The corpora on which the networks are fitted: the gold ones, and changed copies of them.

The changes bring in what the gold seldom shows: omissions, abbreviations, other tokens, poor links.
"""

import random
import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from benchmarks.corpora import Labelled, labelled, questions, word_links
from phraseproj_cp import Phrase, Sentence

Change = Callable[[list[str], random.Random], list[list[str]]]  # what each token of a span becomes


class Condition(NamedTuple):
    language: str
    weight: float
    corpora: list[Labelled]
    """Each is learned from apart."""
    neural: bool = True
    """Whether it is also tried with the encoder."""


def changed(corpus: Labelled, change: Change, rate: float) -> Labelled:
    rng, result = random.Random(0), []
    for sentence, gold in corpus:
        parts = [[token] for token in sentence.translation]
        for start, end, _, _ in gold:
            if rng.random() < rate:
                parts[start:end] = change(list(sentence.translation[start:end]), rng)
        place = list(accumulate(map(len, parts), initial=0))
        links = sentence.links and [(i, place[j]) for i, j in sentence.links if parts[j]]
        marks = [Phrase(place[m.start], place[m.end], m.label) for m in gold]
        if tokens := [token for part in parts for token in part]:
            new = sentence._replace(translation=tokens, links=links)
            result.append((new, [mark for mark in marks if mark.start < mark.end]))
    return result


def omit(tokens: list[str], rng: random.Random) -> list[list[str]]:
    return [[] for _ in tokens]


def respell(tokens: list[str], rng: random.Random) -> list[list[str]]:
    """A name becomes some capitals, and any other span is cut at its punctuation."""
    if sum(token[:1].isupper() for token in tokens) > 1:
        letters = "".join(rng.choices("ABCDEFGHKLMNPRSTU", k=rng.randint(2, 4)))
        return [[letters], *omit(tokens[1:], rng)]
    return [re.findall(r"\d+|[^\W\d]+|\S", token) or [token] for token in tokens]


def from_links(language: str, seed: int) -> Labelled:
    """Short phrases whose gold links make a span of their own, and words that have none."""
    rng, corpus = random.Random(seed), []
    for sentence, links in word_links(language):
        phrases, gold, start = [], [], 0
        while start < len(sentence.tokens):
            end = min(start + rng.choice((1, 1, 1, 2, 3)), len(sentence.tokens))
            own = [j for i, j in links if start <= i < end]
            edges = sentence.tokens[start], sentence.tokens[end - 1]
            crossed = any(
                min(own) <= j <= max(own) for i, j in links if own and not start <= i < end
            )
            if all(len(word) > 3 for word in edges) and not crossed:
                label = f"{start}"
                phrases.append(Phrase(start, end, label))
                gold += [Phrase(min(own), max(own) + 1, label)] if own else []
            start = end
        corpus.append((sentence._replace(phrases=phrases), gold))
    return corpus


def swapped(corpus: Labelled) -> Labelled:
    return [(Sentence(s.translation, gold, s.tokens), list(s.phrases)) for s, gold in corpus]


def mirrored(corpus: Labelled) -> Labelled:
    """Both sides from right to left, so that what leads a phrase here trails it."""

    def turned(phrases: list[Phrase], size: int) -> list[Phrase]:
        return [Phrase(size - p.end, size - p.start, p.label) for p in phrases]

    return [
        (
            Sentence(s.tokens[::-1], turned(s.phrases, len(s.tokens)), s.translation[::-1]),
            turned(gold, len(s.translation)),
        )
        for s, gold in corpus
    ]


def pieces(corpus: Labelled, size: int) -> list[Labelled]:
    return [corpus[k : k + size] for k in range(0, len(corpus), size)]


def conditions() -> Iterator[Condition]:
    for language in ("de", "zh", "da", "tr"):
        slots = labelled(f"xsid-{language}")
        yield Condition(language, 2, [slots])
        yield Condition(language, 0.5, [swapped(slots)])
        yield Condition(language, 0.5, [mirrored(slots)], False)
        yield Condition(language, 0.3, [changed(slots, omit, 0.15)])
        yield Condition(language, 0.2, [changed(slots, respell, 0.5)], False)
    names = labelled("europarl-es")
    yield Condition("es", 2, [names])
    yield Condition("es", 0.5, [swapped(names)])
    yield Condition("es", 0.7, [changed(names, omit, 0.15)])
    yield Condition("es", 0.7, [changed(names, respell, 0.3)])
    for language in ("es", "ru"):
        name = f"opinion-{language}"
        yield Condition(language, 1.5, [labelled(name)])
        yield Condition(language, 0.5, [changed(labelled(name)[700:1100], omit, 0.2)])
        yield Condition(language, 0.3, pieces(labelled(name)[:700], 100))
        yield Condition(
            language, 0.5, [changed(labelled(name, "awesome")[1300:], omit, 0.05)], False
        )
        yield Condition(language, 0.5, [labelled(name, "simalign")[:700]])
        yield Condition(language, 0.3, [labelled(name, "mgiza")[1300:]])
        yield Condition(language, 0.3, [labelled(name, "fast_align")[:700]], False)
        yield Condition(language, 0.3, pieces(labelled(name, "fast_align")[700:1400], 100), False)
        yield Condition(language, 0.3, pieces(labelled(name, "awesome")[:700], 8), False)
    for language in ("es", "zh", "th"):
        yield Condition(language, 1.2, [questions(language)])
    for language in ("es", "hu", "ru"):
        yield Condition(language, 0.7, [from_links(language, 0)])
        yield Condition(language, 0.3, [changed(from_links(language, 1), omit, 0.3)], False)
