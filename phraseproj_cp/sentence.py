"""A sentence pair held in memory."""

from collections.abc import Sequence
from typing import NamedTuple

from phraseproj_cp.errors import InputError
from phraseproj_cp.limits import MAX_LINKS, MAX_PHRASES, MAX_TOKEN_PAIRS, MAX_TOKENS, refuse_past
from phraseproj_cp.problem import Link

COREFERENCE = "*"  # the label of an AMR phrase that mentions a node again


class Phrase(NamedTuple):
    """Annotated tokens `start` to `end` (exclusive), with a label or with AMR node addresses."""

    start: int
    end: int
    label: str = ""
    nodes: tuple[str, ...] = ()


class Sentence(NamedTuple):
    """An annotated sentence and its translation. Without `links`, the aligner makes them."""

    tokens: Sequence[str]
    phrases: Sequence[Phrase]
    translation: Sequence[str]
    links: Sequence[Link] | None = None
    more_links: Sequence[Sequence[Link]] = ()
    """The links of further aligners."""

    @property
    def link_sets(self) -> list[Sequence[Link]]:
        return [*self.more_links] if self.links is None else [self.links, *self.more_links]


def validate_annotation(tokens: Sequence[str], phrases: Sequence[Phrase]) -> None:
    size = len(tokens)
    refuse_past(size, MAX_TOKENS, "tokens")
    refuse_past(len(phrases), MAX_PHRASES, "phrases")
    for start, end, _, _ in phrases:
        if not 0 <= start < end <= size:
            raise InputError(
                f"phrase {start}-{end} is empty or out of range for a sentence of {size} tokens. "
                "Offsets count tokens from zero, and the end is exclusive"
            )


def stray_link(links: Sequence[Link], annotated: int, translation: int) -> Link | None:
    """The first link that is out of range for sentences of these lengths."""
    for i, j in links:
        if not (0 <= i < annotated and 0 <= j < translation):
            return i, j
    return None


def validate_links(links: Sequence[Link], annotated: int, translation: int) -> None:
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


def validate_whole(sentence: Sentence, scored: bool) -> None:
    """The limits that no one part can break. `scored` says whether the span model will see it."""
    if sentence.more_links:
        refuse_past(sum(map(len, sentence.link_sets)), MAX_LINKS, "links")
    if scored:
        pairs = len(sentence.tokens) * len(sentence.translation)
        refuse_past(pairs, MAX_TOKEN_PAIRS, "token pairs")


def validate(sentence: Sentence, scored: bool) -> None:
    validate_annotation(sentence.tokens, sentence.phrases)
    refuse_past(len(sentence.translation), MAX_TOKENS, "translation tokens")
    for links in sentence.link_sets:
        validate_links(links, len(sentence.tokens), len(sentence.translation))
    validate_whole(sentence, scored)
