"""Units: what is scored and placed as one. A unit is a phrase, or several merged AMR phrases."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby

import numpy as np

from phraseproj_cp.core.addresses import parent
from phraseproj_cp.core.batch import Batch, link_keys
from phraseproj_cp.core.kernels.arrays import Flags, Ids, Lists, distinct, offsets_of, owners, sizes
from phraseproj_cp.core.sentence import COREFERENCE, Phrase, Sentence, keeps_overlaps

Group = tuple[int, ...]


class Units:
    """Some units of a batch."""

    def __init__(self, batch: Batch, phrases: Lists) -> None:
        self.batch = batch
        self.phrases = phrases
        """The numbers of each unit's phrases."""
        self.first_phrase = phrases.items[phrases.starts[:-1]]
        self.sentence = batch.sentence_of[self.first_phrase]
        self.is_merged = sizes(phrases.starts) > 1

    @classmethod
    def plain(cls, batch: Batch, phrases: Ids) -> "Units":
        """A unit for each of these phrases."""
        return cls(batch, Lists(np.arange(len(phrases) + 1), phrases))

    @classmethod
    def grouped(cls, batch: Batch, groups: Sequence[Group]) -> "Units":
        """A unit for each group of phrases."""
        return cls(batch, Lists(offsets_of(groups), np.fromiter(chain(*groups), np.int64)))

    def __len__(self) -> int:
        return len(self.first_phrase)

    def take(self, numbers: Ids) -> "Units":
        return Units(self.batch, self.phrases.take(numbers))

    def then(self, more: "Units") -> "Units":
        return Units(self.batch, self.phrases.then(more.phrases))

    @cached_property
    def tokens(self) -> Lists:
        """Each unit's annotated tokens, from left to right."""
        starts, phrases = self.phrases
        by_unit_then_place = np.lexsort((self.batch.starts[phrases], owners(starts)))
        phrases = phrases[by_unit_then_place]
        by_phrase = Lists.ranges(self.batch.starts[phrases], self.batch.ends[phrases])
        return Lists(by_phrase.starts[starts], by_phrase.items)

    @cached_property
    def overlapping(self) -> Flags:
        """Which plain units share a token with another."""
        is_plain = ~self.is_merged
        overlapping = np.zeros(len(self), np.bool_)
        overlapping[is_plain] = self.batch.overlapping(self.first_phrase[is_plain])
        return overlapping

    def links(self, sorted_links: Ids) -> Lists:
        """Each unit's links, among the given keys."""
        tokens = self.tokens.items
        by_token = Lists.ranges(
            sorted_links.searchsorted(link_keys(tokens, 0)),
            sorted_links.searchsorted(link_keys(tokens + 1, 0)),
        )
        return Lists(by_token.starts[self.tokens.starts], sorted_links[by_token.items])


def posed_phrases(batch: Batch, overlaps: str | None) -> Flags:
    """The phrases to be placed: all where overlaps are kept, and elsewhere the outermost."""
    is_posed = np.ones(len(batch.phrases), np.bool_)
    overlapping = batch.overlapping(np.arange(len(batch.phrases)))
    for number in distinct(batch.sentence_of[overlapping]).tolist():
        sentence = batch.sentences[number]
        if not keeps_overlaps(sentence, overlaps):
            for index in _displaced(sentence):
                is_posed[batch.first_phrase[number] + index] = False
    return is_posed


def _displaced(sentence: Sentence) -> Iterator[int]:
    """The indexes of the phrases that a longer one of their layer overlaps."""
    phrases = sentence.phrases
    taken_tokens = {phrase.layer: bytearray(len(sentence.tokens)) for phrase in phrases}
    for index in sorted(range(len(phrases)), key=lambda index: _precedence(phrases[index])):
        start, end = phrases[index].place
        taken = taken_tokens[phrases[index].layer]
        if any(taken[start:end]):
            yield index
        else:
            taken[start:end] = b"\1" * (end - start)


def _precedence(phrase: Phrase) -> tuple[bool, int]:
    """A sort key: longer phrases first, and coreferences last."""
    return phrase.label == COREFERENCE, phrase.start - phrase.end


def mergeable_groups(units: Units, claimants: Ids, positions: Ids) -> list[tuple[int, Group]]:
    """The groups of phrases that claim one position and are joined by edges, after that position.

    The unit `claimants[k]` claims the translation token `positions[k]`.
    """
    may_merge = ~units.overlapping[claimants]
    order = np.argsort(positions[may_merge], kind="stable")
    phrases = units.first_phrase[claimants[may_merge][order]]
    positions = positions[may_merge][order]
    same_as_next = positions[1:] == positions[:-1]
    contested = np.flatnonzero(np.append(same_as_next, False) | np.append(False, same_as_next))
    claims = zip(positions[contested].tolist(), phrases[contested].tolist())
    groups = []
    for position, rival_claims in groupby(claims, key=lambda claim: claim[0]):
        rivals = {number: units.batch.phrases[number] for _, number in rival_claims}
        groups += [(position, group) for group in _connected_groups(rivals)]
    return groups


def _connected_groups(phrases: Mapping[int, Phrase]) -> list[Group]:
    """The groups of two or more phrases, by number, whose nodes are connected in the graph."""
    phrase_of_node = {
        node: number
        for number, phrase in phrases.items()
        if phrase.label != COREFERENCE
        for node in phrase.nodes
    }
    group_of: dict[int, Group] = {}
    for node, number in phrase_of_node.items():
        above = phrase_of_node.get(parent(node), number)
        if above != number:
            members = {*group_of.get(number, [number]), *group_of.get(above, [above])}
            group_of |= dict.fromkeys(sorted(members), tuple(sorted(members)))
    return list(dict.fromkeys(group_of.values()))
