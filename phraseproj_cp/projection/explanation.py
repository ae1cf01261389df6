"""Why each sentence came out as it did: what the report and the Python API say."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from phraseproj_cp.arrays import Ids
from phraseproj_cp.batch import Batch, link_ends
from phraseproj_cp.model.weights import SCORE_UNITS
from phraseproj_cp.projection.outcome import Outcome
from phraseproj_cp.projection.projection import Projection
from phraseproj_cp.sentence import Link, Span
from phraseproj_cp.solvers.batch import OPTIMAL, STATUSES, TIMEOUT, as_spans
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match_apart
from phraseproj_cp.solvers.problem import PHRASE_WORTH


def explain(outcome: Outcome) -> Iterator[Projection]:
    batch, posed, answers = outcome.batch, outcome.posed, outcome.answers
    spans, unit_of = as_spans(outcome.spans), outcome.unit_of.tolist()
    confidence = [None if math.isnan(p) else p for p in outcome.confidence.tolist()]
    fates = (links_by_sentence(batch, keys) for keys in (posed.links, *outcome.links.values()))
    for number, ((first, end), links, kept, lost, proposed) in enumerate(
        zip(pairwise(batch.first_phrase.tolist()), *fates)
    ):
        sentence, units = batch.sentences[number], unit_of[first:end]
        if sentence.link_sets:  # in the order in which they were given
            links = [*dict.fromkeys(chain(*sentence.link_sets))]
        groups: dict[int, list[int]] = {}
        for phrase, unit in enumerate(units):
            groups.setdefault(unit, []).append(phrase)
        dropped = set(lost if outcome.answered[number] else ())
        yield Projection(
            STATUSES[outcome.statuses[number]],
            list(spans[first:end]),
            confidence[first:end],
            _reasons(outcome, number, units, spans[first:end]),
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
            *_solutions(outcome, number, units),
            sentence.translation,
        )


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
