"""The sentences that a page holds, and that suggestions are drawn from."""

import random
from collections.abc import Iterable

from phraseproj_cp.data.errors import log
from phraseproj_cp.view.cards import Card

MAX_SENTENCES = 20_000


def sample(cards: Iterable[Card]) -> tuple[list[Card], int]:
    """And the number of all. Corrected sentences all stay, so that a download holds them too."""
    rng, total = random.Random(0), 0
    kept: list[Card] = []
    corrected = []
    for card in cards:
        if card.corrections or any(phrase.corrected for phrase in card.phrases):
            corrected.append(card)
        elif (total := total + 1) <= MAX_SENTENCES:
            kept.append(card)
        elif (slot := rng.randrange(total)) < MAX_SENTENCES:
            kept[slot] = card
    if total > MAX_SENTENCES:
        log.info(f"this is of a random {MAX_SENTENCES:,} of the {total:,} sentences")
    return sorted(kept + corrected, key=lambda card: card.number), total + len(corrected)
