"""Why each sentence came out as it did: what the report and the Python API say."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from phraseproj_cp.data.batch import Batch, link_ends
from phraseproj_cp.data.sentence import Link, Span
from phraseproj_cp.kernels.arrays import Ids, Lists, offsets
from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.projection.projection import Added, Placed, Projection
from phraseproj_cp.solvers.batch import OPTIMAL, STATUSES, TIMEOUT, as_spans
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match_apart
from phraseproj_cp.solvers.problem import PHRASE_WORTH
from phraseproj_cp.spans.scoring import SCORE_UNITS

_ALTERNATIVES = 4


def explain(outcome: Outcome) -> Iterator[Projection]:
    batch, posed, answers = outcome.batch, outcome.posed, outcome.answers
    unit_of, likely = outcome.unit_of.tolist(), _alternatives(outcome)
    fates = (batch.written(posed.links), *outcome.links.values())
    for number, (first, count, placed, links, kept, lost, proposed) in enumerate(
        zip(
            batch.first_phrase.tolist(),
            outcome.phrases.tolist(),
            placements(outcome),
            *(links_by_sentence(batch, keys) for keys in fates),
        )
    ):
        sentence, own = batch.sentences[number], slice(first, first + count)
        if sentence.link_sets:  # in the order in which they were given
            links = [*dict.fromkeys(chain(*sentence.link_sets))]
        groups: dict[int, list[int]] = {}
        for phrase, unit in enumerate(unit_of[own]):
            groups.setdefault(unit, []).append(phrase)
        dropped = set(lost if outcome.answered[number] else ())
        # A phrase whose label was changed has no span of its own label, and adds one of the new.
        spans, added = list(placed.spans), list(placed.added)
        for k, label in placed.labels.items():
            added.append(Added(spans[k] or (0, 0), label, (), sentence.phrases[k].layer, 1.0))
            spans[k] = None
        reasons = _reasons(outcome, number, unit_of[own], spans)
        for k in placed.corrected:
            reasons[k] = None if spans[k] else "corrected"
        yield Projection(
            STATUSES[outcome.statuses[number]],
            spans,
            [sure if span else None for sure, span in zip(placed.confidence, spans)],
            reasons,
            [tuple(group) for unit, group in groups.items() if unit >= 0 and len(group) > 1],
            links,
            [link for link in links if link in dropped],
            proposed,
            len(kept),
            *_figures(outcome, number),
            answers.solvers[number],
            int(answers.results["nodes"][number]),
            bool(outcome.accepted[number]),
            bool(outcome.clock_fired[number]),
            *outcome.seconds,
            *_solutions(outcome, number, unit_of[own]),
            sentence.translation,
            None
            if math.isnan(outcome.parallel[number])
            else round(float(outcome.is_translation[number]), 4),
            list(placed.corrected),
            added or (),
            likely[own],
            placed if sentence._context.correction else None,
            sentence._context.correction,
        )


def placements(outcome: Outcome) -> Iterator[Placed]:
    spans, corrected = as_spans(outcome.spans), outcome.posed.corrected
    confidence = [None if math.isnan(p) else p for p in outcome.confidence.tolist()]
    columns = outcome.batch.first_phrase, outcome.phrases, outcome.accepted
    for number, (added, first, count, accepted) in enumerate(
        zip(_additions(outcome), *(column.tolist() for column in columns))
    ):
        own = slice(first, first + count)
        placed = Placed(accepted, spans[own], added, (), confidence[own])
        if number in corrected.labels:
            placed = placed._replace(
                corrected=corrected.known[own].nonzero()[0].tolist(),
                labels={k: x for k, x in corrected.labels[number].items() if placed.spans[k]},
                marks=corrected.marks.get(number, {}),
            )
        yield placed


def _additions(outcome: Outcome) -> list[Sequence[Added]]:
    batch = outcome.batch
    found: list[Sequence[Added]] = [()] * len(batch)
    if len(placed := np.flatnonzero(batch.is_added & (outcome.spans[:, 1] > 0))):
        columns = batch.sentence_of, outcome.spans, outcome.confidence
        for k, number, span, sure in zip(placed, *(c[placed].tolist() for c in columns)):
            found[number] = [*found[number], Added(tuple(span), "", batch.phrases[k][3], "", sure)]
    for number, marks in outcome.posed.corrected.spare.items():
        spare = (Added(mark[:2], mark.label, mark.nodes, mark.layer, 1.0) for mark in marks)
        found[number] = [*found[number], *spare]
    return found


def _alternatives(outcome: Outcome) -> list[list[tuple[int, int, float]]]:
    phrases, listed = outcome.posed.problems.phrases, outcome.posed.problems.candidates
    last = np.minimum(phrases["end_candidate"], phrases["first_candidate"] + _ALTERNATIVES + 1)
    starts, rows = Lists.ranges(phrases["first_candidate"], last)
    likely = np.exp(np.minimum(listed["gain"][rows], 0) / SCORE_UNITS).round(3)
    wanted = (listed["end"][rows] > 0) & (likely > 0)
    rows, likely = listed[rows[wanted]], likely[wanted]
    spans = [*zip(rows["start"].tolist(), rows["end"].tolist(), likely.tolist())]
    by_unit = [spans[a:b][:_ALTERNATIVES] for a, b in pairwise(offsets(wanted)[starts].tolist())]
    return [by_unit[unit] if unit >= 0 else [] for unit in outcome.own_unit.tolist()]


def links_by_sentence(batch: Batch, keys: Ids) -> list[list[Link]]:
    tokens, positions = link_ends(keys)
    at = batch.sentence_at(tokens)
    ends = (tokens - batch.annotated[at]).tolist(), (positions - batch.translation[at]).tolist()
    links = [*zip(*ends)]
    return [links[a:b] for a, b in pairwise(tokens.searchsorted(batch.annotated).tolist())]


def _figures(
    outcome: Outcome, number: int
) -> tuple[float | None, float | None, int | None, int | None]:
    """The objective and the number of phrases, each followed by its bound."""
    if not outcome.answered[number]:
        return None, None, None, None
    scored, first, end, first_link, end_link, *_ = outcome.posed.problems.sentences[number].tolist()
    _, value, bound, _ = outcome.answers.results[number].tolist()
    count = end - first - outcome.answers.spans[first:end, 1].tolist().count(0)
    if not outcome.posed.allowance.complete[number]:
        return None, None, count, None
    if scored:
        return value / SCORE_UNITS, bound / SCORE_UNITS, count, None
    most_links = min(bound - count * PHRASE_WORTH, end_link - first_link)
    return value - count * PHRASE_WORTH, most_links, count, bound // PHRASE_WORTH


def _reasons(
    outcome: Outcome, number: int, units: Sequence[int], spans: Sequence[Span | None]
) -> list[str | None]:
    if outcome.answered[number]:
        return [
            None if span else "nested" if unit < 0 else _why_none(outcome, number, unit)
            for unit, span in zip(units, spans)
        ]
    if outcome.statuses[number] == TIMEOUT:
        return ["nested" if unit < 0 else "out_of_time" for unit in units]
    problems = outcome.posed.problems
    problem, first = problems.problem(number), int(problems.sentences["first_phrase"][number])
    everyone = range(len(problem.phrases))
    # Where phrases overlap, the matching may find no culprit. Then no phrase is cleared.
    stuck = match_apart(problem, Effort(math.inf)).stuck or everyone
    blame = [
        "sentence_skipped" if k not in stuck else "conflict" if problem.own[k] else "no_link"
        for k in everyone
    ]
    return ["nested" if unit < 0 else blame[unit - first] for unit in units]


def _why_none(outcome: Outcome, number: int, unit: int) -> str:
    problems = outcome.posed.problems
    phrase = problems.phrases[unit]
    if outcome.answers.spans[unit, 1]:
        return "low_confidence"
    if phrase["first_link"] == phrase["end_link"]:
        return "no_link" if outcome.posed.allowance.complete[number] else "out_of_time"
    if problems.sentences["scored"][number]:
        listed = problems.candidates[phrase["first_candidate"] : phrase["end_candidate"]]
        if listed["gain"][listed["end"].argmin()] == listed["gain"][0]:
            return "unlikely"
    return "conflict" if outcome.statuses[number] == OPTIMAL else "out_of_time"


def _solutions(
    outcome: Outcome, number: int, units: Sequence[int]
) -> tuple[list[list[Span | None]] | None, bool | None]:
    if not outcome.solutions:
        return None, None
    found, complete = outcome.solutions[number]
    first = int(outcome.posed.problems.sentences["first_phrase"][number])
    different = dict.fromkeys(map(tuple, found))
    return [[None if u < 0 else spans[u - first] for u in units] for spans in different], complete
