"""What a token is, whatever the corpus: the keys under which it is counted, and its shape."""

import struct
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Annotated, NamedTuple
from zlib import crc32

import numpy as np
import regex
from anyascii import anyascii

from phraseproj_cp.core.kernels.arrays import ArrayOf, Table, floats, integers, record_type
from phraseproj_cp.model.align.sounds import sound_of

_SPELLING_LETTERS = 46  # that are compared; each is one bit of a machine word
FULL_SPELLING_WEIGHT = 6

_SPELLING = [
    ("spelling_length", "u1"),
    ("spelling_weight", "u1"),  # less for short words, which look alike by chance
    ("spelling", "u1", _SPELLING_LETTERS),  # in small Latin letters
]
_KEYS = integers(
    "code",  # a hash of the letters; two tokens joined have first.code * second.shift + second.code
    "shift",
    "form",  # the key of the word without its case and punctuation
    "stem",  # the key of its first letters
    "ending",  # the key of its last letters
    "sound",  # see sounds.py
)
_SHAPE = floats(
    "letters",  # how many
    "punctuation",  # 1 if it has no letter or digit
    "capital",  # 1 if it starts with one
    "capitals",  # 1 if it has several, and no small letter
    "bracket",  # how many brackets and quotation marks it opens, less those that it closes
    "numeric",
    "unspaced",  # 1 in a script without spaces
    "joins",  # 1 for a hyphen or a middle dot
    "stop",  # 1 if it ends a clause or a sentence
)
_LEARNED = floats(  # `HashedLexicon.describe` fills these in
    "form_backoff",  # the lift of a word that the form was never seen with
    "stem_backoff",
    "empty",  # how much more often than most words it has no link
    "common",  # the logarithm of its frequency
    "known",  # how far other sentences show its translation, from 0 to 1
    "follows",  # P(the token before | this one)
    "leads",  # P(this one | the token before)
    "after_number",  # P(a number before | this one), if a number stands there
    "before_number",  # the same for a number after it
)
TOKEN = record_type(*_SPELLING, *_KEYS, *_SHAPE, *_LEARNED)
Tokens = Annotated[Table, ArrayOf(TOKEN)]
_TOKEN_BYTES = struct.Struct(
    f"=BB{_SPELLING_LETTERS}s{len(_KEYS)}Q{len(_SHAPE)}f{4 * len(_LEARNED)}x"
)


class Sides(NamedTuple):
    """The tokens of a batch."""

    annotated: Tokens
    translation: Tokens


NUMBER = 1  # the key under which any number is counted as a word's neighbour

_STEM_LETTERS = 4
_ENDING_LETTERS = 2
_SHAPE_CHARACTERS = 100  # of a token, that are looked at
_NUMERIC = regex.compile(r"\d|^\P{Numeric_Type=None}+$")
_UNSPACED = regex.compile(r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")
_JOINER = regex.compile(r"^[\p{Hyphen}\p{Word_Break=MidLetter}](?<!\p{Terminal_Punctuation})$")
_TERMINAL = regex.compile(r"\p{Terminal_Punctuation}$")
_CODE_BASE = 1_000_003
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_STOPS = tuple(".!?。！？؟۔।॥።፧։។။…")
_CLOSING_MARKS = "”’»)]」』）"
_STRAIGHT_QUOTES = "\"'"
_MOST_REMEMBERED = 100_000


def word_key(text: str) -> int:
    """Words are counted under a hash, so that counts merge with no vocabulary. It is never 0."""
    return crc32(text.encode(errors="replace")) >> 1 or 1


def form_of(token: str) -> str:
    """The token without case, and without the punctuation that clings to it."""
    if not token.isalnum():
        letters = [k for k, char in enumerate(token) if unicodedata.category(char)[0] in "LMN"]
        if letters:
            token = token[letters[0] : letters[-1] + 1]
    return unicodedata.normalize("NFC", token).casefold()


def _is_wide(form: str) -> bool:
    """Whether it is in a script such as Han, where one character says as much as a stem."""
    return bool(form) and unicodedata.east_asian_width(form[0]) == "W"


def _stem_key_of_form(form: str) -> int:
    return word_key(" " + form[: 1 if _is_wide(form) else _STEM_LETTERS])


@lru_cache(maxsize=1 << 14)
def stem_key(token: str) -> int:
    return _stem_key_of_form(form_of(token))


def ends_sentence(token: str) -> bool:
    return token.rstrip(_STRAIGHT_QUOTES + _CLOSING_MARKS).endswith(_STOPS)


def sentence_ends(tokens: Sequence[str], by_case: bool = True) -> list[int]:
    """The positions after each stop and its closing marks; `by_case`, not before a small letter."""
    ends = []
    for end, token in enumerate(tokens, 1):
        if ends_sentence(token):
            while end < len(tokens) and tokens[end] in _CLOSING_MARKS:
                end += 1
            if end < len(tokens) and not ends_sentence(tokens[end]):
                ends.append(end)
    if by_case and any(token[:1].isupper() for token in tokens):
        return [end for end in ends if not tokens[end][:1].islower()]
    return ends


def _spelling_weight(spelling: str) -> int:
    if spelling.isalpha():
        return min(FULL_SPELLING_WEIGHT, len(spelling) + 2)
    return FULL_SPELLING_WEIGHT if spelling else 0


def _keys(form: str, letters: bytes) -> tuple[int, ...]:
    """The values of `_KEYS`."""
    code = 0
    for byte in letters:
        code = code * _CODE_BASE + byte
    shift = _CODE_BASE ** len(letters)
    ending = form[-1:] if _is_wide(form) else form[-_ENDING_LETTERS:]
    return (
        code % 2**64,
        shift % 2**64,
        word_key(form),
        _stem_key_of_form(form),
        word_key(ending + " "),
        sound_of(letters),
    )


def _shape(token: str, letter_count: int) -> tuple[int, ...]:
    """The values of `_SHAPE`."""
    categories = list(map(unicodedata.category, token))
    cases = [category for category in categories if category in ("Lu", "Ll")]
    punctuation = not any(category[0] in "LN" for category in categories)
    capital = cases[:1] == ["Lu"]
    capitals = len(cases) > 1 and "Ll" not in cases
    opened = categories.count("Ps") + (categories[:1] == ["Pi"])
    closed = categories.count("Pe") + (categories[-1:] == ["Pf"])
    return (
        letter_count,
        punctuation,
        capital,
        capitals,
        opened - closed,
        bool(_NUMERIC.search(token)),
        bool(_UNSPACED.match(token)),
        bool(_JOINER.match(token)),
        bool(_TERMINAL.search(token)),
    )


def _token_row(token: str) -> bytes:
    """The bytes of a token's row of `TOKEN`."""
    form = form_of(token)
    spelling = anyascii(form[:_SPELLING_LETTERS]).lower()[:_SPELLING_LETTERS]
    letters = spelling.encode("ascii").translate(None, _NOT_ALPHANUMERIC)
    return _TOKEN_BYTES.pack(
        len(spelling),
        _spelling_weight(spelling),
        spelling.encode("ascii").ljust(_SPELLING_LETTERS),
        *_keys(form, letters),
        *_shape(token[:_SHAPE_CHARACTERS], len(letters)),
    )


class _TokenRows(dict[str, bytes]):
    """A cache of `_token_row`. A bare dictionary is much faster here than `lru_cache`."""

    def __missing__(self, token: str) -> bytes:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        row = self[token] = _token_row(token)
        return row


_token_rows = _TokenRows()


def tokens_of(texts: Iterable[Sequence[str]]) -> Tokens:
    """A row for each token of the texts, with nothing learned filled in yet."""
    rows = map(_token_rows.__getitem__, chain.from_iterable(texts))
    return np.frombuffer(bytearray().join(rows), TOKEN)
