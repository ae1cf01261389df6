"""Why each sentence came out as it did: what the report and the Python API say."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch, link_ends
from phraseproj_cp.core.kernels.arrays import Ids, Lists, offsets
from phraseproj_cp.core.sentence import Link, Span
from phraseproj_cp.model.spans.scoring import SCORE_UNITS
from phraseproj_cp.pipeline.projection.outcome import Outcome
from phraseproj_cp.pipeline.projection.projection import Added, Placed, Projection
from phraseproj_cp.solvers.batch import OPTIMAL, STATUSES, TIMEOUT, as_spans
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match_apart
from phraseproj_cp.solvers.problem import PHRASE_WORTH

_ALTERNATIVES = 4  # for each phrase

Alternative = tuple[int, int, float]  # a span's start and end, and its probability


class _Figures(NamedTuple):
    objective: float | None = None
    bound: float | None = None
    phrases_placed: int | None = None
    phrases_bound: int | None = None


def placements(outcome: Outcome) -> Iterator[Placed]:
    """What is to be written for each sentence."""
    spans, corrected = as_spans(outcome.spans), outcome.posed.corrected
    confidence = [None if math.isnan(p) else p for p in outcome.confidence.tolist()]
    additions, accepted = _additions(outcome), outcome.accepted.tolist()
    for number, phrases in enumerate(_phrase_slices(outcome)):
        placed = Placed(
            accepted[number], spans[phrases], additions[number], (), confidence[phrases]
        )
        if number in corrected.new_labels:
            new_labels = corrected.new_labels[number]
            placed = placed._replace(
                corrected=np.flatnonzero(corrected.is_known[phrases]).tolist(),
                labels={k: label for k, label in new_labels.items() if placed.spans[k]},
                marks=corrected.mark_indexes.get(number, {}),
            )
        yield placed


def _phrase_slices(outcome: Outcome) -> list[slice]:
    """Where each sentence's own phrases stand in the batch, without those of unaligned nodes."""
    firsts, counts = outcome.batch.first_phrase.tolist(), outcome.phrase_counts.tolist()
    return [slice(first, first + count) for first, count in zip(firsts, counts)]


def _additions(outcome: Outcome) -> list[Sequence[Added]]:
    """Each sentence's spans that have no phrase: those of unaligned nodes, and a corrector's."""
    batch = outcome.batch
    additions: list[Sequence[Added]] = [()] * len(batch)
    for k in np.flatnonzero(batch.is_added & outcome.has_span).tolist():
        node = Added(
            outcome.spans[k].tolist(), "", batch.phrases[k].nodes, "", float(outcome.confidence[k])
        )
        number = batch.sentence_of[k]
        additions[number] = [*additions[number], node]
    for number, marks in outcome.posed.corrected.without_phrase.items():
        given = [Added(mark.place, mark.label, mark.nodes, mark.layer, 1.0) for mark in marks]
        additions[number] = [*additions[number], *given]
    return additions


def explain(outcome: Outcome) -> Iterator[Projection]:
    """Each sentence's whole `Projection`."""
    batch, fates = outcome.batch, outcome.link_fates
    all_links = links_by_sentence(batch, batch.of_real_tokens(outcome.posed.links))
    kept = links_by_sentence(batch, fates.kept)
    dropped = links_by_sentence(batch, fates.dropped)
    proposed = links_by_sentence(batch, fates.proposed)
    unit_of, alternatives = outcome.unit_of.tolist(), _alternatives(outcome)
    for number, (phrases, placed) in enumerate(zip(_phrase_slices(outcome), placements(outcome))):
        sentence, units = batch.sentences[number], unit_of[phrases]
        links = all_links[number]
        if sentence.link_sets:  # in the order in which they were given
            links = list(dict.fromkeys(chain(*sentence.link_sets)))
        lost = set(dropped[number]) if outcome.answered[number] else set()
        spans = list(placed.spans)
        reasons = _reasons(outcome, number, units, spans)
        for k in placed.corrected:
            reasons[k] = None if spans[k] else "corrected"
        figures = _figures(outcome, number)
        solutions, solutions_complete = _solutions(outcome, number, units)
        yield Projection(
            status=STATUSES[outcome.statuses[number]],
            spans=spans,
            confidence=[p if span else None for p, span in zip(placed.confidence, spans)],
            reasons=reasons,
            merged=_merged_groups(units),
            links=links,
            dropped_links=[link for link in links if link in lost],
            proposed_links=proposed[number],
            links_kept=len(kept[number]),
            objective=figures.objective,
            bound=figures.bound,
            phrases_placed=figures.phrases_placed,
            phrases_bound=figures.phrases_bound,
            solver=outcome.answers.solvers[number],
            nodes=int(outcome.answers.results["nodes"][number]),
            accepted=placed.accepted,
            clock_fired=bool(outcome.clock_fired[number]),
            seconds=outcome.mean_seconds,
            solve_seconds=outcome.mean_solve_seconds,
            cpsat_work=float(outcome.cpsat_work[number]),
            solutions=solutions,
            solutions_complete=solutions_complete,
            translation=sentence.translation,
            parallel=_parallel(outcome, number),
            corrected=list(placed.corrected),
            new_labels=placed.labels,
            added=placed.added or (),
            alternatives=alternatives[phrases],
            _marks=placed.marks,
            _correction=sentence.context.correction,
            _has_failed=bool(outcome.has_failed[number]),
            _max_left_out=outcome.settings.max_left_out,
        )


def _merged_groups(units: Sequence[int]) -> list[tuple[int, ...]]:
    """The indexes of the phrases that share a unit, given each phrase's unit."""
    phrases_of: dict[int, list[int]] = {}
    for phrase, unit in enumerate(units):
        if unit >= 0:
            phrases_of.setdefault(unit, []).append(phrase)
    return [tuple(group) for group in phrases_of.values() if len(group) > 1]


def _parallel(outcome: Outcome, number: int) -> float | None:
    if math.isnan(outcome.parallel[number]):
        return None
    return round(float(outcome.translation_probability[number]), 4)


def _alternatives(outcome: Outcome) -> list[list[Alternative]]:
    """Each phrase's likeliest spans."""
    units = outcome.posed.problems.phrases
    # One more is taken, as leaving the unit out may be among them.
    ends = np.minimum(units["end_candidate"], units["first_candidate"] + _ALTERNATIVES + 1)
    starts, rows = Lists.ranges(units["first_candidate"], ends)
    candidates = outcome.posed.problems.candidates[rows]
    probabilities = np.exp(np.minimum(candidates["gain"], 0) / SCORE_UNITS).round(3)
    is_shown = (candidates["end"] > 0) & (probabilities > 0)
    shown = candidates[is_shown]
    listed = list(
        zip(shown["start"].tolist(), shown["end"].tolist(), probabilities[is_shown].tolist())
    )
    unit_starts = offsets(is_shown)[starts].tolist()
    by_unit = [listed[first:end][:_ALTERNATIVES] for first, end in pairwise(unit_starts)]
    return [by_unit[unit] if unit >= 0 else [] for unit in outcome.first_unit.tolist()]


def links_by_sentence(batch: Batch, sorted_keys: Ids) -> list[list[Link]]:
    """Each sentence's links, counted within the sentence."""
    tokens, positions = link_ends(sorted_keys)
    sentence = batch.sentence_at(tokens)
    tokens_in_sentence = (tokens - batch.annotated[sentence]).tolist()
    positions_in_sentence = (positions - batch.translation[sentence]).tolist()
    links = list(zip(tokens_in_sentence, positions_in_sentence))
    starts = tokens.searchsorted(batch.annotated).tolist()
    return [links[first:end] for first, end in pairwise(starts)]


def _figures(outcome: Outcome, number: int) -> _Figures:
    """A sentence's objective and its count of placed units, with their bounds."""
    if not outcome.answered[number]:
        return _Figures()
    problems = outcome.posed.problems
    placed = int(np.count_nonzero(outcome.answers.spans["end"][problems.phrase_range(number)]))
    if not outcome.posed.allowance.complete[number]:
        return _Figures(phrases_placed=placed)
    sentence = problems.sentences[number]
    _, value, bound, _ = outcome.answers.results[number].tolist()
    if sentence["scored"]:
        return _Figures(value / SCORE_UNITS, bound / SCORE_UNITS, placed)
    link_count = int(sentence["end_link"] - sentence["first_link"])
    most_links = min(bound - placed * PHRASE_WORTH, link_count)
    return _Figures(value - placed * PHRASE_WORTH, most_links, placed, bound // PHRASE_WORTH)


def _reasons(
    outcome: Outcome, number: int, units: Sequence[int], spans: Sequence[Span | None]
) -> list[str | None]:
    """Why each phrase of a sentence has no span, or None if it has one."""
    if outcome.answered[number]:
        return [
            None if span else _why_no_span(outcome, number, unit)
            for unit, span in zip(units, spans)
        ]
    if outcome.statuses[number] == TIMEOUT:
        return ["nested" if unit < 0 else "out_of_time" for unit in units]
    problems = outcome.posed.problems
    problem, first_unit = problems.problem(number), problems.phrase_range(number).start
    # Where phrases overlap, the matching may find no culprit. Then no phrase is cleared.
    culprits = match_apart(problem, Effort(math.inf)).stuck or range(len(problem.phrases))

    def blame(unit: int) -> str:
        if unit < 0:
            return "nested"
        if unit - first_unit not in culprits:
            return "sentence_skipped"
        return "conflict" if problem.links_of[unit - first_unit] else "no_link"

    return [blame(unit) for unit in units]


def _why_no_span(outcome: Outcome, number: int, unit: int) -> str:
    """The reason for a unit of a sentence that has an answer."""
    if unit < 0:
        return "nested"
    if outcome.answers.spans["end"][unit]:
        return "low_confidence"
    problems = outcome.posed.problems
    row = problems.phrases[unit]
    if row["first_link"] == row["end_link"]:
        return "no_link" if outcome.posed.allowance.complete[number] else "out_of_time"
    if problems.sentences["scored"][number]:
        candidates = problems.candidates[row["first_candidate"] : row["end_candidate"]]
        omission = candidates["end"].argmin()
        if candidates["gain"][omission] == candidates["gain"][0]:
            return "unlikely"
    return "conflict" if outcome.statuses[number] == OPTIMAL else "out_of_time"


def _solutions(
    outcome: Outcome, number: int, units: Sequence[int]
) -> tuple[list[list[Span | None]] | None, bool | None]:
    """The distinct solutions that bfs reached, by phrase; and whether those are all."""
    if not outcome.solutions:
        return None, None
    solutions, is_complete = outcome.solutions[number]
    first_unit = outcome.posed.problems.phrase_range(number).start
    by_phrase = [
        [None if unit < 0 else spans[unit - first_unit] for unit in units]
        for spans in dict.fromkeys(map(tuple, solutions))
    ]
    return by_phrase, is_complete
