"""Carrying a sentence and its corrections over to a changed translation."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from phraseproj_cp.core.letters import edges, letters
from phraseproj_cp.core.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.core.sentence import Sentence, Span, overlap, with_translation
from phraseproj_cp.corpus.corrections import rounds
from phraseproj_cp.corpus.corrections.given import Given
from phraseproj_cp.formats.characters import words_and_marks
from phraseproj_cp.formats.tokenizers import tokenized
from phraseproj_cp.formats.tokenizers.addresses import keeping_whole

_LONGEST_COMPARED = 2000  # letters that differ; comparing takes the square of that


def rewritten(sentence: Sentence, text: str, language: str | None) -> Sentence:
    """The sentence with another translation. Given links stay with the words that stay."""
    old = list(sentence.translation)

    def tokens_of(part: str) -> list[str]:
        if language:
            return tokenized(part, language)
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


class _TextChange:
    """From one text's `letters` to those of some tokens."""

    def __init__(self, old: str, tokens: Sequence[str]) -> None:
        self._old, self._new = old, letters("".join(tokens))
        self._edges = set(edges(tokens))
        self._blocks = _equal_blocks(old, self._new)
        self._moved: dict[Span, Span] = {}

    def moved(self, span: Span) -> Span | None:
        """Where a span's words now are, if they are still there."""
        if span not in self._moved:
            found = self._in_place(span) or self._elsewhere(span)
            if not found:
                return None
            for old, new in self._moved.items():
                if overlap(new, found) != overlap(old, span):
                    return None
            self._moved[span] = found
        return self._moved[span]

    def _in_place(self, span: Span) -> Span | None:
        """An edge inside a token is one only if the letter beyond it is unchanged too."""
        for old_start, new_start, size in self._blocks:
            if old_start <= span[0] and span[1] <= old_start + size:
                start, end = (edge - old_start + new_start for edge in span)
                starts_well = start in self._edges or span[0] > old_start
                ends_well = end in self._edges or span[1] < old_start + size
                return (start, end) if starts_well and ends_well else None
        return None

    def _elsewhere(self, span: Span) -> Span | None:
        """The one place at which whole tokens are these words."""
        words = self._old[slice(*span)].lower()
        places = [
            (start, start + len(words))
            for start in self._edges
            if start + len(words) in self._edges
            and self._new[start : start + len(words)].lower() == words
        ]
        return places[0] if len(places) == 1 else None


def _shared_start(first: str, second: str) -> int:
    unlike = (index for index, pair in enumerate(zip(first, second)) if pair[0] != pair[1])
    return next(unlike, min(len(first), len(second)))


def _equal_blocks(old: str, new: str) -> list[tuple[int, int, int]]:
    """The stretches that two texts share, each as its two starts and its length."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    if head + tail == 0 or max(len(old), len(new)) <= _LONGEST_COMPARED:
        matcher = SequenceMatcher(None, old[:_LONGEST_COMPARED], new[:_LONGEST_COMPARED], False)
        return [(block.a, block.b, block.size) for block in matcher.get_matching_blocks()]
    middle = _equal_blocks(old[head : len(old) - tail], new[head : len(new) - tail])
    shifted = [(head + start, head + new_start, size) for start, new_start, size in middle]
    return [(0, 0, head), *shifted, (len(old) - tail, len(new) - tail, tail)]


def carried(given: Given, sentence: Sentence) -> Given:
    """A download for the sentence's translation. Only spans whose words are still there stay.

    A phrase that was given no span is projected afresh too, as its words may be there now.
    """
    text = letters("".join(sentence.translation))
    if given.text == text:
        return given
    change = _TextChange(given.text, sentence.translation)
    fixes = [fix._replace(span=fix.span and change.moved(fix.span)) for fix in given.fixes]
    relabelled = [fix for fix in fixes if fix.label and not fix.span]
    added, kept = list(given.added), []
    for index, (mark, inherited) in enumerate(given.added):
        if place := change.moved(mark.place):
            added[index] = replace(mark, start=place[0], end=place[1]), inherited
            kept.append(index)
    moved = replace(
        given,
        text=text,
        fixes=[fix for fix in fixes if fix.span],
        added=added,
        review=given.review._replace(relabelled=[*given.review.relabelled, *relabelled]),
    )
    return rounds.with_added(moved, kept, len(sentence.phrases))
