"""Label Studio: tasks with our predictions, their labelling config, and its exports."""

import json
import re
from collections.abc import Iterator
from statistics import fmean
from typing import Any
from xml.etree import ElementTree

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.formats import characters, language
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.files.source import Raw, Source
from phraseproj_cp.formats.jsonl import arrays, parts, values
from phraseproj_cp.formats.jsonl.lines import starts_as_json
from phraseproj_cp.formats.jsonl.values import Json
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.version import __version__

_TASK = re.compile(r'"(?:annotations|predictions|completions)"\s*:\s*\[')
_ID = "sentence_id"  # a task's own id is given anew on import
_ORIGINAL = "annotated_text"
_NO_LABEL = "_"


class LabelStudio(Format):
    name = "label-studio"
    extension = ".json"
    holds = ("labels", "overlaps", "relations")
    packs = "file"
    companion = ".xml"

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        head = source.head
        full = '"from_name"' in head or re.search(r'"data"\s*:\s*\{', head)
        flat = '"annotation_id"' in head and '"annotator"' in head  # JSON-MIN
        return starts_as_json(head) and bool((full and _TASK.search(head)) or flat)

    def records(self, source: Source) -> Iterator[Raw]:
        """Only what a person has submitted is a correction, and each one's is its own."""
        for line, text in arrays.elements(source):
            if not self.options.only_checked:
                yield line, text
                continue
            try:
                task = values.load_object(text)
                own = [task | {"annotations": [one]} for one in _submitted(task)]
            except (InputError, TypeError, AttributeError):
                own, task = [], {}
            yield from (
                ((line, json.dumps(one)) for one in own) if "data" in task else [(line, text)]
            )

    def id_in(self, text: str) -> str | int | None:
        return None

    def parse(self, text: str) -> Record:
        try:
            facts, given, others = _usual(values.load_object(text))
        except (KeyError, TypeError, AttributeError, StopIteration) as error:
            advice = 'It needs "data" with a text, and "annotations" that each have a "result"'
            raise InputError(f"this task is misshapen ({error!r}). {advice}") from None
        if self.options.tokens_only:
            return parts.words_of(given)
        record = parts.annotation_of(given, self.options, "IOB2", None)
        record.id, record.rest = values.id_of(given), facts
        record.tells_relations = "relations" in given
        record.notes.update(f'results of the type "{kind}" are removed' for kind in others)
        return record

    def fields(self, record: Record, translation: Record) -> Json:
        return language.translated(record.rest, self.options.language, record.notes)

    def unwritable(self, record: Record) -> list[int]:
        """Its editor keeps one relation for two spans in one order, with all their labels."""
        return [k for k, own in enumerate(record.relations) if not own.is_pair]

    def render(self, record: Record, placement: Placement) -> str:
        text, places = placement.text, characters.of_spans(record, placement)
        sure, results = dict(enumerate(placement.confidence)), list[Json]()
        for k, (phrase, place) in enumerate(zip(record.phrases, places)):
            if place:
                value = {"start": place[0], "end": place[1], "text": text[slice(*place)]}
                results.append(
                    {"id": f"s{k + 1}", "from_name": "label", "to_name": "text", "type": "labels"}
                    | {"value": value | {"labels": [phrase.label or _NO_LABEL]}}
                    | ({} if sure.get(k) is None else {"score": sure[k]})
                )
        scores = [own["score"] for own in results if "score" in own]
        if misfits := self.unwritable(record):
            record.notes.add("label-studio holds only relations from one span to another")
        stands, leaders = record.standing(places, misfits), record.leaders(places)
        pairs: dict[tuple[str, ...], list[str]] = {}
        for relation in (own for k, own in enumerate(record.relations) if stands(~k)):
            ends = tuple(f"s{(leaders[k] or 0) + 1}" for _, k in relation.arguments)
            pairs.setdefault(ends, []).append(relation.label or _NO_LABEL)
        results += [
            {"type": "relation", "from_id": a, "to_id": b, "direction": "right", "labels": labels}
            for (a, b), labels in pairs.items()
        ]
        facts = placement.fields
        if facts is None:
            facts = self.fields(record, placement.translation) if record.rest else {}
        name = placement.number if record.id is None else record.id
        data = facts | {"text": text, _ORIGINAL: record.written, _ID: name}
        prediction: Json = {"model_version": f"phraseproj-cp {__version__}", "result": results}
        prediction["score"] = round(fmean(scores), 4) if scores else 1.0
        return values.dump({"data": data, "predictions": [prediction]})

    def pack(self, lines: str, path: str) -> None:
        arrays.pack_array(values.objects_in(lines), path)

    def pack_companion(self, lines: str, path: str) -> None:
        """The editor shows only the labels that its config lists."""
        names: dict[str, set[str]] = {"relation": set(), "labels": set()}
        for task in values.objects_in(lines):
            for own in task["predictions"][0]["result"]:
                names[own["type"]].update(own.get("value", own)["labels"])
        view = ElementTree.Element("View")
        ElementTree.SubElement(view, "Header", value=f"${_ORIGINAL}")
        lists = {"Label": ElementTree.SubElement(view, "Labels", name="label", toName="text")}
        lists |= (
            {"Relation": ElementTree.SubElement(view, "Relations")} if names["relation"] else {}
        )
        for (tag, parent), own in zip(lists.items(), (names["labels"], names["relation"])):
            for name in sorted(own or [_NO_LABEL]):
                ElementTree.SubElement(parent, tag, value=name)
        ElementTree.SubElement(view, "Text", name="text", value="$text")
        ElementTree.indent(view)
        ElementTree.ElementTree(view).write(path, "utf-8")


def _submitted(task: Json) -> list[Json]:
    given = task.get("annotations") or task.get("completions") or ()
    return [own for own in given if not own.get("was_cancelled")]


def _usual(task: Json) -> tuple[Json, Json, set[str]]:
    """Its other data; its last annotation, or else its prediction, as a usual record; and the
    types of the results that are neither spans nor relations."""
    flat = "data" not in task
    data = dict(task if flat else task["data"])
    key = "text" if "text" in data else next(k for k, v in data.items() if isinstance(v, str))
    text, name = data.pop(key), data.pop(_ID, None if flat else data.pop("id", None))
    data.pop(_ORIGINAL, None)
    if flat:
        fields = [k for k, v in data.items() if v and isinstance(v, list) and "labels" in v[0]]
        regions = [own for field in fields for own in data[field]]
        return {}, {"id": name, "text": text, "spans": [*_spans(enumerate(regions), text)]}, set()
    chosen = _submitted(task) or [
        own for own in task.get("predictions") or () if isinstance(own, dict)
    ]
    results = chosen[-1]["result"] if chosen else []
    regions = [(r.get("id", k), r["value"]) for k, r in enumerate(results) if r["type"] == "labels"]
    relations = []
    for own in (own for own in results if own["type"] == "relation"):
        ends = str(own["from_id"]), str(own["to_id"])
        ways = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(own.get("direction"), [ends])
        relations += [
            {"type": _plain(label), "head": head, "tail": tail}
            for head, tail in ways
            for label in own.get("labels") or [""]
        ]
    usual = {"id": name, "text": text, "spans": [*_spans(regions, text)], "relations": relations}
    return data, usual, {own["type"] for own in results} - {"labels", "relation"}


def _plain(label: str) -> str:
    return "" if label == _NO_LABEL else label


def _spans(regions: Any, text: str) -> Iterator[Json]:
    """A region with several labels is a span for each."""
    for name, value in regions:
        said = value.get("text")
        said = said.replace("\\n", "\n") if said and "\\n" not in text else said
        for k, label in enumerate(value.get("labels") or [""]):
            place = {"start": value["start"], "end": value["end"], "text": said}
            yield {"id": f"{name}{f'-{k}' * (k > 0)}", "label": _plain(label)} | place
