"""The test that each reply must pass, whatever its source."""

import re

import regex

from phraseproj_cp.core.languages import base_language, english_name
from phraseproj_cp.translation.checks.identifying import is_other_language
from phraseproj_cp.translation.checks.refusals import is_refusal
from phraseproj_cp.translation.checks.wrapping import unwrapped
from phraseproj_cp.translation.translators.base import Direction, Fault, Reply

ECHO = Fault("an echo")
REFUSAL = Fault("a refusal")
OUT_OF_STEP = Fault("out of step")
_OTHER_LANGUAGE = Fault("in another language")

_LOOP = re.compile(r"(.{2,60}?)\1{3}")  # the same four times in a row
_MOST_GROWTH, _SPARE = 6, 60  # of characters: English has about four for one of Chinese
_LEAST_SHARE, _LONG = 0.12, 80
_NOT_UTF8 = re.compile("[\ud800-\udfff\ufffd]")
_UNKNOWN = re.compile(r"(?i)[<\[]\s?unk\s?[>\]]|⁇|<extra_id_\d+>")
_SIGNS = regex.compile(r"[^\p{L}\p{N}]")
_PLAIN_WORD = regex.compile(r"(?<!\S)[\p{Ll}\p{Lo}][\p{L}\p{M}'’]*(?=[.,!?]?(?:\s|$))")
_UNSPACED_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_FEWEST_WORDS, _FEWEST_PLAIN_WORDS = 3, 2  # a line of names, or "ok", may be its own translation
_FEWEST_UNSPACED_LETTERS = 8


class Checks:
    """The checks for one direction."""

    def __init__(self, direction: Direction, may_chat: bool = True) -> None:
        self._may_chat = may_chat
        self._to, self._base = direction.to, base_language(direction.to)
        self._language_name = english_name(self._base)
        self._may_copy = base_language(direction.origin) == self._base

    def sound(self, text: str, reply: Reply) -> Reply:
        """A reply's sound translations, unwrapped and each once; or else the first one's fault."""
        if isinstance(reply, Fault):
            return reply
        translations = [translation.strip() for translation in reply]
        if self._may_chat:
            translations = [
                unwrapped(text, translation, self._language_name) for translation in reply
            ]
        faults = {translation: self._fault(text, translation) for translation in translations}
        sound = [translation for translation, fault in faults.items() if not fault]
        first_fault = next(filter(None, faults.values()), Fault("empty"))
        return sound or first_fault

    def fault_of_given(self, text: str, line: str) -> Fault | None:
        """What is plainly wrong with a line of the user's own file. Its wording is believed."""
        if _UNKNOWN.search(line) and not _UNKNOWN.search(text):
            return Fault("spelt with unknown tokens")
        return _OTHER_LANGUAGE if is_other_language(text, line, self._to) else None

    def _fault(self, text: str, translation: str) -> Fault | None:
        if self._may_chat and is_refusal(text, translation, self._base):
            return REFUSAL
        if reason := _damage(text, translation):
            return Fault(reason)
        if is_copy(text, translation) and _is_prose(text) and not self._may_copy:
            return ECHO
        if is_other_language(text, translation, self._to):
            return _OTHER_LANGUAGE
        return None


def _damage(text: str, translation: str) -> str | None:
    if not translation:
        return "empty"
    if "\n" in translation or "\r" in translation:
        return "of several lines"
    if _NOT_UTF8.search(translation) and not _NOT_UTF8.search(text):
        return "not UTF-8"
    if _UNKNOWN.search(translation) and not _UNKNOWN.search(text):
        return "spelt with unknown tokens"
    if "<think>" in translation and "<think>" not in text:
        return "all spent on thinking"
    is_far_too_long = len(translation) > _MOST_GROWTH * len(text) + _SPARE
    if is_far_too_long or (_loops(translation) and not _loops(text)):
        return "a loop"
    if len(text) > _LONG and len(translation) < _LEAST_SHARE * len(text):
        return "cut short"
    return None


def _loops(text: str) -> bool:
    return any(any(map(str.isalpha, found[1])) for found in _LOOP.finditer(f"{text} "))


def is_copy(text: str, translation: str) -> bool:
    return bool(_SIGNS.sub("", text.casefold()) == _SIGNS.sub("", translation.casefold()))


def _is_prose(text: str) -> bool:
    """Whether a text has enough plain words that its translation would differ."""
    if len(_UNSPACED_LETTER.findall(text)) >= _FEWEST_UNSPACED_LETTERS:
        return True
    plain_count = len(_PLAIN_WORD.findall(text))
    return len(text.split()) >= _FEWEST_WORDS and plain_count >= _FEWEST_PLAIN_WORDS
