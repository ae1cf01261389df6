"""The order in which spans open and close, for formats that write them as a tree."""

from collections.abc import Iterator, Sequence

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Span


def signs(places: Sequence[Span | None], name: str) -> Iterator[tuple[int, int, bool]]:
    """Each sign's place, its span's index, and whether it opens. Of equals, the first is outer."""
    opened: list[tuple[int, int]] = []
    for start, end, k in sorted((at[0], -at[1], k) for k, at in enumerate(places) if at):
        while opened and opened[-1][0] <= start:
            yield *opened.pop(), False
        if opened and opened[-1][0] < -end:
            raise InputError(
                f"{name} cannot hold spans that cross. Use --overlaps outermost, or "
                "--output-format jsonl"
            )
        opened.append((-end, k))
        yield start, k, True
    yield from ((end, k, False) for end, k in reversed(opened))
