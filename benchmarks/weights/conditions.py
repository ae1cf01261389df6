"""The corpora on which the networks are fitted: the gold ones, and changed copies of them.

The changes bring in what the gold seldom shows: omissions, abbreviations, other tokens, poor links.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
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
    """Whether it is also tried with the encoder and with word vectors."""
    source: str = ""


def changed(corpus: Labelled, change: Change, rate: float) -> Labelled:
    rng, result = random.Random(0), []
    for sentence, gold in corpus:
        parts = [[token] for token in sentence.translation]
        for start, end in (phrase.place for phrase in gold):
            if rng.random() < rate:
                parts[start:end] = change(list(sentence.translation[start:end]), rng)
        result += rebuilt(sentence, gold, parts)
    return result


def rebuilt(sentence: Sentence, gold: list[Phrase], parts: list[list[str]]) -> Labelled:
    """Each token of the translation becomes its part."""
    place = list(accumulate(map(len, parts), initial=0))
    links = sentence.links and [(i, place[j]) for i, j in sentence.links if parts[j]]
    marks = [Phrase(place[m.start], place[m.end], m.label) for m in gold]
    new = replace(sentence, translation=[token for part in parts for token in part], links=links)
    return [(new, [mark for mark in marks if mark.start < mark.end])] if new.translation else []


def omit(tokens: list[str], rng: random.Random) -> list[list[str]]:
    return [[] for _ in tokens]


def respell(tokens: list[str], rng: random.Random) -> list[list[str]]:
    """A name becomes some capitals, and any other span is cut at its punctuation."""
    if sum(token[:1].isupper() for token in tokens) > 1:
        letters = "".join(rng.choices("ABCDEFGHKLMNPRSTU", k=rng.randint(2, 4)))
        return [[letters], *omit(tokens[1:], rng)]
    return [re.findall(r"\d+|[^\W\d]+|\S", token) or [token] for token in tokens]


def regrouped(corpus: Labelled, seed: int, leading: bool) -> Labelled:
    """Some words become, wherever they stand, a fixed group with one of the commonest words."""
    rng, result = random.Random(seed), []
    counts = Counter(t.lower() for s, _ in corpus for t in s.translation if t.isalpha())
    common = [word for word, _ in counts.most_common(12)]
    particles = rng.sample(common, 3)
    groups = {
        w: rng.choice(particles) for w in counts if w not in common[:3] and rng.random() < 0.2
    }
    for sentence, gold in corpus:
        parts = [
            [groups[t.lower()], t][:: 1 if leading else -1]
            if t.lower() in groups and t == t.lower()
            else [t]
            for t in sentence.translation
        ]
        result += rebuilt(sentence, gold, parts)
    return result


def with_articles(corpus: Labelled, seed: int) -> Labelled:
    """The counterpart of `regrouped`: a word that always precedes a span, and is no part of it.

    English has one too, in most places, unless the phrase is a name.
    """
    rng, result = random.Random(seed), []
    articles: dict[str, str] = {}
    for sentence, gold in corpus:
        ours, theirs = {}, {}
        for phrase in sentence.phrases:
            marks = [mark for mark in gold if mark.label == phrase.label]
            if len(marks) == 1 == sum(p.label == phrase.label for p in sentence.phrases):
                word, at = sentence.tokens[phrase.start], marks[0].start
                if article := articles.setdefault(word, rng.choice(["", "", "ul", "ul", "ula"])):
                    named = word[0].isupper() and sentence.translation[at][0].isupper()
                    theirs[at] = article
                    ours |= {phrase.start: "the"} if rng.random() < (0.3 if named else 0.8) else {}
        translation, marks = inserted(sentence.translation, gold, theirs)
        result.append(
            (Sentence(*inserted(sentence.tokens, sentence.phrases, ours), translation), marks)
        )
    return result


def inserted(
    tokens: list[str], phrases: list[Phrase], words: dict[int, str]
) -> tuple[list[str], list[Phrase]]:
    moved = [k + sum(at <= k for at in words) for k in range(len(tokens))]
    longer = [word for k, token in enumerate(tokens) for word in (words.get(k), token) if word]
    return longer, [Phrase(moved[p.start], moved[p.end - 1] + 1, p.label) for p in phrases]


def with_classifiers(corpus: Labelled) -> Labelled:
    """A number is followed by a word of a script without spaces, which goes where the number goes.

    The words of a name are joined by a dot. The classifiers are invented, in Lao letters.
    """
    result = []
    for sentence, gold in corpus:
        tokens, parts = sentence.translation, [[token] for token in sentence.translation]
        inner = {j for mark in gold for j in range(mark.start, mark.end - 1)}
        for j, (token, after) in enumerate(pairwise([*tokens, ""])):
            if token[0].isdigit() and token[-1].isdigit():
                parts[j].append("ປ" + "ກງດບມລ"[0 if len(token) == 4 else 1 + len(after) % 5])
            elif j in inner and token.istitle() and after.istitle():
                parts[j].append("·")
        result += rebuilt(sentence, gold, parts)
    return result


def reordered(corpus: Labelled) -> Labelled:
    """The spans, and pairs of words between them, in reverse, as where the verb comes last."""
    result = []
    for sentence, gold in corpus:
        size = len(sentence.translation)
        cuts = {*range(0, size, 2), size, *(edge for mark in gold for edge in mark.place)}
        cuts -= {k for mark in gold for k in range(mark.start + 1, mark.end)}
        order = [j for a, b in [*pairwise(sorted(cuts))][::-1] for j in range(a, b)]
        marks = [Phrase(order.index(m.start), order.index(m.end - 1) + 1, m.label) for m in gold]
        result.append(
            (replace(sentence, translation=[sentence.translation[j] for j in order]), marks)
        )
    return result


def glued(corpus: Labelled) -> Labelled:
    """The commonest words become endings of the next, as in a language with many cases."""
    counts = Counter(t.lower() for s, _ in corpus for t in s.translation if t.isalpha())
    endings, result = {word for word, _ in counts.most_common(25) if len(word) < 5}, []
    for sentence, gold in corpus:
        parts, lasts = [[token] for token in sentence.translation], {m.end - 1 for m in gold}
        for j, (token, after) in enumerate(pairwise(sentence.translation)):
            if token.lower() in endings and after.isalpha() and j not in lasts:
                parts[j : j + 2] = [], [after + parts[j][0].lower()]
        result += rebuilt(sentence, gold, parts)
    return result


def from_links(language: str, seed: int) -> Labelled:
    """Short phrases whose gold links make a span of their own, and words that have none."""
    rng, corpus = random.Random(seed), []
    for sentence, links in word_links(language):
        phrases, gold, start = [], [], 0
        while start < len(sentence.tokens):
            end = min(start + rng.choice((1, 1, 1, 2, 3)), len(sentence.tokens))
            linked = [j for i, j in links if start <= i < end]
            edges = sentence.tokens[start], sentence.tokens[end - 1]
            crossed = any(
                min(linked) <= j <= max(linked) for i, j in links if linked and not start <= i < end
            )
            if all(len(word) > 3 for word in edges) and not crossed:
                label = f"{start}"
                phrases.append(Phrase(start, end, label))
                gold += [Phrase(min(linked), max(linked) + 1, label)] if linked else []
            start = end
        corpus.append((replace(sentence, phrases=phrases), gold))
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
        yield Condition(language, 0.15, [regrouped(slots, 0, True)])
        yield Condition(language, 0.1, [regrouped(slots, 1, False)], False)
        yield Condition(language, 0.1, [regrouped(slots, 2, True)], False)
        yield Condition(language, 0.5, [with_articles(slots, 0)])
        yield Condition(language, 0.15, [with_articles(regrouped(slots, 4, True), 1)], False)
        yield Condition(language, 0.4, [reordered(slots)], False)
        yield Condition(language, 0.4, [reordered(glued(slots))], False)
        yield Condition(language, 0.4, pieces(slots, 150), False)
    for name in ("europarl-es", "opinion-es", "opinion-ru"):
        some = labelled(name)[:800]
        yield Condition(name[-2:], 0.1, [regrouped(some[:700], 3, True)], False)
        yield Condition(name[-2:], 0.4, [with_articles(some, 2)], False)
        yield Condition(name[-2:], 0.4, pieces(reordered(glued(some)), 400), False)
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
        yield Condition(language, 1.2 if language == "es" else 2.5, [questions(language)])
        yield Condition(language, 0.4, [swapped(questions(language))], False)
    yield Condition("es", 1.5, [with_classifiers(questions("es"))], False)
    yield Condition("de", 0.5, [with_classifiers(labelled("xsid-de"))], False)
    for language in ("es", "hu", "ru"):
        yield Condition(language, 0.35, [from_links(language, 0)], True, "xl-wa")
        yield Condition(
            language, 0.15, [changed(from_links(language, 1), omit, 0.3)], False, "xl-wa"
        )
