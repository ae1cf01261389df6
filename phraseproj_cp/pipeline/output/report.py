"""The report: a JSON Lines record for every input sentence. docs/formats.md lists its fields."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source, require_utf8
from phraseproj_cp.core.sentence import Correction, Phrase, Sentence
from phraseproj_cp.corpus.pairs import Item
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.jsonl.values import load_object
from phraseproj_cp.pipeline.projection.projection import Added, Placed, Projection

FORMAT = 1

ReportEntry = dict[str, Any]


class EditedRelations(NamedTuple):
    """A record's annotation with a person's changes, and the relations that they have removed."""

    annotation: Annotation
    removed: Collection[int]


def entry(
    name: str | int,
    item: Item,
    labels: Sequence[str],
    projection: Projection,
    nesting: Sequence[str],
    questions: Mapping[str, str],
    edited: EditedRelations,
) -> ReportEntry:
    """A sentence's record."""
    sentence, placed = item.sentence, Placed.of(projection)
    correction = sentence.context.correction
    record: ReportEntry = {
        "format": FORMAT,
        "id": name,
        "number": item.number,
        "status": projection.status,
        "written": projection.accepted,
        "spans": placed.spans,
        "objective": projection.objective,
        "bound": projection.bound,
        "phrases_placed": projection.phrases_placed,
        "phrases_bound": projection.phrases_bound,
        "confidence": [1.0 if k in placed.labels else p for k, p in enumerate(placed.confidence)],
        "reasons": [None if span else why for span, why in zip(placed.spans, projection.reasons)],
        "merged": projection.merged,
        "tokens": sentence.tokens,
        "translation": sentence.translation,
        "phrases": [
            _phrase(phrase, label, placed.labels.get(index))
            for index, (phrase, label) in enumerate(zip(sentence.phrases, labels))
        ],
        "links": projection.links,
        "dropped_links": projection.dropped_links,
        "proposed_links": projection.proposed_links,
        "solver": projection.solver,
        "nodes": projection.nodes,
        "clock_fired": projection.clock_fired,
    }
    optional = {
        "alternatives": any(projection.alternatives) and projection.alternatives,
        "corrected": projection.corrected,
        "corrected_nodes": correction and _corrected_nodes(sentence, correction),
        "added": [_added(added, sentence) for added in placed.added],
        "relations": [
            _relation(index, edited, item.record.annotation)
            for index in range(len(edited.annotation.relations))
        ],
        "agreed": [
            {"phrase": index, "was": label} for index, label in item.record.annotation.agreed
        ],
        "questions": questions,
        "rewritten": correction
        and correction.rewritten
        and dict(zip(("text", "replaces"), correction.rewritten)),
        "afresh": correction and correction.is_afresh,
        "nesting": nesting,
        "left_out": sentence.context.left_out,
        "lost_relations": _lost_relations(edited, placed),
    }
    record |= {key: value for key, value in optional.items() if value}
    if correction and correction.review:
        record["corrections"] = [decision["id"] for decision in correction.review["decisions"]]
        record |= correction.review
    if projection.parallel is not None:
        record["parallel"] = projection.parallel
    if projection.solutions is not None:
        record["solutions"] = projection.solutions
        record["solutions_complete"] = projection.solutions_complete
    return record


def _phrase(phrase: Phrase, label: str, new_label: str | None) -> ReportEntry:
    fields: ReportEntry = {"start": phrase.start, "end": phrase.end, "label": label}
    if phrase.nodes:
        fields["nodes"] = phrase.nodes
    if phrase.layer:
        fields["layer"] = phrase.layer
    if new_label is not None:
        fields["new_label"] = new_label
    return fields


def _added(added: Added, sentence: Sentence) -> ReportEntry:
    """A span with no phrase. It is `given` if a person added it."""
    graph = sentence.context.graph
    concepts = graph.concepts if graph else {}
    fields = added._asdict()
    fields["label"] += " + ".join(concepts.get(node, node) for node in added.nodes)
    is_unaligned_node = graph and len(added.nodes) == 1 and added.nodes[0] in graph.unaligned
    if sentence.context.correction and added.confidence == 1 and not is_unaligned_node:
        fields["given"] = True
    return fields


def _relation(index: int, edited: EditedRelations, original: Annotation) -> ReportEntry:
    relation, is_new = edited.annotation.relations[index], index >= len(original.relations)
    fields: ReportEntry = {
        "kind": relation.kind,
        "label": relation.label,
        "arguments": relation.arguments,
    }
    if not is_new and relation != original.relations[index]:
        fields["was"] = original.relations[index].label
    if index in edited.removed:
        fields["removed"] = True
    if is_new:
        fields["added"] = True
    return fields


def _lost_relations(edited: EditedRelations, placed: Placed) -> list[ReportEntry]:
    """The relations that lost an argument, as opposed to those that a person removed."""
    spans = [*placed.spans, *(added.span for added in placed.added)]
    lost = [
        edited.annotation.relations[index]
        for index in sorted(edited.annotation.lost(spans, edited.removed) - set(edited.removed))
    ]
    return [
        {"kind": r.kind, "label": r.label, "arguments": r.arguments, "value": r.value} for r in lost
    ]


def _corrected_nodes(sentence: Sentence, correction: Correction) -> list[str]:
    """The unaligned AMR nodes that a person has decided on."""
    graph, whole = sentence.context.graph, correction.whole is not None
    nodes = enumerate(graph.unaligned if graph else (), len(sentence.phrases))
    return [node for k, node in nodes if whole or k in correction.spans]


def times(projection: Projection) -> ReportEntry:
    return {name: getattr(projection, name) for name in ("seconds", "solve_seconds", "cpsat_work")}


def invalid_entry(name: str | int, number: int, error: InputError) -> ReportEntry:
    return {
        "format": FORMAT,
        "id": name,
        "number": number,
        "status": "invalid",
        "written": False,
        "spans": [],
        "objective": None,
        "bound": None,
        "error": str(error).encode(errors="replace").decode(),
    }


def dump(record: ReportEntry) -> str:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE).decode()


def read(path: str) -> Iterator[tuple[int, ReportEntry]]:
    """Each record, after the number of its line."""
    with Source(path) as source:
        source.require_content()
        for line, text in source.lines():
            if not text.strip():
                continue
            try:
                require_utf8(text)
                record = load_object(text)
                if not record.keys() >= {"format", "id", "status", "spans"}:
                    raise InputError("this is not a report. Give the file that --report wrote")
                if record["format"] != FORMAT:
                    raise InputError(
                        f"this report has format {record['format']!r}, and this version reads "
                        f"{FORMAT}. Upgrade phraseproj-cp"
                    )
            except InputError as error:
                raise error.at(path, line) from None
            yield line, record
