"""The model that defines the project: a keep-variable per removable link."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.problem import PHRASE_WORTH, Answer, Problem, Scores, Span, unanswered
from phraseproj_cp.solvers import backend, greedy
from phraseproj_cp.solvers.candidates import answer_for
from phraseproj_cp.solvers.effort import Effort

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar, LinearExprT

# To build the model, and for CP-SAT to load it, which no limit of its own interrupts.
_SECONDS_PER_LINK = 2e-4
_SECONDS_PER_PAIR = 2e-4
_SECONDS_PER_ROW = 1e-4


class _Phrase(NamedTuple):
    """A phrase's variables. With no link kept, `first` is past the sentence and `last` is -1."""

    links: tuple[int, ...]
    keep: list["IntVar"]
    placed: "IntVar"
    first: "IntVar"
    last: "IntVar"


def solve(problem: Problem, effort: Effort) -> Answer:
    if not problem.may_drop and not all(problem.links):
        return unanswered(problem, "infeasible", "cpsat")
    held = greedy.solve(problem, effort)
    pairs = _affordable_pairs(problem, effort)
    if pairs is None:
        return held

    model = backend.new_model(effort)
    beyond = max((links[-1] + 1 for links in problem.links if links), default=0)
    phrases = [_variables(model, links, problem.may_drop, beyond) for links in problem.links]
    for phrase, span in zip(phrases, held.spans):
        _at_least_one_link(model, phrase)
        _endpoints_follow_links(model, phrase, beyond)
        if held.value is not None and (problem.may_drop or len(phrase.links) > 1):
            _hint(model, phrase, span)
    for a, b in pairs:
        _no_overlap(model, phrases[a], phrases[b])
    if problem.scores is None:
        model.maximize(sum(PHRASE_WORTH * phrase.placed + sum(phrase.keep) for phrase in phrases))
    else:
        model.maximize(sum(_score(model, p, s, beyond) for p, s in zip(phrases, problem.scores)))
    # Deterministic time counts little of the work on min and max, so its unit grows with the model.
    unit = max(3.0, 0.15 * sum(map(len, problem.links)))
    search = backend.maximise(model, effort, unit, symmetry_level=0, cp_model_probing_level=0)

    if search.infeasible:
        return unanswered(problem, "infeasible", "cpsat", search.nodes)
    if search.solution is None:
        return held
    value = search.solution.value
    found = [(value(p.first), value(p.last) + 1) if value(p.placed) else None for p in phrases]
    options = [found] if held.value is None else [found, held.spans]
    answers = [answer_for(problem, spans, search.bound, "cpsat", search.nodes) for spans in options]
    return max(answers, key=lambda answer: answer.value or 0)


def _affordable_pairs(problem: Problem, effort: Effort) -> list[tuple[int, int]] | None:
    """The pairs of phrases that can meet, or None if the model is too large for the time limit."""
    cost = _SECONDS_PER_LINK * sum(map(len, problem.links))
    cost += _SECONDS_PER_ROW * sum(map(len, problem.scores or ()))
    pairs = []
    for pair in _pairs_that_can_meet(problem.links):
        cost += _SECONDS_PER_PAIR
        if cost > effort.left:
            return None
        pairs.append(pair)
    return pairs if effort.spend(cost) else None


def _pairs_that_can_meet(links: Sequence[tuple[int, ...]]) -> Iterator[tuple[int, int]]:
    order = sorted((p for p in range(len(links)) if links[p]), key=lambda p: links[p][0])
    for rank, a in enumerate(order):
        for b in order[rank + 1 :]:
            if links[b][0] > links[a][-1]:
                break
            yield a, b


def _variables(model: "CpModel", links: tuple[int, ...], may_drop: bool, beyond: int) -> _Phrase:
    """Endpoints range over the linked positions only; a link that cannot go is a constant."""
    from ortools.sat.python.cp_model import Domain

    def endpoint(unplaced: int) -> "IntVar":
        values = [*links, unplaced] if may_drop else list(links)
        return model.new_int_var_from_domain(Domain.from_values(values), "")

    removable = may_drop or len(links) > 1
    keep = [model.new_bool_var("") if removable else model.new_constant(1) for _ in links]
    placed = model.new_bool_var("") if may_drop else model.new_constant(1)
    return _Phrase(links, keep, placed, endpoint(beyond), endpoint(-1))


def _at_least_one_link(model: "CpModel", phrase: _Phrase) -> None:
    """A phrase is placed exactly when it keeps a link."""
    model.add_max_equality(phrase.placed, [0, *phrase.keep])


def _endpoints_follow_links(model: "CpModel", phrase: _Phrase, beyond: int) -> None:
    """A span runs from the least to the greatest position among the kept links."""
    kept = list(zip(phrase.links, phrase.keep))
    model.add_min_equality(phrase.first, [beyond, *(beyond + (j - beyond) * k for j, k in kept)])
    model.add_max_equality(phrase.last, [-1, *((j + 1) * k - 1 for j, k in kept)])


def _no_overlap(model: "CpModel", a: _Phrase, b: _Phrase) -> None:
    """One of two spans ends before the other starts."""
    a_first = model.new_bool_var("")
    model.add(a.last < b.first).only_enforce_if(a_first)
    model.add(b.last < a.first).only_enforce_if(~a_first)


def _score(model: "CpModel", phrase: _Phrase, scores: Scores, beyond: int) -> "LinearExprT":
    """A table ties the endpoints to the score."""
    rows = [(s[0], s[1] - 1, g) if s else (beyond, -1, g) for s, g in scores.items()]
    score = model.new_int_var(min(scores.values()), max(scores.values()), "")
    model.add_allowed_assignments([phrase.first, phrase.last, score], rows)
    return score


def _hint(model: "CpModel", phrase: _Phrase, span: Span | None) -> None:
    for position, keep in zip(phrase.links, phrase.keep):
        model.add_hint(keep, span is not None and span[0] <= position < span[1])
