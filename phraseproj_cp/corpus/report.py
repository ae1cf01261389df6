"""The report: a JSON Lines record for every input sentence. docs/formats.md lists its fields."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats.jsonl.values import load_object
from phraseproj_cp.formats.source import Source, require_utf8
from phraseproj_cp.pairing.records import Item
from phraseproj_cp.projection.projection import Projection

FORMAT = 1

Entry = dict[str, Any]


def entry(
    name: str | int,
    item: Item,
    labels: Sequence[str],
    projection: Projection,
) -> Entry:
    number, sentence = item.number, item.sentence
    record: Entry = {
        "format": FORMAT,
        "id": name,
        "number": number,
        "status": projection.status,
        "written": projection.accepted,
        "spans": projection.spans,
        "objective": projection.objective,
        "bound": projection.bound,
        "phrases_placed": projection.phrases_placed,
        "phrases_bound": projection.phrases_bound,
        "confidence": projection.confidence,
        "reasons": projection.reasons,
        "merged": projection.merged,
        "tokens": sentence.tokens,
        "translation": sentence.translation,
        "phrases": [
            {"start": p.start, "end": p.end, "label": label}
            | ({"nodes": p.nodes} if p.nodes else {})
            | ({"layer": p.layer} if p.layer else {})
            for p, label in zip(sentence.phrases, labels)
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
        more._asdict() | {"label": more.label + " + ".join(concepts.get(n, n) for n in more.nodes)}
        for more in projection.added
    ]
    lost = [item.record.relations[k] for k in sorted(item.record.lost(projection.spans))]
    optional = {
        "alternatives": any(projection.alternatives) and projection.alternatives,
        "corrected": projection.corrected,
        "added": added,
        "lost_relations": [dict(zip(("kind", "label", "arguments", "value"), own)) for own in lost],
    }
    record |= {key: value for key, value in optional.items() if value}
    if projection.parallel is not None:
        record["parallel"] = projection.parallel
    if projection.solutions is not None:
        record["solutions"] = projection.solutions
        record["solutions_complete"] = projection.solutions_complete
    return record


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
