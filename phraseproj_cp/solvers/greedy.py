"""The fast valid answer, which every solver holds in case its time runs out."""

from phraseproj_cp.problem import PHRASE_WORTH, Answer, Problem, Span, unanswered
from phraseproj_cp.solvers.candidates import answer_for, best_gain, gain
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match


def solve(problem: Problem, effort: Effort) -> Answer:
    """Start from a token for each phrase, then let each take its best span that is still free."""
    spans: list[Span | None] = [None] * len(problem.links)
    bound = None
    if problem.scores is None or not problem.may_drop:
        matching = match(problem.links, effort)
        if None in matching.tokens and not problem.may_drop:
            return unanswered(problem, "infeasible" if matching.stuck else "timeout", "greedy")
        spans = [None if token is None else (token, token + 1) for token in matching.tokens]
        if problem.scores is None and matching.finished:
            most_phrases = len(spans) - spans.count(None)
            bound = PHRASE_WORTH * most_phrases + sum(map(len, problem.links))
    taken = bytearray(max((links[-1] + 1 for links in problem.links if links), default=0))
    for span in spans:
        _mark(taken, span, b"\1")
    for phrase in sorted(
        range(len(spans)), key=lambda p: gain(problem, p, spans[p]) - best_gain(problem, p)
    ):
        _mark(taken, spans[phrase], b"\0")
        spans[phrase] = _best_free(problem, phrase, taken)
        _mark(taken, spans[phrase], b"\1")
    return answer_for(problem, spans, bound, "greedy")


def _mark(taken: bytearray, span: Span | None, flag: bytes) -> None:
    if span:
        taken[span[0] : span[1]] = flag * (span[1] - span[0])


def _best_free(problem: Problem, phrase: int, taken: bytearray) -> Span | None:
    free: list[Span | None] = []
    if problem.scores is not None:
        free += [s for s in problem.scores[phrase] if s and taken.find(1, s[0], s[1]) < 0]
    else:  # more links are always better, so only the longest free runs matter
        runs: list[Span] = []
        for token in problem.links[phrase]:
            if taken[token]:
                continue
            if runs and taken.find(1, runs[-1][1], token) < 0:
                runs[-1] = (runs[-1][0], token + 1)
            else:
                runs.append((token, token + 1))
        free += runs
    if problem.may_drop:
        free.append(None)
    return max(free, key=lambda span: gain(problem, phrase, span))
