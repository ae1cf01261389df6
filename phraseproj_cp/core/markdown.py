"""Pieces of Markdown, for the cards of data sets and of models."""

import re
from collections.abc import Sequence


def code(words: object) -> str:
    """Someone's words, so that they stay text, also in a table."""
    return "`" + (re.sub(r"[`|\s]", " ", str(words)) or " ") + "`"


def table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])
