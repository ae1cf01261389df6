import random
from dataclasses import replace
from importlib import import_module

import pytest

from phraseproj_cp.solvers import SOLVERS, auto, bfs, packing
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Demand, Problem


def flat(positions, may_drop, scores=None):
    phrases = [Demand(k, k + 1, scores=scores[k] if scores else {}) for k in range(len(positions))]
    links = [(k, j) for k, own in enumerate(positions) for j in sorted(own)]
    return Problem("logprob" if scores else "links", may_drop, phrases, links)


def uniform(phrases, seed=0):
    rng = random.Random(seed)
    return flat([rng.sample(range(3 * phrases), 4) for _ in range(phrases)], True)


def test_bfs_lists_both_repairs_and_never_drops_an_only_link():
    assert bfs.solutions(flat([(0, 2), (1,)], False), Effort(10)) == (
        [[(2, 3), (1, 2)], [(0, 1), (1, 2)]],
        True,
    )


def test_bfs_goes_on_below_a_conforming_set_under_logprob():
    scores = {(0, 1): -1, (1, 2): -3, (0, 2): -5, None: -9}
    assert bfs.solve(flat([(0, 1)], False, [scores]), Effort(10)).spans == [(0, 1)]


def test_bfs_visits_each_set_once():
    scores = {(a, b + 1): 0 for a in range(4) for b in range(a, 4)} | {None: 0}
    found, _ = bfs.solutions(flat([(0, 1, 2, 3)], False, [scores]), Effort(10))
    assert len(found) == 2**4 - 1


def test_bfs_stops_at_its_node_budget_and_says_so():
    answer = bfs.solve(replace(uniform(12), may_drop=False), Effort(10, max_nodes=50))
    assert (answer.status, answer.nodes) == ("timeout", 50)


def test_matching_blames_only_the_phrases_that_compete_for_too_few_tokens():
    assert match(dict(enumerate([(0,), (0, 1), (1,), (1, 5), ()])), Effort(10)).stuck == {
        0,
        1,
        2,
        4,
    }


@pytest.mark.parametrize("seed", range(6))
def test_the_search_and_set_packing_agree_beyond_brute_force(seed):
    problem = uniform(7, seed)
    answers = [solve(problem, Effort(60)) for solve in (auto.solve, packing.solve)]
    assert [answer.status for answer in answers] == ["optimal"] * 2
    assert answers[0].value == answers[1].value


def test_auto_hands_a_hard_group_to_cp_sat_and_proves_it():
    problem = uniform(80)
    answer = auto.solve(problem, Effort(60))
    assert (answer.status, answer.solver) == ("optimal", "auto+packing")
    assert answer.value // PHRASE_WORTH == 80


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_model_too_large_for_the_limit_is_not_built(solver, monkeypatch):
    monkeypatch.setattr("phraseproj_cp.solvers.backend.new_model", None)
    problem = uniform(600)
    answer = import_module(f"phraseproj_cp.solvers.{solver}").solve(problem, Effort(0.01))
    assert answer.status == "feasible"
