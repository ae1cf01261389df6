import pytest

from phraseproj_cp.problem import PHRASE_WORTH, Answer, BrokenAnswerError, Problem, check

PROBLEM = Problem([(0, 2), (1,)], may_drop=False)
TWO = 2 * PHRASE_WORTH


@pytest.mark.parametrize(
    ("spans", "value", "bound", "complaint"),
    [
        ([(0, 3), (1, 2)], TWO + 3, TWO + 3, "share token 1"),
        ([(0, 3), None], PHRASE_WORTH + 2, TWO, "keeps no link"),
        ([(2, 4), (1, 2)], TWO + 2, TWO + 2, "kept links"),
        ([(0, 1), (1, 2)], TWO + 3, TWO + 3, "are worth"),
        ([(0, 1), (1, 2)], TWO + 2, TWO + 3, "gap"),
        ([None, None], None, None, "no value"),
    ],
)
def test_the_checker_refuses_each_kind_of_wrong_answer(spans, value, bound, complaint):
    with pytest.raises(BrokenAnswerError, match=complaint):
        check(PROBLEM, Answer("optimal", spans, value, bound, "test"))
