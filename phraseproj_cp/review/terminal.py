"""One sentence as text, with wide characters lined up."""

import shutil
import unicodedata
from collections.abc import Iterator, Sequence

from wcwidth import wcswidth

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.review.cards import Card, Shown
from phraseproj_cp.review.gold import cards_of


def show(report: str, gold: str | None, name: str) -> str:
    numbered = None
    for card in cards_of(report, gold):
        if card.id == name:
            return "\n".join(_lines(card))
        if str(card.number) == name:
            numbered = card
    if numbered is None:
        raise InputError(
            f"no sentence has the id or number '{name}'. Check the report's ids", report
        )
    return "\n".join(_lines(numbered))


def _lines(card: Card) -> Iterator[str]:
    yield _plain(f"{card.id}: {card.status} ({card.note})")
    yield from (_plain(f"disputed: {dispute}") for dispute in card.disputes)
    yield from _token_rows(card.tokens, [phrase.place for phrase in card.phrases])
    yield from _token_rows(card.translation, [phrase.span for phrase in card.phrases])
    rows = [_phrase_row(card, number, phrase) for number, phrase in enumerate(card.phrases, 1)]
    yield from ("", *_aligned(rows, "  "))
    for fate in ("kept", "dropped", "proposed"):
        if card.links.get(fate):
            yield f"{fate} links: " + " ".join(f"{i}-{j}" for i, j in card.links[fate])
    yield from (_plain(f"lost an argument: {relation}") for relation in card.lost)


def _phrase_row(card: Card, number: int, phrase: Shown) -> list[str]:
    if phrase.gold_label:
        verdict = f"gold's label: {phrase.gold_label}"
    elif phrase.gold:
        verdict = f"gold: {card.words(phrase.gold)}"
    else:
        verdict = {None: "", True: "as gold", False: "not in gold"}[phrase.correct]
    return [
        f"[{number}]",
        card.words(phrase.place, annotated=True),
        phrase.new_label or card.questions.get(phrase.label, phrase.label),
        "->",
        card.words(phrase.span) or "(none)",
        "" if phrase.confidence is None else f"{phrase.confidence:.2f}",
        verdict,
        phrase.note,
    ]


def _token_rows(tokens: Sequence[str], spans: Sequence[Span | None]) -> Iterator[str]:
    """Positions, tokens and phrase numbers, one above the other, wrapped to the terminal."""
    numbers: list[list[str]] = [[] for _ in tokens]
    for number, span in enumerate(spans, 1):
        for position in range(*span) if span else ():
            numbers[position].append(str(number))
    room = shutil.get_terminal_size((100, 24)).columns
    stretches: list[list[list[str]]] = []
    used = room
    for position, (token, phrase_numbers) in enumerate(zip(tokens, numbers)):
        column = [str(position), token, f"[{','.join(phrase_numbers)}]" if phrase_numbers else ""]
        width = max(wcswidth(_plain(cell)) for cell in column) + 1
        if used + width > room:
            stretches.append([])
            used = 0
        stretches[-1].append(column)
        used += width
    for stretch in stretches:
        yield from ("", *_aligned(list(zip(*stretch)), " "))


def _aligned(rows: Sequence[Sequence[str]], gap: str) -> Iterator[str]:
    """The rows as lines whose columns line up."""
    plain = [list(map(_plain, row)) for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*plain)]
    for row in plain:
        yield gap.join(
            cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths) if width
        ).rstrip()


def _plain(text: str) -> str:
    """The text without control characters, which would be commands to the terminal."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in text)
