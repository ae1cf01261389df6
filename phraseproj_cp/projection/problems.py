"""Units, their links and their scores, in the tables that the solvers take."""

import numpy as np

from phraseproj_cp.corrections.phrases import Corrected
from phraseproj_cp.data.batch import Batch, link_ends, link_keys
from phraseproj_cp.data.units import Units
from phraseproj_cp.kernels.arrays import Flags, Ids, Lists, Table, owners, table
from phraseproj_cp.solvers.batch import FIXED, LINK, MAX_PARTS, PHRASE, SENTENCE, Problems


def problems_of(
    units: Units,
    links: list[Lists],
    candidates: Lists,
    scored: Flags,
    may_drop: bool,
    corrected: Corrected,
) -> tuple[Problems, Ids]:
    """The problems, and the key of each of their links. `links` are lists for each unit.

    A merged unit's tokens may stand apart, so it gets a run of new ones past the batch's end.
    """
    batch, tokens = units.batch, units.tokens
    past = batch.annotated[-1]
    starts = np.where(units.merged, past + tokens.starts[:-1], batch.starts[units.first])
    ends = np.where(units.merged, past + tokens.starts[1:], batch.ends[units.first])

    keys = np.concatenate([own.items for own in links])
    unit = np.concatenate([owners(own.starts) for own in links])
    token, position = link_ends(keys)
    moved = np.flatnonzero(units.merged[unit])
    places = link_keys(owners(tokens.starts), tokens.items)
    token[moved] = past + places.searchsorted(link_keys(unit[moved], token[moved]))
    sentence = units.sentence[unit]
    ranks = _rank(sentence, token) | position - batch.translation[sentence]
    ranks, first = np.unique(ranks, return_index=True)

    numbers = np.arange(len(batch) + 1)
    first_unit, first_link = units.sentence.searchsorted(numbers), ranks.searchsorted(numbers << 48)
    fixed, first_fixed = _fixed(batch, corrected)
    problems = Problems(
        may_drop,
        table(
            SENTENCE, len(batch), scored=scored, first_phrase=first_unit[:-1],
            end_phrase=first_unit[1:], first_link=first_link[:-1], end_link=first_link[1:],
            first_fixed=first_fixed[:-1], end_fixed=first_fixed[1:],
        ),
        table(
            PHRASE, len(units), start=starts, end=ends, layer=batch.layers[units.first],
            first_link=ranks.searchsorted(_rank(units.sentence, starts)),
            end_link=ranks.searchsorted(_rank(units.sentence, ends)),
            first_candidate=candidates.starts[:-1], end_candidate=candidates.starts[1:],
            parts=_parts(units, first_unit),
        ),
        table(LINK, len(ranks), token=token[first], position=ranks & 0xFFFF),
        candidates.items,
        fixed,
    )  # fmt: skip
    return problems, keys[first]


def _fixed(batch: Batch, corrected: Corrected) -> tuple[Table, Ids]:
    """And where each sentence's start. A span with no phrase has no token, so all keep off it."""
    own = np.flatnonzero(corrected.spans[:, 1])
    columns = batch.sentence_of, batch.starts, batch.ends, batch.layers, *corrected.spans.T
    rows = np.column_stack([column[own] for column in columns]).tolist()
    for number, marks in corrected.spare.items():
        first, end = batch.first_phrase[number : number + 2]
        layers = {batch.phrases[k].layer: batch.layers[k] for k in range(first, end)}
        rows += [[number, 0, 0, layers.get(mark.layer, -1), *mark[:2]] for mark in marks]
    rows.sort()
    firsts = np.searchsorted([row[0] for row in rows], np.arange(len(batch) + 1))
    return np.array([tuple(row[1:]) for row in rows], FIXED), firsts


def _parts(units: Units, first_unit: Ids) -> Ids:
    """A merged unit is the rival of those of its phrases that are units too."""
    parts, local = (
        np.full((len(units), MAX_PARTS), -1),
        np.arange(len(units)) - first_unit[units.sentence],
    )
    parts[:, 0] = local
    alone = np.full(len(units.batch.phrases), -1)
    alone[units.first[~units.merged]] = local[~units.merged]
    starts, phrases = units.phrases
    unit, rivals = owners(starts), alone[phrases] >= 0
    parts[unit[rivals], (np.arange(len(unit)) - starts[unit])[rivals]] = alone[phrases][rivals]
    return parts


def _rank(sentence: Ids, token: Ids) -> Ids:
    """It leaves room for a position."""
    return sentence << 48 | token << 16
