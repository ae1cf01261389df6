"""The model that defines the project: a keep-variable per removable link."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.core.sentence import Span
from phraseproj_cp.solvers import backend, costs, greedy
from phraseproj_cp.solvers.candidates import answer_for, kept_links
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Answer, Problem, Scores, unanswered

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar, LinearExprT


class _PhraseVariables(NamedTuple):
    """A phrase's variables. With no link kept, `first` is past the sentence and `last` is -1."""

    links: tuple[int, ...]
    keep: list["IntVar"]
    placed: "IntVar"
    first: "IntVar"
    last: "IntVar"


def solve(problem: Problem, effort: Effort) -> Answer:
    if not problem.may_drop and not all(problem.links_of):
        return unanswered(problem, "infeasible", "cpsat")
    fallback = greedy.solve(problem, effort)
    pairs = _affordable_pairs(problem, effort)
    if pairs is None:
        return fallback

    model = backend.new_model(effort)
    beyond = max((position + 1 for _, position in problem.links), default=0)
    keep: dict[int, IntVar] = {}
    phrases = [_variables(model, problem, p, keep, beyond) for p in range(len(problem.phrases))]
    for number, phrase in enumerate(phrases):
        _at_least_one_link(model, phrase)
        _endpoints_follow_links(model, phrase, beyond)
        off, inside = problem.bounds(number)
        _keep_off_fixed_spans(model, phrase, off)
        _stay_inside_fixed_spans(model, phrase, inside)
    for a, b in pairs:
        _no_overlap(model, phrases[a], phrases[b])
    for rivals in problem.rivals:
        _merged_or_apart(model, [phrases[rival] for rival in rivals])
    if fallback.value is not None:
        kept = kept_links(problem, fallback.spans)
        for link in filter(partial(_is_removable, problem), keep):
            model.add_hint(keep[link], kept[link])
    if problem.objective == "links":
        model.maximize(PHRASE_WORTH * sum(p.placed for p in phrases) + sum(keep.values()))
    else:
        tables = [phrase.scores for phrase in problem.phrases]
        model.maximize(sum(_score(model, p, s, beyond) for p, s in zip(phrases, tables)))
    search = backend.maximise(model, effort, symmetry_level=0, cp_model_probing_level=0)

    if search.infeasible:
        return unanswered(problem, "infeasible", "cpsat", search.nodes)
    if search.solution is None:
        return fallback
    value = search.solution.value
    found = [(value(p.first), value(p.last) + 1) if value(p.placed) else None for p in phrases]
    options = [found] if fallback.value is None else [found, fallback.spans]
    answers = [answer_for(problem, spans, search.bound, "cpsat", search.nodes) for spans in options]
    return max(answers, key=lambda answer: answer.value or 0)


def _affordable_pairs(problem: Problem, effort: Effort) -> list[tuple[int, int]] | None:
    """The pairs of phrases that can collide, or None if the model is too large for the limit."""
    cost = costs.KEEP_MODEL_LINK * sum(map(len, problem.links_of))
    cost += costs.KEEP_MODEL_ROW * sum(len(phrase.scores) for phrase in problem.phrases)
    cost += costs.KEEP_MODEL_PAIR * len(problem.fixed) * len(problem.phrases)
    pairs = []
    for pair in pairs_that_can_meet(problem.positions):
        cost += costs.KEEP_MODEL_PAIR
        if cost > effort.left:
            return None
        if problem.apart(*pair):
            pairs.append(pair)
    return pairs if effort.spend(cost) else None


def pairs_that_can_meet(links: Sequence[tuple[int, ...]]) -> Iterator[tuple[int, int]]:
    order = sorted((p for p in range(len(links)) if links[p]), key=lambda p: links[p][0])
    for rank, a in enumerate(order):
        for b in order[rank + 1 :]:
            if links[b][0] > links[a][-1]:
                break
            yield a, b


def _is_removable(problem: Problem, link: int) -> bool:
    return problem.may_drop or all(len(problem.links_of[p]) > 1 for p in problem.holders[link])


def _variables(
    model: "CpModel", problem: Problem, phrase: int, keep: dict[int, "IntVar"], beyond: int
) -> _PhraseVariables:
    """Endpoints range over the linked positions only; a link that cannot go is a constant."""
    from ortools.sat.python.cp_model import Domain

    positions = problem.positions[phrase]

    def endpoint(unplaced: int) -> "IntVar":
        values = [*positions, unplaced] if problem.may_drop else list(positions)
        return model.new_int_var_from_domain(Domain.from_values(values), "")

    keep_variables = [
        _one_variable_for_all_phrases(model, problem, k, keep) for k in problem.links_of[phrase]
    ]
    placed = model.new_bool_var("") if problem.may_drop else model.new_constant(1)
    return _PhraseVariables(positions, keep_variables, placed, endpoint(beyond), endpoint(-1))


def _one_variable_for_all_phrases(
    model: "CpModel", problem: Problem, link: int, keep: dict[int, "IntVar"]
) -> "IntVar":
    """A link is kept or dropped for all its phrases at once."""
    if link not in keep:
        removable = _is_removable(problem, link)
        keep[link] = model.new_bool_var("") if removable else model.new_constant(1)
    return keep[link]


def _at_least_one_link(model: "CpModel", phrase: _PhraseVariables) -> None:
    """A phrase is placed exactly when it keeps a link."""
    model.add_max_equality(phrase.placed, [0, *phrase.keep])


def _endpoints_follow_links(model: "CpModel", phrase: _PhraseVariables, beyond: int) -> None:
    """A span runs from the least to the greatest position among the kept links."""
    kept = list(zip(phrase.links, phrase.keep))
    model.add_min_equality(phrase.first, [beyond, *(beyond + (j - beyond) * k for j, k in kept)])
    model.add_max_equality(phrase.last, [-1, *((j + 1) * k - 1 for j, k in kept)])


def _no_overlap(model: "CpModel", a: _PhraseVariables, b: _PhraseVariables) -> None:
    """One of two spans ends before the other starts."""
    a_first = model.new_bool_var("")
    model.add(a.last < b.first).only_enforce_if(a_first)
    model.add(b.last < a.first).only_enforce_if(~a_first)


def _score(
    model: "CpModel", phrase: _PhraseVariables, scores: Scores, beyond: int
) -> "LinearExprT":
    """A table ties the endpoints to the score."""
    rows = [(s[0], s[1] - 1, g) if s else (beyond, -1, g) for s, g in scores.items()]
    score = model.new_int_var(min(scores.values()), max(scores.values()), "")
    model.add_allowed_assignments([phrase.first, phrase.last, score], rows)
    return score


def _merged_or_apart(model: "CpModel", rivals: Sequence[_PhraseVariables]) -> None:
    """A phrase is placed at most once: alone, or in one merged phrase."""
    model.add_at_most_one(rival.placed for rival in rivals)


def _keep_off_fixed_spans(
    model: "CpModel", phrase: _PhraseVariables, spans: Sequence[Span]
) -> None:
    """A span ends before, or starts after, that of a corrected phrase that it must not meet."""
    for start, end in spans:
        before = model.new_bool_var("")
        model.add(phrase.last < start).only_enforce_if(before)
        model.add(phrase.first >= end).only_enforce_if(~before)


def _stay_inside_fixed_spans(
    model: "CpModel", phrase: _PhraseVariables, spans: Sequence[Span]
) -> None:
    """A phrase inside a corrected one keeps no link outside that one's span."""
    for position, keep in zip(phrase.links, phrase.keep):
        if any(not start <= position < end for start, end in spans):
            model.add(keep == 0)
