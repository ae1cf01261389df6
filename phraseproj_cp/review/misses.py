"""Guessing which words a tagger has missed, from where it has put spans elsewhere in the corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence

from phraseproj_cp.review.cards import Card

Clue = tuple[str, ...]

_PRIOR_WEIGHT = 2  # occurrences, against which a clue's own are weighed


def expected_misses(cards: Sequence[Card]) -> list[float]:
    """For each card, how many of its words outside the spans are expected to belong in one."""
    seen, inside = Counter[Clue](), Counter[Clue]()
    for card in cards:
        for clues, is_inside in _words(card):
            seen.update(clues)
            inside.update(clues if is_inside else ())

    def probability(clues: Sequence[Clue]) -> float:
        """Each clue refines the one before it. The word's own occurrence is not counted."""
        share = 0.0
        for clue in clues:
            share = (inside[clue] + _PRIOR_WEIGHT * share) / (seen[clue] - 1 + _PRIOR_WEIGHT)
        return share

    return [
        sum(probability(clues) ** 2 for clues, is_inside in _words(card) if not is_inside)
        for card in cards
    ]


def _words(card: Card) -> Iterator[tuple[list[Clue], bool]]:
    """Each word's clues, from the general to the particular; and whether it is in a span."""
    covered = {at for phrase in card.phrases if phrase.span for at in range(*phrase.span)}
    for at, (before, word) in enumerate(zip(["", *card.translation], card.translation)):
        shape = "capital" if at and word[:1].isupper() else "word" if word.isalpha() else "other"
        yield [(shape,), (shape, "after", before.lower()), (shape, word.lower())], at in covered
