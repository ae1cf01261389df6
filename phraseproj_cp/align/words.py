"""What a token is, whatever the corpus: the keys under which it is counted, and its shape."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
import regex

from phraseproj_cp.align.sounds import sound
from phraseproj_cp.align.spelling import SPELLING_BYTES, spelling
from phraseproj_cp.kernels.arrays import Table

# A side of a batch is an array of these. `lexicon.describe` fills in what was learned.
_SHAPE = "letters punctuation capital capitals bracket numeric unspaced joins stop"
_LEARNED = "form_backoff stem_backoff empty common known follows leads after_number before_number"
TOKEN = np.dtype(
    [
        ("spelling", f"S{SPELLING_BYTES}"),
        # The code of two tokens written together is first.code * second.shift + second.code.
        *((name, "i8") for name in ("code", "shift", "form", "stem", "ending", "sound")),
        *((name, "f4") for name in f"{_SHAPE} {_LEARNED}".split()),
    ]
)
Tokens = Table

NUMBER = 1  # the key under which any number is counted as a word's neighbour

_STEM_LETTERS = 4
_SIGNS = [
    regex.compile(pattern)
    for pattern in (
        r"\d|^\P{Numeric_Type=None}+$",
        r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]",
        r"^[\p{Hyphen}\p{Word_Break=MidLetter}](?<!\p{Terminal_Punctuation})$",
        r"\p{Terminal_Punctuation}$",
    )
]
_ENDING_LETTERS = 2
_BASE = 1_000_003
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_STOPS = tuple(".!?。！？؟۔।॥።፧։។။…")
_CLOSERS = "\"'”’»)]」』）"
_REMEMBERED = 100_000


def key(text: str) -> int:
    """Words are counted under a hash, so that counts merge with no vocabulary. It is never 0."""
    return crc32(text.encode(errors="replace")) >> 1 or 1


def form_of(token: str) -> str:
    """Without case, and without the punctuation that clings to it."""
    if not token.isalnum():
        letters = [k for k, char in enumerate(token) if unicodedata.category(char)[0] in "LMN"]
        token = token[letters[0] : letters[-1] + 1] if letters else token
    return unicodedata.normalize("NFC", token).casefold()


def _is_wide(form: str) -> bool:
    return bool(form) and unicodedata.east_asian_width(form[0]) == "W"


@lru_cache(maxsize=1 << 14)
def stem_key(token: str) -> int:
    form = form_of(token)
    return key(" " + form[: 1 if _is_wide(form) else _STEM_LETTERS])


def ends_sentence(token: str) -> bool:
    return token.rstrip(_CLOSERS).endswith(_STOPS)


def sentence_ends(tokens: Sequence[str], by_case: bool = True) -> list[int]:
    """After each stop and its closing marks; `by_case`, not before a small letter."""
    found = []
    for k, token in enumerate(tokens, 1):
        if ends_sentence(token):
            while k < len(tokens) and tokens[k] in _CLOSERS[2:]:
                k += 1
            if k < len(tokens) and not ends_sentence(tokens[k]):
                found.append(k)
    cased = by_case and any(token[:1].isupper() for token in tokens)
    return [k for k in found if not (cased and tokens[k][:1].islower())]


def _record(token: str) -> bytes:
    form = form_of(token)
    spelt = spelling(form)
    letters = spelt[2 : 2 + spelt[0]].translate(None, _NOT_ALPHANUMERIC)
    code = 0
    for byte in letters:
        code = (code * _BASE + byte) % 2**64
    kinds = [unicodedata.category(char) for char in token[:100]]
    cased = [kind for kind in kinds if kind in ("Lu", "Ll")]
    row = (
        spelt,
        *((number + 2**63) % 2**64 - 2**63 for number in (code, _BASE ** len(letters))),
        key(form),
        stem_key(token),
        key(form[-1 if _is_wide(form) else -_ENDING_LETTERS :] + " "),
        sound(letters),
        len(letters),
        not any(kind[0] in "LN" for kind in kinds),
        cased[:1] == ["Lu"],
        len(cased) > 1 and "Ll" not in cased,
        kinds.count("Ps") - kinds.count("Pe") + ("Pi" in kinds[:1]) - ("Pf" in kinds[-1:]),
        *(bool(pattern.search(token[:100])) for pattern in _SIGNS),
        *[0] * len(_LEARNED.split()),
    )
    return np.array(row, TOKEN).tobytes()


class _Records(dict[str, bytes]):
    """A bare table is much faster here than `lru_cache`."""

    def __missing__(self, token: str) -> bytes:
        if len(self) >= _REMEMBERED:
            self.clear()
        record = self[token] = _record(token)
        return record


_records = _Records()


def tokens_of(texts: Iterable[Sequence[str]]) -> Tokens:
    return np.frombuffer(
        bytearray().join(map(_records.__getitem__, chain.from_iterable(texts))), TOKEN
    )
