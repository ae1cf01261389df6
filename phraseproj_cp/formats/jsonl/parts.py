"""Finding the words and the annotation of a JSON record."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Phrase
from phraseproj_cp.formats import characters, tags
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.jsonl import spans
from phraseproj_cp.formats.jsonl.relations import Relations
from phraseproj_cp.formats.jsonl.values import Json, is_index, is_strings, strings
from phraseproj_cp.formats.markup import brackets
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.tokenizers import offsets

SPAN_FIELDS = ("spans", "entities", "entity_mentions", "label", "labels")
_TAG_FIELDS = ("ner_tags", "tags", "labels", "ner", "slot_tags", "slots")
BRACKETED, UTTERANCE = "annot_utt", "utt"  # MASSIVE's
PARTIAL = "ents_missing"
OPAQUE = "\0arrow"  # the columns of a Parquet row that JSON cannot hold

DOCUMENT = "\0document"  # the number of the document that a sentence is of


class Parts(NamedTuple):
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
        own = _named(record.get(self.field) or [], self.field, self.names)
        if own and len(own) != len(strings(record, "tokens")):
            raise InputError(f'"{self.field}" must have a tag for each token')
        return tags.decode(own, self.scheme, self.field)

    def written(self, record: Record, placement: Placement) -> list[Any]:
        marks = tags.marks(record.phrases, placement.spans, self.field)
        own = tags.encode(marks, len(placement.translation.tokens), self.scheme, record.notes)
        if self.names and (strays := set(own).difference(self.names)):
            raise InputError(f"the tag '{min(strays)}' has no number. Use --output-format jsonl")
        return [*map(self.names.index, own)] if self.names else own


def more_tags(records: Sequence[Json], first: str, classes: Classes) -> tuple[MoreTags, ...]:
    found = []
    for field in dict.fromkeys(key for record in records for key in record):
        names = tuple(classes.get((field, ""), ()))
        lists = [names] if names else [own[field] for own in records if own.get(field)]
        if field in (first, "tokens") or not (names or all(map(is_strings, lists))):
            continue
        used = {tag for own in lists for tag in own}
        if all(map(tags.TAG.fullmatch, used)) and any(tag[1:2] == "-" for tag in used):
            found.append(MoreTags(field, tags.scheme_of(lists), names))
    return tuple(found)


def numbered_labels(records: Sequence[Json]) -> set[tuple[str, str]]:
    """The fields of spans whose labels are numbers, each with the key of those."""
    found = set()
    for field, value in ((key, own.get(key)) for own in records for key in SPAN_FIELDS):
        items: list[Any] = value[:1] if isinstance(value, list) else [value]
        for item in items:
            for key in item.keys() & spans.LABELS if isinstance(item, dict) else ():
                labels = item[key][:1] if isinstance(item[key], list) else [item[key]]
                found |= {(field, key) for label in labels if is_index(label)}
    return found


def has_words(record: Json) -> bool:
    return any(key in record for key in ("text", "tokens", UTTERANCE, BRACKETED))


def is_annotated(record: Json, numbered: str | None) -> bool:
    return bool(span_field(record) or tag_field(record, numbered) or is_bracketed(record))


def span_field(record: Json) -> str | None:
    """WikiANN has strings under "spans", and a classifier's "label" is no list of spans."""
    lists = {k: record[k] for k in SPAN_FIELDS if isinstance(record.get(k), list)}
    filled = [key for key, value in lists.items() if value and spans.edges(value[0])]
    if filled or tag_field(record):
        return next(iter(filled or [k for k in SPAN_FIELDS[:2] if lists.get(k) == []]), None)
    empty = [key for key, value in lists.items() if not value]
    return next(iter([key for key in SPAN_FIELDS[:2] if key in record] or empty), None)


def tag_field(record: Json, numbered: str | None = None) -> str | None:
    """`numbered` is the field whose numbers have names."""
    if numbered and numbered in record:
        return numbered
    tokens = record.get("tokens")
    for key in _TAG_FIELDS:
        value = record.get(key)
        fits = isinstance(value, list) and isinstance(tokens, list) and len(value) == len(tokens)
        if key == "ner_tags" and key in record:
            return key
        if fits and value and is_strings(value) and all(map(tags.TAG.fullmatch, value)):
            return key
    others = (key for key in record if key.endswith(("_tags", "_labels")) and record[key])
    return next(
        (
            key
            for key in others
            if is_strings(record[key]) and all(map(tags.TAG.fullmatch, record[key]))
        ),
        None,
    )


def numbered_field(record: Json) -> str | None:
    lists = (key for key in _TAG_FIELDS if isinstance(record.get(key), list) and record[key])
    return next((key for key in lists if all(map(is_index, record[key]))), None)


def is_bracketed(record: Json) -> bool:
    return isinstance(record.get(BRACKETED), str) and "spans" not in record


def _named(given: Any, field: str, names: Sequence[str]) -> list[str]:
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
    """Prodigy keeps `tokens` beside `text`, but as objects, and its offsets count characters."""
    tokens = record.get("tokens")
    described = isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], dict)
    return isinstance(record.get("text"), str) and (tokens is None or described)


def words_of(record: Json) -> Record:
    if has_text_only(record):
        return characters.from_text(record["text"], (), characters.AS_SPACED)
    if "tokens" not in record and isinstance(record.get(UTTERANCE), str):
        return characters.from_text(record[UTTERANCE], (), characters.AS_SPACED)
    return Record(strings(record, "tokens"))


def annotation_of(record: Json, options: Options, scheme: str, numbered: str | None) -> Record:
    if record.get("links") is not None:
        options = options._replace(has_links=True)
    if is_bracketed(record):
        found = brackets.read(record[BRACKETED], options)
        found.rest = Parts(record, BRACKETED, None, len(found.phrases), Relations({}, []))
        return found
    field, tagged = span_field(record), tag_field(record, numbered)
    given: Any = record[field] if field else []
    items: list[Any] = list(given) if isinstance(given, list) else [] if given is None else [None]
    marked = [spans.phrase_of(item, field or "") for item in items]
    if tagged and not field:
        tokens = strings(record, "tokens")
        named = _named(record[tagged], tagged, options.labels)
        if len(record[tagged]) != len(tokens):
            raise InputError(
                f"{len(tokens)} tokens have {len(record[tagged])} {tagged}. Give one each"
            )
        parts = Parts(record, None, tagged, 0, Relations({}, []))
        return Record(tokens, tags.decode(named, scheme), rest=parts)
    listed = len(items)
    relations = Relations(record, items)
    marked += [spans.phrase_of(item, "relations") for item in items[listed:]]
    found = _placed(record, marked, [spans.text_of(item) for item in items], options)
    found.relations, found.details = relations.found, [*map(spans.details, items)]
    found.tells_relations = bool(relations.fields)
    found.partial = record.get(PARTIAL) is True
    found.rest = Parts(record, field, tagged, listed, relations)
    groups: dict[int, list[int]] = {}
    for k, item in enumerate(items):
        if isinstance(item, dict) and type(item.get("piece_of")) is int:
            groups.setdefault(item["piece_of"], []).append(k)
    found.pieces = [tuple(group) for group in groups.values()]
    return found


def _placed(
    record: Json, marked: list[Phrase], said: Sequence[str | None], options: Options
) -> Record:
    """Beside tokens, offsets count those, unless the spans' own texts show that they do not."""
    text, places = record.get("text"), None
    if not has_text_only(record):
        tokens = strings(record, "tokens")
        wrong = [
            (phrase, own)
            for phrase, own in zip(marked, said)
            if own is not None and not characters.says(own, "".join(tokens[slice(*phrase[:2])]))
        ]
        if not wrong:
            return Record(tokens, marked)
        (start, end, _, _), own = wrong[0]
        if isinstance(text, str) and characters.says(own, text[start:end]):
            with suppress(ValueError):
                places = offsets(tokens, text)
        if places is None:
            raise InputError(
                f"the span '{own[:40]}' has the offsets {start}-{end}, where the tokens are "
                f"'{' '.join(tokens[start:end])[:40]}'. Count tokens from zero, end exclusive"
            )
    moved = characters.recounted(record["text"], [phrase[:2] for phrase in marked], said)
    marked = [p._replace(start=start, end=end) for p, (start, end) in zip(marked, moved)]
    found = characters.from_text(record["text"], marked, options, places)
    for phrase, copy in zip(marked, said):
        if copy is not None:
            characters.require_text(copy, record["text"], phrase.start, phrase.end)
    return found
