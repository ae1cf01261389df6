"""Joining AMR phrases that claim one token, and have an edge between their nodes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.addresses import is_connected
from phraseproj_cp.core.batch import Batch, link_ends, link_keys
from phraseproj_cp.core.kernels.arrays import Ids, Lists, among, distinct, offsets, owners, sizes
from phraseproj_cp.core.segments import cells_of
from phraseproj_cp.core.units import Group, Units, mergeable_groups
from phraseproj_cp.model.align.aligner import Alignment
from phraseproj_cp.model.spans.scoring import SCORE_UNITS
from phraseproj_cp.pipeline.projection.problems import Choices
from phraseproj_cp.solvers.batch import CANDIDATE, MAX_PARTS

# Phrases that want one token lower each other's P. Joining gives that back to neighbours,
# such as the parts of a compound, as far as other sentences show each of them with the token.
_NEIGHBOUR_BONUS = 0.8  # of the least log lift
_LEAST_CLAIM = 0.01  # the probability of a token with which a phrase may be merged there


class _Claim(NamedTuple):
    """What one translation token is worth to one phrase."""

    worth: int
    """Its score, less that of leaving the phrase out."""
    bonus: int


class _Merger(NamedTuple):
    phrases: Group
    position: int
    gain: int


def merge_in_place(units: Units, links: Ids) -> Units:
    """Under `links`: phrases all of whose links point to one position become one unit."""
    starts, keys = units.links(links)
    linked = np.flatnonzero(sizes(starts))
    _, positions = link_ends(keys)
    leftmost = np.minimum.reduceat(positions, starts[linked])
    has_one_position = leftmost == np.maximum.reduceat(positions, starts[linked])
    groups = mergeable_groups(units, linked[has_one_position], leftmost[has_one_position])
    merged = Units.grouped(units.batch, [group for _, group in groups])
    all_units = units.then(merged)
    is_in_merged = among(all_units.first_phrase, np.sort(merged.phrases.items))
    kept = np.flatnonzero(all_units.is_merged | ~is_in_merged)
    return all_units.take(kept[np.argsort(all_units.first_phrase[kept])])


def add_merged_rivals(choices: Choices, alignment: Alignment) -> Choices:
    """Under `logprob`: each merged phrase is one more unit, which competes with its parts.

    It is worth its parts' scores for the token, and the bonus. Its parts then count as left out,
    so its own score makes up for that, and leaving it out is free.
    """
    mergers = [merger for merger in _mergers(choices, alignment) if merger.gain > 0]
    if not mergers:
        return choices
    all_choices = choices.then(_as_choices(mergers, choices))
    return all_choices.take(np.argsort(all_choices.units.sentence, kind="stable"))


def _mergers(choices: Choices, alignment: Alignment) -> Iterator[_Merger]:
    """Each connected set of phrases that could share a token."""
    units, batch = choices.units, choices.units.batch
    candidates = choices.candidates.items
    is_single = candidates["end"] == candidates["start"] + 1
    is_likely = candidates["gain"] >= SCORE_UNITS * math.log(_LEAST_CLAIM)
    rows = np.flatnonzero(is_single & is_likely)
    claimants = owners(choices.candidates.starts)[rows]
    phrases = units.first_phrase[claimants]
    positions = candidates["start"][rows] + batch.translation[units.sentence[claimants]]
    omission_gains = candidates["gain"][candidates["end"] == 0]
    worths = candidates["gain"][rows] - omission_gains[claimants]
    _, cells = cells_of(alignment.segments, link_keys(batch.ends[phrases] - 1, positions))
    bonuses = (SCORE_UNITS * _NEIGHBOUR_BONUS * alignment.held_out[cells]).astype(np.int64)
    hopeful = np.flatnonzero(worths + bonuses > 0)
    places = zip(positions[hopeful].tolist(), phrases[hopeful].tolist())
    claims = dict(zip(places, map(_Claim, worths[hopeful].tolist(), bonuses[hopeful].tolist())))
    for position, group in mergeable_groups(units, claimants[hopeful], positions[hopeful]):
        yield from _mergers_at(batch, position, {k: claims[position, k] for k in group})


def _mergers_at(batch: Batch, position: int, claims: Mapping[int, _Claim]) -> Iterator[_Merger]:
    """The mergers among the best claims to one token, which are given by phrase."""
    best = sorted(sorted(claims, key=lambda k: -claims[k].worth)[: MAX_PARTS + 1])
    for size in range(2, min(len(best), MAX_PARTS) + 1):
        for parts in combinations(best, size):
            if is_connected(node for k in parts for node in batch.phrases[k].nodes):
                worth = sum(claims[k].worth for k in parts)
                bonus = min(claims[k].bonus for k in parts)
                yield _Merger(parts, position, worth + _neighbour_count(batch, parts) * bonus)


def _neighbour_count(batch: Batch, phrases: Group) -> int:
    """How many of the phrases follow another of them directly in the sentence."""
    in_text = [k for k in phrases if not batch.is_added[k]]
    return len({batch.starts[k] for k in in_text} & {batch.ends[k] for k in in_text})


def _as_choices(mergers: Sequence[_Merger], plain: Choices) -> Choices:
    """A unit for each merger, with its parts' links to its token, and two candidates."""
    batch, count = plain.units.batch, len(mergers)
    units = Units.grouped(batch, [merger.phrases for merger in mergers])
    positions = np.array([merger.position for merger in mergers])
    candidates = np.zeros(2 * count, CANDIDATE)
    on_token = candidates[::2]  # the others, all zeros, are for leaving the unit out
    on_token["start"] = positions - batch.translation[units.sentence]
    on_token["end"] = on_token["start"] + 1
    on_token["gain"] = [merger.gain for merger in mergers]
    starts, keys = units.links(distinct(np.append(plain.links.items, plain.proposals.items)))
    _, link_positions = link_ends(keys)
    is_to_token = link_positions == positions[owners(starts)]
    links = Lists(offsets(is_to_token)[starts], keys[is_to_token])
    return Choices(
        units, links, Lists.empty(count, np.int64), Lists(2 * np.arange(count + 1), candidates)
    )
