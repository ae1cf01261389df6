"""From counts to a lexicon."""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import link_ends
from phraseproj_cp.core.kernels.arrays import Doubles, Floats, Ids, distinct, table
from phraseproj_cp.core.kernels.hashing import positions_in
from phraseproj_cp.model.align import em
from phraseproj_cp.model.align.counts import Counts, SideCounts, rows_at
from phraseproj_cp.model.align.hmm import EMPTY, initial_jumps
from phraseproj_cp.model.align.lexicon import BIGRAM, PAIR, WORD, Lexicon, Side

_DISCOUNT = 0.4  # a count c is believed as c * c / (c + this), so that one sighting proves little
_UNSEEN_MASS = 0.7  # the links that each word is taken to have with words never seen beside it
_EMPTY_PRIOR = 2.0  # sightings at the usual rate of having no link
_JUMP_PRIOR = 50.0  # jumps that follow `initial_jumps`
_LEAST_BACKOFF = 1e-4


class Estimate(NamedTuple):
    """Each pair's lifts, and each word's backoff: the lift of a word never seen with it."""

    lifts: em.Lifts
    annotated_backoffs: Floats
    translation_backoffs: Floats


def pair_words(pair_keys: Ids, annotated_keys: Ids, translation_keys: Ids) -> em.PairWords:
    """Where each pair's two words stand among the keys of their sides."""
    first_words, second_words = link_ends(pair_keys)
    return table(
        em.PAIR_WORDS,
        len(pair_keys),
        annotated=positions_in(annotated_keys, first_words),
        translation=positions_in(translation_keys, second_words),
    )


def estimate(
    link_counts: Floats,
    words: em.PairWords,
    annotated: SideCounts,
    translation: SideCounts,
    held_out: bool = False,
) -> Estimate:
    """The maximisation step of EM. If `held_out`, each word counts one sighting fewer."""
    annotated_rates = _word_rates(annotated, held_out)
    translation_rates = _word_rates(translation, held_out)
    lifts = np.empty(len(link_counts), em.LIFT)
    em.fill_lifts(link_counts, words, annotated_rates, translation_rates, _DISCOUNT, lifts)
    return Estimate(lifts, _backoffs(annotated_rates), _backoffs(translation_rates))


def _word_rates(side: SideCounts, held_out: bool) -> em.WordRates:
    sightings = np.maximum(side.words["seen"], 1)
    links = side.words["aligned"]
    if held_out:
        links = links * np.maximum(1 - 1 / sightings, 0)
    return table(
        em.WORD_RATE,
        len(links),
        mass=links + _UNSEEN_MASS,
        rarity=side.tokens / sightings,
        unbelieved=_UNSEEN_MASS,
    )


def _backoffs(rates: em.WordRates) -> Floats:
    return np.clip(rates["unbelieved"] / rates["mass"], _LEAST_BACKOFF, 1)


def emptiness(side: SideCounts) -> Floats:
    """How much more often than most words each is left unaligned."""
    sightings, unaligned = side.words["seen"], side.words["unaligned"]
    usual_rate = (unaligned.sum(dtype=float) + EMPTY) / (sightings.sum(dtype=float) + 1)
    return (unaligned / np.float32(usual_rate) + _EMPTY_PRIOR) / (sightings + _EMPTY_PRIOR)


def jump_rates(side: SideCounts) -> Doubles:
    jumps = side.jumps + _JUMP_PRIOR * initial_jumps()
    return jumps / jumps.sum()


def lexicon_of(counts: Counts) -> Lexicon:
    """The lexicon that the counts imply.

    A pair's held-out lift leaves one of its sightings out, so one sighting gives it none.
    """
    pairs = counts.pairs
    first_words, second_words = link_ends(pairs["key"])
    annotated = _with_words(counts.annotated, first_words)
    translation = _with_words(counts.translation, second_words)
    words = pair_words(pairs["key"], annotated.words["key"], translation.words["key"])
    full = estimate(pairs["linked"].copy(), words, annotated, translation)
    links_elsewhere = pairs["linked"] * (1 - 1 / np.maximum(pairs["together"], 1))
    held_out = estimate(links_elsewhere, words, annotated, translation, held_out=True).lifts
    return Lexicon(
        _side(annotated, full.annotated_backoffs),
        _side(translation, full.translation_backoffs),
        table(
            PAIR,
            len(pairs),
            key=pairs["key"],
            forward=full.lifts["forward"] + pairs["listed"],
            backward=full.lifts["backward"] + pairs["listed"],
            held=np.sqrt(held_out["forward"] * held_out["backward"]) + pairs["listed"],
        ),
    )


def _with_words(side: SideCounts, keys: Ids) -> SideCounts:
    """The counts with a row for each of these words too, as a dictionary's may have none."""
    all_keys = distinct(np.append(side.words["key"], keys))
    return side._replace(words=rows_at(side.words, all_keys))


def _side(counts: SideCounts, backoffs: Floats) -> Side:
    """What the lexicon knows of one language's words and bigrams."""
    sightings = counts.words["seen"]
    links_elsewhere = counts.words["aligned"] * (1 - 1 / np.maximum(sightings, 1))
    words = table(
        WORD,
        len(sightings),
        key=counts.words["key"],
        believed=1 - backoffs,
        log_empty=np.log(emptiness(counts)),
        known=links_elsewhere / (links_elsewhere + 1.5),
        common=np.log1p(300 * sightings / (counts.tokens + 200)),
    )
    repeated = counts.bigrams[counts.bigrams["seen"] > 1]
    first_keys, second_keys = link_ends(repeated["key"])
    first_sightings = rows_at(counts.words, first_keys)["seen"]
    second_sightings = rows_at(counts.words, second_keys)["seen"]
    repeats = repeated["seen"] - 1
    bigrams = table(
        BIGRAM,
        len(repeats),
        key=repeated["key"],
        follows=repeats / np.maximum(second_sightings, repeats + 1),
        leads=repeats / np.maximum(first_sightings, repeats + 1),
    )
    return Side(words, bigrams, jump_rates(counts))
