"""The counts of a run, and the closing summary."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, get_args

from phraseproj_cp.outcome import Outcome, count_kept
from phraseproj_cp.problem import Status
from phraseproj_cp.settings import DEFAULTS, Settings
from phraseproj_cp.version import __version__


class Summary(NamedTuple):
    tally: Counter[str]
    warnings: list[str]
    seconds: float
    resumed: int
    """The number of sentences that an earlier run had finished."""


def count(outcomes: Sequence[Outcome]) -> Counter[str]:
    tally = Counter[str](outcome.status for outcome in outcomes)
    tally["phrases"] = sum(len(outcome.spans) for outcome in outcomes)
    tally["clock_fired"] = sum(outcome.clock_fired for outcome in outcomes)
    for outcome in outcomes:
        units = outcome.posed.units
        if len(units) < len(outcome.spans):
            tally["nested"] += len(outcome.spans) - sum(map(len, units))
            tally["merged"] += outcome.accepted * sum(len(unit) for unit in units if len(unit) > 1)

    written = [outcome for outcome in outcomes if outcome.accepted]
    missing = [outcome.spans.count(None) for outcome in written]
    tally["written"] = len(written)
    tally["with_holes"] = len(written) - missing.count(0)
    tally["projected"] = sum(len(outcome.spans) for outcome in written) - sum(missing)

    spans = [*chain.from_iterable(outcome.answer.spans for outcome in written)]
    given = [*chain.from_iterable(outcome.posed.positions for outcome in written)]
    posed = [*chain.from_iterable(outcome.problem.links for outcome in written)]
    kept = tally["links_kept"] = count_kept(given, spans)
    tally["links_dropped"] = sum(map(len, given)) - kept
    tally["links_proposed"] = 0 if posed == given else count_kept(posed, spans) - kept
    return tally


def signature(settings: Settings) -> str:
    """What it takes to get the same output again."""
    shown = ("objective", "on_infeasible", "solver")
    chosen = {k: v for k, v in settings.decisive().items() if k in shown or v != DEFAULTS[k]}
    return " ".join([f"phraseproj-cp {__version__}", *(f"{k}={v}" for k, v in chosen.items())])


def summary_lines(summary: Summary, settings: Settings) -> list[str]:
    tally = summary.tally
    statuses = ", ".join(
        f"{tally[status]:,} {status}" for status in get_args(Status) if tally[status]
    )
    share = f" ({tally['projected'] / tally['phrases']:.1%})" if tally["phrases"] else ""
    merged = f", {tally['merged']:,} merged" if tally["merged"] else ""
    lines = [
        f"sentences: {tally['sentences']:,} read ({statuses}), {tally['written']:,} written",
        f"phrases:   {tally['projected']:,} of {tally['phrases']:,} projected{share}{merged}",
        f"links:     {tally['links_kept']:,} kept, {tally['links_dropped']:,} dropped, "
        f"{tally['links_proposed']:,} proposed",
        f"time:      {summary.seconds:.1f} s",
        f"settings:  {signature(settings)}",
    ]
    if summary.resumed:
        lines.append(f"note: resumed after {summary.resumed:,} sentences")
    if tally["with_holes"]:
        lines.append(
            f"note: a phrase has no span in {tally['with_holes']:,} of the written sentences; "
            "--min-coverage 1 leaves those out"
        )
    if tally["nested"]:
        lines.append(f"note: {tally['nested']:,} phrases overlap a longer one, and were left out")
    if tally["clock_fired"]:
        lines.append(
            f"note: a clock limit fired on {tally['clock_fired']:,} sentences, "
            "so another run may write other bytes"
        )
    return lines
