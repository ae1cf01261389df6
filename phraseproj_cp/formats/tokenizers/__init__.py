"""Tokenisers. Every token is a piece of the untouched text, so its offsets can be recovered."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.languages import language_of, standardized
from phraseproj_cp.core.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.tokenizers.catalan import with_enclitics_apart

Tokenizer = Callable[[str], list[str]]

ANY_LANGUAGE = "und"  # the standard code for an undetermined one
# A language's function in `libraries`. Every other language is Moses's.
SEGMENTERS = {
    "zh": "chinese",
    "ja": "japanese",
    **dict.fromkeys(("th", "lo", "km", "my", "bo", "dz", "yue", "wuu", "lzh"), "icu"),
}

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # kana and Han
_UNSPACED_ALPHABETS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Thai to Khmer


_SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"),
    "zh": re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]"),
    "th": re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]"),  # and Lao to Khmer
}


class Tokenizing(NamedTuple):
    """The cuts that are made beyond a tokeniser's. A saved lexicon says which it was made with."""

    by_script: bool = True
    """Annotated text in a script without spaces is cut into words, where no language is given."""
    enclitics_apart: bool = True
    """A Catalan translation has the pronouns apart from their verbs."""

    def of_translation(self, text: str, language: str | None) -> list[str]:
        tokens = tokenized(text, language)
        is_catalan = language_of(language or "none") in ("ca", "cat")
        return with_enclitics_apart(tokens) if is_catalan and self.enclitics_apart else tokens


ALL_CUTS = Tokenizing()


def on_spaces(text: str) -> list[str]:
    """Only ASCII spaces and tabs separate tokens."""
    tokens = text.replace("\t", " ").split(" ")
    return [token for token in tokens if token] if "" in tokens else tokens


@cache
def tokenizer(name: str | None) -> Tokenizer:
    """The tokeniser for a language's code, for `char`, or for `none`."""
    code = language_of(name or "none")
    if code == "none":
        return on_spaces
    from phraseproj_cp.formats.tokenizers import clusters, libraries

    if code == "char":
        return clusters.by_character
    if code in ("cn", "jp") or not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(
            f"there is no tokeniser for '{name}'. Give a language's code (such as es, "
            "zh or ja), char for a token per character, or none"
        )
    if len(code) == 3:
        code = language_of(standardized(code))
    cut: Tokenizer = getattr(libraries, SEGMENTERS.get(code, "moses"))(code)
    return cut


def tokenized(text: str, language: str | None) -> list[str]:
    refuse_past(len(text), 100 * MAX_TOKENS, "characters")
    return tokenizer(language)(text.replace("\n", " ").replace("\r", " "))


def unspaced_script(text: str) -> str | None:
    """A language that stands for the text's script, if that puts no spaces between words."""
    if text.isascii():
        return None
    return next((code for code, letters in _SCRIPTS.items() if letters.search(text)), None)


@cache
def _segmenter(script: str) -> Tokenizer:
    """ICU has a dictionary for each of these, and needs no extra."""
    from phraseproj_cp.formats.tokenizers import libraries

    return tokenizer("zh") if script == "zh" else libraries.icu(script)


def script_cuts(text: str) -> set[int]:
    """The edges of the words of scripts without spaces. The rest of the text has none."""
    if not (script := unspaced_script(text)):
        return set()
    places = offsets(_segmenter(script)(text), text)
    return {edge for place in places if unspaced_script(text[slice(*place)]) for edge in place}


def offsets(tokens: Sequence[str], text: str) -> list[Span]:
    """The characters of each token; ValueError if they are not in the text in this order."""
    places = []
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        places.append((start, end))
    return places


def looks_unsegmented(tokens: Sequence[str]) -> bool:
    """Whether tokens are too long to be words: about two Han characters, or five Thai letters."""
    sizes = [
        len(_UNSPACED.findall(token)) + len(_UNSPACED_ALPHABETS.findall(token)) / 3
        for token in tokens
    ]
    unspaced = [size for size in sizes if size]
    return 4 * len(unspaced) > len(tokens) and sum(unspaced) > 4 * len(unspaced)
