"""The sentences that a page holds, and that suggestions are drawn from."""

import random
from collections.abc import Iterable, Iterator

from phraseproj_cp.core.errors import InputError, log, nearest
from phraseproj_cp.review.cards import Card

MAX_SENTENCES = 20_000


def sample(cards: Iterable[Card]) -> tuple[list[Card], int]:
    """A random sample of the cards, and the number of all.

    Corrected sentences all stay, so that a download holds them too.
    """
    rng = random.Random(0)
    kept: list[Card] = []
    corrected = []
    uncorrected_count = 0
    for card in cards:
        if card.corrections or any(phrase.corrected for phrase in card.phrases):
            corrected.append(card)
            continue
        uncorrected_count += 1
        if uncorrected_count <= MAX_SENTENCES:
            kept.append(card)
        elif (slot := rng.randrange(uncorrected_count)) < MAX_SENTENCES:
            kept[slot] = card
    if uncorrected_count > MAX_SENTENCES:
        log.info(f"this is of a random {MAX_SENTENCES:,} of the {uncorrected_count:,} sentences")
    in_order = sorted(kept + corrected, key=lambda card: card.number)
    return in_order, uncorrected_count + len(corrected)


def with_label(cards: Iterable[Card], label: str) -> Iterator[Card]:
    """The cards that have a phrase of a label; and the corrected ones, for the download."""
    labels: set[str] = set()
    for card in cards:
        own = {phrase.new_label or phrase.label for phrase in card.phrases}
        labels |= own
        if label in own or card.corrections or any(phrase.corrected for phrase in card.phrases):
            yield card
    if label not in labels:
        raise InputError(
            f"no phrase has the label '{label}'. {nearest(label, sorted(labels)[:200])}"
        )
