"""A sentence pair held in memory."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.limits import (
    MAX_LINKS,
    MAX_OVERLAPS,
    MAX_PHRASES,
    MAX_TOKEN_PAIRS,
    MAX_TOKENS,
    refuse_past,
)
from phraseproj_cp.core.relation import Relation

Span = tuple[int, int]
Link = tuple[int, int]

COREFERENCE = "*"  # the label of an AMR phrase that mentions a node again

NO_LINKS = (
    "a sentence has no links, though the first ones all do. Give links for every sentence "
    "(an empty list will do), or use --objective logprob"
)


@dataclass(frozen=True, order=True)
class Phrase:
    """Annotated tokens `start` to `end` (exclusive), with a label or with AMR node addresses."""

    start: int
    end: int
    label: str = ""
    nodes: tuple[str, ...] = ()
    _: KW_ONLY
    layer: str = ""

    @property
    def place(self) -> Span:
        """The start and the end."""
        return self.start, self.end


class Graph(NamedTuple):
    """What an AMR graph says beyond its phrases."""

    concepts: dict[str, str]
    """By address."""
    unaligned: list[str]
    """The addresses of the nodes that no phrase has, and that a word could express."""


class Correction(NamedTuple):
    """What is known to be right on a translation. Its spans count the translation's tokens."""

    spans: dict[int, Span | None]
    """By the index of the phrase."""
    whole: list[Phrase] | None = None
    """Or else all of its annotation."""
    labels: Mapping[int, str] = {}
    """Of the phrases whose labels are changed."""
    added: Sequence[Phrase] = ()
    """Spans that have no phrase."""
    relations: Mapping[int, "Edit"] = {}
    """By the index of the record's relation."""
    whole_relations: Sequence[Relation] | None = None
    """If `whole` comes with its relations. Their arguments are indexes into it."""
    rewired: Sequence[Relation] = ()
    """Relations that a person has made. Arguments count the phrases, and then `added`."""
    rewritten: tuple[str, str] | None = None
    """A person's own translation, and the tokens of the one that it replaces, run together."""
    is_afresh: bool = False
    """The translation has changed since a person saw its spans."""
    review: Mapping[str, Any] = {}
    """The decisions that it is made of, as the report has them."""


Edit = str | None  # a relation's new label, or None if it is removed


# Why a sentence is not written, whatever its spans.
UNTRANSLATED = "no translation"
FILTERED = "not a translation"  # the same, where the user has asked for such to be left out
LACKS_TERM = "lacks a term"
REJECTED = "rejected"
DISPUTED = "disputed"
UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Context:
    """What the package knows of a sentence, beyond what a program can say."""

    graph: Graph | None = None
    text: str | None = None
    """The annotated text, if its tokens were made here."""
    questions: Sequence["Sentence"] = ()
    """The questions of its record with their translations, which are only learned from."""
    correction: Correction | None = None
    added: int = 0
    """How many of its last tokens and phrases stand for unaligned nodes."""
    is_of_tagger: bool = False
    """The phrases are a tagger's. One that a person gives no span was the tagger's error."""
    is_vouched_for: bool = False
    """A person wrote the translation for this very sentence, so it is not doubted."""
    has_answers: bool = False
    """Its phrases are the answers to questions."""
    left_out: str = ""
    """Why it is not to be written, whatever its spans: one of the reasons above."""
    probabilities: Sequence[float] = ()
    """That each phrase is right, if a tagger has said so."""
    origin: Any = field(default=None, compare=False)
    """Where `read` has found it, so that `write` can write it. That is no part of what it says."""


NO_CONTEXT = Context()


@dataclass(frozen=True)
class Sentence:
    """An annotated sentence and its translation. Without `links`, the aligner makes them."""

    tokens: Sequence[str]
    phrases: Sequence[Phrase]
    translation: Sequence[str]
    links: Sequence[Link] | None = None
    more_links: Sequence[Sequence[Link]] = ()
    """The links of further aligners."""
    _: KW_ONLY
    id: str | int | None = None
    context: Context = field(default=NO_CONTEXT, repr=False)

    @property
    def link_sets(self) -> list[Sequence[Link]]:
        """The links of each aligner."""
        return [*self.more_links] if self.links is None else [self.links, *self.more_links]


def with_context(sentence: Sentence, **facts: Any) -> Sentence:
    """A copy, with these fields of its `Context` changed."""
    return replace(sentence, context=replace(sentence.context, **facts))


def with_translation(
    sentence: Sentence, tokens: Sequence[str], link_sets: Sequence[Sequence[Link]]
) -> Sentence:
    """A copy, with other tokens of its translation and the links that count those."""
    links = link_sets[0] if link_sets else None
    return replace(sentence, translation=tokens, links=links, more_links=link_sets[1:])


def keeps_overlaps(sentence: Sentence, setting: str | None) -> bool:
    """By default they are kept, but for those of a graph, which JAMR needs apart."""
    return setting == "keep" if setting else not any(phrase.nodes for phrase in sentence.phrases)


def validate_annotation(tokens: Sequence[str], phrases: Sequence[Phrase]) -> None:
    """Refuse too many tokens or phrases, and phrases that are out of range."""
    size = len(tokens)
    refuse_past(size, MAX_TOKENS, "tokens")
    refuse_past(len(phrases), MAX_PHRASES, "phrases")
    for phrase in phrases:
        if not 0 <= phrase.start < phrase.end <= size:
            raise InputError(
                f"phrase {phrase.start}-{phrase.end} is empty or out of range for a sentence of "
                f"{size} tokens. Offsets count tokens from zero, and the end is exclusive"
            )


def stray_link(links: Sequence[Link], annotated: int, translation: int) -> Link | None:
    """The first link that is out of range for sentences of these lengths."""
    for i, j in links:
        if not (0 <= i < annotated and 0 <= j < translation):
            return i, j
    return None


def validate_links(links: Sequence[Link], annotated: int, translation: int) -> None:
    """Refuse links that are out of range, and say what would explain them."""
    refuse_past(len(links), MAX_LINKS, "links")
    stray = stray_link(links, annotated, translation)
    if stray is None:
        return
    causes = []
    if not stray_link(links, translation, annotated):
        causes.append("the two sides are swapped (the annotated index must come first)")
    if not stray_link([(i - 1, j - 1) for i, j in links], annotated, translation):
        causes.append("the indexes are one-based (they must start at zero)")
    cause = " or ".join(causes) or "the links were made on another tokenisation or sentence"
    raise InputError(
        f"link {stray[0]}-{stray[1]} is out of range for {annotated} annotated and "
        f"{translation} translation tokens. It looks as if {cause}. "
        "Fix the links, or leave them out to have the sentences aligned here"
    )


def validate_whole(sentence: Sentence, scored: bool, overlaps: bool) -> None:
    """Check the limits that no one part can break. `scored` is whether the model will see it."""
    if sentence.more_links:
        refuse_past(sum(map(len, sentence.link_sets)), MAX_LINKS, "links")
    if overlaps and len(sentence.phrases) > MAX_OVERLAPS:
        openings = [(phrase.start, 1) for phrase in sentence.phrases]
        closings = [(phrase.end, -1) for phrase in sentence.phrases]
        deepest = max(accumulate(step for _, step in sorted(openings + closings)))
        refuse_past(deepest, MAX_OVERLAPS, "phrases on one token")
    if scored:
        pairs = len(sentence.tokens) * len(sentence.translation)
        refuse_past(pairs, MAX_TOKEN_PAIRS, "token pairs")


def validate(sentence: Sentence, scored: bool, overlaps: bool) -> None:
    validate_annotation(sentence.tokens, sentence.phrases)
    refuse_past(len(sentence.translation), MAX_TOKENS, "translation tokens")
    for links in sentence.link_sets:
        validate_links(links, len(sentence.tokens), len(sentence.translation))
    validate_whole(sentence, scored, overlaps)


def holds(outer: Span, inner: Span) -> bool:
    """Whether one span lies within another, or is the same."""
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def touched(span: Span, edges: Sequence[int]) -> Span:
    """The parts, such as tokens, that a span touches. `edges` has each one's start, and the end."""
    return bisect_right(edges, span[0]) - 1, bisect_left(edges, span[1])


def overlap(first: Span, second: Span) -> bool:
    """Whether two spans share a token, or a character."""
    return first[0] < second[1] and second[0] < first[1]
