"""Pairs whose translation is empty, or is the annotated text over again."""

import re
from collections.abc import Sequence

import numpy as np

from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.kernels.arrays import Flags

_SIGNS = re.compile(r"\W")
_SLACK = 12  # characters, about a word, that a copy may have more or fewer at its end
_PLAIN_WORDS = 2  # without a capital; a line of names, or "ok", may be its own translation


def are_empty(sentences: Sequence[Sentence]) -> Flags:
    return np.array([bool(s[0]) and not any(s[2]) for s in sentences], np.bool_)


def untranslated(sentences: Sequence[Sentence]) -> Flags:
    """A copy that could be a translation counts only where most pairs are copies."""
    copied = np.array([*map(_is_copy, sentences)], np.bool_)
    telling = copied.copy()
    telling[copied] = [_is_prose(sentences[k].translation) for k in np.flatnonzero(copied).tolist()]
    return copied if telling.any() and 2 * copied.sum() > len(copied) else telling


def _is_copy(sentence: Sentence) -> bool:
    tokens, _, translation, _, _ = sentence
    if not (tokens and translation and tokens[0][:1].lower() == translation[0][:1].lower()):
        return False
    sides = tokens[: len(tokens) - sentence._context.added], translation
    shorter, longer = sorted((_SIGNS.sub("", "".join(s).casefold()) for s in sides), key=len)
    return longer.startswith(shorter) and len(longer) - len(shorter) <= min(_SLACK, len(shorter))


def _is_prose(tokens: Sequence[str]) -> bool:
    words = [token for token in tokens if token[:1].isalpha()]
    return len(words) > _PLAIN_WORDS <= sum(not word[0].isupper() for word in words)
