"""The forms in which a sentence's terms are sent, and putting them back into the reply.

A term is first put in as it is wanted, which most translators copy. If that fails, placeholders
take its place. Of twelve kinds, these came through t5-small and Apertium most often.
"""

import re
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from anyascii import anyascii

from phraseproj_cp.translating.passages import Passage
from phraseproj_cp.translators.base import Request, Translator

_PLACEHOLDERS = ("X{}", "739{}", "XYZ{}", "Kalimo{}")
TRIES_WITH_TERMS = 1 + len(_PLACEHOLDERS)
_TRIES_BY_TELLING = 2  # for a translator that can be told its terms

_QUOTES = "‘’“”„«»"


class Disguise(NamedTuple):
    """One try at a passage."""

    request: Request
    originals: dict[str, str]
    """What each stand-in is to become again."""
    has_placeholders: bool = False

    def restored(self, translation: str) -> str | None:
        """The translation with its terms. None if a placeholder is lost, and so has left a hole."""
        if not self.originals:
            return translation
        longest_first = sorted(self.originals, key=len, reverse=True)
        pattern = re.compile("(?:" + "|".join(map(re.escape, longest_first)) + r")(?!\d)")
        if self.has_placeholders and sorted(pattern.findall(translation)) != sorted(self.originals):
            return None
        return pattern.sub(lambda found: self.originals[found[0]], translation)


def disguised(passage: Passage, translator: Translator, attempt: int) -> Disguise:
    """What to send in a try, counted from 0."""
    wanted = [term.wanted for term in passage.terms]
    if translator.takes_terms and attempt < _TRIES_BY_TELLING:
        written = [passage.text[term.start : term.end] for term in passage.terms]
        return Disguise(Request(passage.text, list(zip(written, wanted))), {})
    has_placeholders = bool(wanted) and attempt > 0
    if has_placeholders:
        names = map(_PLACEHOLDERS[attempt - 1].format, count(1))
        unused = (name for name in names if name not in passage.text)
        stand_ins = [next(unused) for _ in wanted]
    else:
        stand_ins = [_spelt(term, translator.can_spell) or term for term in wanted]
    originals = {stand_in: term for stand_in, term in zip(stand_ins, wanted) if stand_in != term}
    text = _spelt(passage.with_terms_as(stand_ins), translator.can_spell)
    return Disguise(Request(text), originals, has_placeholders)


def _spelt(text: str, can_spell: Callable[[str], bool]) -> str:
    """The text with plain letters and quotes for those that the translator would delete."""
    if can_spell(text):
        return text
    lacking = {char for char in text if (char.isalpha() or char in _QUOTES) and not can_spell(char)}
    return "".join(anyascii(char) if char in lacking else char for char in text)
