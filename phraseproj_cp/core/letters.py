"""Counting a text so that neither its spaces, its tokens nor its Unicode form matter."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise

from phraseproj_cp.core.sentence import Sentence, with_translation


def letters(text: str) -> str:
    """The text without spaces, and with its accents apart from their letters."""
    return unicodedata.normalize("NFD", "".join(text.split()))


def edges(parts: Sequence[str]) -> list[int]:
    """How many `letters` stand before each of some tokens or characters, and last in all."""
    return [*accumulate((len(letters(part)) for part in parts), initial=0)]


def cut_at(sentence: Sentence, cuts: set[int]) -> Sentence:
    """The sentence with its translation's tokens cut there. Links go to their first parts."""
    tokens: list[str] = []
    first_parts = []
    for token, token_start in zip(sentence.translation, edges(sentence.translation)):
        first_parts.append(len(tokens))
        letters_before = edges(token)
        inner_cuts = [
            k
            for k, char in enumerate(token)
            if letters_before[k] and token_start + letters_before[k] in cuts and not char.isspace()
        ]
        tokens += [token[start:end] for start, end in pairwise([0, *inner_cuts, len(token)])]
    link_sets = [[(i, first_parts[j]) for i, j in links] for links in sentence.link_sets]
    return with_translation(sentence, tokens, link_sets)
