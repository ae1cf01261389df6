"""A sentence with the terms that must come through its translation unharmed."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.formats.tokenizers.addresses import ADDRESS
from phraseproj_cp.translation.glossary import Glossary

_NAME_OR_SYMBOLS = regex.compile(r"\p{Lu}[\p{L}\p{M}]*|[\p{S}{}\\][\p{S}{}\\\u200d\ufe0f]*")
_CAPITAL_WORD = regex.compile(r"\p{Lu}{2,}")
_FEWEST_CAPITAL_WORDS, _FEWEST_CAPITALS = 2, 8  # fewer may be abbreviations, as in "EU, USA"
_LONGEST_ABBREVIATION = 3


class Term(NamedTuple):
    start: int
    end: int
    wanted: str
    """How the translation must write it."""
    is_from_glossary: bool = False
    is_verbatim: bool = False


class Passage(NamedTuple):
    """What is translated and stored as one."""

    text: str
    terms: tuple[Term, ...] = ()
    """In the order of the text."""
    steering: str = ""
    """A hash of the instruction and of the glossary's terms that it has; empty if it has none."""

    def with_terms_as(self, stand_ins: Sequence[str]) -> str:
        """The text, with something else in the place of each term."""
        parts, done = [], 0
        for term, stand_in in zip(self.terms, stand_ins):
            parts += [self.text[done : term.start], stand_in]
            done = term.end
        return "".join([*parts, self.text[done:]])

    @property
    def with_terms_as_wanted(self) -> str:
        return self.with_terms_as([term.wanted for term in self.terms])

    @property
    def needs_translator(self) -> bool:
        """Signs, numbers and terms alone do not, and a model would make something up for them."""
        return any(map(str.isalpha, self.with_terms_as([""] * len(self.terms))))

    def missed_by(self, translation: str) -> list[str]:
        """The terms that a translation lacks. A glossary's word may gain or lose a capital."""
        return [
            term.wanted
            for term in self.terms
            if not (
                term.wanted in translation
                or (
                    term.is_from_glossary
                    and term.wanted.islower()
                    and term.wanted in translation.lower()
                )
            )
        ]


@dataclass(frozen=True)
class Steering:
    """What decides the terms of a sentence."""

    glossary: Glossary | None = None
    instruction: str | None = None
    can_spell: Callable[[str], bool] = lambda text: True

    def passage(
        self, sentence: str, phrases: Sequence[str] = (), verbatim: Sequence[str] = ()
    ) -> Passage:
        """`phrases` are the annotated words of its record, and `verbatim` those that must stay."""
        terms: list[Term] = []
        for term in self._candidates(sentence, verbatim):
            if not any(term.start < other.end and other.start < term.end for other in terms):
                terms.append(term)
        terms.sort()
        text = _in_sentence_case(sentence, phrases, terms)
        asked = [(text[t.start : t.end], t.wanted) for t in terms if t.is_from_glossary]
        steering = ""
        if asked or self.instruction:
            steering = hash_of(json.dumps([self.instruction, asked]), 12)
        return Passage(text, tuple(terms), steering)

    def _candidates(self, sentence: str, verbatim: Sequence[str]) -> Iterator[Term]:
        """The terms, of which an earlier one wins where two overlap."""
        if verbatim:
            for (start, end), _ in Glossary(dict.fromkeys(verbatim)).find(sentence):
                yield Term(start, end, sentence[start:end], is_verbatim=True)
        for found in ADDRESS.finditer(sentence):
            yield Term(found.start(), found.end(), found[0])
        for (start, end), wanted in self.glossary.find(sentence) if self.glossary else ():
            yield Term(start, end, wanted, is_from_glossary=True)
        if not self.can_spell(sentence):
            for found in _NAME_OR_SYMBOLS.finditer(sentence):
                if not self.can_spell(found[0]):
                    yield Term(found.start(), found.end(), found[0])


def _in_sentence_case(sentence: str, phrases: Sequence[str], terms: Sequence[Term]) -> str:
    """A line in capitals, as models translate it. Annotated words may be names, so keep one."""
    plain = Passage(sentence, tuple(terms)).with_terms_as([" "] * len(terms))
    words = _CAPITAL_WORD.findall(plain)
    is_shouted = len(words) >= _FEWEST_CAPITAL_WORDS and sum(map(len, words)) >= _FEWEST_CAPITALS
    if not (plain.isupper() and is_shouted):
        return sentence
    chars = [
        char.lower()[0] for char in sentence
    ]  # one for one, so that the terms keep their places
    capitals = [found.start() for found in regex.finditer(r"^\W*\K\w|\bI\b", sentence)]
    for (start, end), _ in Glossary(dict.fromkeys(phrases)).find(sentence):
        if end - start <= _LONGEST_ABBREVIATION:
            capitals += range(start, end)
        capitals += [
            start + word.start() for word in regex.finditer(r"[\w'’]+", sentence[start:end])
        ]
    for term in terms:
        capitals += range(term.start, term.end)
    for place in capitals:
        chars[place] = sentence[place]
    return "".join(chars)
