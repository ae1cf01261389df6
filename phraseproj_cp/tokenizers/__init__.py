"""Tokenisers. Every token is a piece of the untouched text, so its offsets can be recovered."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

from phraseproj_cp.errors import InputError
from phraseproj_cp.problem import Span
from phraseproj_cp.tokenizers import libraries

Tokenizer = Callable[[str], list[str]]

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # kana and Han
_UNSPACED_ALPHABETS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Thai to Khmer
_NO_SEGMENTER = ("th", "lo", "km", "my", "bo")


def on_spaces(text: str) -> list[str]:
    """Only ASCII spaces and tabs separate tokens."""
    tokens = text.replace("\t", " ").split(" ")
    return [token for token in tokens if token] if "" in tokens else tokens


def by_character(text: str) -> list[str]:
    """A combining mark stays with the character that it modifies."""
    tokens: list[str] = []
    for piece in text.split():
        for k, char in enumerate(piece):
            if k and unicodedata.category(char)[0] == "M":
                tokens[-1] += char
            else:
                tokens.append(char)
    return tokens


@cache
def tokenizer(name: str | None) -> Tokenizer:
    code = re.split("[-_]", (name or "none").lower())[0]
    if code == "none":
        return on_spaces
    if code == "char":
        return by_character
    if code in ("zh", "zho", "cmn"):
        return libraries.chinese()
    if code in ("ja", "jpn"):
        return libraries.japanese()
    if code in _NO_SEGMENTER or code in ("cn", "jp") or not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(
            f"there is no tokeniser for '{name}'. Give --tokenize zh, ja, the code of a language "
            "that is written with spaces (such as es), char for a token per character, or none"
        )
    return libraries.moses(code)


def offsets(tokens: Sequence[str], text: str) -> list[Span]:
    """The characters of each token; ValueError if they are not in the text in this order."""
    found = []
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        found.append((start, end))
    return found


def looks_unsegmented(tokens: Sequence[str]) -> bool:
    """Words of scripts without spaces average about two Han characters, or five Thai letters."""
    sizes = [len(_UNSPACED.findall(t)) + len(_UNSPACED_ALPHABETS.findall(t)) / 3 for t in tokens]
    unspaced = [size for size in sizes if size]
    return 4 * len(unspaced) > len(tokens) and sum(unspaced) > 4 * len(unspaced)
