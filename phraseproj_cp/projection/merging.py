"""Joining AMR phrases that claim one token, and have an edge between their nodes."""

import math
from itertools import combinations

import numpy as np

from phraseproj_cp.align.aligner import Alignment
from phraseproj_cp.data.addresses import is_connected
from phraseproj_cp.data.batch import Batch, link_ends, link_keys
from phraseproj_cp.data.pieces import cells_of
from phraseproj_cp.data.units import Units, mergers
from phraseproj_cp.kernels.arrays import Ids, Lists, among, distinct, offsets, owners, sizes
from phraseproj_cp.solvers.batch import CANDIDATE, MAX_PARTS
from phraseproj_cp.spans.scoring import SCORE_UNITS

# Phrases that want one token lower each other's P. Joining gives that back to neighbours,
# such as the parts of a compound, as far as other sentences show each of them with the token.
_NEIGHBOUR_GAIN = 0.8  # of the least log lift
_LEAST_CLAIM = 0.01  # the probability of a token with which a phrase may be merged there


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


def as_rivals(
    units: Units, links: list[Lists], listed: Lists, seen: Alignment
) -> tuple[Units, list[Lists], Lists]:
    """Under `logprob`: each merged phrase is one more unit, which competes with its parts.

    It is worth its parts' scores for the token, and the gain. Its parts then count as left out,
    so its own score makes up for that, and leaving it out is free.
    """
    batch, unit, rows = units.batch, owners(listed.starts), listed.items
    likely = rows["gain"] >= SCORE_UNITS * math.log(_LEAST_CLAIM)
    claims = np.flatnonzero((rows["end"] == rows["start"] + 1) & likely)
    claimants, phrases = unit[claims], units.first[unit[claims]]
    places = rows["start"][claims] + batch.translation[units.sentence[claimants]]
    worth = rows["gain"][claims] - rows["gain"][rows["end"] == 0][claimants]
    lifts = seen.held[cells_of(seen.pieces, link_keys(batch.ends[phrases] - 1, places))[1]]
    gains = (SCORE_UNITS * _NEIGHBOUR_GAIN * lifts).astype(np.int64)
    hopeful = np.flatnonzero(worth + gains > 0)
    keys = [*zip(places[hopeful].tolist(), phrases[hopeful].tolist())]
    worth_of, gain_of = (dict(zip(keys, own[hopeful].tolist())) for own in (worth, gains))
    groups, offers = [], []
    for place, group in mergers(units, claimants[hopeful], places[hopeful]):
        best = sorted(sorted(group, key=lambda k: -worth_of[place, k])[: MAX_PARTS + 1])
        for size in range(2, min(len(best), MAX_PARTS) + 1):
            for parts in combinations(best, size):
                if is_connected(node for k in parts for node in batch.phrases[k].nodes):
                    gain = sum(worth_of[place, k] for k in parts)
                    gain += _touching(batch, parts) * min(gain_of[place, k] for k in parts)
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
    starts, given = merged.links(distinct(np.concatenate([own.items for own in links])))
    there = link_ends(given)[1] == place[owners(starts)]
    none = Lists(np.zeros(len(merged) + 1, np.int64), given[:0])
    more = [Lists(offsets(there)[starts], given[there]), *[none] * (len(links) - 1)]
    both = units.then(merged)
    order = np.argsort(both.sentence, kind="stable")
    return (
        both.take(order),
        [own.then(added).take(order) for own, added in zip(links, more)],
        listed.then(Lists(2 * np.arange(len(merged) + 1), candidates)).take(order),
    )


def _touching(batch: Batch, parts: tuple[int, ...]) -> int:
    """How many follow another of them directly in the sentence."""
    said = [k for k in parts if not batch.is_added[k]]
    return len({batch.starts[k] for k in said}.intersection(batch.ends[k] for k in said))
