"""The pairs that seem not to be translations, and the likely cause of each streak of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus import mismatch


class Streak(NamedTuple):
    """Doubted sentences that stand together, by their numbers."""

    first: int
    last: int
    shift: int = 0
    """How many lines later than their sentences the translations stand, if that can be told."""

    def length(self) -> int:
        return self.last - self.first + 1

    def __str__(self) -> str:
        return f"{self.first:,}" if self.first == self.last else f"{self.first:,} to {self.last:,}"


Streaks = dict[str, list[Streak]]  # by kind: `unrelated`, `untranslated` or `empty`

_WIDEST_GAP = 3  # sentences that pass by chance, within a streak of unrelated ones
_SHORTEST = 5  # a free translation or two is no sign of a fault in the files
_MOST_KEPT = 50  # streaks of a kind
_MOST_NAMED = 10
_WORDS = {
    "unrelated": "{count:,} pairs seem not to be translations: sentences {named}. {cause}",
    "untranslated": "untranslated sentences, which repeat the original: {count:,} (at {named})",
    "empty": "sentences whose translation is empty: {count:,} (at {named})",
}


def streaks_of(kinds: Mapping[int, str], sentences: Mapping[int, Sentence]) -> Streaks:
    """The streaks of a chunk. `kinds` has the doubted sentences, and both go by number."""
    streaks: Streaks = {}
    for kind in dict.fromkeys(kinds.values()):
        singles = [Streak(number, number) for number in kinds if kinds[number] == kind]
        streaks[kind] = _merged(singles, kind)
    for k, streak in enumerate(streaks.get("unrelated", ())):
        members = [sentences[n] for n in range(streak.first, streak.last + 1) if n in sentences]
        streaks["unrelated"][k] = streak._replace(shift=mismatch.shift(members))
    return streaks


def _merged(streaks: Iterable[Streak], kind: str) -> list[Streak]:
    """Join streaks, given in order, that touch or nearly do."""
    widest_gap = _WIDEST_GAP if kind == "unrelated" else 0
    merged: list[Streak] = []
    for streak in streaks:
        if merged and streak.first - merged[-1].last <= widest_gap + 1:
            merged[-1] = Streak(merged[-1].first, streak.last, merged[-1].shift or streak.shift)
        else:
            merged.append(streak)
    return merged


def _longest(streaks: Sequence[Streak], count: int) -> list[Streak]:
    """The longest streaks, in the order of the corpus."""
    return sorted(sorted(streaks, key=Streak.length, reverse=True)[:count])


def joined(earlier: Streaks, later: Streaks) -> Streaks:
    """The streaks of two parts of a corpus. The longest stay, and the last, which may yet grow."""
    streaks = dict(earlier)
    for kind, more in later.items():
        *closed, last = _merged([*earlier.get(kind, ()), *more], kind)
        streaks[kind] = [*_longest(closed, _MOST_KEPT), last]
    return streaks


def told(streaks: Streaks, tally: Counter[str], also_scattered: bool = False) -> Iterator[str]:
    """Each kind of doubted pair, in words. A few scattered free translations need none."""
    for kind, of_kind in streaks.items():
        notable = [
            streak for streak in of_kind if streak.length() >= _SHORTEST or kind != "unrelated"
        ]
        if also_scattered:
            notable = notable or of_kind
        if not notable:
            continue
        shown = _longest(notable, _MOST_NAMED)
        named = ", ".join(map(str, shown))
        if len(notable) > len(shown):
            named += ", and more"
        yield _WORDS[kind].format(count=tally[kind], named=named, cause=_cause(shown))


def _cause(streaks: Sequence[Streak]) -> str:
    for streak in streaks:
        if streak.shift:
            fault = "missing" if streak.shift < 0 else "too many"
            lines = "a line" if abs(streak.shift) == 1 else f"{abs(streak.shift)} lines"
            return (
                f"The translation looks shifted from about sentence {streak.first:,}, "
                f"as with {lines} {fault} there"
            )
    return "The translation seems to be shifted or in another order there, or of another text"
