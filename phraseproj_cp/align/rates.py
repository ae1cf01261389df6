"""From counts to a lexicon."""

from collections.abc import Sequence

import numpy as np

from phraseproj_cp.align import em
from phraseproj_cp.align.counts import Counts, SideCounts, rows_at
from phraseproj_cp.align.hmm import EMPTY, initial_jumps
from phraseproj_cp.align.lexicon import BIGRAM, PAIR, WORD, Lexicon, Side
from phraseproj_cp.data.batch import link_ends
from phraseproj_cp.kernels.arrays import Doubles, Ids, Matrix, distinct, table
from phraseproj_cp.kernels.hashing import places

_DISCOUNT = 0.4  # a count c is believed as c * c / (c + this), so that one sighting proves little
_UNSEEN_MASS = 0.7
_EMPTY_PRIOR = 2.0
_JUMP_PRIOR = 50.0
_LEAST_BACKOFF = 1e-4


def lifts(
    linked: Matrix, ids: Ids, sides: Sequence[SideCounts], held_out: bool = False
) -> tuple[Matrix, list[Matrix]]:
    """Each pair's two lifts, and each word's backoff: the lift of a word never seen with it.

    `ids` are each pair's two rows among the sides' words.
    """
    rates = []
    for side in sides:
        seen, aligned = np.maximum(side.words["seen"], 1), side.words["aligned"]
        mass = aligned * np.maximum(1 - 1 / seen, 0) if held_out else aligned
        columns = mass + _UNSEEN_MASS, side.tokens / seen, np.full(len(seen), _UNSEEN_MASS)
        rates.append(np.stack(columns, axis=1, dtype=np.float32))
    found = np.empty((len(linked), 2), np.float32)
    em.lifts(linked, ids, rates[0], rates[1], _DISCOUNT, found)
    return found, [np.clip(own[:, 2] / own[:, 0], _LEAST_BACKOFF, 1) for own in rates]


def emptiness(side: SideCounts) -> Matrix:
    """How much more often than most words each is left unaligned."""
    seen, unaligned = side.words["seen"], side.words["unaligned"]
    rate = (unaligned.sum(dtype=float) + EMPTY) / (seen.sum(dtype=float) + 1)
    return (unaligned / np.float32(rate) + _EMPTY_PRIOR) / (seen + _EMPTY_PRIOR)


def jump_rates(side: SideCounts) -> Doubles:
    jumps = side.jumps + _JUMP_PRIOR * initial_jumps()
    return jumps / jumps.sum()


def lexicon_of(counts: Counts) -> Lexicon:
    """A pair's held-out lift leaves one of its sightings out, so one sighting gives it none."""
    pairs, ends = counts.pairs, link_ends(counts.pairs["key"])
    sides = [
        side._replace(words=rows_at(side.words, distinct(np.append(side.words["key"], keys))))
        for side, keys in zip(counts[:2], ends)
    ]
    rows = [places(side.words["key"], keys) for side, keys in zip(sides, ends)]
    ids = np.stack(rows, axis=1, dtype=np.int32)
    full, backoffs = lifts(pairs["linked"].copy(), ids, sides)
    held, _ = lifts(pairs["linked"] * (1 - 1 / np.maximum(pairs["together"], 1)), ids, sides, True)
    forward, backward, both = (*full.T, np.sqrt(held[:, 0] * held[:, 1])) + pairs["listed"]
    return Lexicon(
        _side(sides[0], backoffs[0]),
        _side(sides[1], backoffs[1]),
        table(PAIR, len(pairs), key=pairs["key"], forward=forward, backward=backward, held=both),
    )


def _side(counts: SideCounts, backoff: Matrix) -> Side:
    seen = counts.words["seen"]
    others = counts.words["aligned"] * (1 - 1 / np.maximum(seen, 1))
    words = table(
        WORD, len(seen), key=counts.words["key"], believed=1 - backoff,
        log_empty=np.log(emptiness(counts)), known=others / (others + 1.5),
        common=np.log1p(300 * seen / (counts.tokens + 200)),
    )  # fmt: skip
    repeated = counts.bigrams[counts.bigrams["seen"] > 1]
    first, second = (rows_at(counts.words, keys)["seen"] for keys in link_ends(repeated["key"]))
    again = repeated["seen"] - 1
    bigrams = table(
        BIGRAM, len(again), key=repeated["key"], follows=again / np.maximum(second, again + 1),
        leads=again / np.maximum(first, again + 1),
    )  # fmt: skip
    return Side(words, bigrams, jump_rates(counts))
