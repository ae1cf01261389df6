"""Telling raw text from tokens, by whether its punctuation clings to its words."""

from collections.abc import Iterable, Sequence

import regex

_APART = regex.compile(r"[\p{Term}¿¡]+")
_CLINGING = regex.compile(r"[\p{L}\p{M}\p{N}][\p{Pe}\p{Pf}\"']?[,;!?،؛؟]$")
_CLINGING_AT_END = regex.compile(r"[\p{L}\p{M}\p{N}][\p{Pe}\p{Pf}\"']?\p{Term}+[\p{Pe}\p{Pf}\"']?$")


def clinging_excess(sentences: Iterable[Sequence[str]]) -> int:
    """How many more commas and final stops cling to a word than stand apart.

    A stop inside a sentence may be an abbreviation's, so it tells nothing.
    """
    excess = 0
    for tokens in filter(None, sentences):
        excess += sum(bool(_CLINGING.search(token)) for token in tokens[:-1])
        excess += bool(_CLINGING_AT_END.search(tokens[-1]))
        excess -= sum(bool(_APART.fullmatch(token)) for token in tokens)
    return excess
