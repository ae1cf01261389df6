"""Pairs whose translation is empty, or is the annotated text over again."""

import re
from collections.abc import Sequence

import numpy as np

from phraseproj_cp.core.kernels.arrays import Flags
from phraseproj_cp.core.sentence import Sentence

_SIGNS = re.compile(r"\W")
_CODE = re.compile(r"[\d/]")
_LONG_WORD = 4  # letters
_SLACK = 12  # characters, about a word, that a copy may have more or fewer at its end
_SHOUTED_WORDS = 4  # all in capitals; fewer may be a name
_PLAIN_WORDS = 2  # without a capital; a line of names, or "ok", may be its own translation


def are_empty(sentences: Sequence[Sentence]) -> Flags:
    """Which sentences have annotated tokens, but no translation."""
    return np.array([bool(s.tokens) and not any(s.translation) for s in sentences], np.bool_)


def untranslated(sentences: Sequence[Sentence]) -> Flags:
    """Which translations are copies. One that may be right counts only where most are copies."""
    is_copy = np.array([_is_copy(sentence) for sentence in sentences], np.bool_)
    is_prose = is_copy.copy()
    for number in np.flatnonzero(is_copy).tolist():
        tokens, translation = sentences[number].tokens, sentences[number].translation
        is_prose[number] = _is_prose(tokens if "".join(translation).isupper() else translation)
    if is_prose.any() and 2 * is_copy.sum() > len(is_copy):
        return is_copy
    return is_prose


def _is_copy(sentence: Sentence) -> bool:
    """Whether both sides have the same letters, but for about a word at the end."""
    tokens, translation = sentence.tokens, sentence.translation
    if not (tokens and translation and tokens[0][:1].lower() == translation[0][:1].lower()):
        return False
    real_tokens = tokens[: len(tokens) - sentence.context.added]
    shorter, longer = sorted((_letters(real_tokens), _letters(translation)), key=len)
    return longer.startswith(shorter) and len(longer) - len(shorter) <= min(_SLACK, len(shorter))


def _letters(tokens: Sequence[str]) -> str:
    return _SIGNS.sub("", "".join(tokens).casefold())


def is_copied_prose(text: str, translation: str) -> bool:
    """Whether a text that a translation would change has come back as it was."""
    return _letters([text]) == _letters([translation]) and _is_prose(text.split())


def _is_prose(tokens: Sequence[str]) -> bool:
    """Whether it has enough plain words that a translation would differ.

    A dateline, such as "Santiago de Chile, 23 may (EFE)", has only a few short ones.
    """
    words = [token for token in tokens if token[:1].isalpha()]
    if all(map(str.isupper, words)):  # so capitals tell nothing of names
        return sum(len(word) > 1 and word.isalpha() for word in words) >= _SHOUTED_WORDS
    plain = [word for word in words if not word[0].isupper() and not _CODE.search(word)]
    are_telling = 2 * len(plain) >= len(words) or any(len(word) >= _LONG_WORD for word in plain)
    return len(words) > _PLAIN_WORDS and len(plain) >= _PLAIN_WORDS and are_telling
