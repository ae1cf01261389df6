"""The rows of CoNLL-U, and where a sentence's words stand in its text."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.characters import squeezed
from phraseproj_cp.formats.tokenizers import offsets

Rows = list[list[str]]

WIDTH = 10
FORM, LEMMA, UPOS, XPOS, HEAD, DEPREL, MISC = 1, 2, 3, 4, 6, 7, 9  # columns
UPOS_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)


class _Token(NamedTuple):
    form: str
    words: list[str]
    """Several, if it is a contraction."""


def _rows(text: str) -> Rows:
    rows = (line.rstrip(" \t").split("\t") for line in text.split("\n"))
    return [row for row in rows if len(row) == WIDTH]


def as_cell(value: object) -> str:
    return "_" if value in (None, "") else " ".join(str(value).split()) or "_"


def word_rows(text: str) -> Rows:
    """The rows of ten columns that are words, not ranges or empty nodes."""
    return [row for row in _rows(text) if row[0].isdigit()]


def surface(
    block: str, words: Sequence[str], stated_text: str | None
) -> tuple[str | None, list[Span] | None]:
    """A sentence's text, from its `# text` or else its rows; and each word's place in that."""
    tokens, built_text = _written_tokens(block)
    if [word for token in tokens for word in token.words] != list(words):
        tokens, built_text = [_Token(word, [word]) for word in words], ""
    letters = squeezed("".join(token.form for token in tokens))
    for text in (stated_text, built_text):
        if text and squeezed(text) == letters:
            with suppress(ValueError):
                return text, _places(tokens, text)
    return None, None


def _written_tokens(block: str) -> tuple[list[_Token], str]:
    """The tokens as they are written, and the text that they make."""
    tokens: list[_Token] = []
    text, last_word = "", 0
    for row in _rows(block):
        first, _, range_end = row[0].partition("-")
        last = range_end or first
        if not (first.isdecimal() and last.isdecimal()):
            continue
        if range_end or int(first) > last_word:
            tokens.append(_Token(row[FORM], []))
            text += row[FORM] if "SpaceAfter=No" in row[MISC] else f"{row[FORM]} "
            last_word = int(last)
        if not range_end and tokens:
            tokens[-1].words.append(row[FORM])
    return tokens, text.removesuffix(" ")


def _places(tokens: list[_Token], text: str) -> list[Span]:
    """Each word's characters. The words of a contraction such as *del* share its place."""
    places = []
    for (form, words), (start, end) in zip(tokens, offsets([token.form for token in tokens], text)):
        if "".join(words) == form:
            places += [(start + first, start + past) for first, past in offsets(words, form)]
        else:
            places += [(start, end)] * len(words)
    return places
