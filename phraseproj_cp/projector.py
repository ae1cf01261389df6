"""One sentence's way from links to spans: align, merge, score, solve, check."""

import math
from collections.abc import Sequence
from itertools import chain
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from phraseproj_cp.aligners.symmetrize import hard_links
from phraseproj_cp.errors import InputError
from phraseproj_cp.outcome import Outcome, by_phrase, confident
from phraseproj_cp.posed import Posed, Positions, positions
from phraseproj_cp.problem import Problem, Scores, check
from phraseproj_cp.scoring.weights import OMISSION_COST
from phraseproj_cp.sentence import Phrase, Sentence
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import SOLVERS, backend, bfs, greedy
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.units import merge, outermost, owners

if TYPE_CHECKING:
    from phraseproj_cp.aligners.hmm import Matrix
    from phraseproj_cp.scoring.model import Reading, SpanModel

_SECONDS_PER_TOKEN_PAIR = 6e-7  # to align
_SECONDS_PER_OWNED_PAIR = 4e-8  # to score
_SECONDS_PER_CANDIDATE = 3e-6
_MAX_CANDIDATES = 500_000


def needs_model(settings: Settings, has_links: bool) -> bool:
    return settings.objective == "logprob" or not has_links


def similarities(
    sentences: Sequence[Sentence], settings: Settings, model: "SpanModel | None"
) -> "Sequence[Matrix | None]":
    if model is None or settings.aligner != "neural":
        return [None] * len(sentences)
    from phraseproj_cp.aligners.neural import encoder

    return encoder(settings).similarities(sentences)


class Look(NamedTuple):
    """The model's view of a sentence, which is the first of the work on it."""

    reading: "Reading | None"
    complete: bool
    """False if a reading is needed, but does not fit in the time limit."""
    seconds: float


_NO_NEED = Look(None, True, 0.0)


class Projector:
    """NumPy and the compiled kernels are imported only if there is a model to apply."""

    def __init__(self, settings: Settings, model: "SpanModel | None") -> None:
        self.settings = settings
        self.model = model
        if settings.report_times:  # so that the import is in no sentence's time
            backend.new_model(Effort(0))
        if model is not None:
            from phraseproj_cp.scoring import model as scoring

            self._reader = scoring.Reader(model)
            self._candidate_count = scoring.candidate_count
            self._weights = [scoring.weights(model.scale is not None, m) for m in (False, True)]
            self._omission_cost = OMISSION_COST[model.scale is not None]
            # Load the kernels now, so that no sentence's time limit pays for it.
            sentence = Sentence(["a"], [Phrase(0, 1)], ["a"])
            self._pose(sentence, Look(self.read(sentence, None), True, 0.0), Effort(math.inf))

    def read(self, sentence: Sentence, similarity: "Matrix | None") -> "Reading":
        if self.model is None:
            raise InputError(
                "a sentence has no links, though the first ones all do. Give links for every "
                "sentence (an empty list will do), or use --objective logprob"
            )
        return self._reader.read(sentence, similarity)

    def look(self, sentence: Sentence, similarity: "Matrix | None") -> Look:
        tokens, phrases, translation, given, more = sentence
        scored = self.settings.objective == "logprob" and phrases
        if not ((scored or (given is None and not more)) and tokens and translation):
            return _NO_NEED
        if _SECONDS_PER_TOKEN_PAIR * len(tokens) * len(translation) > self.settings.time_limit:
            return Look(None, False, 0.0)
        started = perf_counter()
        return Look(self.read(sentence, similarity), True, perf_counter() - started)

    def project(self, sentence: Sentence, look: Look, run_deadline: float = math.inf) -> Outcome:
        """`run_deadline` is when the whole run's time is up, by `perf_counter`."""
        started = perf_counter() - look.seconds
        settings = self.settings
        effort = Effort(settings.time_limit, settings.max_nodes)
        posed = self._pose(sentence, look, effort)
        problem = Problem(posed.with_proposals(), settings.on_infeasible != "skip", posed.scores)
        solving = perf_counter()
        if solving >= run_deadline or not posed.complete:
            answer = greedy.solve(problem, effort)
            effort.clock_fired |= solving >= run_deadline
        else:
            if run_deadline < effort.deadline:
                effort.deadline = run_deadline
            answer = SOLVERS[settings.solver](problem, effort)
        solved = perf_counter()
        check(problem, answer)

        least = settings.min_confidence
        spans = by_phrase(posed, confident(problem, answer, least) if least else answer.spans, None)
        accepted = answer.value is not None
        if settings.min_coverage and spans:
            accepted &= (len(spans) - spans.count(None)) / len(spans) >= settings.min_coverage
        solutions = bfs.solutions(problem, effort) if settings.list_solutions else None
        return Outcome(
            posed, problem, answer, spans, accepted,
            effort.clock_fired, perf_counter() - started, solved - solving, solutions,
        )  # fmt: skip

    def _pose(self, sentence: Sentence, look: Look, effort: Effort) -> Posed:
        """Score and merge. Where the model does not fit in the time, the links remain."""
        settings = self.settings
        tokens, phrases, translation, given, more = sentence
        reading, complete, seconds = look
        links = [*dict.fromkeys(chain(given or (), *more) if more else given or ())]
        if reading:
            effort.left -= _SECONDS_PER_TOKEN_PAIR * len(tokens) * len(translation)
            effort.deadline -= seconds
            if given is None and not more:
                links = hard_links(reading.alignment, settings.symmetrize)
        scored = settings.objective == "logprob"
        units, owner = outermost(phrases, len(tokens))
        own = positions(links, owner, len(units))
        posed = Posed(phrases, units, owner, links, own, reading, complete)
        if scored and complete:
            posed.scores = self._score(reading, owner, own, effort)
        if settings.on_infeasible == "merge":
            self._merge(posed, effort)
        if scored and posed.scores is None:
            posed.complete = False
        return posed

    def _merge(self, posed: Posed, effort: Effort) -> None:
        before, phrases, size = posed.units, posed.phrases, len(posed.owner)
        units = merge(phrases, before, posed.claims())
        if units is before:
            return
        posed.units, posed.owner = units, owners(phrases, units, size)
        posed.positions = positions(posed.links, posed.owner, len(units))
        if posed.scores:  # a unit's scores do not depend on the other units
            known = dict(zip(before, posed.scores))
            new = {unit: own for unit, own in zip(units, posed.positions) if unit not in known}
            owner = owners(phrases, list(new), size)
            tables = self._score(posed.reading, owner, list(new.values()), effort, merged=True)
            known.update(zip(new, tables or ()))
            posed.scores = tables and [known[unit] for unit in units]

    def _score(
        self,
        reading: "Reading | None",
        owner: list[int],
        own: Positions,
        effort: Effort,
        merged: bool = False,
    ) -> Sequence[Scores] | None:
        """The scores of the units that `owner` marks; None if they do not fit in the time."""
        if reading is None or not own:
            return [{None: 0}] * len(own)
        n, m = reading.votes.shape
        count = self._candidate_count(owner, own, m)
        cost = _SECONDS_PER_CANDIDATE * count * (1 + n / 2000) + _SECONDS_PER_OWNED_PAIR * n * m
        if count > _MAX_CANDIDATES or not effort.spend(cost):
            return None
        rows, values = reading.signals(owner, own, count)
        recover = self.settings.recover is not False
        return reading.scores(rows, values, self._weights[merged], recover, self._omission_cost)
