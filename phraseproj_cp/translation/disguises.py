"""The forms in which a sentence's terms are sent, and putting them back into the reply.

A term is first put in as it is wanted, which most translators copy. If that fails, placeholders
take its place. Of twelve kinds, these came through t5-small and Apertium most often.
"""

import re
from collections.abc import Callable
from itertools import count, groupby
from typing import NamedTuple

from anyascii import anyascii

from phraseproj_cp.translation.passages import Passage, Term
from phraseproj_cp.translation.translators.base import Request, Translator


class _Form(NamedTuple):
    placeholder: str | None
    """With `{}` for its number."""
    leaves_edges: bool = False
    """A kept term at the sentence's start or end, such as a hashtag, is not sent at all."""


_FORMS = (
    _Form(None),
    _Form("X{}"),
    _Form("739{}"),
    _Form("XYZ{}", leaves_edges=True),
    _Form("Kalimo{}", leaves_edges=True),
    _Form(None, leaves_edges=True),
    _Form("A{}B", leaves_edges=True),
)
TRIES_WITH_TERMS = len(_FORMS)
_TRIES_BY_TELLING = 2  # for a translator that can be told its terms
_PUNCTUATION = "‘’“”„«»–—"  # of which every model has a plain form


class Disguise(NamedTuple):
    """One try at a passage."""

    request: Request
    originals: dict[str, str]
    """What each stand-in is to become again."""
    has_placeholders: bool = False
    before: str = ""
    after: str = ""
    """What was not sent."""

    def restored(self, translation: str) -> str | None:
        """The translation with its terms. None if a placeholder is lost, and so has left a hole."""
        if self.originals:
            longest_first = sorted(self.originals, key=len, reverse=True)
            pattern = re.compile("(?:" + "|".join(map(re.escape, longest_first)) + r")(?!\d)")
            if self.has_placeholders and sorted(pattern.findall(translation)) != sorted(
                self.originals
            ):
                return None
            translation = pattern.sub(lambda found: self.originals[found[0]], translation)
        return self.before + translation + self.after


def disguised(passage: Passage, translator: Translator, attempt: int) -> Disguise:
    """What to send in a try, counted from 0."""
    if translator.takes_terms and attempt < _TRIES_BY_TELLING:
        terms = [(passage.text[term.start : term.end], term.wanted) for term in passage.terms]
        return Disguise(Request(passage.text, terms), {})
    form, before, after = _FORMS[attempt], "", ""
    if form.leaves_edges:
        before, passage, after = _without_edges(passage)
    wanted = [term.wanted for term in passage.terms]
    if form.placeholder:
        names = (
            name for name in map(form.placeholder.format, count(1)) if name not in passage.text
        )
        stand_ins = [next(names) for _ in wanted]
    else:
        stand_ins = [_spelt(term, translator.can_spell) for term in wanted]
    originals = {
        stand_in: term for stand_in, term in zip(stand_ins, wanted) if stand_in not in (term, "")
    }
    text = _spelt(passage.with_terms_as(stand_ins), translator.can_spell)
    return Disguise(Request(text), originals, bool(form.placeholder), before, after)


def _without_edges(passage: Passage) -> tuple[str, Passage, str]:
    """The kept terms at a passage's start, the rest of it, and the kept terms at its end."""
    text, terms = passage.text, list(passage.terms)
    start, end = 0, len(text)

    def is_edge(term: Term, beside: str) -> bool:
        return not (term.is_from_glossary or any(map(str.isalnum, beside)))

    while terms and is_edge(terms[0], text[start : terms[0].start]):
        start = len(text) - len(text[terms.pop(0).end :].lstrip())
    while terms and is_edge(terms[-1], text[terms[-1].end : end]):
        end = len(text[: terms.pop().start].rstrip())
    inner = tuple(term._replace(start=term.start - start, end=term.end - start) for term in terms)
    return text[:start], Passage(text[start:end], inner), text[end:]


def _spelt(text: str, can_spell: Callable[[str], bool]) -> str:
    """The text with plain letters and punctuation for those that the translator lacks.

    Other signs that it lacks are taken out, as it would write an unknown token for them.
    """
    if can_spell(text):
        return text

    chars = [char if can_spell(char) else _plain(char) for char in text]
    stretches = groupby(range(len(text)), lambda place: chars[place] != text[place])
    runs = [list(places) for is_replaced, places in stretches if is_replaced]
    # A letter that is unknown alone may be known as part of its word.
    for places in [*runs, *([place] for run in runs for place in run)]:
        restored = [text[at] if at in places else char for at, char in enumerate(chars)]
        if restored != chars and can_spell("".join(restored)):
            chars = restored
    return "".join(chars)


def _plain(char: str) -> str:
    return anyascii(char) if char.isalnum() or char in _PUNCTUATION else ""
