"""The pairs that seem not to be translations, and the likely cause of each run of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus import mismatch


class Run(NamedTuple):
    """Doubted sentences that stand together, by their numbers."""

    first: int
    last: int
    shift: int = 0
    """How many lines later than their sentences the translations stand, if that can be told."""

    def length(self) -> int:
        return self.last - self.first + 1

    def __str__(self) -> str:
        return f"{self.first:,}" if self.first == self.last else f"{self.first:,} to {self.last:,}"


Runs = dict[str, list[Run]]  # by kind: `unrelated`, `untranslated` or `empty`

_WIDEST_GAP = 3  # sentences that pass by chance, within a run of unrelated ones
_SHORTEST = 5  # a free translation or two is no sign of a fault in the files
_MOST_KEPT = 50  # runs of a kind
_MOST_NAMED = 10
_WORDS = {
    "unrelated": "{count:,} pairs seem not to be translations: sentences {named}. {cause}",
    "untranslated": "untranslated sentences, which repeat the original: {count:,} (at {named})",
    "empty": "sentences whose translation is empty: {count:,} (at {named})",
}


def runs_of(kinds: Mapping[int, str], sentences: Mapping[int, Sentence]) -> Runs:
    """The runs of a chunk. `kinds` has the doubted sentences, and both go by number."""
    runs: Runs = {}
    for kind in dict.fromkeys(kinds.values()):
        singles = [Run(number, number) for number in kinds if kinds[number] == kind]
        runs[kind] = _merged(singles, kind)
    for k, run in enumerate(runs.get("unrelated", ())):
        members = [sentences[n] for n in range(run.first, run.last + 1) if n in sentences]
        runs["unrelated"][k] = run._replace(shift=mismatch.shift(members))
    return runs


def _merged(runs: Iterable[Run], kind: str) -> list[Run]:
    """Join runs, given in order, that touch or nearly do."""
    widest_gap = _WIDEST_GAP if kind == "unrelated" else 0
    merged: list[Run] = []
    for run in runs:
        if merged and run.first - merged[-1].last <= widest_gap + 1:
            merged[-1] = Run(merged[-1].first, run.last, merged[-1].shift or run.shift)
        else:
            merged.append(run)
    return merged


def _longest(runs: Sequence[Run], count: int) -> list[Run]:
    """The longest runs, in the order of the corpus."""
    return sorted(sorted(runs, key=Run.length, reverse=True)[:count])


def joined(earlier: Runs, later: Runs) -> Runs:
    """The runs of two parts of a corpus. The longest stay, and the last, which may yet grow."""
    runs = dict(earlier)
    for kind, more in later.items():
        *closed, last = _merged([*earlier.get(kind, ()), *more], kind)
        runs[kind] = [*_longest(closed, _MOST_KEPT), last]
    return runs


def told(runs: Runs, tally: Counter[str], also_scattered: bool = False) -> Iterator[str]:
    """Each kind of doubted pair, in words. A few scattered free translations need none."""
    for kind, of_kind in runs.items():
        notable = [run for run in of_kind if run.length() >= _SHORTEST or kind != "unrelated"]
        if also_scattered:
            notable = notable or of_kind
        if not notable:
            continue
        shown = _longest(notable, _MOST_NAMED)
        named = ", ".join(map(str, shown))
        if len(notable) > len(shown):
            named += ", and more"
        yield _WORDS[kind].format(count=tally[kind], named=named, cause=_cause(shown))


def _cause(runs: Sequence[Run]) -> str:
    for run in runs:
        if run.shift:
            fault = "missing" if run.shift < 0 else "too many"
            lines = "a line" if abs(run.shift) == 1 else f"{abs(run.shift)} lines"
            return (
                f"The translation looks shifted from about sentence {run.first:,}, "
                f"as with {lines} {fault} there"
            )
    return "The translation seems to be shifted or in another order there, or of another text"
