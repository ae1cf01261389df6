"""The runs of sentences that seem not to be translations."""

from collections.abc import Iterable, Sequence

Run = Sequence[int]  # its first number, and its last

_WIDEST_GAP = 3
_SHORTEST = 5  # a free translation or two is no sign of a fault in the files
_MOST = 50
_NAMED = 10


def joined(runs: Iterable[Run], more: Iterable[Run]) -> list[Run]:
    """Both are in order. Past `_MOST`, the longest stay, and the last, which may yet grow."""
    found = list(runs)
    for first, last in more:
        if found and first - found[-1][1] <= _WIDEST_GAP + 1:
            first = found.pop()[0]
        elif found and _length(found[-1]) < _SHORTEST:
            found.pop()
        found.append((first, last))
    return [*sorted(sorted(found[:-1], key=_length)[-_MOST:], key=min), *found[-1:]]


def _length(run: Run) -> int:
    return run[1] - run[0] + 1


def warning(runs: Sequence[Run], count: int, left_out: bool) -> str | None:
    long = sorted((run for run in runs if _length(run) >= _SHORTEST), key=_length, reverse=True)
    if not long:
        return None
    named = ", ".join(f"{first:,} to {last:,}" for first, last in sorted(long[:_NAMED], key=min))
    return (
        f"{count:,} pairs seem not to be translations: sentences {named}"
        + ", and more" * (len(long) > _NAMED)
        + ". Check that the translation is not shifted or in another order there"
        + "; --min-parallel 0.5 leaves them out" * (not left_out)
    )
