"""Sentences as flat arrays. Tokens and phrases are numbered through the whole batch."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.kernels.arrays import Flags, Ids, distinct, offsets_of, owners, sizes


def link_keys(tokens: Any, positions: Any) -> Ids:
    """A link as one number, so that links sort by their annotated token."""
    return tokens << 32 | positions


def link_ends(keys: Ids) -> tuple[Ids, Ids]:
    return keys >> 32, keys & 0xFFFFFFFF


class Batch:
    """`annotated`, `translation` and `first_phrase` say where each sentence starts."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.annotated = offsets_of(map(itemgetter(0), sentences))
        self.translation = offsets_of(map(itemgetter(2), sentences))
        self.first_phrase = offsets_of(map(itemgetter(1), sentences))
        self.phrases = [*chain.from_iterable(map(itemgetter(1), sentences))]
        self.sentence_of = owners(self.first_phrase)
        shift = self.annotated[self.sentence_of]
        self.starts = np.fromiter(map(itemgetter(0), self.phrases), np.int64) + shift
        self.ends = np.fromiter(map(itemgetter(1), self.phrases), np.int64) + shift

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def token_pairs(self) -> Ids:
        return sizes(self.annotated) * sizes(self.translation)

    @cached_property
    def layers(self) -> Ids:
        names = [phrase.layer for phrase in self.phrases]
        if not any(names):
            return np.zeros(len(names), np.int64)
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(name, len(numbers)) for name in names])

    @cached_property
    def node_counts(self) -> Ids:
        return np.fromiter(map(len, map(itemgetter(3), self.phrases)), np.int64)

    @cached_property
    def added(self) -> Ids:
        """How many of each sentence's last tokens, and phrases, stand for unaligned nodes."""
        return np.array([sentence._context.added for sentence in self.sentences], np.int64)

    @cached_property
    def is_added(self) -> Flags:
        return self.starts >= (self.annotated[1:] - self.added)[self.sentence_of]

    def written(self, links: Ids) -> Ids:
        """The links of the tokens that are really in the sentences."""
        tokens = link_ends(links)[0]
        return links[tokens < (self.annotated[1:] - self.added)[self.sentence_at(tokens)]]

    @cached_property
    def link_set_counts(self) -> Ids:
        return np.array([(s[3] is not None) + len(s[4]) for s in self.sentences], np.int64)

    @cached_property
    def link_sets(self) -> list[Ids]:
        """The keys of each aligner's links."""
        given = [sentence.link_sets for sentence in self.sentences]
        found = []
        for k in range(self.link_set_counts.max(initial=0)):
            lists = [own[k] if k < len(own) else () for own in given]
            ends = np.fromiter(chain.from_iterable(chain.from_iterable(lists)), np.int64)
            at = owners(offsets_of(lists))
            keys = link_keys(ends[::2] + self.annotated[at], ends[1::2] + self.translation[at])
            found.append(distinct(keys))
        return found

    @cached_property
    def links(self) -> Ids:
        return distinct(np.concatenate([np.zeros(0, np.int64), *self.link_sets]))

    def sentence_at(self, tokens: Ids) -> Ids:
        return self.annotated.searchsorted(tokens, "right") - 1

    def overlapping(self, phrases: Ids) -> Flags:
        """Which of these phrases share a token with another of them."""
        starts, ends, size = self.starts[phrases], self.ends[phrases], self.annotated[-1] + 1
        depth = (np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)).cumsum()
        shared = np.append(0, (depth > 1).cumsum())
        return shared[ends] > shared[starts]
