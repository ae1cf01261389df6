"""How far a score could move with other sentences of the same kind: the bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = Sequence[tuple[int, int, int]]  # correct, predicted and gold spans of each sentence

DIFFERENCE_HEADS = ("difference", "95% interval", "verdict")

_RESAMPLES = 1000
_FEWEST_DIFFERENT = 6  # of fewer sentences, all go one way by chance over 5% of the time


class Difference(NamedTuple):
    """In F1, between two systems on the same sentences."""

    value: float
    low: float
    high: float
    """These two bound its 95% interval."""
    verdict: str
    """`better`, `worse` or `cannot tell`."""

    def as_json(self) -> dict[str, object]:
        return {"f1": self.value, "interval": [self.low, self.high], "verdict": self.verdict}

    def cells(self) -> list[str]:
        interval = f"{100 * self.low:+.1f} to {100 * self.high:+.1f}"
        return [f"{100 * self.value:+.1f}", interval, self.verdict]


def f1_interval(counts: Counts) -> list[float]:
    """The 95% interval."""
    return _middle(_f1(_resampled(np.array(counts))))


def difference(counts: Counts, baseline: Counts) -> Difference:
    """Both systems are scored on the same resampled sentences."""
    both = np.hstack([counts, baseline])
    totals = np.vstack([both.sum(axis=0), _resampled(both)])
    gains = _f1(totals[:, :3]) - _f1(totals[:, 3:])
    low, high = _middle(gains[1:])
    different = (both[:, :3] != both[:, 3:]).any(axis=1).sum()
    if low <= 0 <= high or different < _FEWEST_DIFFERENT:
        return Difference(float(gains[0]), low, high, "cannot tell")
    return Difference(float(gains[0]), low, high, "better" if low > 0 else "worse")


def _resampled(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """The columns' sums in each resample. Equal rows are drawn together, so size costs little."""
    distinct, frequencies = np.unique(rows, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(rows), frequencies / len(rows), _RESAMPLES)
    return draws @ distinct


def _f1(totals: NDArray[np.int64]) -> NDArray[np.float64]:
    correct, predicted, gold = totals.T
    return np.asarray(2 * correct / np.maximum(predicted + gold, 1))


def _middle(values: NDArray[np.float64]) -> list[float]:
    return [float(bound) for bound in np.percentile(values, [2.5, 97.5])]
