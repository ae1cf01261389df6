"""What is scored and placed as one: a unit, which is a phrase or several merged ones."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby

import numpy as np

from phraseproj_cp.data.addresses import parent
from phraseproj_cp.data.batch import Batch, link_keys
from phraseproj_cp.data.sentence import COREFERENCE, Phrase
from phraseproj_cp.kernels.arrays import Flags, Ids, Lists, distinct, offsets_of, owners, sizes

Group = tuple[int, ...]


class Units:
    def __init__(self, batch: Batch, phrases: Lists) -> None:
        self.batch = batch
        self.phrases = phrases
        self.first = phrases.items[phrases.starts[:-1]]
        self.sentence = batch.sentence_of[self.first]
        self.merged = sizes(phrases.starts) > 1

    @classmethod
    def plain(cls, batch: Batch, phrases: Ids) -> "Units":
        return cls(batch, Lists(np.arange(len(phrases) + 1), phrases))

    @classmethod
    def grouped(cls, batch: Batch, groups: Sequence[Group]) -> "Units":
        return cls(batch, Lists(offsets_of(groups), np.fromiter(chain(*groups), np.int64)))

    def __len__(self) -> int:
        return len(self.first)

    def take(self, numbers: Ids) -> "Units":
        return Units(self.batch, self.phrases.take(numbers))

    def then(self, more: "Units") -> "Units":
        return Units(self.batch, self.phrases.then(more.phrases))

    @cached_property
    def tokens(self) -> Lists:
        """Of each unit, from left to right."""
        starts, phrases = self.phrases
        phrases = phrases[np.lexsort((self.batch.starts[phrases], owners(starts)))]
        by_phrase = Lists.ranges(self.batch.starts[phrases], self.batch.ends[phrases])
        return Lists(by_phrase.starts[starts], by_phrase.items)

    @cached_property
    def overlapping(self) -> Flags:
        found = np.zeros(len(self), np.bool_)
        found[~self.merged] = self.batch.overlapping(self.first[~self.merged])
        return found

    def links_by_token(self, links: Ids) -> Lists:
        """For each item of `tokens`, its keys among the sorted `links`."""
        tokens, none = self.tokens.items, np.zeros(1, np.int64)
        starts, places = Lists.ranges(
            links.searchsorted(link_keys(tokens, none)),
            links.searchsorted(link_keys(tokens + 1, none)),
        )
        return Lists(starts, links[places])

    def links(self, links: Ids) -> Lists:
        starts, keys = self.links_by_token(links)
        return Lists(starts[self.tokens.starts], keys)


def posed_phrases(batch: Batch, overlaps: str | None) -> Flags:
    """Unless overlaps are kept, those that no longer one of their layer overlaps."""
    kept = np.ones(len(batch.phrases), np.bool_)
    crowded = np.flatnonzero(batch.overlapping(np.arange(len(kept))))
    for number in distinct(batch.sentence_of[crowded]).tolist():
        tokens, phrases, *_ = sentence = batch.sentences[number]
        if sentence._keeps_overlaps(overlaps):
            continue
        taken = {phrase.layer: bytearray(len(tokens)) for phrase in phrases}
        for k, phrase in sorted(enumerate(phrases), key=lambda pair: _precedence(pair[1])):
            start, end, _, _ = phrase
            if taken[phrase.layer].find(1, start, end) < 0:
                taken[phrase.layer][start:end] = b"\1" * (end - start)
            else:
                kept[batch.first_phrase[number] + k] = False
    return kept


def _precedence(phrase: Phrase) -> tuple[bool, int]:
    return phrase.label == COREFERENCE, phrase.start - phrase.end


def mergers(units: Units, claimants: Ids, positions: Ids) -> list[tuple[int, Group]]:
    """Positions, each with phrases that claim it, where an edge runs between their nodes."""
    apart = ~units.overlapping[claimants]
    order = np.argsort(positions[apart], kind="stable")
    phrases, positions = units.first[claimants[apart][order]], positions[apart][order]
    shared = positions[1:] == positions[:-1]
    rivals = np.flatnonzero(np.append(shared, False) | np.append(False, shared))
    claims = zip(positions[rivals].tolist(), phrases[rivals].tolist())
    return [
        (position, group)
        for position, same in groupby(claims, key=lambda claim: claim[0])
        for group in _connected({k: units.batch.phrases[k] for _, k in same})
    ]


def _connected(phrases: Mapping[int, Phrase]) -> Iterator[Group]:
    holder = {
        n: k for k, (_, _, label, own) in phrases.items() if label != COREFERENCE for n in own
    }
    joined: dict[int, Group] = {}
    for node, index in holder.items():
        above = holder.get(parent(node), index)
        if above != index:
            both = tuple(sorted({*joined.get(index, (index,)), *joined.get(above, (above,))}))
            joined |= dict.fromkeys(both, both)
    return iter(dict.fromkeys(joined.values()))
