"""Counting a text so that neither its spaces, its tokens nor its Unicode form matter."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise

from phraseproj_cp.data.sentence import Sentence


def letters(text: str) -> str:
    return unicodedata.normalize("NFD", "".join(text.split()))


def edges(parts: Sequence[str]) -> list[int]:
    """Of tokens, or of a text's characters."""
    return [*accumulate((len(letters(part)) for part in parts), initial=0)]


def cut_at(sentence: Sentence, cuts: set[int]) -> Sentence:
    """Its translation's tokens are cut there, and links go to their first parts."""
    tokens: list[str] = []
    moved = []
    for token, start in zip(sentence.translation, edges(sentence.translation)):
        moved.append(len(tokens))
        counts = edges(token)
        inner = [
            k
            for k, char in enumerate(token)
            if counts[k] and start + counts[k] in cuts and not char.isspace()
        ]
        tokens += [token[a:b] for a, b in pairwise([0, *inner, len(token)])]
    links = [[(i, moved[j]) for i, j in own] for own in sentence.link_sets]
    return sentence._replace(
        translation=tokens, links=next(iter(links), None), more_links=links[1:]
    )
