"""Finding the words and the annotation of a JSON record."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.formats import characters, tags
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.jsonl import spans
from phraseproj_cp.formats.jsonl.relations import Relations
from phraseproj_cp.formats.jsonl.values import is_index, is_strings, strings
from phraseproj_cp.formats.markup import brackets
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import offsets
from phraseproj_cp.formats.words import Words

_SURE_SPAN_FIELDS = ("spans", "entities")  # these names mean spans even if a record has none
SPAN_FIELDS = (*_SURE_SPAN_FIELDS, "entity_mentions", "label", "labels")
_TAG_FIELDS = ("ner_tags", "tags", "labels", "ner", "slot_tags", "slots")
BRACKETED, UTTERANCE = "annot_utt", "utt"  # MASSIVE's
BLANK_NOTE = "spans that are only white space are removed"
PARTIAL = "ents_missing"
OPAQUE = "\0arrow"  # the columns of a Parquet row that JSON cannot hold

DOCUMENT = "\0document"  # the number of the document that a sentence is of


class JsonParts(NamedTuple):
    """A record, and where its annotation stands."""

    record: Json
    span_field: str | None
    tag_field: str | None
    listed: int
    """How many phrases are in the list of spans."""
    relations: Relations


Classes = Mapping[tuple[str, str], Sequence[str]]


class MoreTags(NamedTuple):
    """A further field of tags, which is a layer of that name."""

    field: str
    scheme: str
    names: tuple[str, ...]

    def phrases(self, record: Json) -> list[Phrase]:
        layer_tags = _named(record.get(self.field) or [], self.field, self.names)
        if layer_tags and len(layer_tags) != len(strings(record, "tokens")):
            raise InputError(f'"{self.field}" must have a tag for each token')
        return tags.decode(layer_tags, self.scheme, self.field)

    def written(self, record: Record, placement: Placement) -> list[Any]:
        marks = tags.marks(record.phrases, placement.spans, self.field)
        layer_tags = tags.encode(marks, len(placement.tokens), self.scheme, placement.notes)
        if self.names and (strays := set(layer_tags).difference(self.names)):
            raise InputError(f"the tag '{min(strays)}' has no number. Use --output-format jsonl")
        return [*map(self.names.index, layer_tags)] if self.names else layer_tags


def more_tags(records: Sequence[Json], first_field: str, classes: Classes) -> tuple[MoreTags, ...]:
    """The fields of tags beside the first, among a file's first records."""
    layers = []
    for field in dict.fromkeys(key for record in records for key in record):
        names = tuple(classes.get((field, ""), ()))
        lists = [names] if names else [record[field] for record in records if record.get(field)]
        if field in (first_field, "tokens") or not (names or all(map(is_strings, lists))):
            continue
        used = {tag for listed in lists for tag in listed}
        are_prefixed = all(map(tags.TAG.fullmatch, used)) and any(tag[1:2] == "-" for tag in used)
        are_bare = (
            field.endswith(("_tags", "_labels"))
            and "O" in used
            and all(map(tags.BARE.fullmatch, used))
        )
        if are_prefixed or are_bare:  # Few-NERD has bare labels
            layers.append(MoreTags(field, tags.scheme_of(lists), names))
    return tuple(layers)


def token_fields(records: Sequence[Json]) -> list[str]:
    """The fields that have a plain value for each token, in all of these records that fill them."""
    fits: dict[str, bool] = {}
    for record in records:
        for key, value in record.items():
            if value and key not in ("tokens", "translation"):
                fits[key] = fits.get(key, True) and is_per_token(value, record)
    return [key for key, always in fits.items() if always]


def is_per_token(value: Any, record: Json) -> bool:
    tokens = record.get("tokens")
    is_as_long = is_strings(tokens) and isinstance(value, list) and len(value) == len(tokens or ())
    return is_as_long and not any(isinstance(item, list | dict) for item in value)


def numbered_labels(records: Sequence[Json]) -> set[tuple[str, str]]:
    """The fields of spans whose labels are numbers, each with the key of those."""
    fields = set()
    for field, value in ((key, record.get(key)) for record in records for key in SPAN_FIELDS):
        items: list[Any] = value[:1] if isinstance(value, list) else [value]
        for item in items:
            for key in item.keys() & spans.LABELS if isinstance(item, dict) else ():
                labels = item[key][:1] if isinstance(item[key], list) else [item[key]]
                fields |= {(field, key) for label in labels if is_index(label)}
    return fields


def has_words(record: Json) -> bool:
    return any(key in record for key in ("text", "tokens", UTTERANCE, BRACKETED))


def is_annotated(record: Json, numbered: str | None) -> bool:
    return bool(span_field(record) or tag_field(record, numbered) or is_bracketed(record))


def span_field(record: Json) -> str | None:
    """The field that lists the record's spans, if any.

    WikiANN has strings under "spans", and a classifier's "label" is no list of spans.
    """
    lists = {key: record[key] for key in SPAN_FIELDS if isinstance(record.get(key), list)}
    for key, value in lists.items():
        if value and spans.edges(value[0]):
            return key
    if tag_field(record):
        choices = [key for key in _SURE_SPAN_FIELDS if lists.get(key) == []]
    else:
        choices = [key for key in _SURE_SPAN_FIELDS if key in record]
        choices += [key for key, value in lists.items() if not value]
    return choices[0] if choices else None


def tag_field(record: Json, numbered: str | None = None) -> str | None:
    """The field that has a tag for each token. `numbered` is one whose numbers have names."""
    if numbered and numbered in record:
        return numbered
    if "ner_tags" in record:
        return "ner_tags"
    tokens = record.get("tokens")
    for key in _TAG_FIELDS:
        if (
            _are_tags(record.get(key))
            and isinstance(tokens, list)
            and len(record[key]) == len(tokens)
        ):
            return key
    for key, value in record.items():
        if key.endswith(("_tags", "_labels")) and tokens is not None and _are_tags(value):
            return key
    return None


def _are_tags(value: Any) -> bool:
    return bool(value) and is_strings(value) and all(map(tags.TAG.fullmatch, value))


def numbered_field(record: Json) -> str | None:
    """The field whose tags are numbers, if any."""
    lists = (key for key in _TAG_FIELDS if isinstance(record.get(key), list) and record[key])
    return next((key for key in lists if all(map(is_index, record[key]))), None)


def is_bracketed(record: Json) -> bool:
    return isinstance(record.get(BRACKETED), str) and "spans" not in record


def _named(given: Any, field: str, names: Sequence[str]) -> list[str]:
    """A field's tags by name, where `names` are those of its numbers."""
    if is_strings(given):
        return given
    if not isinstance(given, list) or not all(map(is_index, given)):
        raise InputError(f'"{field}" must be a list of tags, such as ["O", "B-PER"]')
    if not names:
        raise InputError(
            f'"{field}" holds numbers, and nothing gives the tags\' names. List them with '
            "--labels FILE, one to a line, from number 0 on"
        )
    if strays := [number for number in given if not 0 <= number < len(names)]:
        raise InputError(
            f'the tag number {strays[0]} in "{field}" has no name: there are names for 0 to '
            f"{len(names) - 1}. Fix it, or list all the names with --labels FILE"
        )
    return [names[int(number)] for number in given]


def has_text_only(record: Json) -> bool:
    """Whether offsets count characters. Prodigy has `tokens` beside `text`, but as objects."""
    tokens = record.get("tokens")
    described = isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], dict)
    return isinstance(record.get("text"), str) and (tokens is None or described)


def words_of(record: Json) -> Record:
    """The record as a translation: its words alone."""
    if has_text_only(record):
        return characters.from_text(record["text"], (), characters.AS_SPACED)
    if "tokens" not in record and isinstance(record.get(UTTERANCE), str):
        return characters.from_text(record[UTTERANCE], (), characters.AS_SPACED)
    return Record(Words(strings(record, "tokens")))


def without_blank_spans(record: Json) -> tuple[Json, Collection[str]]:
    """The record less the spans that say that they are only white space; and a note, if any does.

    One that does not say so may have wrong offsets, and so is refused. Relations count on them all.
    """
    items = record.get("spans") or record.get("entities")
    if not isinstance(items, list) or record.get("relations"):
        return record, ()
    kept = [item for item in items if not _says_blank(item)]
    if len(kept) == len(items):
        return record, ()
    return record | {"spans" if record.get("spans") else "entities": kept}, (BLANK_NOTE,)


def _says_blank(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("text"), str) and item["text"].isspace()


def annotation_of(record: Json, options: ReadOptions, scheme: str, numbered: str | None) -> Record:
    if record.get("links") is not None:
        options = options._replace(has_links=True)
    if is_bracketed(record):
        annotated = brackets.read(record[BRACKETED], options)
        parts = JsonParts(record, BRACKETED, None, len(annotated.phrases), Relations({}, []))
        return annotated._replace(original=parts)
    is_partial = record.get(PARTIAL) is True
    field, field_of_tags = span_field(record), tag_field(record, numbered)
    value: Any = record[field] if field else []
    items: list[Any] = list(value) if isinstance(value, list) else [] if value is None else [None]
    marked = [spans.phrase_of(item, field or "") for item in items]
    if field_of_tags and not field:
        tokens = strings(record, "tokens")
        named = _named(record[field_of_tags], field_of_tags, options.labels)
        if len(record[field_of_tags]) != len(tokens):
            raise InputError(
                f"{len(tokens)} tokens have {len(record[field_of_tags])} {field_of_tags}. "
                "Give one each"
            )
        parts = JsonParts(record, None, field_of_tags, 0, Relations({}, []))
        annotation = Annotation(tags.decode(named, scheme), is_partial=is_partial)
        return Record(Words(tokens), annotation, original=parts)
    listed = len(items)
    relations = Relations(record, items)
    marked += [spans.phrase_of(item, "relations") for item in items[listed:]]
    whole = record["text"] if has_text_only(record) else ""
    span_texts = [spans.text_of(item, phrase, whole) for item, phrase in zip(items, marked)]
    annotated = _placed(record, marked, span_texts, options)
    annotation = Annotation(
        phrases=annotated.phrases,
        characters=annotated.annotation.characters,
        details=[
            spans.details(item, annotated.tokens[phrase.start : phrase.end])
            for item, phrase in zip(items, annotated.phrases)
        ],
        pieces=_pieces(items),
        relations=relations.relations,
        tells_relations=bool(relations.fields),
        is_partial=is_partial,
    )
    parts = JsonParts(record, field, field_of_tags, listed, relations)
    return Record(annotated.words, annotation, original=parts)


def _pieces(items: Sequence[Any]) -> list[tuple[int, ...]]:
    """The indexes of the items of each discontinuous span."""
    groups: dict[int, list[int]] = {}
    for index, item in enumerate(items):
        if isinstance(item, dict) and type(item.get("piece_of")) is int:
            groups.setdefault(item["piece_of"], []).append(index)
    return [tuple(group) for group in groups.values()]


def _placed(
    record: Json, marked: list[Phrase], span_texts: Sequence[str | None], options: ReadOptions
) -> Record:
    """A record of the spans.

    Beside tokens, offsets count those, unless the spans' texts disagree.
    """
    text, places = record.get("text"), None
    if not has_text_only(record):
        tokens = strings(record, "tokens")
        wrong = [
            (phrase, stated)
            for phrase, stated in zip(marked, span_texts)
            if stated is not None
            and not characters.says(stated, "".join(tokens[phrase.start : phrase.end]))
        ]
        if not wrong:
            return Record(Words(tokens), Annotation(marked))
        phrase, stated = wrong[0]
        start, end = phrase.place
        if isinstance(text, str) and characters.says(stated, text[start:end]):
            with suppress(ValueError):
                places = offsets(tokens, text)
        if places is None:
            raise InputError(
                f"the span '{stated[:40]}' has the offsets {start}-{end}, where the tokens are "
                f"'{' '.join(tokens[start:end])[:40]}'. Count tokens from zero, end exclusive"
            )
    moved = characters.recounted(record["text"], [phrase.place for phrase in marked], span_texts)
    marked = [replace(p, start=start, end=end) for p, (start, end) in zip(marked, moved)]
    annotated = characters.from_text(record["text"], marked, options, places)
    for phrase, copy in zip(marked, span_texts):
        if copy is not None:
            characters.require_text(copy, record["text"], phrase.start, phrase.end)
    return annotated
