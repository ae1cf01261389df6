"""One sentence as text, with wide characters lined up."""

import shutil
import unicodedata
from collections.abc import Iterator, Sequence

from wcwidth import wcswidth

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.view.cards import Card
from phraseproj_cp.view.gold import cards_of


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
    for tokens, spans in (
        (card.tokens, [phrase.place for phrase in card.phrases]),
        (card.translation, [phrase.span for phrase in card.phrases]),
    ):
        yield from _token_rows(tokens, spans)
    rows = []
    for number, p in enumerate(card.phrases, 1):
        sure = "" if p.confidence is None else f"{p.confidence:.2f}"
        verdict = {None: "", True: "as gold", False: "not in gold"}[p.correct]
        verdict = f"gold: {card.words(p.gold)}" if p.gold else verdict
        verdict = f"gold's label: {p.gold_label}" if p.gold_label else verdict
        words = card.words(p.place, True), card.words(p.span) or "(none)"
        rows.append(
            [
                f"[{number}]",
                words[0],
                p.new_label or card.questions.get(p.label, p.label),
                "->",
                words[1],
                sure,
                verdict,
                p.note,
            ]
        )
    yield from ("", *_aligned(rows, "  "))
    for fate in ("kept", "dropped", "proposed"):
        if card.links.get(fate):
            yield f"{fate} links: " + " ".join(f"{i}-{j}" for i, j in card.links[fate])
    yield from (_plain(f"lost an argument: {relation}") for relation in card.lost)


def _token_rows(tokens: Sequence[str], spans: Sequence[Span | None]) -> Iterator[str]:
    """Positions, tokens and phrase numbers, one above the other, wrapped to the terminal."""
    numbers: list[list[str]] = [[] for _ in tokens]
    for number, span in enumerate(spans, 1):
        for position in range(*span) if span else ():
            numbers[position].append(str(number))
    room = shutil.get_terminal_size((100, 24)).columns
    stretches: list[list[list[str]]] = []
    used = room
    for position, (token, own) in enumerate(zip(tokens, numbers)):
        column = [str(position), token, f"[{','.join(own)}]" if own else ""]
        width = max(wcswidth(_plain(cell)) for cell in column) + 1
        if used + width > room:
            stretches.append([])
            used = 0
        stretches[-1].append(column)
        used += width
    for stretch in stretches:
        yield from ("", *_aligned(list(zip(*stretch)), " "))


def _aligned(rows: Sequence[Sequence[str]], gap: str) -> Iterator[str]:
    plain = [list(map(_plain, row)) for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*plain)]
    for row in plain:
        yield gap.join(c + " " * (w - wcswidth(c)) for c, w in zip(row, widths) if w).rstrip()


def _plain(text: str) -> str:
    """Control characters would be commands to the terminal."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in text)
