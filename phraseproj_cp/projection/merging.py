"""Joining AMR phrases that claim one token, and have an edge between their nodes."""

import math
from itertools import combinations

import numpy as np

from phraseproj_cp.addresses import is_connected
from phraseproj_cp.arrays import Ids, Lists, among, distinct, offsets, owners, sizes
from phraseproj_cp.batch import link_ends
from phraseproj_cp.model.scoring import SCORE_UNITS
from phraseproj_cp.solvers.batch import CANDIDATE, MAX_PARTS
from phraseproj_cp.units import Units, mergers

# In nats, for each phrase that joins another. Phrases that want one token lower each other's P.
MERGE_GAIN = 0.0
_LEAST_CLAIM = 0.05  # the probability of a token with which a phrase may be merged there


def in_place(units: Units, links: Ids) -> Units:
    """Under `links`: phrases all of whose links point to one position become one unit."""
    starts, keys = units.links(links)
    linked = np.flatnonzero(sizes(starts))
    positions = link_ends(keys)[1]
    least, most = (pick.reduceat(positions, starts[linked]) for pick in (np.minimum, np.maximum))
    found = mergers(units, linked[least == most], least[least == most])
    merged = Units.grouped(units.batch, [group for _, group in found])
    both = units.then(merged)
    left = np.flatnonzero(both.merged | ~among(both.first, np.sort(merged.phrases.items)))
    return both.take(left[np.argsort(both.first[left])])


def as_rivals(units: Units, links: list[Lists], listed: Lists) -> tuple[Units, list[Lists], Lists]:
    """Under `logprob`: each merged phrase is one more unit, which competes with its parts.

    It is worth its parts' scores for the token, and the gain. Its parts then count as left out,
    so its own score makes up for that, and leaving it out is free.
    """
    batch, unit, rows = units.batch, owners(listed.starts), listed.items
    omitted = rows["gain"][rows["end"] == 0]
    worth = rows["gain"] - omitted[unit] + round(SCORE_UNITS * MERGE_GAIN)
    likely = rows["gain"] >= SCORE_UNITS * math.log(_LEAST_CLAIM)
    claims = np.flatnonzero((rows["end"] == rows["start"] + 1) & likely & (worth > 0))
    shift = batch.translation[units.sentence[unit[claims]]]
    places = rows["start"][claims] + shift
    worth_of = dict(
        zip(zip(places.tolist(), units.first[unit[claims]].tolist()), worth[claims].tolist())
    )
    groups, offers = [], []
    for place, group in mergers(units, unit[claims], places):
        best = sorted(sorted(group, key=lambda k: -worth_of[place, k])[: MAX_PARTS + 1])
        for size in range(2, min(len(best), MAX_PARTS) + 1):
            for parts in combinations(best, size):
                if is_connected(node for k in parts for node in batch.phrases[k].nodes):
                    gain = sum(worth_of[place, k] for k in parts) - round(SCORE_UNITS * MERGE_GAIN)
                    groups.append(parts)
                    offers.append((place, gain))
    chosen = [k for k, (_, gain) in enumerate(offers) if gain > 0]
    if not chosen:
        return units, links, listed
    merged = Units.grouped(batch, [groups[k] for k in chosen])
    place, gain = np.array(offers)[chosen].T
    start = place - batch.translation[merged.sentence]
    candidates = np.zeros(2 * len(merged), CANDIDATE)
    candidates["start"][::2], candidates["end"][::2], candidates["gain"][::2] = (
        start,
        start + 1,
        gain,
    )
    starts, keys = merged.links(distinct(np.concatenate([own.items for own in links])))
    there = link_ends(keys)[1] == place[owners(starts)]
    none = Lists(np.zeros(len(merged) + 1, np.int64), keys[:0])
    more = [Lists(offsets(there)[starts], keys[there]), *[none] * (len(links) - 1)]
    both = units.then(merged)
    order = np.argsort(both.sentence, kind="stable")
    return (
        both.take(order),
        [own.then(added).take(order) for own, added in zip(links, more)],
        listed.then(Lists(2 * np.arange(len(merged) + 1), candidates)).take(order),
    )
