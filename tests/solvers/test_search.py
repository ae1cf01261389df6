import random

import pytest

from phraseproj_cp.problem import PHRASE_WORTH, Problem, check
from phraseproj_cp.solvers import SOLVERS, bfs, packing
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match


def uniform(phrases, seed=0):
    rng = random.Random(seed)
    return Problem([tuple(sorted(rng.sample(range(3 * phrases), 4))) for _ in range(phrases)], True)


def test_bfs_lists_both_repairs_and_never_drops_an_only_link():
    assert bfs.solutions(Problem([(0, 2), (1,)], False), Effort(10)) == (
        [((2,), (1,)), ((0,), (1,))],
        True,
    )


def test_bfs_goes_on_below_a_conforming_set_under_logprob():
    scores = {(0, 1): -1, (1, 2): -3, (0, 2): -5, None: -9}
    assert bfs.solve(Problem([(0, 1)], False, [scores]), Effort(10)).spans == [(0, 1)]


def test_bfs_visits_each_set_once():
    scores = {(a, b + 1): 0 for a in range(4) for b in range(a, 4)} | {None: 0}
    found, _ = bfs.solutions(Problem([(0, 1, 2, 3)], False, [scores]), Effort(10))
    assert len(found) == 2**4 - 1


def test_bfs_stops_at_its_node_budget_and_says_so():
    answer = bfs.solve(uniform(12)._replace(may_drop=False), Effort(10, max_nodes=50))
    assert (answer.status, answer.nodes) == ("timeout", 50)


def test_matching_blames_only_the_phrases_that_compete_for_too_few_tokens():
    assert match([(0,), (0, 1), (1,), (1, 5), ()], Effort(10)).stuck == {0, 1, 2, 4}


@pytest.mark.parametrize("seed", range(6))
def test_the_dynamic_program_and_set_packing_agree_beyond_brute_force(seed):
    problem = uniform(7, seed)
    answers = [solve(problem, Effort(60)) for solve in (SOLVERS["auto"], packing.solve)]
    assert [answer.status for answer in answers] == ["optimal"] * 2
    assert answers[0].value == answers[1].value


def test_auto_hands_a_hard_group_to_cp_sat_and_proves_it():
    problem = uniform(40)
    answer = SOLVERS["auto"](problem, Effort(60))
    check(problem, answer)
    assert (answer.status, answer.solver) == ("optimal", "auto+packing")
    assert answer.value // PHRASE_WORTH == 40


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_model_too_large_for_the_limit_is_not_built(solver, monkeypatch):
    monkeypatch.setattr("phraseproj_cp.solvers.backend.new_model", None)
    problem = uniform(600)
    answer = SOLVERS[solver](problem, Effort(0.01))
    check(problem, answer)
    assert answer.status == "feasible"
