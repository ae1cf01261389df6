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
    """Which sentences have annotated tokens, but no translation."""
    return np.array([bool(s.tokens) and not any(s.translation) for s in sentences], np.bool_)


def untranslated(sentences: Sequence[Sentence]) -> Flags:
    """Which translations are copies. One that may be right counts only where most are copies."""
    is_copy = np.array([_is_copy(sentence) for sentence in sentences], np.bool_)
    is_copied_prose = is_copy.copy()
    for number in np.flatnonzero(is_copy).tolist():
        is_copied_prose[number] = _is_prose(sentences[number].translation)
    if is_copied_prose.any() and 2 * is_copy.sum() > len(is_copy):
        return is_copy
    return is_copied_prose


def _is_copy(sentence: Sentence) -> bool:
    """Whether both sides have the same letters, but for about a word at the end."""
    tokens, translation = sentence.tokens, sentence.translation
    if not (tokens and translation and tokens[0][:1].lower() == translation[0][:1].lower()):
        return False
    real_tokens = tokens[: len(tokens) - sentence._context.added]
    shorter, longer = sorted((_letters(real_tokens), _letters(translation)), key=len)
    return longer.startswith(shorter) and len(longer) - len(shorter) <= min(_SLACK, len(shorter))


def _letters(tokens: Sequence[str]) -> str:
    return _SIGNS.sub("", "".join(tokens).casefold())


def _is_prose(tokens: Sequence[str]) -> bool:
    """Whether it has enough plain words that a translation would differ."""
    words = [token for token in tokens if token[:1].isalpha()]
    plain_count = sum(not word[0].isupper() for word in words)
    return len(words) > _PLAIN_WORDS and plain_count >= _PLAIN_WORDS
