"""The report: a JSON Lines record for every input sentence. docs/formats.md lists its fields."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Correction, Sentence
from phraseproj_cp.formats.files.source import Source, require_utf8
from phraseproj_cp.formats.jsonl.values import load_object
from phraseproj_cp.formats.record import Record
from phraseproj_cp.pairing.records import Item
from phraseproj_cp.projection.projection import Added, Placed, Projection

FORMAT = 1

Entry = dict[str, Any]


def entry(
    name: str | int,
    item: Item,
    labels: Sequence[str],
    projection: Projection,
    edited: Record,
    nesting: Sequence[str],
    questions: Mapping[str, str],
) -> Entry:
    """`edited` is the item's record with a person's changes."""
    number, sentence, placed = item.number, item.sentence, Placed.of(projection)
    correction, known = sentence._context.correction, len(item.record.relations)
    record: Entry = {
        "format": FORMAT,
        "id": name,
        "number": number,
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
            {"start": p.start, "end": p.end, "label": label}
            | ({"nodes": p.nodes} if p.nodes else {})
            | ({"layer": p.layer} if p.layer else {})
            | ({"new_label": placed.labels[k]} if k in placed.labels else {})
            for k, (p, label) in enumerate(zip(sentence.phrases, labels))
        ],
        "links": projection.links,
        "dropped_links": projection.dropped_links,
        "proposed_links": projection.proposed_links,
        "solver": projection.solver,
        "nodes": projection.nodes,
        "clock_fired": projection.clock_fired,
    }
    concepts = sentence._context.graph.concepts if sentence._context.graph else {}
    added = [
        more._asdict()
        | {"label": more.label + " + ".join(concepts.get(n, n) for n in more.nodes)}
        | (
            {"given": True}
            if correction and more.confidence == 1 and not _is_unaligned(more, sentence)
            else {}
        )
        for more in placed.added
    ]
    gone = edited.lost([*placed.spans, *(more.span for more in placed.added)]) - {*edited.removed}
    lost = [edited.relations[k] for k in sorted(gone)]
    relations = [
        {"kind": own.kind, "label": own.label, "arguments": own.arguments}
        | (
            {"was": item.record.relations[k].label}
            if k < known and own != item.record.relations[k]
            else {}
        )
        | {key: True for key, so in (("removed", k in edited.removed), ("added", k >= known)) if so}
        for k, own in enumerate(edited.relations)
    ]
    optional = {
        "alternatives": any(projection.alternatives) and projection.alternatives,
        "corrected": projection.corrected,
        "corrections": correction and correction.sources,
        "corrected_nodes": correction and _corrected_nodes(sentence, correction),
        "added": added,
        "relations": relations,
        "questions": questions,
        "nesting": nesting,
        "lost_relations": [dict(zip(("kind", "label", "arguments", "value"), own)) for own in lost],
    }
    record |= {key: value for key, value in optional.items() if value}
    if projection.parallel is not None:
        record["parallel"] = projection.parallel
    if projection.solutions is not None:
        record["solutions"] = projection.solutions
        record["solutions_complete"] = projection.solutions_complete
    return record


def _is_unaligned(added: Added, sentence: Sentence) -> bool:
    graph = sentence._context.graph
    return bool(graph and len(added.nodes) == 1 and added.nodes[0] in graph.unaligned)


def _corrected_nodes(sentence: Sentence, correction: Correction) -> list[str]:
    """Of those that have no annotated token."""
    graph, whole = sentence._context.graph, correction.whole is not None
    nodes = enumerate(graph.unaligned if graph else (), len(sentence.phrases))
    return [node for k, node in nodes if whole or k in correction.spans]


def times(projection: Projection) -> Entry:
    return {"seconds": projection.seconds, "solve_seconds": projection.solve_seconds}


def invalid_entry(name: str | int, number: int, error: InputError) -> Entry:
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


def dump(record: Entry) -> str:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE).decode()


def read(path: str) -> Iterator[tuple[int, Entry]]:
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
