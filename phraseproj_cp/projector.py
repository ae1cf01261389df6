"""One sentence's way from links to spans: align, merge, score, solve, check."""

import math
from collections.abc import Sequence
from itertools import chain
from time import perf_counter
from typing import TYPE_CHECKING

from phraseproj_cp.aligners.symmetrize import hard_links
from phraseproj_cp.errors import InputError
from phraseproj_cp.outcome import Posed, describe, list_solutions
from phraseproj_cp.problem import Link, Problem, Scores, check
from phraseproj_cp.projection import Projection
from phraseproj_cp.scoring.weights import OMISSION_COST, PLAUSIBLE
from phraseproj_cp.sentence import Phrase, Sentence
from phraseproj_cp.settings import Settings
from phraseproj_cp.solvers import SOLVERS, backend, greedy
from phraseproj_cp.solvers.effort import Effort
from phraseproj_cp.units import Unit, merge, outermost, owners

if TYPE_CHECKING:
    from phraseproj_cp.aligners.hmm import Matrix
    from phraseproj_cp.scoring.model import Reading, SpanModel

_SECONDS_PER_TOKEN_PAIR = 6e-7  # to align
_SECONDS_PER_OWNED_PAIR = 4e-8  # to score
_SECONDS_PER_CANDIDATE = 3e-6
_MAX_CANDIDATES = 500_000
_PLAUSIBLE_SCORE = 1000 * math.log(PLAUSIBLE)


def needs_model(settings: Settings, has_links: bool) -> bool:
    return settings.objective == "logprob" or not has_links


def similarities(
    sentences: Sequence[Sentence], settings: Settings, model: "SpanModel | None"
) -> "Sequence[Matrix | None]":
    if model is None or settings.aligner != "neural":
        return [None] * len(sentences)
    from phraseproj_cp.aligners.neural import encoder

    return encoder(settings).similarities(sentences)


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
            reading = self.read(Sentence(["a"], [Phrase(0, 1)], ["a"]), None)
            self._score(reading, [0], [()], [], Effort(math.inf))

    def read(self, sentence: Sentence, similarity: "Matrix | None") -> "Reading":
        if self.model is None:
            raise InputError(
                "a sentence has no links, though the first ones all do. Give links for every "
                "sentence (an empty list will do), or use --objective logprob"
            )
        return self._reader.read(sentence, similarity)

    def project(
        self, sentence: Sentence, similarity: "Matrix | None" = None, budget: float = math.inf
    ) -> Projection:
        """`budget` is what is left of the whole run's time."""
        started = perf_counter()
        settings = self.settings
        effort = Effort(settings.time_limit, settings.max_nodes)
        posed = self.pose(sentence, similarity, effort)
        solving = perf_counter()
        if budget <= 0 or not posed.complete:
            answer = greedy.solve(posed.problem, effort)
            effort.clock_fired |= budget <= 0
        else:
            effort.deadline = min(effort.deadline, started + budget)
            answer = SOLVERS[settings.solver](posed.problem, effort)
        solved = perf_counter()
        check(posed.problem, answer)
        projection = describe(sentence.phrases, posed, answer, settings)
        if settings.list_solutions:
            list_solutions(projection, posed, effort)
        projection.clock_fired = effort.clock_fired
        projection.solve_seconds = solved - solving
        projection.seconds = perf_counter() - started
        return projection

    def pose(self, sentence: Sentence, similarity: "Matrix | None", effort: Effort) -> Posed:
        """The problem for the solvers. If the model does not fit in the time, only the links'."""
        settings = self.settings
        tokens, phrases, translation = sentence[:3]
        link_sets = sentence.link_sets
        links = list(dict.fromkeys(chain(*link_sets)))
        may_drop = settings.on_infeasible != "skip"
        may_merge = settings.on_infeasible == "merge" and any(p.nodes for p in phrases)
        units, owner = outermost(phrases, len(tokens))

        reading = None
        complete = True
        wanted = (settings.objective == "logprob" and units) or not link_sets
        if wanted and tokens and translation:
            complete = effort.spend(_SECONDS_PER_TOKEN_PAIR * len(tokens) * len(translation))
            if complete:
                reading = self.read(sentence, similarity)
                links = links if link_sets else hard_links(reading.alignment, settings.symmetrize)
        positions = _positions(links, owner, len(units))

        scores: Sequence[Scores] | None = None
        if settings.objective == "logprob" and reading and units:
            scores = self._score(reading, owner, positions, links, effort)
        elif settings.objective == "logprob" and complete:
            scores = [{None: 0}] * len(units)

        if may_merge:
            merged = merge(phrases, units, _claims(positions, scores))
            if merged is not units:
                known = dict(zip(units, scores or ()))
                units, owner = merged, owners(phrases, merged, len(tokens))
                positions = _positions(links, owner, len(units))
                if reading and scores:  # a unit's scores do not depend on the other units
                    new = {unit: own for unit, own in zip(units, positions) if unit not in known}
                    new_owner = owners(phrases, list(new), len(tokens))
                    tables = self._score(
                        reading, new_owner, list(new.values()), links, effort, merged=True
                    )
                    known.update(zip(new, tables or ()))
                    scores = tables and [known[unit] for unit in units]

        proposed = (
            _propose(reading, phrases, units, positions, scores) if reading and scores else []
        )
        complete &= scores is not None or settings.objective == "links"
        return Posed(Problem(positions, may_drop, scores), units, owner, links, proposed, complete)

    def _score(
        self,
        reading: "Reading",
        owner: Sequence[int],
        positions: Sequence[tuple[int, ...]],
        links: Sequence[Link],
        effort: Effort,
        merged: bool = False,
    ) -> Sequence[Scores] | None:
        n, m = reading.votes.shape
        count = self._candidate_count(owner, positions, m)
        cost = _SECONDS_PER_CANDIDATE * count * (1 + n / 2000) + _SECONDS_PER_OWNED_PAIR * n * m
        if count > _MAX_CANDIDATES or not effort.spend(cost):
            return None
        rows, values = reading.signals(owner, len(positions), links, count)
        recover = self.settings.recover is not False
        return reading.scores(rows, values, self._weights[merged], recover, self._omission_cost)


def _positions(links: Sequence[Link], owner: Sequence[int], units: int) -> list[tuple[int, ...]]:
    found: list[tuple[int, ...]] = [()] * units
    crowded: dict[int, list[int]] = {}
    for i, j in links:
        unit = owner[i]
        if unit < 0:
            continue
        if found[unit]:
            crowded.setdefault(unit, [found[unit][0]]).append(j)
        else:
            found[unit] = (j,)
    for unit, own in crowded.items():
        found[unit] = tuple(sorted(own))
    return found


def _claims(
    positions: Sequence[tuple[int, ...]], scores: Sequence[Scores] | None
) -> list[tuple[int, int]]:
    """The token that a unit competes for: its only linked one, or its best span, if plausible."""
    if scores is None:
        return [(unit, own[0]) for unit, own in enumerate(positions) if own and own[0] == own[-1]]
    best = [next(iter(table.items())) for table in scores]
    return [
        (unit, span[0])
        for unit, (span, score) in enumerate(best)
        if span and span[1] - span[0] == 1 and score >= _PLAUSIBLE_SCORE
    ]


def _propose(
    reading: "Reading",
    phrases: Sequence[Phrase],
    units: Sequence[Unit],
    positions: list[tuple[int, ...]],
    scores: Sequence[Scores],
) -> list[Link]:
    """A link to each token that a unit has a score for but no link to. Adds to `positions`."""
    proposed = []
    for number, table in enumerate(scores):
        own = positions[number]
        if len(table) == 2 and own:  # its one linked token, and leaving it out
            continue
        missing = sorted({span[0] for span in table if span}.difference(own))
        if missing:
            tokens = [i for index in units[number] for i in range(*phrases[index][:2])]
            proposed += [reading.best_link(tokens, position) for position in missing]
            positions[number] = tuple(sorted([*own, *missing]))
    return proposed
