"""Carrying a sentence and its checked spans over to a changed translation."""

from collections.abc import Sequence
from difflib import Match, SequenceMatcher
from functools import cached_property

from phraseproj_cp.core.letters import edges, letters
from phraseproj_cp.core.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.core.sentence import Sentence, Span, touched, with_translation
from phraseproj_cp.formats.characters import words_and_marks
from phraseproj_cp.formats.tokenizers import ALL_CUTS
from phraseproj_cp.formats.tokenizers.addresses import keeping_whole


def rewritten(sentence: Sentence, text: str, language: str | None) -> Sentence:
    """The sentence with another translation. Given links stay with the words that stay."""
    old = list(sentence.translation)

    def tokens_of(part: str) -> list[str]:
        if language:
            return ALL_CUTS.of_translation(part, language)
        pieces = (
            [word] if word in old else words_and_marks(word, by_script=True)
            for word in part.split()
        )
        return [token for piece in pieces for token in piece]

    tokens = keeping_whole(text, set(old), tokens_of)
    refuse_past(len(tokens), MAX_TOKENS, "tokens in a rewritten translation")
    new_place: dict[int, int] = {}
    for tag, start, end, new_start, new_end in SequenceMatcher(
        None, old, tokens, False
    ).get_opcodes():
        if tag == "equal" or end - start == new_end - new_start:  # word for word
            new_place.update(zip(range(start, end), range(new_start, new_end)))
    link_sets = [
        [(i, new_place[j]) for i, j in links if j in new_place] for links in sentence.link_sets
    ]
    return with_translation(sentence, tokens, link_sets)


class TextChange:
    """From the tokens of one translation to those of another. Places count `letters`."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self._old, self._new = _Letters(old), _Letters(new)

    @cached_property
    def _equal_runs(self) -> list[Match]:
        return SequenceMatcher(None, self._old.words, self._new.words, False).get_matching_blocks()

    def moved(self, span: Span) -> Span | None:
        """Where a span is now, if all the words that it touches are still there, and whole."""
        if self._old.text == self._new.text:
            return span
        old_edges = self._old.edges
        first, past = touched(span, old_edges)
        start = self._in_place(first, past)
        if start is None:
            start = self._elsewhere(self._old.text[old_edges[first] : old_edges[past]])
        if start is None:
            return None
        shift = start - old_edges[first]
        return span[0] + shift, span[1] + shift

    def _in_place(self, first: int, past: int) -> int | None:
        """Where some old tokens start, if they are part of what has not changed."""
        for old_start, new_start, size in self._equal_runs:
            if old_start <= first and past <= old_start + size:
                return self._new.edges[first - old_start + new_start]
        return None

    def _elsewhere(self, words: str) -> int | None:
        """Where words start that each text has just once, in any letter case."""
        starts = self._new.starts_of(words)
        return starts[0] if len(starts) == len(self._old.starts_of(words)) == 1 else None


class _Letters:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.words = [letters(token) for token in tokens]
        self.text, self.edges = "".join(self.words), edges(tokens)

    def starts_of(self, words: str) -> list[int]:
        """The places at which whole tokens are these letters."""
        token_edges = set(self.edges)
        return [
            start
            for start in token_edges
            if start + len(words) in token_edges
            and self.text[start : start + len(words)].lower() == words.lower()
        ]
