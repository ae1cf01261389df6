"""Label Studio: tasks with our predictions, their labelling config, and its exports."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any
from xml.etree import ElementTree

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import UNLABELLED, Span
from phraseproj_cp.formats import language
from phraseproj_cp.formats.annotation import ANCHORS, Annotation
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.jsonl import arrays, parts, values
from phraseproj_cp.formats.jsonl.lines import starts_as_json
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.writer import Writer
from phraseproj_cp.version import __version__

_TASK = re.compile(r'"(?:annotations|predictions|completions)"\s*:\s*\[')
_ID = "sentence_id"  # a task's own id is given anew on import
_ORIGINAL = "annotated_text"
_NO_LABEL = "_"

_LABELS = "labels"  # of a rendered line; it is for the config, and is not written into the task

_OF_LABEL_STUDIO = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time")


class LabelStudioReader(Reader):
    name = "label-studio"
    family = "label-studio"
    may_overlap = True

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        head = source.head
        full = '"from_name"' in head or re.search(r'"data"\s*:\s*\{', head)
        flat = '"annotation_id"' in head and '"annotator"' in head  # JSON-MIN
        return starts_as_json(head) and bool((full and _TASK.search(head)) or flat)

    def records(self, source: Source) -> Iterator[Raw]:
        """Each task. In a file of corrections, each submitted annotation is a record of its own."""
        for line, text in arrays.elements(source):
            task: Json = {}
            if self.options.only_checked:
                with suppress(InputError, TypeError, AttributeError):  # reported when it is parsed
                    loaded = values.load_object(text)
                    task, submitted = loaded, _submitted(loaded)
            if "data" in task:
                for annotation in submitted:
                    yield line, json.dumps(task | {"annotations": [annotation]})
            else:
                yield line, text

    def parse(self, text: str) -> Record:
        task = values.load_object(text)
        try:
            facts, given, others = _usual(task)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            advice = 'It needs "data" with a text, and "annotations" that each have a "result"'
            raise InputError(f"this task is misshapen ({error!r}). {advice}") from None
        if self.options.tokens_only:
            return parts.words_of(given)
        record = parts.annotation_of(given, self.options, "IOB2", None)
        return record.with_annotation(tells_relations="relations" in given)._replace(
            id=values.id_of(given),
            original=facts,
            left_out=UNLABELLED if _is_unlabelled(task) else "",
            notes=[f'results of the type "{kind}" are removed' for kind in others],
        )

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> Json:
        return language.translated(record.original, translation, notes)


class LabelStudioWriter(Writer):
    name = "label-studio"
    family = "label-studio"
    extension = ".json"
    holds = ("labels", "overlaps", "relations")
    packs = "file"
    companion = ".xml"

    def unwritable(self, relations: Sequence[Relation]) -> list[int]:
        """Its editor keeps one relation for two spans in one order, with all their labels."""
        return [k for k, relation in enumerate(relations) if not relation.is_pair]

    def render(self, record: Record, placement: Placement) -> str:
        places = character_spans(record, placement)
        regions = list(_regions(record, placement, places))
        misfits = self.unwritable(record.annotation.relations)
        if misfits:
            placement.notes.add("label-studio holds only relations from one span to another")
        facts = placement.fields or {}
        if placement.fields is None and record.original:
            facts = self.schema.fields(record, placement.translation, placement.notes)
        name = placement.number if record.id is None else record.id
        scores = [region["score"] for region in regions if "score" in region]
        prediction = {
            "model_version": f"phraseproj-cp {__version__}",
            "result": [*regions, *_relation_results(record.annotation, placement, misfits)],
            "score": round(fmean(scores), 4) if scores else 1.0,
        }
        data = facts | {"text": placement.text, _ORIGINAL: record.words.written, _ID: name}
        return values.dump({"data": data, "predictions": [prediction], _LABELS: _labels(record)})

    def render_left_out(self, record: Record) -> str:
        return values.dump({_LABELS: _labels(record)})

    def pack(self, lines: str, path: str) -> None:
        tasks = (task for task in values.objects_in(lines) if "data" in task)
        arrays.pack_array(
            ({key: task[key] for key in ("data", "predictions")} for task in tasks), path
        )

    def pack_companion(self, lines: str, path: str) -> None:
        """Write the labelling config. The editor shows only the labels that this lists."""
        span_labels: set[str] = set()
        relation_labels: set[str] = set()
        for task in values.objects_in(lines):
            span_labels.update(task[_LABELS]["spans"])
            relation_labels.update(task[_LABELS]["relations"])
        view = ElementTree.Element("View")
        ElementTree.SubElement(view, "Header", value=f"${_ORIGINAL}")
        labels = ElementTree.SubElement(view, "Labels", name="label", toName="text")
        for label in sorted(span_labels or [_NO_LABEL]):
            ElementTree.SubElement(labels, "Label", value=label)
        if relation_labels:
            relations = ElementTree.SubElement(view, "Relations")
            for label in sorted(relation_labels):
                ElementTree.SubElement(relations, "Relation", value=label)
        ElementTree.SubElement(view, "Text", name="text", value="$text")
        ElementTree.indent(view)
        ElementTree.ElementTree(view).write(path, "utf-8")


def _labels(record: Record) -> Json:
    """All labels of a record, also of what has lost its span, which a person may add again."""
    return {
        "spans": [
            phrase.label or _NO_LABEL for phrase in record.phrases if phrase.layer != ANCHORS
        ],
        "relations": [
            relation.label or _NO_LABEL
            for relation in record.annotation.relations
            if relation.is_pair
        ],
    }


def _regions(record: Record, placement: Placement, places: Sequence[Span | None]) -> Iterator[Json]:
    """A result for each placed span."""
    confidence = dict(enumerate(placement.confidence))
    for index, (phrase, place) in enumerate(zip(record.phrases, places)):
        if not place:
            continue
        start, end = place
        labels = [phrase.label or _NO_LABEL]
        region: Json = {
            "id": f"s{index + 1}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": start,
                "end": end,
                "text": placement.text[start:end],
                "labels": labels,
            },
        }
        if confidence.get(index) is not None:
            region["score"] = confidence[index]
        yield region


def _relation_results(
    annotation: Annotation, placement: Placement, misfits: list[int]
) -> list[Json]:
    """A result for each ordered pair of spans, with the labels of all its relations."""
    stands, leaders = placement.standing(annotation, misfits), annotation.leaders(placement.spans)
    labels_of: dict[tuple[str, ...], list[str]] = {}
    for number, relation in enumerate(annotation.relations):
        if stands(~number):
            ends = tuple(f"s{(leaders[k] or 0) + 1}" for _, k in relation.arguments)
            labels_of.setdefault(ends, []).append(relation.label or _NO_LABEL)
    return [
        {"type": "relation", "from_id": head, "to_id": tail, "direction": "right", "labels": labels}
        for (head, tail), labels in labels_of.items()
    ]


def _submitted(task: Json) -> list[Json]:
    """The annotations that a person has handed in."""
    annotations = task.get("annotations") or task.get("completions") or ()
    return [annotation for annotation in annotations if not annotation.get("was_cancelled")]


def _usual(task: Json) -> tuple[Json, Json, set[str]]:
    """A task's other data, its record in the usual layout, and the types of result that are lost.

    The record is of its last annotation, or else of its prediction.
    """
    if "data" not in task:
        return *_usual_of_json_min(task), set()
    data = {**task["data"]}
    chosen = _submitted(task) or _predictions(task)
    results = chosen[-1]["result"] if chosen else []
    regions = [
        (item.get("id", index), item["value"])
        for index, item in enumerate(results)
        if item["type"] == "labels"
    ]
    name = data.pop(_ID, data.pop("id", None))
    text = _taken_text(data, [region for _, region in regions])
    relations = []
    for result in (result for result in results if result["type"] == "relation"):
        ends = str(result["from_id"]), str(result["to_id"])
        ways = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(result.get("direction"), [ends])
        relations += [
            {"type": _plain(label), "head": head, "tail": tail}
            for head, tail in ways
            for label in result.get("labels") or [""]
        ]
    usual = {"id": name, "text": text, "spans": [*_spans(regions, text)], "relations": relations}
    return data, usual, {result["type"] for result in results} - {"labels", "relation"}


def _usual_of_json_min(task: Json) -> tuple[Json, Json]:
    """This export has a task's data, its regions and Label Studio's own fields side by side."""
    data = {key: value for key, value in task.items() if key not in _OF_LABEL_STUDIO}
    fields = [
        key
        for key, value in data.items()
        if value and isinstance(value, list) and _is_region(value[0])
    ]
    regions = [region for field in fields for region in data.pop(field)]
    name, text = data.pop(_ID, None), _taken_text(data, regions)
    return data, {"id": name, "text": text, "spans": [*_spans(enumerate(regions), text)]}


def _is_region(value: Any) -> bool:
    return isinstance(value, dict) and "labels" in value


def _taken_text(data: Json, regions: Sequence[Json]) -> str:
    """Take the labelled text out of a task's data: that which the regions quote, or the longest."""
    data.pop(_ORIGINAL, None)

    def likelihood(key: str) -> tuple[int, bool, int]:
        quoted = sum(
            data[key][region["start"] : region["end"]] == region.get("text") for region in regions
        )
        return quoted, key == "text", len(data[key])

    keys = [key for key, value in data.items() if isinstance(value, str)]
    return str(data.pop(max(keys, key=likelihood)))


def _predictions(task: Json) -> list[Json]:
    return [
        prediction for prediction in task.get("predictions") or () if isinstance(prediction, dict)
    ]


def _is_unlabelled(task: Json) -> bool:
    """Whether a task was skipped, or nobody has come to it. Its having no span says nothing."""
    if "data" not in task:
        return not task.get("annotation_id", True)
    return not _submitted(task) and (bool(task.get("annotations")) or not _predictions(task))


def _plain(label: str) -> str:
    return "" if label == _NO_LABEL else label


def _spans(regions: Any, text: str) -> Iterator[Json]:
    """A span for each label of each region. The regions come after their ids."""
    for name, value in regions:
        span_text = value.get("text")
        if span_text and "\\n" not in text:  # the editor writes a line break so
            span_text = span_text.replace("\\n", "\n")
        for number, label in enumerate(value.get("labels") or [""]):
            yield {
                "id": f"{name}-{number}" if number else str(name),
                "label": _plain(label),
                "start": value["start"],
                "end": value["end"],
                "text": span_text,
            }
