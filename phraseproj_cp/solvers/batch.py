"""The problems of many sentences, and their answers, as flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from phraseproj_cp.data.sentence import Span
from phraseproj_cp.kernels.arrays import Table, row
from phraseproj_cp.solvers.problem import Answer, Demand, Fixed, Problem, Status

MAX_PARTS = 4
STATUSES: tuple[Status, ...] = get_args(Status)
OPTIMAL, FEASIBLE, INFEASIBLE, TIMEOUT = range(4)


# A pair such as `first_link`, `end_link` is a range of rows in another table.
SENTENCE = row("scored first_phrase end_phrase first_link end_link first_fixed end_fixed")
# `parts` are numbered within the sentence and padded with -1. A plain phrase is its own only part.
PHRASE = row(
    "start end layer first_link end_link first_candidate end_candidate", ("parts", "i8", MAX_PARTS)
)
LINK = row("token position")
CANDIDATE = row("start end gain")  # in the order that breaks ties; end 0 is leaving the phrase out
FIXED = row("start end layer span_start span_end")
RESULT = row("status value bound nodes")


class Problems(NamedTuple):
    """`Problem` defines the terms. A sentence is `scored` if its objective is `logprob`."""

    may_drop: bool
    sentences: Table
    phrases: Table
    links: Table
    candidates: Table
    fixed: Table

    @classmethod
    def of(cls, problem: Problem) -> "Problems":
        phrases = []
        candidates: list[tuple[int, ...]] = []
        for k, ((start, end, layer, scores, parts), own) in enumerate(
            zip(problem.phrases, problem.own)
        ):
            first = len(candidates)
            ranked = sorted(scores.items(), key=lambda item: -item[1])
            candidates += [(*(span or (0, 0)), gain) for span, gain in ranked]
            links = (min(own), max(own) + 1) if own else (0, 0)
            padded = [*(parts or (k,)), *[-1] * MAX_PARTS][:MAX_PARTS]
            phrases.append((start, end, layer, *links, first, len(candidates), padded))
        counts = (0, len(phrases), 0, len(problem.links), 0, len(problem.fixed))
        return cls(
            problem.may_drop,
            np.array([(problem.objective == "logprob", *counts)], SENTENCE),
            np.array(phrases, PHRASE),
            np.array(list(problem.links), LINK),
            np.array(candidates, CANDIDATE),
            np.array([(*fixed[:3], *fixed.span) for fixed in problem.fixed], FIXED),
        )

    def problem(self, number: int) -> Problem:
        scored, *ranges = self.sentences[number].tolist()
        phrases, links, fixed = (
            table[ranges[2 * k] : ranges[2 * k + 1]].tolist()
            for k, table in enumerate((self.phrases, self.links, self.fixed))
        )
        demands = []
        for start, end, layer, _, _, first, last, parts in phrases:
            listed = self.candidates[first:last].tolist() if scored else []
            listed.sort(key=lambda candidate: not candidate[1])
            scores = {(a, b) if b else None: gain for a, b, gain in listed}
            merged = tuple(parts[parts >= 0].tolist()) if parts[1] >= 0 else ()
            demands.append(Demand(start, end, layer, scores, merged))
        corrected = [Fixed(a, b, layer, (c, d)) for a, b, layer, c, d in fixed]
        return Problem("logprob" if scored else "links", self.may_drop, demands, links, corrected)


class Answers(NamedTuple):
    """`Answer` defines the terms. A value and a bound count only up to the status `FEASIBLE`."""

    results: Table
    spans: Table
    """A start and an end for each phrase, both 0 if it has no span."""
    solvers: list[str]

    @classmethod
    def none_yet(cls, problems: Problems, solver: str) -> "Answers":
        results = np.zeros(len(problems.sentences), RESULT)
        results["status"] = TIMEOUT
        return cls(results, np.zeros((len(problems.phrases), 2), np.int64), [solver] * len(results))

    def put(self, problems: Problems, number: int, answer: Answer) -> None:
        status, spans, value, bound, self.solvers[number], nodes = answer
        self.results[number] = STATUSES.index(status), value or 0, bound or 0, nodes
        _, first, end, *_ = problems.sentences[number].tolist()
        self.spans[first:end] = np.reshape([span or (0, 0) for span in spans], (-1, 2))

    def answer(self, problems: Problems, number: int) -> Answer:
        status, value, bound, nodes = self.results[number].tolist()
        _, first, end, *_ = problems.sentences[number].tolist()
        if status > FEASIBLE:
            value = bound = None
        spans = as_spans(self.spans[first:end])
        return Answer(STATUSES[status], spans, value, bound, self.solvers[number], nodes)


def as_spans(spans: Table) -> Sequence[Span | None]:
    return [span if span[1] else None for span in zip(*spans.T.tolist())]
