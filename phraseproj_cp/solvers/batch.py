"""The problems of many sentences, and their answers, as flat arrays."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, get_args

import numpy as np

from phraseproj_cp.core.kernels.arrays import ArrayOf, Table, integers, record_type, table
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.solvers.problem import Answer, Demand, Fixed, Problem, Status

MAX_PARTS = 4
STATUSES: tuple[Status, ...] = get_args(Status)
OPTIMAL, FEASIBLE, INFEASIBLE, TIMEOUT = range(4)


# A pair such as `first_link`, `end_link` is a range of rows in another table.
SENTENCE = record_type(
    *integers(
        "scored", "first_phrase", "end_phrase", "first_link", "end_link", "first_fixed", "end_fixed"
    )
)
# `parts` are numbered within the sentence and padded with -1. A plain phrase is its own only part.
PHRASE = record_type(
    *integers(
        "start", "end", "layer", "first_link", "end_link", "first_candidate", "end_candidate"
    ),
    ("parts", "i8", MAX_PARTS),
)
LINK = record_type(*integers("token", "position"))
# A phrase's candidates are in the order that breaks ties. The end 0 is for leaving it out.
CANDIDATE = record_type(*integers("start", "end", "gain"))
FIXED = record_type(*integers("start", "end", "layer", "span_start", "span_end"))
RESULT = record_type(*integers("status", "value", "bound", "nodes"))
PLACE = record_type(*integers("start", "end"))  # a phrase's span; both are 0 if it has none

SentenceRows = Annotated[Table, ArrayOf(SENTENCE)]
PhraseRows = Annotated[Table, ArrayOf(PHRASE)]
LinkRows = Annotated[Table, ArrayOf(LINK)]
Candidates = Annotated[Table, ArrayOf(CANDIDATE)]
FixedRows = Annotated[Table, ArrayOf(FIXED)]
Results = Annotated[Table, ArrayOf(RESULT)]
Places = Annotated[Table, ArrayOf(PLACE)]


class Problems(NamedTuple):
    """`Problem` defines the terms. A sentence is `scored` if its objective is `logprob`."""

    may_drop: bool
    sentences: SentenceRows
    phrases: PhraseRows
    links: LinkRows
    candidates: Candidates
    fixed: FixedRows

    @classmethod
    def of(cls, problem: Problem) -> "Problems":
        """The tables of one problem."""
        phrases = []
        candidates: list[tuple[int, ...]] = []
        for number, (phrase, links) in enumerate(zip(problem.phrases, problem.links_of)):
            first_candidate = len(candidates)
            ranked = sorted(phrase.scores.items(), key=lambda item: -item[1])
            candidates += [(*(span or (0, 0)), gain) for span, gain in ranked]
            link_range = (min(links), max(links) + 1) if links else (0, 0)
            parts = list(phrase.parts or [number])
            parts += [-1] * (MAX_PARTS - len(parts))
            phrases.append(
                (
                    phrase.start,
                    phrase.end,
                    phrase.layer,
                    *link_range,
                    first_candidate,
                    len(candidates),
                    parts,
                )
            )
        sentence = table(
            SENTENCE,
            1,
            scored=problem.objective == "logprob",
            end_phrase=len(phrases),
            end_link=len(problem.links),
            end_fixed=len(problem.fixed),
        )
        return cls(
            problem.may_drop,
            sentence,
            np.array(phrases, PHRASE),
            np.array(list(problem.links), LINK),
            np.array(candidates, CANDIDATE),
            np.array(
                [(start, end, layer, *span) for start, end, layer, span in problem.fixed], FIXED
            ),
        )

    def phrase_range(self, number: int) -> slice:
        """The rows of one sentence's phrases."""
        sentence = self.sentences[number]
        return slice(int(sentence["first_phrase"]), int(sentence["end_phrase"]))

    def problem(self, number: int) -> Problem:
        """One sentence's problem, as objects."""
        sentence = self.sentences[number]
        phrases = self.phrases[self.phrase_range(number)]
        links = self.links[sentence["first_link"] : sentence["end_link"]]
        fixed = self.fixed[sentence["first_fixed"] : sentence["end_fixed"]]
        return Problem(
            "logprob" if sentence["scored"] else "links",
            self.may_drop,
            [self._demand(phrase, bool(sentence["scored"])) for phrase in phrases.tolist()],
            links.tolist(),
            [Fixed(start, end, layer, tuple(span)) for start, end, layer, *span in fixed.tolist()],
        )

    def _demand(self, phrase: tuple[Any, ...], is_scored: bool) -> Demand:
        start, end, layer, _, _, first_candidate, end_candidate, padded_parts = phrase
        scores: dict[Span | None, int] = {}
        if is_scored:
            for span_start, span_end, gain in self.candidates[
                first_candidate:end_candidate
            ].tolist():
                scores[(span_start, span_end) if span_end else None] = gain
            if None in scores:
                scores[None] = scores.pop(None)  # it comes last
        parts = tuple(part for part in padded_parts.tolist() if part >= 0)
        return Demand(start, end, layer, scores, parts if len(parts) > 1 else ())


class Answers(NamedTuple):
    """`Answer` defines the terms. A value and a bound count only up to the status `FEASIBLE`."""

    results: Results
    spans: Places
    solvers: list[str]

    @classmethod
    def none_yet(cls, problems: Problems, solver: str) -> "Answers":
        results = table(RESULT, len(problems.sentences), status=TIMEOUT)
        return cls(results, np.zeros(len(problems.phrases), PLACE), [solver] * len(results))

    def put(self, problems: Problems, number: int, answer: Answer) -> None:
        """Enter one sentence's answer."""
        status = STATUSES.index(answer.status)
        self.results[number] = status, answer.value or 0, answer.bound or 0, answer.nodes
        spans = np.array([span or (0, 0) for span in answer.spans], PLACE)
        self.spans[problems.phrase_range(number)] = spans
        self.solvers[number] = answer.solver

    def answer(self, problems: Problems, number: int) -> Answer:
        """One sentence's answer, as objects."""
        status, value, bound, nodes = self.results[number].tolist()
        if status > FEASIBLE:
            value = bound = None
        spans = as_spans(self.spans[problems.phrase_range(number)])
        return Answer(STATUSES[status], spans, value, bound, self.solvers[number], nodes)


def as_spans(places: Places) -> Sequence[Span | None]:
    return [(start, end) if end else None for start, end in places.tolist()]
