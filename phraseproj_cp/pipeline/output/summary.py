"""The counts of a run, and the closing summary."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, get_args

from phraseproj_cp.settings import DEFAULTS, Settings
from phraseproj_cp.solvers.problem import Status
from phraseproj_cp.version import __version__

UNLABELLED_NOTE = "tasks were skipped, rejected or never labelled, and are left out"
_LEFT_OUT = {
    "not_parallel": "{:,} pairs are left out as not translations; --min-parallel 0 keeps them",
    "untranslatable": "{:,} records have no translation, and are left out",
    "lacks_term": "{:,} records lack a term, and are left out",
    "unlabelled": "{:,} " + UNLABELLED_NOTE,
    "rejected": "{:,} rejected sentences are left out",
    "disputed": "{:,} disputed sentences are left out",
    "incomplete": "--min-coverage left out {:,} sentences",
    "not_held": "{:,} records are left out, as their format cannot say that they lost an argument, "
    "an answer or their words",
}


class Summary(NamedTuple):
    tally: Counter[str]
    warnings: list[str]
    seconds: float
    resumed: int
    """The number of sentences that an earlier run had finished."""
    notes: list[str]
    formats: str
    """What the files were recognised as."""


def signature(settings: Settings) -> str:
    """What it takes to get the same output again."""
    shown = ("objective", "on_infeasible", "solver")
    chosen = {
        name: value
        for name, value in settings.decisive().items()
        if name in shown or value != DEFAULTS[name]
    }
    return " ".join(
        [f"phraseproj-cp {__version__}", *(f"{name}={value}" for name, value in chosen.items())]
    )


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
        *_shares(tally),
        f"links:     {tally['links_kept']:,} kept, {tally['links_dropped']:,} dropped, "
        f"{tally['links_proposed']:,} proposed",
        f"read as:   {summary.formats}",
        f"time:      {summary.seconds:.1f} s",
        f"settings:  {signature(settings)}",
    ]
    lines += [f"note: {note}" for note in summary.notes]
    if summary.resumed:
        lines.append(f"note: resumed after {summary.resumed:,} sentences")
    if tally["with_holes"]:
        lines.append(
            f"note: a phrase has no span in {tally['with_holes']:,} of the written sentences; "
            "--min-coverage 1 leaves those out"
        )
    if tally["nested"]:
        lines.append(
            f"note: {tally['nested']:,} phrases overlap a longer one, and were left out; "
            "--overlaps keep places them too"
        )
    lines += [f"note: {note}" for note in left_out_notes(tally)]
    if tally["agreed"]:
        lines.append(
            f"note: agreement added or relabelled {tally['agreed']:,} spans, which the report marks"
        )
    if settings.verbatim:
        lines.append(f"note: --verbatim put the original words in {tally['verbatim']:,} spans")
    if tally["corrected"]:
        lines.append(f"note: sentences with corrections: {tally['corrected']:,}")
    if tally["clock_fired"]:
        lines.append(
            f"note: a clock limit fired on {tally['clock_fired']:,} sentences, "
            "so another run may write other bytes"
        )
    return lines


def left_out_notes(tally: Counter[str]) -> Iterator[str]:
    """A note for each reason for which records are not written."""
    return (note.format(tally[reason]) for reason, note in _LEFT_OUT.items() if tally[reason])


def _shares(tally: Counter[str]) -> Iterator[str]:
    """The lines on nodes, relations and precision, where a run has them."""
    if total := tally["graph_nodes"]:
        aligned, added = tally["aligned_nodes"], tally["added_nodes"]
        more = f", {added:,} of them unaligned in the input" if added else ""
        yield f"nodes:     {aligned:,} of {total:,} aligned ({aligned / total:.1%}){more}"
    if total := tally["relations"]:
        kept, unwritable = tally["relations_kept"], tally["relations_unwritable"]
        fates = f"{total - kept - unwritable:,} lost an argument"
        if unwritable:
            fates += f", {unwritable:,} do not fit the output's format"
        yield f"relations: {kept:,} of {total:,} kept, {fates}"
    if tally["projected"] and "right_per_myriad" in tally:
        share = tally["right_per_myriad"] / tally["projected"] / 10_000
        yield f"precision: about {share:.0%}, by the spans' mean confidence"
