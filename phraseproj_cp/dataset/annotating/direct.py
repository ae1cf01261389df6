"""A tagger of the text's own language. Nothing is translated or aligned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Link, touched
from phraseproj_cp.corpus.pairs import Pair
from phraseproj_cp.dataset.annotating.tagged import TaggedPairing, TaggedRow
from phraseproj_cp.formats.characters import squeezed, squeezed_edges
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.tokenizers import offsets
from phraseproj_cp.formats.words import Words
from phraseproj_cp.settings import Settings


def without_model(settings: Settings) -> Settings:
    """With links that are certain, keeping the most of them is all that there is to do."""
    return replace(settings, objective="links", recover=None, min_parallel=0, aligner="statistical")


@dataclass(frozen=True)
class DirectPairing(TaggedPairing):
    """Each of the tagger's tokens is linked to those of the text that have its characters."""

    def pair(self, row: TaggedRow) -> Pair:
        pair = super().pair(row)
        words = pair.translation.words
        if not row.tagging:
            return pair._replace(link_sets=[([], pair.place)])
        tokens = pair.record.tokens
        text = words.written if words.is_raw else "".join(words.tokens)
        if squeezed("".join(tokens)) != squeezed(text):
            raise InputError("the tagger has changed this text. It must keep it", *pair.place)
        if words.is_raw:
            words = Words(tokens, text, places=offsets(tokens, text))
        return pair._replace(
            record=pair.record._replace(words=pair.record.words._replace(word_of_token=None)),
            translation=pair.translation._replace(words=words, is_vouched_for=True),
            link_sets=[(_same_characters(tokens, words.tokens), pair.place)],
        )

    def _may_cut(self, record: Record, translation: Translation) -> bool:
        return False


def _same_characters(tokens: Sequence[str], others: Sequence[str]) -> list[Link]:
    """The links between two tokenisations of one text."""
    edges = squeezed_edges(others)
    return [
        (index, other)
        for index, place in enumerate(pairwise(squeezed_edges(tokens)))
        for other in range(*touched(place, edges))
    ]
