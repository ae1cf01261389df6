"""A record as a translator should get it: natural text, a sentence at a time."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from phraseproj_cp.formats.record import Record
from phraseproj_cp.tokenizers import unspaced_script

_TREEBANK = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "``": '"',
    "''": '"',
    "@-@": "-",
}
_CLINGING = re.compile(r"(?i)(?<=\w) (n['’]t|’(?:s|m|d|re|ve|ll))\b")
_ABBREVIATION = re.compile(r"\b(?:[A-Z][a-z]{0,2}|v|vs|al|e\.g|i\.e|ca?|etc)\.\s*$")
_LONGEST = 800  # characters; models take 512 subwords at most
_UNSPACED = ("zh", "ja", "yue", "wuu", "lzh")  # which have no space between sentences either


@cache
def _detokenizer(language: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(language)


def natural(record: Record, language: str | None) -> str:
    """Its own text, unless that is only its tokens with spaces between them."""
    text, spaced = (
        record.natural_text if record.text is None else record.text,
        " ".join(record.tokens),
    )
    if text is not None and (text != spaced or record.characters is not None):
        return text
    if unspaced_script(spaced):
        spaced = re.sub(r"(?<=[^\0-\u0dff]) | (?=[^\0-\u0dff])", "", spaced)
    words = [_TREEBANK.get(word, word) for word in spaced.split()]
    joined = _detokenizer((language or "en")[:2].lower()).detokenize(words, unescape=False)
    return _CLINGING.sub(r"\1", joined)


class Prose(NamedTuple):
    """A text, as its sentences and what stands between them."""

    sentences: list[str]
    gaps: list[str]

    @classmethod
    def of(cls, text: str, language: str, keep_whole: Sequence[tuple[int, int]] = ()) -> "Prose":
        """A line break always ends a sentence, and no other cut falls inside a span."""
        from icu4py.breakers import SentenceBreaker

        ends = [*accumulate(map(len, SentenceBreaker(text, language)))]
        cuts = {
            end
            for end in ends
            if not _ABBREVIATION.search(text, max(end - 8, 0), end)
            and not any(a < end < b for a, b in keep_whole)
        } | {0, len(text), *(found.end() for found in re.finditer("[\r\n]", text))}
        places = [
            found.span()
            for start, end in pairwise(sorted(cuts))
            for found in _PART.finditer(text, start, end)
        ]
        gaps = [text[a:b] for (_, a), (b, _) in pairwise(places)]
        return cls([" ".join(text[a:b].split()) for a, b in places], gaps)

    def joined(self, translations: Sequence[str], language: str) -> str:
        space = " " * (re.split("[-_]", language)[0].lower() not in _UNSPACED)
        gaps = [gap if "\n" in gap or "\r" in gap else space for gap in self.gaps]
        return "".join(own + gap for own, gap in zip(translations, [*gaps, ""]))


# The rest of a sentence; or of one that is too long, as much as ends a clause, or else a word.
_PART = re.compile(
    rf"(?s)\S(?:.{{0,{_LONGEST}}}?(?=\s*\Z)|.{{{_LONGEST // 2},{_LONGEST}}}[,;:，；](?=\D)"
    rf"|.{{0,{_LONGEST}}}\S(?=\s)|.{{0,{_LONGEST}}})"
)
