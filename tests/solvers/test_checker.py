import pytest

from phraseproj_cp.solvers.batch import Answers, Problems
from phraseproj_cp.solvers.checker import BrokenAnswerError, check
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Answer, Demand, Fixed, Problem

LINKS = [(0, 0), (0, 2), (1, 1)]
APART = Problem("links", False, [Demand(0, 1), Demand(1, 2)], LINKS)
NESTED = Problem("links", True, [Demand(0, 2), Demand(1, 2)], LINKS)
CORRECTED = Problem("links", False, APART.phrases, LINKS, [Fixed(5, 6, 0, (0, 1))])
TWO = 2 * PHRASE_WORTH


@pytest.mark.parametrize(
    ("problem", "status", "spans", "value", "bound", "complaint"),
    [
        (APART, "optimal", [(0, 3), (1, 2)], TWO + 3, TWO + 3, "share a token"),
        (APART, "optimal", [(0, 3), None], PHRASE_WORTH + 2, TWO, "keeps no link"),
        (APART, "optimal", [(2, 4), (1, 2)], TWO + 2, TWO + 2, "kept links"),
        (APART, "optimal", [(0, 1), (1, 2)], TWO + 3, TWO + 3, "are worth"),
        (APART, "optimal", [(0, 1), (1, 2)], TWO + 2, TWO + 3, "gap"),
        (APART, "timeout", [(0, 1), None], None, None, "no value"),
        (NESTED, "feasible", [(0, 1), (1, 2)], TWO + 2, TWO + 3, "kept links"),
        (CORRECTED, "optimal", [(0, 1), (1, 2)], TWO + 2, TWO + 2, "breaks a correction"),
    ],
)
def test_each_kind_of_wrong_answer_is_refused(problem, status, spans, value, bound, complaint):
    problems = Problems.of(problem)
    answers = Answers.none_yet(problems, "test")
    answers.put(problems, 0, Answer(status, spans, value, bound, "test"))
    with pytest.raises(BrokenAnswerError, match=complaint):
        check(problems, answers)
