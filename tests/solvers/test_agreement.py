"""Every exact solver against a brute force over all subsets of the links."""

from itertools import combinations, combinations_with_replacement, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseproj_cp.problem import PHRASE_WORTH, Problem, check
from phraseproj_cp.solvers import SOLVERS, auto, packing
from phraseproj_cp.solvers.effort import Effort

EXACT = {name: SOLVERS[name] for name in ("auto", "cpsat", "bfs")}
EXACT |= {"packing": packing.solve, "groups": auto._solve_groups}


@st.composite
def problems(draw, logprob, may_drop):
    positions = st.lists(st.integers(0, 6), min_size=0 if may_drop else 1, max_size=3)
    links = [tuple(sorted(p)) for p in draw(st.lists(positions, max_size=4))]
    if not logprob:
        return Problem(links, may_drop)
    scores = []
    for own in links:
        spans = [(a, b + 1) for a, b in combinations_with_replacement(sorted(set(own)), 2)]
        drawn = [(draw(st.integers(0, 6)), end - start, (start, end)) for start, end in spans]
        scores.append({span: -loss for loss, _, span in sorted(drawn)})
        scores[-1][None] = draw(st.integers(-6, 0))
    return Problem(links, may_drop, scores)


def brute_force(problem):
    """The best value and every list of spans that reaches it; (None, []) if infeasible."""
    least = 0 if problem.may_drop else 1
    subsets = [
        [kept for size in range(least, len(own) + 1) for kept in combinations(own, size)]
        for own in problem.links
    ]
    found = {}
    for kept in product(*subsets):
        spans = [(min(own), max(own) + 1) if own else None for own in kept]
        tokens = [token for span in spans if span for token in range(*span)]
        if len(tokens) == len(set(tokens)):
            if problem.scores is None:
                value = sum(PHRASE_WORTH + len(own) for own in kept if own)
            else:
                value = sum(scores[span] for scores, span in zip(problem.scores, spans))
            found.setdefault(value, []).append(spans)
    return max(found.items(), default=(None, []))


every_setting = pytest.mark.parametrize(
    ("logprob", "may_drop"), list(product([False, True], repeat=2))
)


@every_setting
@given(data=st.data())
def test_exact_solvers_find_the_brute_force_optimum(data, logprob, may_drop):
    problem = data.draw(problems(logprob, may_drop))
    best, _ = brute_force(problem)
    for name, solve in EXACT.items():
        answer = solve(problem, Effort(60))
        check(problem, answer)
        expected = ("infeasible" if best is None else "optimal", best)
        assert (answer.status, answer.value) == expected, name


@every_setting
@given(data=st.data(), seconds=st.sampled_from([0, 1e-5, 1e-4, 1e-3]))
def test_out_of_time_answers_are_valid_and_claim_nothing_false(data, seconds, logprob, may_drop):
    problem = data.draw(problems(logprob, may_drop))
    best, _ = brute_force(problem)
    for name, solve in SOLVERS.items():
        answer = solve(problem, Effort(seconds, max_nodes=3))
        check(problem, answer)
        if answer.value is None:
            assert not may_drop, name
            assert answer.status == "timeout" or best is None, name
        else:
            assert answer.value <= best <= answer.bound, name


@every_setting
@given(data=st.data())
def test_ties_favour_the_leftmost_linked_phrase_then_shorter_then_leftmost_spans(
    data, logprob, may_drop
):
    problem = data.draw(problems(logprob, may_drop))
    _, optima = brute_force(problem)

    def preference(spans):
        for phrase in sorted(range(len(spans)), key=lambda p: problem.links[p][:1]):
            span = spans[phrase]
            start, end = span or (0, 0)
            links = sum(start <= position < end for position in problem.links[phrase])
            worth = problem.scores[phrase][span] if logprob else links
            yield -worth, span is None, end - start, start

    expected = min(optima, key=lambda s: list(preference(s)), default=[None] * len(problem.links))
    assert auto.solve(problem, Effort(60)).spans == expected
