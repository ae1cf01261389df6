"""What is shown of each sentence: its report record, checked, with the gold beside it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from phraseproj_cp.corpus import report
from phraseproj_cp.errors import InputError
from phraseproj_cp.evaluation import Marked, read_marked
from phraseproj_cp.sentence import Link, Span, stray_link
from phraseproj_cp.settings import Settings

REASONS = {
    "no_link": "it has no link",
    "conflict": "other phrases need its tokens",
    "unlikely": "no span is likely enough",
    "low_confidence": "its span is below --min-confidence",
    "nested": "it overlaps a longer phrase",
    "sentence_skipped": "other phrases made the sentence infeasible",
    "out_of_time": "the time limit ran out",
}


class Shown(NamedTuple):
    """A phrase."""

    place: Span
    label: str
    span: Span | None
    confidence: float | None
    note: str
    """Why it has no span, or which phrases share its span."""
    correct: bool | None


class Card(NamedTuple):
    id: str
    number: int
    status: str
    note: str
    tokens: list[str]
    translation: list[str]
    phrases: list[Shown]
    links: dict[str, list[Link]]
    """By fate: kept, dropped, proposed, or unused by any phrase."""
    missed: list[tuple[int, int, str]] | None
    """The gold spans that were not found."""


def read_cards(path: str, gold_path: str | None) -> Iterator[Card]:
    gold = read_marked(gold_path, Settings()) if gold_path else None
    for number, (line, entry) in enumerate(report.read(path), 1):
        marked = next(gold, None) if gold else None
        try:
            if gold and not marked:
                raise InputError(f"{gold_path} ends before this sentence. Give the whole gold file")
            yield _card(entry, number, marked)
        except InputError as error:
            raise error.at(path, line) from None
        except (KeyError, TypeError, ValueError, IndexError) as error:
            message = f"this record is damaged ({error!r}). Write the report again with --report"
            raise InputError(message, path, line) from None


def _card(entry: dict[str, Any], number: int, gold: Marked | None) -> Card:
    heading = str(entry["id"]), int(entry.get("number", number)), str(entry["status"])
    if entry["status"] == "invalid":
        return Card(*heading, str(entry["error"]), [], [], [], {}, None)
    tokens, translation = list(map(str, entry["tokens"])), list(map(str, entry["translation"]))
    if gold and len(gold.annotated.tokens) != len(translation):
        raise InputError(
            f"this translation has {len(translation)} tokens, but the gold at line {gold.line} has "
            f"{len(gold.annotated.tokens)}. Project onto the gold file's own tokens"
        )
    wanted = _gold_marks(gold)
    found = set()
    partners = {
        int(k): [int(j) + 1 for j in group if j != k] for group in entry["merged"] for k in group
    }
    phrases = []
    for k, phrase in enumerate(entry["phrases"]):
        span = entry["spans"][k] and _span(entry["spans"][k], len(translation))
        label, reason, sure = str(phrase["label"]), entry["reasons"][k], entry["confidence"][k]
        marks = {(*span, name) for name in phrase.get("nodes", [label])} if span else set()
        found |= marks
        note = REASONS.get(reason, str(reason)) if reason else ""
        if k in partners:
            note = "; ".join(
                filter(None, [note, f"merged with {', '.join(map(str, partners[k]))}"])
            )
        place = _span((phrase["start"], phrase["end"]), len(tokens))
        correct = marks <= wanted if gold and span else None
        phrases.append(
            Shown(place, label, span, None if sure is None else float(sure), note, correct)
        )
    note = f"objective {entry['objective']}, bound {entry['bound']}, " * (
        entry["objective"] is not None
    )
    note += f"by {entry['solver']}" + ("" if entry["written"] else "; not written")
    links = _links(entry, phrases, len(tokens), len(translation))
    return Card(
        *heading,
        note,
        tokens,
        translation,
        phrases,
        links,
        sorted(wanted - found) if gold else None,
    )


def _gold_marks(gold: Marked | None) -> set[tuple[int, int, str]]:
    """In tokens, also where the gold file counts characters."""
    if gold is None:
        return set()
    return (
        set(gold.marks)
        if gold.is_amr
        else {(p.start, p.end, p.label) for p in gold.annotated.phrases}
    )


def _span(span: Span, size: int) -> Span:
    start, end = span
    if not 0 <= start < end <= size:
        raise ValueError(f"span {start}-{end} is out of range")
    return int(start), int(end)


def _links(entry: dict[str, Any], phrases: list[Shown], n: int, m: int) -> dict[str, list[Link]]:
    given, dropped, proposed = (
        [(int(i), int(j)) for i, j in entry[key]]
        for key in ("links", "dropped_links", "proposed_links")
    )
    if stray_link([*given, *dropped, *proposed], n, m):
        raise ValueError("a link is out of range")
    placed = {
        i for phrase in phrases if phrase.confidence is not None for i in range(*phrase.place)
    }
    rest = sorted(set(given).difference(dropped))
    return {
        "unused": [link for link in rest if link[0] not in placed],
        "dropped": dropped,
        "kept": [link for link in rest if link[0] in placed],
        "proposed": proposed,
    }
