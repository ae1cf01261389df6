"""The fast valid answer, which every solver holds in case its time runs out."""

from collections.abc import Sequence

from phraseproj_cp.core.sentence import Span, overlap
from phraseproj_cp.solvers import costs
from phraseproj_cp.solvers.candidates import answer_for, best_gain, gain
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.solvers.matching import match_apart
from phraseproj_cp.solvers.problem import PHRASE_WORTH, Answer, Problem, unanswered

_TRIED_SPANS = 20  # of a phrase that overlaps another


def solve(problem: Problem, effort: Effort) -> Answer:
    """Start from a token for each phrase, then let each take its best span that is still free.

    Phrases that overlap get their spans link by link in between. Merged ones get none.
    """
    count = len(problem.phrases)
    spans: list[Span | None] = [None] * count
    overlapping = _overlapping(problem)
    bound = None
    if problem.objective == "links" or not problem.may_drop:
        matching = match_apart(problem, effort)
        if matching.stuck and not problem.may_drop:
            return unanswered(problem, "infeasible", "greedy")
        for phrase, token in matching.tokens.items():
            if token is not None and phrase not in overlapping:
                spans[phrase] = (token, token + 1)
        if problem.objective == "links" and matching.finished:
            unplaced = [*matching.tokens.values()].count(None)
            bound = PHRASE_WORTH * (count - unplaced) + len(problem.links)
    _place_by_links(problem, overlapping, spans, effort)
    if None in spans and not problem.may_drop:
        return unanswered(problem, "timeout", "greedy")

    size = max((position + 1 for _, position in problem.links), default=0)
    taken = {phrase.layer: bytearray(size) for phrase in problem.phrases}
    for demand, span in zip(problem.phrases, spans):
        _mark(taken[demand.layer], span, b"\1")
    plain = [p for p in range(count) if p not in overlapping and not problem.phrases[p].parts]
    for p in sorted(plain, key=lambda p: gain(problem, p, spans[p]) - best_gain(problem, p)):
        row = taken[problem.phrases[p].layer]
        _mark(row, spans[p], b"\0")
        spans[p] = _best_free(problem, p, row)
        _mark(row, spans[p], b"\1")
    return answer_for(problem, spans, bound, "greedy")


def _overlapping(problem: Problem) -> set[int]:
    """The phrases that share an annotated token with another."""
    overlapping: set[int] = set()
    reach = longest = -1
    for start, end, phrase in sorted((*p[:2], k) for k, p in enumerate(problem.phrases)):
        if start < reach:
            overlapping |= {phrase, longest}
        if end > reach:
            reach, longest = end, phrase
    return overlapping


def _place_by_links(
    problem: Problem, phrases: set[int], spans: list[Span | None], effort: Effort
) -> None:
    """Give overlapping phrases spans, link by link.

    The shortest go first, as a link that places one places those around it too.
    """
    order = sorted(phrases, key=lambda p: (problem.phrases[p].end - problem.phrases[p].start, p))
    for phrase in order:
        phrase_links = problem.links_of[phrase]
        tries: list[Sequence[int]] = [] if spans[phrase] else [[link] for link in phrase_links]
        if problem.objective == "logprob":
            # Of the links to a position, the one that moves the fewest other phrases.
            fewest = sorted(phrase_links, key=lambda link: -len(problem.holders[link]))
            link_to = {problem.links[link][1]: link for link in fewest}
            best = [span for span in problem.phrases[phrase].scores if span][:_TRIED_SPANS]
            tries = [*([link_to[start], link_to[end - 1]] for start, end in best), *tries]
        for links in tries:
            if _keep(problem, links, spans, effort):
                break
    if problem.objective == "links":
        for phrase in order:
            for link in problem.links_of[phrase]:
                _keep(problem, [link], spans, effort)


def _keep(problem: Problem, links: Sequence[int], spans: list[Span | None], effort: Effort) -> bool:
    """Stretch the spans of the links' phrases over them, if that breaks nothing."""
    new: dict[int, Span] = {}
    for link in links:
        position = problem.links[link][1]
        for phrase in problem.holders[link]:
            start, end = new.get(phrase) or spans[phrase] or (position, position + 1)
            new[phrase] = min(start, position), max(end, position + 1)
    if not effort.spend(costs.GREEDY_COMPARISON * len(new) * len(spans)):
        return False
    for phrase, span in new.items():
        if not problem.allows(phrase, span):
            return False
        for other, old_span in enumerate(spans):
            other_span = new.get(other, old_span)
            if other_span and overlap(span, other_span) and problem.apart(phrase, other):
                return False
    change = sum(gain(problem, p, span) - gain(problem, p, spans[p]) for p, span in new.items())
    if change < 0 and (problem.may_drop or all(spans[phrase] for phrase in new)):
        return False
    for phrase, span in new.items():
        spans[phrase] = span
    return True


def _mark(taken: bytearray, span: Span | None, flag: bytes) -> None:
    if span:
        taken[span[0] : span[1]] = flag * (span[1] - span[0])


def _best_free(problem: Problem, phrase: int, taken: bytearray) -> Span | None:
    """The phrase's best span among the tokens that are not taken."""

    def is_free(span: Span) -> bool:
        return taken.find(1, *span) < 0 and problem.allows(phrase, span)

    runs: list[Span] = []
    if problem.objective == "logprob":
        runs += [span for span in problem.phrases[phrase].scores if span and is_free(span)]
    else:  # more links are always better, so only the longest free runs matter
        for token in problem.positions[phrase]:
            if runs and is_free((runs[-1][0], token + 1)):
                runs[-1] = (runs[-1][0], token + 1)
            elif is_free((token, token + 1)):
                runs.append((token, token + 1))
    free = [*runs, None] if problem.may_drop else [*runs]
    return max(free, key=lambda span: gain(problem, phrase, span))
