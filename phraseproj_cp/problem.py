"""The problem that every solver takes, the answer that it gives, and the checker."""

from collections.abc import Mapping, Sequence
from operator import getitem
from typing import Literal, NamedTuple

from phraseproj_cp.limits import MAX_LINKS

Span = tuple[int, int]
Link = tuple[int, int]
Status = Literal["optimal", "feasible", "infeasible", "timeout", "invalid"]
Scores = Mapping[Span | None, int]

# Under `links` a placed phrase outweighs every link, so one integer ranks phrases, then links.
PHRASE_WORTH = MAX_LINKS + 1


class Problem(NamedTuple):
    """One sentence, stripped to what the constraints and the objective need."""

    links: Sequence[tuple[int, ...]]
    """For each phrase, the translation position of each of its links, in ascending order."""
    may_drop: bool
    """Whether a phrase may be left without a span."""
    scores: Sequence[Scores] | None = None
    """Under `logprob`, each phrase's score for every span between two of its linked positions,
    and last for `None`, leaving it out. The spans come in the order that breaks ties: the highest
    score, then the shortest, then the leftmost. Under `links`, None."""


class Answer(NamedTuple):
    """A solver's result. The kept links are each phrase's links that fall inside its span."""

    status: Status
    spans: Sequence[Span | None]
    value: int | None
    bound: int | None
    solver: str
    nodes: int = 0


def unanswered(problem: Problem, status: Status, solver: str, nodes: int = 0) -> Answer:
    return Answer(status, [None] * len(problem.links), None, None, solver, nodes)


class BrokenAnswerError(AssertionError):
    """A solver's answer failed the checker: a fault of this program, never of its input."""


def check(problem: Problem, answer: Answer) -> None:
    """Verify both constraints and the claimed value. No solver calls this or shares its code."""
    if answer.value is None:
        if any(answer.spans) or answer.status in ("optimal", "feasible"):
            raise BrokenAnswerError(f"an answer has no value: {answer}")
        return
    value = 0
    placed = []
    all_links, may_drop, scores = problem
    for links, span in zip(all_links, answer.spans, strict=True):
        if span is None:
            if not may_drop:
                raise BrokenAnswerError(f"a phrase keeps no link: {answer}")
            continue
        start, end = span
        last = end - 1
        if start > last or start not in links or last not in links:
            raise BrokenAnswerError(f"span {span} does not start and end on kept links")
        if scores is None:
            value += PHRASE_WORTH + links.index(last) + links.count(last) - links.index(start)
        placed.append(span)
    placed.sort()
    free_from = 0
    for start, end in placed:
        if start < free_from:
            raise BrokenAnswerError(f"two spans share token {start}")
        free_from = end
    if scores is not None:
        value = sum(map(getitem, scores, answer.spans))
    if value != answer.value or answer.bound is None or answer.bound < value:
        raise BrokenAnswerError(f"the spans are worth {value}: {answer}")
    if answer.status == "optimal" and answer.bound != value:
        raise BrokenAnswerError(f"'optimal' is claimed with a gap to the bound: {answer}")
