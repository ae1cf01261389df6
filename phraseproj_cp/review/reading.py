"""Making cards of a report: each record is checked, and put in plain words."""

from collections.abc import Iterator
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import (
    DISPUTED,
    FILTERED,
    LACKS_TERM,
    REJECTED,
    UNLABELLED,
    UNTRANSLATED,
    Link,
    Span,
    stray_link,
)
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.pipeline.output import report
from phraseproj_cp.review import decided
from phraseproj_cp.review.cards import PLAINLY, Card, Related, Shown

REASONS = {
    "no_link": "it has no link to a word of the translation",
    "conflict": "other phrases need its words",
    "unlikely": "no span is likely enough",
    "low_confidence": "its span is below --min-confidence",
    "nested": "it overlaps a longer phrase",
    "sentence_skipped": "other phrases of the sentence found no room",
    "out_of_time": "the time limit ran out",
    "corrected": "a correction gives it none",
}
_LEFT_OUT = {
    UNTRANSLATED: "it has no sound translation",
    FILTERED: "it has no sound translation",
    LACKS_TERM: "its translation lacks a term",
    REJECTED: "a person has rejected it",
    DISPUTED: "it is disputed",
    UNLABELLED: "its task was skipped, rejected or never labelled",
}
STATUSES = {
    "optimal": "proved best",
    "feasible": "valid, but not proved best",
    "infeasible": "no answer gives every phrase a span",
    "timeout": "no answer in time",
    "invalid": "a bad record, skipped",
}


def read_cards(path: str) -> Iterator[Card]:
    for number, (line, entry) in enumerate(report.read(path), 1):
        try:
            yield _card(entry, number)
        except (
            KeyError,
            TypeError,
            ValueError,
            IndexError,
            AttributeError,
            OverflowError,
        ) as error:
            message = f"this record is damaged ({error!r}). Write the report again with --report"
            raise InputError(message, path, line) from None


def _card(entry: dict[str, Any], number: int) -> Card:
    name, number, status = str(entry["id"]), int(entry.get("number", number)), str(entry["status"])
    if status == "invalid":
        fault = f"{STATUSES['invalid']}: {entry['error']}"
        return Card(name, number, status, fault, remark=fault)
    tokens, translation = _strings(entry["tokens"]), _strings(entry["translation"])
    card = Card(name, number, status, _verdict(entry), tokens, translation)
    card.parallel = float(entry.get("parallel", 1))
    card.phrases = [
        *_phrases(entry, len(tokens), len(translation)),
        *_added(entry, len(translation)),
    ]
    card.links = _links(entry, card)
    card.remark = _remark(entry)
    card.questions = {str(label): str(text) for label, text in entry.get("questions", {}).items()}
    card.nesting = _strings(entry.get("nesting", ()))
    card.refuses = _strings(entry.get("refuses", ()))
    rewritten = entry.get("rewritten", {})
    if (text := rewritten.get("text", entry.get("text"))) is not None:
        card.text = str(text)
    card.rewritten = card.text if rewritten else None
    card.in_files = str(rewritten["replaces"]) if rewritten else "".join(translation)
    card.own_text = bool(entry.get("own_text"))
    card.rejected = entry.get("left_out") == REJECTED
    card.relations = [
        _related(relation, len(card.phrases)) for relation in entry.get("relations", ())
    ]
    decided.fill_in(card, entry)
    for shown, reason in zip(card.phrases, entry["reasons"]):
        if reason == "conflict":
            _blame(card, shown)
    for relation in entry.get("lost_relations", ()):
        names = (f"phrase {k + 1}" if k >= 0 else "another" for _, k in relation["arguments"])
        card.lost.append(f"{relation['kind']} {relation['label']} ({', '.join(names)})")
    return card


def _strings(values: Any) -> list[str]:
    return [str(value) for value in values]


def _related(relation: dict[str, Any], phrase_count: int) -> Related:
    arguments = [int(index) for _, index in relation["arguments"]]
    if max(arguments, default=0) >= phrase_count:
        raise ValueError("a relation's argument is out of range")
    old_label = relation.get("was")
    return Related(
        label=str(relation["label"]),
        kind=str(relation["kind"]),
        arguments=arguments,
        was=old_label and str(old_label),
        removed=bool(relation.get("removed")),
        added=bool(relation.get("added")),
    )


def _verdict(entry: dict[str, Any]) -> str:
    """What the solver found and proved, in words."""
    parts = [STATUSES[entry["status"]]]
    objective, bound = entry["objective"], entry["bound"]
    if objective is not None:
        if entry.get("phrases_bound") is None:
            worth = f"log probability {objective:.2f}"
        else:
            worth = "keeps 1 link" if objective == 1 else f"keeps {objective} links"
        parts.append(
            worth if bound == objective else f"{worth}, where at most {bound:g} is possible"
        )
    if entry.get("parallel", 1) < 0.5:
        parts.append(f"probably not a translation ({entry['parallel']:.0%} likely)")
    if not entry["written"]:
        parts.append(f"not written, as {_why_left_out(entry)}")
    return "; ".join(parts)


def _why_left_out(entry: Json) -> str:
    if reason := entry.get("left_out"):
        return _LEFT_OUT.get(reason, str(reason))
    if entry["status"] not in ("optimal", "feasible"):
        return "it has no answer"
    if entry.get("parallel", 1) < 0.5:
        return "it is doubted. --min-parallel 0 keeps it"
    if None in entry["spans"]:
        return "it has lost a phrase, which --min-coverage or its format does not allow"
    return "it falls short of --min-parallel, or its format cannot hold it"


def _remark(entry: dict[str, Any]) -> str:
    """Only what is wrong with the sentence, without the solver's terms."""
    parts = []
    if entry["status"] != "optimal":
        parts.append(PLAINLY[entry["status"]])
    if entry.get("parallel", 1) < 0.5:
        parts.append("probably not a translation")
    if entry.get("afresh"):
        parts.append("projected afresh, as its translation has changed")
    if not entry["written"] and entry.get("left_out") not in (REJECTED, DISPUTED):
        parts.append(f"left out of the output, as {_why_left_out(entry)}")
    return "; ".join(parts)


def _phrases(entry: dict[str, Any], annotated_size: int, translation_size: int) -> Iterator[Shown]:
    partners_of = {
        int(k): [int(j) for j in group if j != k] for group in entry["merged"] for k in group
    }
    for index, phrase in enumerate(entry["phrases"]):
        shown = _shown(phrase, entry["spans"][index], entry["confidence"][index], translation_size)
        shown.place = _span((phrase["start"], phrase["end"]), annotated_size)
        shown.partners = partners_of.get(index, ())
        shown.corrected = index in entry.get("corrected", ())
        reason = entry["reasons"][index]
        notes = [REASONS.get(reason, str(reason))] if reason else []
        if shown.partners:
            notes.append(f"merged with {', '.join(str(j + 1) for j in shown.partners)}")
        shown.note = "; ".join(notes)
        shown.new_label = None if phrase.get("new_label") is None else str(phrase["new_label"])
        shown.kind = "shut" if reason == "nested" or shown.layer == ANCHORS else "phrase"
        if shown.layer == ANCHORS:
            shown.label, shown.layer = "the word beside an empty tag", "tags"
        if "alternatives" in entry:
            shown.likely = [
                (*_span((start, end), translation_size), float(probability))
                for start, end, probability in entry["alternatives"][index]
            ]
        yield shown


def _added(entry: dict[str, Any], translation_size: int) -> Iterator[Shown]:
    """The spans with no phrase, and then the unaligned nodes that a person has given none."""
    corrected_nodes = dict.fromkeys(_strings(entry.get("corrected_nodes", ())))
    for added in entry.get("added", ()):
        shown = _shown(added, added["span"], added["confidence"], translation_size)
        shown.kind = "node" if shown.nodes and not added.get("given") else "added"
        shown.note = "no annotated token says it" if shown.nodes else "added by a correction"
        shown.corrected = shown.kind == "added" or shown.nodes[0] in corrected_nodes
        if shown.nodes:
            corrected_nodes.pop(shown.nodes[0], None)
        yield shown
    for node in corrected_nodes:
        yield Shown(place=None, label=node, span=None, nodes=[node], corrected=True, kind="node")


def _shown(
    phrase: dict[str, Any], span: Span | None, confidence: float | None, translation_size: int
) -> Shown:
    return Shown(
        place=None,
        label=str(phrase["label"]),
        span=span and _span(span, translation_size),
        confidence=None if confidence is None else float(confidence),
        nodes=_strings(phrase.get("nodes", ())),
        layer=str(phrase.get("layer", "")),
    )


def _span(span: Span, size: int) -> Span:
    start, end = span
    if not 0 <= start < end <= size:
        raise ValueError(f"span {start}-{end} is out of range")
    return int(start), int(end)


def _links(entry: dict[str, Any], card: Card) -> dict[str, list[Link]]:
    given, dropped, proposed = (
        [(int(i), int(j)) for i, j in entry[key]]
        for key in ("links", "dropped_links", "proposed_links")
    )
    if stray_link([*given, *dropped, *proposed], len(card.tokens), len(card.translation)):
        raise ValueError("a link is out of range")
    placed = {
        i for p in card.phrases if p.place and p.confidence is not None for i in range(*p.place)
    }
    rest = sorted(set(given).difference(dropped))
    return {
        "unused": [link for link in rest if link[0] not in placed],
        "dropped": dropped,
        "kept": [link for link in rest if link[0] in placed],
        "proposed": proposed,
    }


def _blame(card: Card, shown: Shown) -> None:
    """Say which tokens a phrase wanted, and who has them."""
    start, end = shown.place or (0, 0)
    linked = sorted({j for links in card.links.values() for i, j in links if start <= i < end})
    shown.wanted = [*range(*shown.likely[0][:2])] if shown.likely else linked
    takers = [
        f"phrase {k} (“{card.words(other.place, True) or other.label}”)"
        for k, other in enumerate(card.phrases, 1)
        if other.span and other.layer == shown.layer
        if any(other.span[0] <= j < other.span[1] for j in shown.wanted)
    ]
    words = " ".join(card.translation[j] for j in shown.wanted)
    rivals = f"went to {' and '.join(takers)}" if takers else "other phrases also need"
    shown.note = f"it wants “{words}”, which {rivals}" if words else shown.note
