"""Giving a card its decisions, and its rows the names by which those speak of them."""

from collections.abc import Iterator
from dataclasses import replace

from phraseproj_cp.core.letters import edges
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import COREFERENCE, Phrase, Span
from phraseproj_cp.core.stored import converted
from phraseproj_cp.corpus.corrections import decisions, things
from phraseproj_cp.corpus.corrections.decisions import Decision, Value
from phraseproj_cp.corpus.corrections.earlier.migration import replacing
from phraseproj_cp.review.cards import Card, Shown


def fill_in(card: Card, entry: Json) -> None:
    """`entry` is the card's record in the report."""
    _name_rows(card, entry)
    given = decisions.from_json(entry, "") if "decisions" in entry else []
    card.carried = converted(entry.get("carried", {}), dict[str, tuple[int, int]])
    card.disputes = converted(entry.get("disputes", []), list[str])
    files = {decision.id for decision, _ in decisions.standing(given).get(things.ALL, ())}
    if "decisions" not in entry:  # a report of an earlier release
        files = set(map(str, entry.get("corrections", ())))
    is_corrected = files or (not given and any(row.corrected for row in card.phrases))
    if is_corrected and not card.disputes:
        given = [decision for decision in given if decision.id not in files]
        given += _in_place_of(files, card, {decision.about for decision in given})
    standing = decisions.standing(given)
    are_all_checked = all(row.corrected or row.kind == "shut" for row in card.phrases)
    if (
        given
        and are_all_checked
        and things.COMPLETENESS not in standing
        and not entry.get("afresh")
    ):
        is_by_nobody = not any(decision.by for decision in given)  # as in earlier downloads
        if is_by_nobody and (card.phrases or files):
            given.append(_by_nobody(things.COMPLETENESS, Value(on=tuple(card.translation))))
    completions = decisions.standing(given).get(things.COMPLETENESS, ())
    card.checked = are_all_checked and any(
        value.is_on(card.translation) for _, value in completions
    )
    card.afresh = bool(entry.get("afresh")) and not (card.checked or card.rejected)
    written = decisions.as_json(given)
    card.decisions, card.texts = written["decisions"], written["texts"]


def _name_rows(card: Card, entry: Json) -> None:
    phrases = [
        Phrase(
            item["start"],
            item["end"],
            _stem(item["label"]) if item.get("nodes") else item["label"],
            tuple(item.get("nodes", ())),
            layer=item.get("layer", ""),
        )
        for item in entry["phrases"]
    ]
    names = things.of_phrases(card.tokens, phrases, bool(card.questions))
    for row, name in zip(card.phrases, names):
        row.name = name
    for row in card.phrases[len(names) :]:
        start, end = _in_letters(card, row) or (0, 0)
        mark = Phrase(start, end, row.label, tuple(row.nodes), layer=row.layer)
        row.name = things.of_node(row.nodes[0]) if row.kind == "node" else things.of_added(mark)


def _stem(label: str) -> str:
    """An AMR phrase's own label. The report puts its concepts after that."""
    return COREFERENCE if label.startswith(COREFERENCE) else ""


def _in_letters(card: Card, row: Shown) -> Span | None:
    letters_before = edges(card.translation)
    return row.span and (letters_before[row.span[0]], letters_before[row.span[1]])


def _in_place_of(files: set[str], card: Card, decided: set[str]) -> list[Decision]:
    """Decisions that say what some files have, so that a person can change one of them alone."""
    stated = [
        _by_nobody(about, value) for about, value in _statements(card) if about not in decided
    ]
    ids = tuple(decision.id for decision in stated)
    return [
        *(replace(decision, seen=_others(ids, decision)) for decision in stated),
        replacing(files),
    ]


def _others(ids: tuple[str, ...], decision: Decision) -> tuple[str, ...]:
    """An added span has seen the rest of its file."""
    is_added = things.kind_of(decision.about) == things.ADDED
    return tuple(name for name in ids if name != decision.id) if is_added else ()


def _by_nobody(about: str, value: Value) -> Decision:
    """Every page gives it the same id."""
    return Decision(decisions.id_of(about, value), about, value)


def _statements(card: Card) -> Iterator[tuple[str, Value]]:
    on = tuple(card.translation)
    if card.rewritten:
        yield things.TRANSLATION, Value(text=card.rewritten)
    if card.rejected:
        yield things.REJECTION, Value()
    for row in card.phrases:
        label = _stem(row.label) if row.nodes else row.new_label or row.label
        was = row.label if row.place and not row.nodes else None
        if row.corrected:
            yield (
                row.name,
                Value(on, _in_letters(card, row), label, was, row.layer, tuple(row.nodes)),
            )
        elif row.new_label:
            yield row.name, Value(label=label, was=was)
    for index, relation in enumerate(card.relations):
        label_now = None if relation.removed else relation.label
        if relation.added and len(relation.arguments) == 2:
            head, tail = (card.phrases[row].name for row in relation.arguments)
            yield things.of_new_relation(head, tail), Value(label=label_now, ends=(head, tail))
        elif relation.removed or relation.was is not None:
            yield things.of_relation(index), Value(label=label_now)
