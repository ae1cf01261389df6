"""Writing CoNLL-U, with tags in the MISC column. A parsed translation keeps its parse."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.conll import comments
from phraseproj_cp.formats.conll.tagged import Lead
from phraseproj_cp.formats.conll.tagged_writer import ConllWriter
from phraseproj_cp.formats.conll.universal import USUAL_KEYS, ConlluReader
from phraseproj_cp.formats.conll.words import FORM, LEMMA, MISC, UPOS, Rows, as_cell, word_rows
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.words import PARSE, Words
from phraseproj_cp.formats.writer import WriteOptions


class ConlluWriter(ConllWriter):
    name = "conllu"
    extension = ".conllu"

    def __init__(self, schema: Schema, options: WriteOptions) -> None:
        """Bare labels get a B- or an I-, without which nothing would show them to be tags."""
        super().__init__(schema, options._replace(is_plain=True))
        dialect = schema.dialect
        usual_key = (
            dialect.keys[-1] if isinstance(dialect, ConlluReader) else USUAL_KEYS[schema.tag_kind]
        )
        self._keys = tuple(_key(layer) or usual_key for layer in schema.layers)
        self._schemes = tuple(
            "IOB2" if scheme == "IO" and key != "UPOS" else scheme
            for scheme, key in zip(self._schemes, self._keys)
        )

    def render_left_out(self, record: Record) -> str:
        return ""

    def render(self, record: Record, placement: Placement) -> str:
        size = len(placement.tokens) or 1
        placed_layers = {
            phrase.layer for phrase, span in zip(record.phrases, placement.spans) if span
        }
        late_layers = sorted(placed_layers - set(self.schema.layers))
        keys = [*self._keys, *map(_key, late_layers)]
        rows = _translation_rows(placement.translation)
        columns = self._encoded(record, placement, size)
        for layer in late_layers:
            marks = tags.marks(record.phrases, placement.spans, layer)
            columns.append(tags.encode(marks, size, "IOB2", placement.notes))
        for row, word_tags in zip([row for row in rows if row[0].isdigit()], zip(*columns)):
            _tag(row, dict(zip(keys, word_tags)))
        lines = self._comments(record, placement) if self.options.comments is not False else []
        written = "\n".join([*lines, *map("\t".join, rows)]) + "\n\n"
        if not unicodedata.is_normalized("NFC", written):
            placement.notes.add(
                "CoNLL-U must be in Unicode's composed form (NFC), so it is made so"
            )
        return unicodedata.normalize("NFC", written)

    def _comments(self, record: Record, placement: Placement) -> list[str]:
        """The comment lines. A parsed translation's own come first, and prevail."""
        carried = self._carried(record, placement)
        ours = self._rewritten(carried, placement._replace(id=None))
        theirs = Lead.of(placement.translation).comments if placement.words.is_parsed else []
        name = "_".join(str(placement.number if record.id is None else record.id).split())
        text = " ".join(placement.text.split()) or "_"
        ours = [line for line in ours if comments.key_of(line) not in ("id", "sent_id", "text")]
        taken = set(map(comments.key_of, theirs))
        ours += [f"# sent_id = {name}", f"# text = {text}"]
        return [*theirs, *(line for line in ours if comments.key_of(line) not in taken)]


def _translation_rows(translation: Translation) -> Rows:
    """The rows of its own parse, if it has one; or else rows with nothing but its tokens."""
    if not translation.words.is_parsed:
        rows = [line.split("\t") for line in _bare_rows(translation.words)]
        for name, values in (translation.columns or {}).items():
            for row, value in zip(rows, map(as_cell, values)):
                if name in PARSE:
                    row[LEMMA + PARSE.index(name)] = value
                elif value != "_":
                    _tag(row, {_key(name): value.replace("|", "%7C")})
        return rows
    block = Lead.of(translation).text
    if [row[FORM].strip(" ") for row in word_rows(block)] != list(translation.tokens or ["_"]):
        raise InputError("a correction cuts a word of the CoNLL-U translation. Widen it")
    return [line.rstrip(" \t").split("\t") for line in block.split("\n") if line[:1].isdigit()]


def _key(layer: str) -> str:
    return re.sub(r"[\s|=]", "_", layer)


def _tag(row: list[str], tags_by_key: dict[str, str]) -> None:
    """Put a word's tags into its row."""
    if upos := tags_by_key.pop("UPOS", None):
        row[UPOS] = "_" if upos == "O" else upos
    if any("|" in tag for tag in tags_by_key.values()):
        raise InputError("MISC cannot hold a label with '|'. Use --output-format conll")
    kept = [
        item for item in row[MISC].split("|") if item.partition("=")[0] not in ("_", *tags_by_key)
    ]
    added = [f"{key}={tag}" for key, tag in tags_by_key.items()]
    row[MISC] = " ".join("|".join([*kept, *added]).split()) or "_"


def _bare_rows(words: Words) -> Iterator[str]:
    places = [*words.token_places(), (-1, -1)]
    joined = [end == start for (_, end), (start, _) in pairwise(places)]
    for number, (token, tight) in enumerate(zip(words.tokens or [""], joined or [False]), 1):
        form = " ".join(token.split()) or "_"
        yield "\t".join([str(number), form, *"_______", "SpaceAfter=No" if tight else "_"])
