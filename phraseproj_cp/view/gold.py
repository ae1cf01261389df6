"""Setting the gold beside each span."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.evaluation.marks import Marked, comparable, paired, read_marked
from phraseproj_cp.formats.characters import squeezed, squeezed_edges
from phraseproj_cp.formats.record import Record
from phraseproj_cp.settings import Settings
from phraseproj_cp.view.cards import Card, Shown, read_cards


def cards_of(report: str, gold_path: str | None) -> Iterable[Card]:
    """The gold may be of only some sentences."""
    if not gold_path:
        return read_cards(report)
    cards, gold = [*read_cards(report)], [*read_marked(gold_path, Settings())]
    unit = gold[0].unit if gold else "span"
    ours = [
        Marked(k, Record(c.translation, id=_own_id(c)), squeezed("".join(c.translation)), [], unit)
        for k, c in enumerate(cards, 1)
    ]
    for own, theirs in zip(paired(ours, gold, report), gold):
        if own and cards[own.line - 1].status != "invalid":
            if not comparable(own, theirs):
                raise InputError(
                    f"this translation has {len(own.record.tokens)} tokens, but the gold at line "
                    f"{theirs.line} has {len(theirs.record.tokens)} and another text. Project "
                    "onto the gold file's text",
                    report,
                    own.line,
                )
            _judge(cards[own.line - 1], set(_in_tokens(own, theirs)))
    return cards


def _own_id(card: Card) -> str | None:
    return None if card.id == str(card.number) else card.id


def _in_tokens(own: Marked, gold: Marked) -> Iterator[tuple[int, int, str]]:
    edges, same = squeezed_edges(own.record.tokens), own.text == gold.text
    for mark in chain(*gold.marks(same, False)):
        for start, end in mark.pieces or [mark[:2]]:
            if same:
                start, end = bisect_right(edges, start) - 1, bisect_left(edges, end)
            yield start, end, mark.label


def _names(shown: Shown) -> Sequence[str]:
    return shown.nodes or [shown.label if shown.new_label is None else shown.new_label]


def _judge(card: Card, wanted: set[tuple[int, int, str]]) -> None:
    """Each missed gold span goes beside the nearest wrong phrase of its label, or stands alone."""
    missed = set(wanted)
    for shown in card.phrases:
        marks = {(*shown.span, name) for name in _names(shown)} if shown.span else set()
        shown.correct = marks <= wanted
        missed -= marks
    for shown in card.phrases:
        same = sorted(mark for mark in missed if mark[:2] == shown.span)
        if same and not (shown.correct or shown.nodes):
            shown.gold, shown.gold_label = shown.span, same[0][2]
            missed.remove(same[0])
    rivals = [
        (
            abs(p.span[0] - start) + abs(p.span[1] - end) if p.span else 2 * len(card.translation),
            k,
            start,
            end,
        )
        for k, p in enumerate(card.phrases)
        for start, end, name in missed
        if not (p.span and p.correct) and name in _names(p)
    ]
    for _, k, start, end in sorted(rivals):
        shown = card.phrases[k]
        marks = {(start, end, name) for name in _names(shown)}
        if not shown.gold and marks & missed:
            shown.gold, shown.correct = (start, end), False
            missed -= marks
    card.phrases += [
        Shown(
            None,
            name,
            None,
            note="only the gold has it",
            correct=False,
            gold=(start, end),
            kind="gold",
        )
        for start, end, name in sorted(missed)
    ]
