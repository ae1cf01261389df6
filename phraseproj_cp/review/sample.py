"""The sentences that a page holds, and that suggestions are drawn from."""

import heapq
import random
from collections.abc import Iterable, Iterator

from phraseproj_cp.core.errors import InputError, log, nearest
from phraseproj_cp.review.cards import Card
from phraseproj_cp.review.html import Contents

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
        if card.decisions:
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


def for_labelling(cards: Iterable[Card], count: int, report: str) -> Contents:
    """Random sentences, in a random order. A larger sample starts with the smaller."""
    labels: set[str] = set()
    total = 0

    def usable() -> Iterator[Card]:
        nonlocal total
        for card in cards:
            if card.questions or "added" in card.refuses:
                raise InputError(
                    "a sample is labelled with spans from nothing, which graphs, answers and "
                    "TACRED's records cannot be. Check some sentences on the usual page",
                    report,
                )
            labels.update(row.label for row in card.phrases if row.kind != "shut")
            total += any(card.translation)
            yield from [card] if any(card.translation) else []

    rng = random.Random(0)
    drawn = heapq.nsmallest(count, usable(), key=lambda _: rng.random())
    return Contents(drawn, total, is_sample=True, labels=labels)


def with_label(cards: Iterable[Card], label: str) -> Iterator[Card]:
    """The cards that have a phrase of a label; and the corrected ones, for the download."""
    labels: set[str] = set()
    for card in cards:
        of_card = {phrase.new_label or phrase.label for phrase in card.phrases}
        labels |= of_card
        if label in of_card or card.decisions:
            yield card
    if label not in labels:
        raise InputError(
            f"no phrase has the label '{label}'. {nearest(label, sorted(labels)[:200])}"
        )
