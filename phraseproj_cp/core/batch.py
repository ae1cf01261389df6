"""Sentences as flat arrays. Tokens and phrases are numbered through the whole batch."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from phraseproj_cp.core.kernels.arrays import Flags, Ids, distinct, offsets_of, owners, sizes
from phraseproj_cp.core.sentence import Sentence


def link_keys(tokens: Any, positions: Any) -> Ids:
    """Each link as one number, so that links sort by their annotated token.

    The same packing serves any pair of numbers below 2³¹.
    """
    return tokens << 32 | positions


def link_ends(keys: Ids) -> tuple[Ids, Ids]:
    """The annotated tokens and the translation positions that `link_keys` has packed."""
    return keys >> 32, keys & 0xFFFFFFFF


class Batch:
    """Sentences that are aligned and solved together."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        phrase_lists = [sentence.phrases for sentence in sentences]
        self.annotated = offsets_of([sentence.tokens for sentence in sentences])
        """The number of each sentence's first annotated token, and last their count."""
        self.translation = offsets_of([sentence.translation for sentence in sentences])
        """The same for the translation's tokens."""
        self.first_phrase = offsets_of(phrase_lists)
        """The same for phrases."""
        self.phrases = list(chain.from_iterable(phrase_lists))
        self.sentence_of = owners(self.first_phrase)
        """Each phrase's sentence."""
        shift = self.annotated[self.sentence_of]
        self.starts = np.array([phrase.start for phrase in self.phrases], np.int64) + shift
        self.ends = np.array([phrase.end for phrase in self.phrases], np.int64) + shift

    def __len__(self) -> int:
        return len(self.sentences)

    def all_sentences(self) -> Flags:
        """A flag for each sentence, all set."""
        return np.ones(len(self), np.bool_)

    @cached_property
    def token_pairs(self) -> Ids:
        """For each sentence, its annotated tokens times its translation's."""
        return sizes(self.annotated) * sizes(self.translation)

    @cached_property
    def layers(self) -> Ids:
        """Each phrase's layer, as a number."""
        numbers: dict[str, int] = {}
        names = [phrase.layer for phrase in self.phrases]
        return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)

    @cached_property
    def node_counts(self) -> Ids:
        """How many AMR nodes each phrase has."""
        return np.array([len(phrase.nodes) for phrase in self.phrases], np.int64)

    @cached_property
    def added(self) -> Ids:
        """How many of each sentence's last tokens, and phrases, stand for unaligned nodes."""
        return np.array([sentence.context.added for sentence in self.sentences], np.int64)

    @cached_property
    def text_ends(self) -> Ids:
        """Where each sentence's real annotated tokens end, and those of unaligned nodes start."""
        return self.annotated[1:] - self.added

    @cached_property
    def is_added(self) -> Flags:
        """Which phrases stand for unaligned nodes."""
        return self.starts >= self.text_ends[self.sentence_of]

    def of_real_tokens(self, links: Ids) -> Ids:
        """The links, without those of the tokens that stand for unaligned nodes."""
        tokens, _ = link_ends(links)
        return links[tokens < self.text_ends[self.sentence_at(tokens)]]

    @cached_property
    def link_set_counts(self) -> Ids:
        """For each sentence, how many aligners have given it links."""
        counts = [(s.links is not None) + len(s.more_links) for s in self.sentences]
        return np.array(counts, np.int64)

    @cached_property
    def link_sets(self) -> list[Ids]:
        """The sorted keys of each aligner's links."""
        return [self._keys_of_aligner(k) for k in range(self.link_set_counts.max(initial=0))]

    def _keys_of_aligner(self, aligner: int) -> Ids:
        all_sets = [sentence.link_sets for sentence in self.sentences]
        link_lists = [sets[aligner] if aligner < len(sets) else () for sets in all_sets]
        indexes = np.fromiter(chain.from_iterable(chain.from_iterable(link_lists)), np.int64)
        sentence = owners(offsets_of(link_lists))
        tokens = indexes[::2] + self.annotated[sentence]
        positions = indexes[1::2] + self.translation[sentence]
        return distinct(link_keys(tokens, positions))

    @cached_property
    def links(self) -> Ids:
        """The sorted keys of all given links."""
        return distinct(np.concatenate([np.zeros(0, np.int64), *self.link_sets]))

    def sentence_at(self, tokens: Ids) -> Ids:
        """The sentence of each annotated token."""
        return self.annotated.searchsorted(tokens, "right") - 1

    def sentence_of_links(self, links: Ids) -> Ids:
        tokens, _ = link_ends(links)
        return self.sentence_at(tokens)

    def overlapping(self, phrases: Ids) -> Flags:
        """Which of these phrases share a token with another of them."""
        starts, ends = self.starts[phrases], self.ends[phrases]
        size = self.annotated[-1] + 1
        opened = np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)
        phrases_on_token = opened.cumsum()
        shared_before = np.append(0, (phrases_on_token > 1).cumsum())
        return shared_before[ends] > shared_before[starts]
