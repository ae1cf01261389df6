"""What each stage has taught: the table, and the model's card."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from phraseproj_cp.core import markdown
from phraseproj_cp.corpus.evaluation.intervals import DIFFERENCE_HEADS, Difference
from phraseproj_cp.corpus.evaluation.scores import SCORE_HEADS, Evaluation
from phraseproj_cp.version import __version__

_OF_SCORES = """\
Each row is the model after that stage, scored by exact spans on the {count:,} sentences of {test}.
*Removed* counts the stage's sentences that were test sentences. *Difference* is the gain in F1 over
the row before. Its interval is from resampling the test sentences, and does not cover another seed.
"""
_UNTESTED = "It has not been tested. `phraseproj train --test FILE` scores each stage.\n"
_OF_USE = """\
## Use

    transformers.pipeline("token-classification", FOLDER, aggregation_strategy="first")
    phraseproj annotate texts.txt --language LANG --from LANG --tagger FOLDER -o data

The licences of the base model and of the data apply.
"""


class Result(NamedTuple):
    """Of one stage, or of a base model that tags already."""

    name: str
    sentences: int | None = None
    removed: int | None = None
    evaluation: Evaluation | None = None
    gain: Difference | None = None
    """Over the result before."""

    def as_json(self) -> dict[str, Any]:
        return {
            "stage": self.name,
            "sentences": self.sentences,
            "removed": self.removed,
            "scores": self.evaluation and self.evaluation.as_json(),
            "difference": self.gain and self.gain.as_json(),
        }


def table(results: Sequence[Result]) -> list[list[str]]:
    """The heads, and then a row for each result. A column with nothing in it is left out."""
    rows = [
        [
            result.name,
            "" if result.sentences is None else f"{result.sentences:,}",
            "" if result.removed is None else f"{result.removed:,}",
            *(result.evaluation.cells() if result.evaluation else [""] * len(SCORE_HEADS)),
            *(result.gain.cells() if result.gain else [""] * len(DIFFERENCE_HEADS)),
        ]
        for result in results
    ]
    heads = ["stage", "sentences", "removed", *SCORE_HEADS, *DIFFERENCE_HEADS]
    columns = [column for column in zip(heads, *rows) if any(column[1:])]
    return [list(row) for row in zip(*columns)]


def card(results: Sequence[Result], base: str, is_on_hub: bool, test: str | None, seed: int) -> str:
    facts = {"library_name": "transformers", "pipeline_tag": "token-classification"}
    front_matter = yaml.safe_dump(facts | ({"base_model": base} if is_on_hub else {}))
    heads, *rows = table(results)
    scored = results[-1].evaluation
    parts = [
        f"---\n{front_matter}---\n",
        "# A tagger\n",
        f"phraseproj-cp {__version__} fine-tuned {markdown.code(base)} on these stages, in this "
        f"order, with the seed {seed}.\n",
        markdown.table(heads, [[markdown.code(name), *cells] for name, *cells in rows]),
        _OF_SCORES.format(count=len(scored.counts), test=markdown.code(test))
        if scored
        else _UNTESTED,
        _OF_USE,
    ]
    return "\n".join(parts)
