"""Writing what `Doc.from_json()` takes."""

from itertools import pairwise

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.conll.words import UPOS_TAGS
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.jsonl.parts import PARTIAL
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.spacy.documents import ATTRIBUTES, SpacyDocument, span_groups
from phraseproj_cp.formats.writer import Writer

_UPOS = UPOS_TAGS | {"SPACE", "CONJ", "None", "_", ""}
_GROUP = "sc"  # where spaCy's span categoriser looks


class SpacyJsonWriter(Writer):
    name = "spacy-json"
    family = "spacy"
    extension = ".jsonl"
    holds = ("labels", "overlaps", "layers", "answers", "details", "columns")
    marks_missing = True
    _is_json = True

    @property
    def _is_grouped(self) -> bool:
        """Whether phrases with no layer may overlap, so that entities alone cannot hold them."""
        was_spacy = self.schema.family == self.family
        return self.options.keeps_overlaps and self.schema.may_overlap and not was_spacy

    def nests(self, layer: str) -> bool:
        return bool(layer) or self._is_grouped

    def render(self, record: Record, placement: Placement) -> str:
        was_spacy = isinstance(record.original, SpacyDocument)
        document = record.original.document if was_spacy else {}
        facts = placement.fields or {}
        if was_spacy:
            facts = self.schema.fields(record, placement.translation, placement.notes)
        name = record.id if placement.id is None else placement.id
        text, places = placement.text, character_spans(record, placement)
        unnamed_layer = _GROUP if self._is_grouped else ""
        groups: dict[str, list[Json]] = {key: [] for key in (*span_groups(document), unnamed_layer)}
        for place, k in sorted((place, k) for k, place in enumerate(places) if place):
            phrase = record.phrases[k]
            item: Json = {"start": place[0], "end": place[1], "label": phrase.label}
            if k < len(record.annotation.details):
                item = record.annotation.details[k] | item
            layer = phrase.layer or unnamed_layer
            groups.setdefault(layer, []).append({"kb_id": ""} | item if layer else item)
        entities = groups.pop("") or _outermost(groups[_GROUP] if self._is_grouped else [])
        if any(first["end"] > second["start"] for first, second in pairwise(entities)):
            raise InputError("spaCy's entities cannot overlap. Use --overlaps outermost")
        tokens = _with_spaces(characters.cut_tokens(placement, places), text)
        written: Json = {"text": text, "ents": entities, "spans": groups}
        if record.annotation.is_partial and self._is_json and entities:
            raise InputError(
                "this record's annotation is marked as missing in places, which spaCy's JSON "
                "cannot say. Complete it, or use --output-format spacy or jsonl"
            )
        if record.annotation.is_partial and self._is_json:
            del written["ents"]  # to spaCy, an empty list says O
        elif record.annotation.is_partial:
            written[PARTIAL] = True
        listed = [{"id": k, "start": start, "end": end} for k, (start, end) in enumerate(tokens)]
        written |= _with_columns(listed, placement)
        if placement.translation.is_as_read and isinstance(
            placement.translation.original, SpacyDocument
        ):
            as_read = placement.translation.original.document
            written |= {"sents": as_read["sents"]} if "sents" in as_read else {}
        return values.dump(
            ({} if name is None else {"id": name}) | facts | written | {"tokens": listed}
        )


def _with_columns(tokens: list[Json], placement: Placement) -> Json:
    """Give the tokens their attributes. Gives the columns for which spaCy has no name."""
    columns = dict(placement.translation.columns or {})
    by_start = {token["start"]: token for token in tokens}
    words = [by_start.get(start, {}) for start, _ in placement.words.token_places()]
    if not all(str(tag) in _UPOS for tag in columns.get("upos", ())):  # which spaCy would refuse
        columns["upos_tags"] = columns.pop("upos")
    for name in [name for name in ATTRIBUTES if name in columns]:
        for word, value in zip(words, columns.pop(name)):
            if name != "head":
                word |= {} if value in (None, "_") else {ATTRIBUTES[name]: str(value)}
            elif str(value).isdecimal() and int(value) <= len(words):
                word["head"] = (words[int(value) - 1] if int(value) else word).get("id", 0)
    return {name: list(listed) for name, listed in columns.items()}


def _outermost(items: list[Json]) -> list[Json]:
    kept: list[Json] = []
    for item in sorted(items, key=lambda item: (item["start"], -item["end"])):
        if not kept or kept[-1]["end"] <= item["start"]:
            kept.append(item)
    return kept


def _with_spaces(tokens: list[Span], text: str) -> list[Span]:
    """The tokens as spaCy has them: whatever stands between two, after one space, is one too."""
    places: list[Span] = []
    reached = 0
    for start, end in [*tokens, (len(text), len(text))]:
        if places and reached < start and text[reached] == " ":
            reached += 1
        if reached < start:
            places.append((reached, start))
        if start < end:
            places.append((start, end))
        reached = end
    return places
