"""A text with flat spans, in terms that no tokenisation changes."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

from phraseproj_cp.core.sentence import Phrase, touched
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.characters import squeezed, squeezed_edges
from phraseproj_cp.tagging.base import Tagging


class Labelled(NamedTuple):
    text: str
    marks: Sequence[Phrase]
    """They count the text's characters without its spaces. None overlaps another."""

    @classmethod
    def of(cls, tagging: Tagging) -> Self:
        text = tagging["text"]
        before = list(accumulate((not char.isspace() for char in text), initial=0))
        spans = tagging["spans"]
        return cls(text, [Phrase(before[s["start"]], before[s["end"]], s["label"]) for s in spans])

    def tagged(self, words: Sequence[str]) -> tuple[list[str], list[str]]:
        """These words of the text, cut where a span ends inside one, and their tags."""
        letters = squeezed("".join(words))
        edges = sorted({*squeezed_edges(words), *(edge for m in self.marks for edge in m.place)})
        spans = [(touched(mark.place, edges), mark.label) for mark in self.marks]
        cut = [letters[start:end] for start, end in pairwise(edges)]
        return cut, tags.encode(spans, len(cut), "IOB2", set())
