"""What became of one sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phraseproj_cp.core.sentence import Correction, Link, Span
from phraseproj_cp.solvers.problem import Status


class Added(NamedTuple):
    """Annotation that has no phrase: an AMR node with no English token, or a corrector's span."""

    span: Span
    label: str
    nodes: tuple[str, ...]
    layer: str
    confidence: float


@dataclass(slots=True)
class Projection:
    """Lists that speak of phrases follow the order of the sentence's phrases."""

    status: Status
    spans: list[Span | None]
    """Merged phrases each show the span that they share."""
    confidence: list[float | None]
    reasons: list[str | None]
    """Why a phrase has no span; docs/formats.md lists the reasons."""
    merged: list[tuple[int, ...]]
    """The groups of phrases that were joined into one."""
    links: Sequence[Link]
    """The given links, or else the aligner's."""
    dropped_links: list[Link]
    proposed_links: list[Link]
    """Those that `recover` added and the answer kept."""
    links_kept: int
    """How many of `links` belong to a phrase and are kept."""
    objective: float | None
    bound: float | None
    phrases_placed: int | None
    """As the solver counts them: a merged group is one, and `min_confidence` comes later."""
    phrases_bound: int | None
    solver: str
    nodes: int
    accepted: bool
    """False if it has no answer, is no translation, or falls short of `min_coverage`."""
    clock_fired: bool
    """Whether a clock cut the work short, so that another run may answer differently."""
    seconds: float
    solve_seconds: float
    cpsat_work: float = 0.0
    solutions: list[list[Span | None]] | None = None
    """With `list_solutions`, the distinct lists of spans that bfs reached."""
    solutions_complete: bool | None = None
    translation: Sequence[str] = ()
    """The tokens that the spans count."""
    parallel: float | None = None
    """The probability that the pair is a translation, if the corpus can tell."""
    corrected: Sequence[int] = ()
    """The phrases whose spans were given."""
    added: Sequence[Added] = ()
    alternatives: Sequence[Sequence[tuple[int, int, float]]] = ()
    """Under `logprob`, each phrase's likeliest spans, each with its probability."""

    new_labels: Mapping[int, str] = field(default_factory=dict)
    """The labels that a correction has changed, by the index of the phrase."""
    _marks: Mapping[int, int] = field(default_factory=dict, repr=False, compare=False)
    _correction: Correction | None = field(default=None, repr=False, compare=False)
    _has_failed: bool = field(default=False, repr=False, compare=False)
    """Whether it counts towards `max_left_out`."""
    _max_left_out: float = field(default=1.0, repr=False, compare=False)


class Placed(NamedTuple):
    """As much of a `Projection` as the output needs."""

    accepted: bool
    spans: Sequence[Span | None]
    added: Sequence[Added] = ()
    corrected: Sequence[int] = ()
    confidence: Sequence[float | None] = ()
    labels: Mapping[int, str] = {}
    """The labels that a person has changed, by the index of the phrase."""
    marks: Mapping[int, int] = {}
    """For the spans of a whole correction, their indexes among the phrases and then `added`."""

    @classmethod
    def of(cls, projection: Projection) -> "Placed":
        """What is to be written for a projection, whose spans a program may have changed."""
        return cls(
            projection.accepted,
            projection.spans,
            projection.added,
            projection.corrected,
            projection.confidence,
            projection.new_labels,
            projection._marks,
        )
