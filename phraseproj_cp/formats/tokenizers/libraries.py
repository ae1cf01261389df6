"""The field's tokenisers, imported on first use. Each takes the language's code."""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

from phraseproj_cp.core.errors import import_extra
from phraseproj_cp.formats.tokenizers.clusters import guarded

VIETNAMESE = ("vi", "vie")
JOINING_UNDERSCORE = regex.compile(r"(?<=[\p{L}\p{M}])_(?=\p{L})")  # of a Vietnamese word

_PLAIN_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-žА-яЁё]+")
_LONGEST_REMEMBERED = 300  # characters; a paragraph has so many stretches that one call is faster
_CLITIC = regex.compile(r"(?i)n['’]t|['’](?:s|m|d|re|ve|ll)")
_ELIDING = {"en": "en", "fr": "fr", "it": "it", "ca": "fr", "oc": "fr"}  # whose apostrophe rule
_INNER_APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}\p{N}])['’](?=\p{L})")
_INNER_SIGN = regex.compile(r"(?<=l)·(?=l)|(?<=\p{Hebrew})[\"״](?=\p{Hebrew})|(?<=\p{Hebrew})׳")
_LETTER = "א"  # stands in for what belongs in a word; it has no case, on which Moses's rules turn
_CONTROL = dict.fromkeys(range(32), "?")  # Moses deletes these, and MeCab stops at one


def chinese(language: str) -> Callable[[str], list[str]]:
    import rjieba

    return guarded(rjieba.cut)


def japanese(language: str) -> Callable[[str], list[str]]:
    import_extra("unidic_lite", "ja", "--tokenize ja")
    tagger = import_extra("fugashi", "ja", "--tokenize ja").Tagger()
    lock = threading.Lock()  # its nodes point into a buffer that the next call reuses

    def cut(text: str) -> list[str]:
        with lock:
            return [node.surface for node in tagger(text)]

    return guarded(cut, stand_in=lambda cluster: cluster.translate(_CONTROL))


def icu(language: str) -> Callable[[str], list[str]]:
    from icu4py.breakers import WordBreaker

    return guarded(lambda text: WordBreaker(text, language))


def moses(language: str) -> Callable[[str], list[str]]:
    """Moses's tokeniser, which is shown only the stretches of a text that it could cut.

    It never cuts a word of plain letters. Its rules look no further than the next word's first
    letter. So a stretch between such words is tokenised alone, and its tokens are remembered.
    """
    tokenize_whole = moses_on_whole_text(language)

    @lru_cache(maxsize=1 << 15)
    def tokenize_stretch(stretch: str, has_word_before: bool, next_letter: str) -> list[str]:
        tokens = tokenize_whole(f"{'a' if has_word_before else ''} {stretch} {next_letter}")
        return tokens[1 if has_word_before else 0 : -1 if next_letter else None]

    def tokenize(text: str) -> list[str]:
        if len(text) > _LONGEST_REMEMBERED:
            return tokenize_whole(text)
        tokens: list[str] = []
        stretch: list[str] = []
        for run in text.split():
            if not _PLAIN_WORD.fullmatch(run):
                stretch.append(run)
                continue
            if stretch:
                tokens += tokenize_stretch(" ".join(stretch), bool(tokens), run[0])
                stretch.clear()
            tokens.append(run)
        if stretch:
            tokens += tokenize_stretch(" ".join(stretch), bool(tokens), "")
        return tokens

    return tokenize


def moses_on_whole_text(language: str) -> Callable[[str], list[str]]:
    from sacremoses import MosesTokenizer

    splitter = MosesTokenizer(language)
    splitter.lang = _ELIDING.get(language, language)
    known = set(splitter.IsAlnum)

    @lru_cache(maxsize=1 << 14)
    def stand_in(cluster: str) -> str:
        """Moses cuts around every character that its tables lack."""
        composed = unicodedata.normalize("NFC", cluster)
        if known.issuperset(composed):
            return composed
        if composed[0] not in known and unicodedata.category(composed[0])[0] in "LM":
            return _LETTER
        return composed[0].translate(_CONTROL)

    def cut(text: str) -> list[str]:
        """The signs that are replaced here are put back, by their places."""
        shown = _INNER_APOSTROPHE.sub("'" if language in _ELIDING else _LETTER, text)
        if language in VIETNAMESE:
            shown = JOINING_UNDERSCORE.sub(_LETTER, shown)
        tokens = splitter.tokenize(_INNER_SIGN.sub(_LETTER, shown), escape=False)
        letters = text.replace(" ", "")
        return [
            letters[start:end] for start, end in pairwise(accumulate(map(len, tokens), initial=0))
        ]

    # A clitic that stands apart has been tokenised already.
    keep_whole = _CLITIC.fullmatch if language == "en" else lambda run: None
    return guarded(cut, stand_in=stand_in, keep_whole=keep_whole)
