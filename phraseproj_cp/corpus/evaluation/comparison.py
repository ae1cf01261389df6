"""Several predictions against one gold, each beside each other."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from phraseproj_cp.corpus.evaluation.intervals import DIFFERENCE_HEADS, Difference, difference
from phraseproj_cp.corpus.evaluation.scores import SCORE_HEADS, Evaluation


class Comparison(NamedTuple):
    evaluations: Mapping[str, Evaluation]
    """By the path of the prediction."""

    def _pairs(self) -> Iterator[tuple[str, str, Difference]]:
        """A later file, an earlier one, and what the later gains."""
        for (earlier, baseline), (later, evaluation) in combinations(self.evaluations.items(), 2):
            yield later, earlier, difference(evaluation.counts, baseline.counts)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "predictions": {path: found.as_json() for path, found in self.evaluations.items()},
            "pairs": [
                {"prediction": later, "against": earlier, "difference": gain.as_json()}
                for later, earlier, gain in self._pairs()
            ],
        }

    def as_table(self) -> str:
        scores = [[path, *found.cells()] for path, found in self.evaluations.items()]
        pairs = [[later, earlier, *gain.cells()] for later, earlier, gain in self._pairs()]
        return "\n\n".join(
            [
                aligned([["prediction", *SCORE_HEADS], *scores]),
                aligned([["prediction", "against", *DIFFERENCE_HEADS], *pairs]),
            ]
        )


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table for a terminal. The first column has names."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )
