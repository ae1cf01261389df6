"""Setting the gold beside each span."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Span, touched
from phraseproj_cp.corpus.evaluation.marks import Marked, comparable, paired, read_marked
from phraseproj_cp.formats.characters import squeezed, squeezed_edges
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.words import Words
from phraseproj_cp.review.cards import Card, Shown
from phraseproj_cp.review.reading import read_cards
from phraseproj_cp.settings import Settings


def cards_of(report: str, gold_path: str | None) -> Iterable[Card]:
    """A report's cards, compared with the gold if there is any. That may be of only some."""
    if not gold_path:
        return read_cards(report)
    cards, gold = [*read_cards(report)], [*read_marked(gold_path, Settings())]
    unit = gold[0].unit if gold else "span"
    sentences = [
        Marked(
            k,
            Record(Words(card.translation), id=_own_id(card)),
            squeezed("".join(card.translation)),
            [],
            unit,
        )
        for k, card in enumerate(cards, 1)
    ]
    for sentence, gold_sentence in zip(paired(sentences, gold, report), gold):
        if sentence and cards[sentence.line - 1].status != "invalid":
            if not comparable(sentence, gold_sentence):
                raise InputError(
                    f"this translation has {len(sentence.record.tokens)} tokens, but the gold "
                    f"at line {gold_sentence.line} has {len(gold_sentence.record.tokens)} and "
                    "another text. Project onto the gold file's text",
                    report,
                    sentence.line,
                )
            _judge(cards[sentence.line - 1], set(_in_tokens(sentence, gold_sentence)))
    return cards


def _own_id(card: Card) -> str | None:
    return None if card.id == str(card.number) else card.id


def _in_tokens(sentence: Marked, gold: Marked) -> Iterator[tuple[int, int, str]]:
    """The gold's spans and labels, over the tokens of the report's translation."""
    edges, same = squeezed_edges(sentence.record.tokens), sentence.text == gold.text
    for mark in chain(*gold.marks(same, False)):
        for start, end in mark.pieces or [mark[:2]]:
            if same:
                start, end = touched((start, end), edges)
            yield start, end, mark.label


def _names(shown: Shown) -> Sequence[str]:
    return shown.nodes or [shown.label if shown.new_label is None else shown.new_label]


def _judge(card: Card, gold: set[tuple[int, int, str]]) -> None:
    """Each missed gold span goes beside the nearest wrong phrase of its label, or stands alone."""
    missed = set(gold)
    for shown in card.phrases:
        marks = {(*shown.span, name) for name in _names(shown)} if shown.span else set()
        shown.correct = marks <= gold
        missed -= marks
    for shown in card.phrases:
        labels_there = sorted(label for start, end, label in missed if (start, end) == shown.span)
        if shown.span and labels_there and not (shown.correct or shown.nodes):
            shown.gold, shown.gold_label = shown.span, labels_there[0]
            missed.remove((*shown.span, labels_there[0]))
    candidates = [
        (_distance(shown.span, (start, end), len(card.translation)), index, start, end)
        for index, shown in enumerate(card.phrases)
        for start, end, name in missed
        if not (shown.span and shown.correct) and name in _names(shown)
    ]
    for _, index, start, end in sorted(candidates):
        shown = card.phrases[index]
        marks = {(start, end, name) for name in _names(shown)}
        if not shown.gold and marks & missed:
            shown.gold, shown.correct = (start, end), False
            missed -= marks
    for start, end, name in sorted(missed):
        alone = Shown(None, name, None, note="only the gold has it", correct=False, kind="gold")
        alone.gold = start, end
        card.phrases.append(alone)


def _distance(span: Span | None, gold: Span, sentence_size: int) -> int:
    """How far a span's edges are from the gold's. No span is further than any."""
    return abs(span[0] - gold[0]) + abs(span[1] - gold[1]) if span else 2 * sentence_size
