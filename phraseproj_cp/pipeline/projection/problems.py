"""Units, their links and their scores, in the tables that the solvers take."""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch, link_ends, link_keys
from phraseproj_cp.core.kernels.arrays import Flags, IdMatrix, Ids, Lists, owners, table
from phraseproj_cp.core.units import Units
from phraseproj_cp.model.corrected import Corrected
from phraseproj_cp.solvers.batch import (
    FIXED,
    LINK,
    MAX_PARTS,
    PHRASE,
    SENTENCE,
    FixedRows,
    Problems,
)

_POSITION_BITS = 0xFFFF


class Choices(NamedTuple):
    """Units, and a list of each kind for each of them."""

    units: Units
    links: Lists
    proposals: Lists
    candidates: Lists

    def then(self, more: "Choices") -> "Choices":
        return Choices(
            self.units.then(more.units),
            self.links.then(more.links),
            self.proposals.then(more.proposals),
            self.candidates.then(more.candidates),
        )

    def take(self, numbers: Ids) -> "Choices":
        return Choices(
            self.units.take(numbers),
            self.links.take(numbers),
            self.proposals.take(numbers),
            self.candidates.take(numbers),
        )


def problems_of(
    choices: Choices, is_scored: Flags, may_drop: bool, corrected: Corrected
) -> tuple[Problems, Ids]:
    """The problems, and the key of each of their links.

    A merged unit's tokens may stand apart, so it gets a run of new ones past the batch's end.
    """
    units, batch = choices.units, choices.units.batch
    new_tokens = batch.annotated[-1] + units.tokens.starts
    starts = np.where(units.is_merged, new_tokens[:-1], batch.starts[units.first_phrase])
    ends = np.where(units.is_merged, new_tokens[1:], batch.ends[units.first_phrase])

    keys = np.concatenate([choices.links.items, choices.proposals.items])
    unit = np.concatenate([owners(choices.links.starts), owners(choices.proposals.starts)])
    tokens, positions = link_ends(keys)
    of_merged = units.is_merged[unit]
    tokens[of_merged] = _new_tokens(units, unit[of_merged], tokens[of_merged])
    sentence = units.sentence[unit]
    ranks = _rank(sentence, tokens) | (positions - batch.translation[sentence])
    ranks, kept = np.unique(ranks, return_index=True)

    numbers = np.arange(len(batch) + 1)
    first_unit = units.sentence.searchsorted(numbers)
    first_link = ranks.searchsorted(_rank(numbers, 0))
    fixed, first_fixed = _fixed_spans(batch, corrected)
    sentences = table(
        SENTENCE,
        len(batch),
        scored=is_scored,
        first_phrase=first_unit[:-1],
        end_phrase=first_unit[1:],
        first_link=first_link[:-1],
        end_link=first_link[1:],
        first_fixed=first_fixed[:-1],
        end_fixed=first_fixed[1:],
    )
    phrases = table(
        PHRASE,
        len(units),
        start=starts,
        end=ends,
        layer=batch.layers[units.first_phrase],
        first_link=ranks.searchsorted(_rank(units.sentence, starts)),
        end_link=ranks.searchsorted(_rank(units.sentence, ends)),
        first_candidate=choices.candidates.starts[:-1],
        end_candidate=choices.candidates.starts[1:],
        parts=_parts(units, first_unit),
    )
    links = table(LINK, len(ranks), token=tokens[kept], position=ranks & _POSITION_BITS)
    return Problems(may_drop, sentences, phrases, links, choices.candidates.items, fixed), keys[
        kept
    ]


def _rank(sentence: Ids, token: Ids | int) -> Ids:
    """A number that sorts by sentence and then by token, and leaves room for a position."""
    return sentence << 48 | token << 16


def _new_tokens(units: Units, merged_units: Ids, tokens: Ids) -> Ids:
    """The tokens past the batch's end that stand for these tokens of merged units."""
    unit_token_keys = link_keys(owners(units.tokens.starts), units.tokens.items)
    return units.batch.annotated[-1] + unit_token_keys.searchsorted(link_keys(merged_units, tokens))


def _fixed_spans(batch: Batch, corrected: Corrected) -> tuple[FixedRows, Ids]:
    """The corrected spans, and where each sentence's start.

    A span with no phrase has no annotated token, so that all phrases of its layer keep off it.
    """
    rows = []
    for k in np.flatnonzero(corrected.spans["end"]).tolist():
        row = (batch.starts[k], batch.ends[k], batch.layers[k], *corrected.spans[k].tolist())
        rows.append((batch.sentence_of[k], row))
    for number, marks in corrected.without_phrase.items():
        phrases = range(batch.first_phrase[number], batch.first_phrase[number + 1])
        layers = {batch.phrases[k].layer: batch.layers[k] for k in phrases}
        rows += [(number, (0, 0, layers.get(m.layer, -1), m.start, m.end)) for m in marks]
    rows.sort()
    firsts = np.searchsorted([sentence for sentence, _ in rows], np.arange(len(batch) + 1))
    return np.array([row for _, row in rows], FIXED), firsts


def _parts(units: Units, first_unit: Ids) -> IdMatrix:
    """The `parts` of `PHRASE`: a merged unit's phrases that are units too, or else the unit."""
    in_sentence = np.arange(len(units)) - first_unit[units.sentence]
    parts = np.full((len(units), MAX_PARTS), -1)
    parts[:, 0] = in_sentence
    is_plain = ~units.is_merged
    plain_unit_of = np.full(len(units.batch.phrases), -1)
    plain_unit_of[units.first_phrase[is_plain]] = in_sentence[is_plain]
    starts, phrases = units.phrases
    unit = owners(starts)
    place_in_unit = np.arange(len(unit)) - starts[unit]
    has_plain_unit = plain_unit_of[phrases] >= 0
    parts[unit[has_plain_unit], place_in_unit[has_plain_unit]] = plain_unit_of[phrases][
        has_plain_unit
    ]
    return parts
