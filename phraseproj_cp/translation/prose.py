"""A record as a translator should get it: natural text, a sentence at a time."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import regex

from phraseproj_cp.core.languages import language_of
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers.addresses import ADDRESS
from phraseproj_cp.formats.tokenizers.libraries import JOINING_UNDERSCORE, VIETNAMESE

TREEBANK = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "``": '"',
    "''": '"',
    "@-@": "-",
}
_ENDINGS = r"(?i:s|m|d|re|ve|ll|t)"
_SPLIT_APOSTROPHE = re.compile(rf"(?<=\w) (['’]) ({_ENDINGS})(?= |$)")  # Europe ' s
_CLINGING = re.compile(rf"(?<=[\w.]) ((?i:n['’]t)|['’]{_ENDINGS})(?=\W|$)")  # do n't
_SPLIT_TIME = re.compile(r"\b(\d{1,2}) ?: (?=[0-5]\d\b)")  # 8 : 00
_UNSPACED_LETTER = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_UNSPACED = rf"(?:{_UNSPACED_LETTER}|[\u3001-\u303f\uff01-\uff60])"  # with their punctuation
_SPACE_BESIDE_UNSPACED = regex.compile(rf"(?<={_UNSPACED}) | (?={_UNSPACED})")
_SPACE_WITHIN_UNSPACED = regex.compile(rf"(?<={_UNSPACED}) (?={_UNSPACED})")
_JOINED_WITHOUT_SPACE = ("zh", "ja", "yue", "wuu", "lzh")  # sentences, in these languages

_LAST_WORD = re.compile(r"([\w.]+)\.\s*$")
_MORE_ABBREVIATIONS = {"al", "c", "ca", "etc", "Inc", "Ltd", "Co", "Jr", "Sr", "Mt", "Ft", "Ave"}
_LONGEST = 800  # characters; models take 512 subwords at most
# The rest of a sentence; or of one that is too long, as much as ends a clause, or else a word.
_PART = re.compile(
    rf"(?s)\S(?:.{{0,{_LONGEST}}}?(?=\s*\Z)|.{{{_LONGEST // 2},{_LONGEST}}}[,;:，；](?=\D)"
    rf"|.{{0,{_LONGEST}}}\S(?=\s)|.{{0,{_LONGEST}}})"
)


@cache
def detokenizer(language: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(language)


@cache
def _abbreviations(language: str) -> set[str]:
    """The words after which a stop ends no sentence. Those of Moses are for many languages."""
    from sacremoses import MosesTokenizer

    return {*MosesTokenizer(language).NONBREAKING_PREFIXES, *_MORE_ABBREVIATIONS}


def own_text(record: Record) -> str | None:
    """A record's text, unless that is only its tokens with spaces between them."""
    text = record.words.natural_text if record.words.text is None else record.words.text
    is_only_tokens = text == " ".join(record.tokens) and record.annotation.characters is None
    return None if is_only_tokens else text


def natural(record: Record, language: str | None) -> str:
    """A record's text as a person would write it."""
    text = own_text(record)
    return detokenized(record.tokens, language) if text is None else _unjoined(text, language)


def _unjoined(text: str, language: str | None) -> str:
    """Vietnamese that is cut into words has `_` for the spaces inside them. An address stays."""
    if "_" not in text or language_of(language or "en") not in VIETNAMESE:
        return text
    addresses = [range(*found.span()) for found in ADDRESS.finditer(text)]
    return str(
        JOINING_UNDERSCORE.sub(
            lambda found: "_" if any(found.start() in place for place in addresses) else " ", text
        )
    )


def _are_characters(tokens: Sequence[str]) -> bool:
    """Whether each token is one character. Then spaces are tokens too, or it is Korean."""
    if len(tokens) < 2 or any(len(token) > 1 for token in tokens):
        return False
    return not all(map(str.strip, tokens)) or bool(regex.search(r"\p{Hangul}", "".join(tokens)))


def detokenized(tokens: Sequence[str], language: str | None) -> str:
    language = language_of(language or "en")
    if _are_characters(tokens):
        return "".join(token or " " for token in tokens).strip()
    spaced = _unjoined(" ".join(TREEBANK.get(token, token) for token in tokens), language)
    if not spaced.isascii():
        spaced = _without_spaces_of_tokens(spaced, tokens)
    if language == "en":
        spaced = _CLINGING.sub(r"\1", _SPLIT_APOSTROPHE.sub(r"\1\2", spaced))
    # Moses takes the spaces out of Korean, unless it is told that it is Korean.
    has_hangul = regex.search(r"\p{Hangul}", spaced)
    joined = detokenizer("ko" if has_hangul else language).detokenize(
        spaced.split(), unescape=False
    )
    return _SPLIT_TIME.sub(r"\1:", joined)


def _without_spaces_of_tokens(spaced: str, tokens: Sequence[str]) -> str:
    """Join a script that has no spaces. A few of its words in another script keep theirs."""
    unspaced_count = sum(bool(regex.search(_UNSPACED_LETTER, token)) for token in tokens)
    word_count = sum(any(map(str.isalpha, token)) for token in tokens)
    is_unspaced = 2 * unspaced_count >= word_count
    return str((_SPACE_BESIDE_UNSPACED if is_unspaced else _SPACE_WITHIN_UNSPACED).sub("", spaced))


def sentence_ends(text: str, language: str) -> list[int]:
    """Where Unicode's rules end a sentence, which they also do after an abbreviation."""
    from icu4py.breakers import SentenceBreaker

    return [*accumulate(map(len, SentenceBreaker(text, language)))]


def _ends_in_abbreviation(text: str, end: int, language: str) -> bool:
    found = _LAST_WORD.search(text[max(end - 24, 0) : end])
    if not found:
        return False
    is_initials = regex.fullmatch(r"\p{Lu}|(?:\p{L}\.)+\p{L}", found[1])
    return bool(is_initials) or found[1] in _abbreviations(language_of(language))


class Prose(NamedTuple):
    """A text, as its sentences and what stands between them."""

    sentences: list[str]
    gaps: list[str]

    @classmethod
    def of(cls, text: str, language: str, keep_whole: Sequence[Span] = ()) -> Self:
        """A text's sentences. None ends inside an address, or inside a span of `keep_whole`."""
        whole = [*keep_whole, *(found.span() for found in ADDRESS.finditer(text))]
        inside = {place for start, end in whole for place in range(start + 1, end)}
        ends = [
            end
            for end in sentence_ends(text, language)[:-1]
            if end not in inside and not _ends_in_abbreviation(text, end, language)
        ]
        return cls.cut_at(text, ends)

    @classmethod
    def cut_at(cls, text: str, ends: Collection[int]) -> Self:
        """A text cut there, at each line break, and wherever a sentence grows too long."""
        cuts = {0, *ends, len(text), *(found.end() for found in re.finditer("[\r\n]", text))}
        places = [
            found.span()
            for start, end in pairwise(sorted(cuts))
            for found in _PART.finditer(text, start, end)
        ]
        gaps = [text[end:start] for (_, end), (start, _) in pairwise(places)]
        return cls([" ".join(text[start:end].split()) for start, end in places], gaps)

    def joined(self, translations: Sequence[str], language: str) -> str:
        """The translations of its sentences as one text, with the same line breaks."""
        space = "" if language_of(language) in _JOINED_WITHOUT_SPACE else " "
        gaps = [gap if "\n" in gap or "\r" in gap else space for gap in self.gaps]
        return "".join(sentence + gap for sentence, gap in zip(translations, [*gaps, ""]))
