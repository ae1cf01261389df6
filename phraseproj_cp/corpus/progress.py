"""A progress bar on a terminal; elsewhere, a line a minute."""

import sys
from collections.abc import Iterator
from time import monotonic

from phraseproj_cp.corpus.job import Result
from phraseproj_cp.data.errors import log

_LOG_EVERY = 60


def with_progress(results: Iterator[Result], done: int) -> Iterator[Result]:
    if sys.stderr and sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(initial=done, unit=" sentences", leave=False, dynamic_ncols=True) as bar:
            for result in results:
                done += result.tally["sentences"]
                if result.share_read:  # the count is unknown until the end, so it is estimated
                    bar.total = round(done / result.share_read)
                bar.update(result.tally["sentences"])
                yield result
        return
    due = monotonic() + _LOG_EVERY
    for result in results:
        done += result.tally["sentences"]
        if monotonic() > due:
            due += _LOG_EVERY
            log.info(f"{done:,} sentences done")
        yield result
