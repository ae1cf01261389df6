"""The pairs that seem not to be translations, and the likely cause of each run of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.doubts import mismatch

Run = Sequence[Any]  # its first number, its last, and the shift that would mend it, or 0
Runs = dict[str, list[Run]]  # by kind: `unrelated`, `untranslated` or `empty`

_WIDEST_GAP = 3
_SHORTEST = 5  # a free translation or two is no sign of a fault in the files
_MOST = 50
_NAMED = 10
_SAID = {
    "unrelated": "{count:,} pairs seem not to be translations: sentences {named}. {cause}",
    "untranslated": "untranslated sentences, which repeat the annotated text: {count:,} ({named})",
    "empty": "sentences whose translation is empty: {count:,} ({named})",
}


def runs(kinds: dict[int, str], sentences: dict[int, Sentence]) -> Runs:
    """Of a chunk. `kinds` has the doubted sentences, by number."""
    found: Runs = {}
    for kind in dict.fromkeys(kinds.values()):
        singles = [(number, number, 0) for number, own in kinds.items() if own == kind]
        found[kind] = [*_merged(singles, kind)]
    for k, (first, last, _) in enumerate(found.get("unrelated", ())):
        own = [sentences[number] for number in range(first, last + 1) if number in sentences]
        found["unrelated"][k] = first, last, mismatch.shift(own)
    return found


def _merged(given: Iterable[Run], kind: str) -> Iterator[Run]:
    gap, held = _WIDEST_GAP * (kind == "unrelated"), None
    for run in given:
        if held and run[0] - held[1] <= gap + 1:
            run = held[0], run[1], held[2] or run[2]
        elif held:
            yield held
        held = run
    yield from [held] if held else ()


def joined(earlier: Runs, more: Runs) -> Runs:
    """Past `_MOST`, the longest stay, and the last, which may yet grow."""
    found = dict(earlier)
    for kind, own in more.items():
        *closed, last = _merged([*earlier.get(kind, ()), *own], kind)
        found[kind] = [*sorted(sorted(closed, key=_length, reverse=True)[:_MOST], key=tuple), last]
    return found


def _length(run: Run) -> int:
    return run[1] - run[0] + 1


def warnings(found: Runs, tally: Counter[str], left_out: bool) -> Iterator[str]:
    for kind, own in found.items():
        long = [run for run in own if _length(run) >= _SHORTEST or kind != "unrelated"]
        if not long:
            continue
        shown = sorted(sorted(long, key=_length, reverse=True)[:_NAMED], key=tuple)
        named = ", ".join(f"{a:,}" + f" to {b:,}" * (b > a) for a, b, _ in shown)
        said = _SAID[kind].format(
            count=tally[kind],
            named=named + ", and more" * (len(long) > _NAMED),
            cause=_cause(shown),
        )
        yield said + "; --min-parallel 0.5 leaves them out" * (not left_out)


def _cause(shown: Sequence[Run]) -> str:
    for first, _, shift in shown:
        if shift:
            fault = "missing" if shift < 0 else "too many"
            lines = "a line" if abs(shift) == 1 else f"{abs(shift)} lines"
            return (
                f"The translation looks shifted from about sentence {first:,}, as with {lines} "
                f"{fault} there"
            )
    return "The translation seems to be in another order there, or of another text"
