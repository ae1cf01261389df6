"""A progress bar on a terminal; elsewhere, a line a minute."""

import sys
from math import ceil
from time import monotonic
from typing import Any, Self

from phraseproj_cp.core.errors import log

_LOG_EVERY = 60


class Progress:
    def __init__(self, what: str, done: int, total: int | None = None) -> None:
        self._what, self._done, self._total = what, done, total
        self._start = monotonic(), done
        self._due, self._bar = monotonic() + _LOG_EVERY, None
        if sys.stderr and sys.stderr.isatty() and total != 0:
            from tqdm import tqdm

            options: dict[str, Any] = {"leave": False, "dynamic_ncols": True}
            self._bar = tqdm(initial=done, total=total, unit=f" {what}", **options)

    def add(self, count: int, share: float | None = None) -> None:
        """Count more as done. Where the total is unknown, the `share` done gives an estimate."""
        self._done += count
        if self._bar is not None:
            self._bar.total = round(self._done / share) if share else self._total
            self._bar.update(count)
        elif monotonic() > self._due:
            self._due += _LOG_EVERY
            of_total = f" of {self._total:,}" if self._total else ""
            log.info(f"{self._done:,}{of_total} {self._what} done{self._time_left()}")

    def _time_left(self) -> str:
        started, done_before = self._start
        if not self._total or self._done == done_before:
            return ""
        seconds_each = (monotonic() - started) / (self._done - done_before)
        return f", about {ceil((self._total - self._done) * seconds_each / 60):,} min left"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()
