"""The forms under which a token is looked up and compared."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

from phraseproj_cp.model.spelling import spelling

_STEM_LETTERS = 4


class Word(NamedTuple):
    form: str
    """Without case, and without the punctuation that clings to it."""
    stem: str
    """The start of the form. A leading space keeps it apart from every form."""
    spelling: bytes


@lru_cache(maxsize=1 << 16)
def word(token: str) -> Word:
    letters = [k for k, char in enumerate(token) if unicodedata.category(char)[0] in "LMN"]
    form = token[letters[0] : letters[-1] + 1] if letters else token
    form = unicodedata.normalize("NFC", form).casefold()
    wide = bool(form) and unicodedata.east_asian_width(form[0]) == "W"
    return Word(form, " " + form[: 1 if wide else _STEM_LETTERS], spelling(form))
