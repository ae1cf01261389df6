"""Every solver against a brute force over all subsets of the links."""

from itertools import combinations, combinations_with_replacement, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraseproj_cp.solvers import auto, bfs, cpsat, greedy, packing
from phraseproj_cp.solvers.batch import Answers, Problems
from phraseproj_cp.solvers.checker import check
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Demand, Fixed, Problem

SHAPES = ["flat", "overlapping", "corrected", "merged"]


@st.composite
def problems(draw, objective, may_drop, shape):
    runs = st.tuples(st.integers(0, 4), st.integers(1, 3)).map(lambda r: (r[0], sum(r)))
    layers = st.sampled_from([0, 0, 1])
    if shape in ("flat", "merged"):
        phrases = [Demand(2 * k, 2 * k + 2) for k in range(draw(st.integers(shape == "merged", 4)))]
    else:
        phrases = [
            Demand(*run, draw(layers)) for run in draw(st.lists(runs, min_size=2, max_size=4))
        ]
    if shape == "merged" and may_drop and objective == "logprob":
        phrases += [Demand(10 + k, 11 + k, parts=(k, k + 1)) for k in range(len(phrases) - 1)][:2]
    tokens = sorted({i for p in phrases for i in range(p.start, p.end)})
    pairs = st.tuples(st.sampled_from(tokens or [0]), st.integers(0, 5))
    links = {(p.start, draw(st.integers(0, 5))) for p in phrases if draw(st.integers(0, 9))}
    links = sorted(links | draw(st.sets(pairs, max_size=4 if tokens else 0)))
    for k, phrase in enumerate(phrases if objective == "logprob" else ()):
        own = sorted({j for i, j in links if phrase.start <= i < phrase.end})
        spans = [(a, b + 1) for a, b in combinations_with_replacement(own, 2)]
        drawn = [(draw(st.integers(0, 6)), end - start, (start, end)) for start, end in spans]
        scores = {span: -loss for loss, _, span in sorted(drawn)}
        phrases[k] = phrase._replace(scores=scores | {None: draw(st.integers(-6, 0))})
    fixed = [Fixed(*draw(runs), draw(layers), draw(runs))] if shape == "corrected" else []
    return Problem(objective, may_drop, phrases, links, fixed)


def conforms(problem, spans):
    placed = [(p, k, set(range(*s))) for k, (p, s) in enumerate(zip(problem.phrases, spans)) if s]
    for (a, x, ours), (b, y, theirs) in combinations(placed, 2):
        if set(a.parts or [x]) & set(b.parts or [y]):
            return False
        if a.layer == b.layer and ours & theirs and not {*range(*a[:2])} & {*range(*b[:2])}:
            return False
    for (a, _, ours), fixed in product(placed, problem.fixed):
        own, other, theirs = {*range(*a[:2])}, {*range(*fixed[:2])}, {*range(*fixed.span)}
        broken = ours - theirs if own <= other else not own & other and ours & theirs
        if a.layer == fixed.layer and broken:
            return False
    return problem.may_drop or len(placed) == len(spans)


def brute_force(problem):
    """The best value and every list of spans that reaches it; (None, []) if infeasible."""
    found = {}
    for size in range(len(problem.links) + 1):
        for kept in combinations(problem.links, size):
            own = [[j for i, j in kept if p.start <= i < p.end] for p in problem.phrases]
            spans = [(min(js), max(js) + 1) if js else None for js in own]
            if conforms(problem, spans):
                value = PHRASE_WORTH * sum(map(bool, spans)) + size
                if problem.objective == "logprob":
                    value = sum(p.scores[span] for p, span in zip(problem.phrases, spans))
                found.setdefault(value, []).append(spans)
    return max(found.items(), default=(None, []))


def checked(solver, problem, effort):
    answer = solver.solve(problem, effort)
    batch = Problems.of(problem)
    answers = Answers.none_yet(batch, "")
    answers.put(batch, 0, answer)
    check(batch, answers)
    assert batch.problem(0) == problem
    return answer


every_setting = pytest.mark.parametrize(
    ("objective", "may_drop"), list(product(["links", "logprob"], [False, True]))
)


@every_setting
@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=60)
@given(data=st.data())
def test_exact_solvers_find_the_brute_force_optimum(data, objective, may_drop, shape):
    problem = data.draw(problems(objective, may_drop, shape))
    best, optima = brute_force(problem)
    for solver in [auto, cpsat, bfs] + [packing] * (not problem.shares_tokens):
        answer = checked(solver, problem, Effort(60))
        expected = ("infeasible" if best is None else "optimal", best)
        assert (answer.status, answer.value) == expected, solver
        assert best is None or answer.spans in optima


@every_setting
@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=60)
@given(data=st.data(), seconds=st.sampled_from([0, 1e-5, 1e-4, 1e-3]))
def test_fallbacks_are_valid_and_claim_nothing_false(data, seconds, objective, may_drop, shape):
    problem = data.draw(problems(objective, may_drop, shape))
    best, _ = brute_force(problem)
    for solver, limit in [(greedy, 60), *product((auto, cpsat, bfs, greedy), [seconds])]:
        answer = checked(solver, problem, Effort(limit, max_nodes=3))
        if answer.value is None:
            assert not may_drop, solver
            assert answer.status == "timeout" or best is None, solver
        else:
            assert answer.value <= best <= answer.bound, solver


@every_setting
@given(data=st.data())
def test_ties_favour_the_leftmost_linked_phrase_then_shorter_then_leftmost_spans(
    data, objective, may_drop
):
    problem = data.draw(problems(objective, may_drop, "flat"))
    _, optima = brute_force(problem)

    def preference(spans):
        for phrase in sorted(range(len(spans)), key=lambda p: problem.positions[p][:1]):
            span = spans[phrase]
            start, end = span or (0, 0)
            links = sum(start <= position < end for position in problem.positions[phrase])
            worth = problem.phrases[phrase].scores[span] if objective == "logprob" else links
            yield -worth, span is None, end - start, start

    expected = min(optima, key=lambda s: list(preference(s)), default=[None] * len(problem.phrases))
    assert auto.solve(problem, Effort(60)).spans == expected
