"""The rows of CoNLL-U, and where a sentence's words stand in its text."""

from collections.abc import Sequence
from contextlib import suppress

from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats.characters import squeezed
from phraseproj_cp.tokenizers import offsets

Rows = list[list[str]]

WIDTH, UPOS, MISC = 10, 3, 9
UPOS_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)


def _rows(text: str) -> Rows:
    rows = (line.rstrip(" \t").split("\t") for line in text.split("\n"))
    return [row for row in rows if len(row) == WIDTH]


def word_rows(text: str) -> Rows:
    """Those of ten columns that are words, not ranges or empty nodes."""
    return [row for row in _rows(text) if row[0].isdigit()]


def surface(
    block: str, words: Sequence[str], said: str | None
) -> tuple[str | None, list[Span] | None]:
    """The text, from what `# text` has `said` or else the rows; and each word's place in it."""
    tokens: list[tuple[str, list[str]]] = []  # each as it is written, and its words
    built, last = "", 0
    for row in _rows(block):
        first, _, past = row[0].partition("-")
        if not (first.isdecimal() and (past or first).isdecimal()):
            continue
        if past or int(first) > last:
            tokens.append((row[1], []))
            built, last = (
                built + row[1] + " " * ("SpaceAfter=No" not in row[MISC]),
                int(past or first),
            )
        if not past and tokens:
            tokens[-1][1].append(row[1])
    if [word for _, own in tokens for word in own] != list(words):
        tokens, built = [(word, [word]) for word in words], ""
    for text in filter(None, (said, built.removesuffix(" "))):
        with suppress(ValueError):
            if squeezed(text) == squeezed("".join(form for form, _ in tokens)):
                return text, _places(tokens, text)
    return None, None


def _places(tokens: list[tuple[str, list[str]]], text: str) -> list[Span]:
    places = []
    for (form, own), (start, end) in zip(tokens, offsets([form for form, _ in tokens], text)):
        if "".join(own) == form:
            places += [(start + a, start + b) for a, b in offsets(own, form)]
        else:
            places += [(start, end)] * len(own)
    return places
