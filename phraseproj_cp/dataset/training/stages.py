"""The sentences that `train` learns from, and those that it is tested on."""

import os
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.corpus.evaluation.marks import require_unbiased
from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.dataset.folder import manifest
from phraseproj_cp.dataset.folder.opening import read_manifest
from phraseproj_cp.dataset.names import is_held_out
from phraseproj_cp.dataset.splits import has_overlaps
from phraseproj_cp.formats import recognise, records_of
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.characters import squeezed, squeezed_record
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.formats.record import Record
from phraseproj_cp.settings.groups import ReadingSettings
from phraseproj_cp.tagging.labelled import Labelled

_FLATTEN = "phraseproj convert FILE --overlaps outermost -o flat.conll"


class Stage(NamedTuple):
    name: str
    """With no more of its path than tells it, as the card is published."""
    paths: Sequence[str]
    sentences: Sequence[Labelled]
    removed: int
    """How many more it had, which are test sentences."""
    is_projected: bool
    """Whether it is known to be of a data set's folder."""


def read_test(path: str, settings: ReadingSettings) -> list[Labelled]:
    sentences = list(_sentences(path, settings, is_test=True))
    if not any(sentence.marks for sentence in sentences):
        raise InputError("this has no span to test on. Check the file and its format", path, 1)
    return sentences


def read_stage(path: str, test: Collection[Labelled], settings: ReadingSettings) -> Stage:
    name, files = _files_at(path, settings)
    given = [
        sentence for file in files for sentence in _sentences(file, files[file], is_test=False)
    ]
    tested = {_identity(sentence.text) for sentence in test}
    sentences = [sentence for sentence in given if _identity(sentence.text) not in tested]
    if given and not sentences:
        raise InputError("all its sentences are test sentences. Test on others", path)
    if not any(sentence.marks for sentence in sentences):
        raise InputError("this has no span to learn from. Check the file and its format", path)
    is_projected = all(map(_is_in_a_data_set, files))
    return Stage(name, list(files), sentences, len(given) - len(sentences), is_projected)


def _is_in_a_data_set(path: str) -> bool:
    place = Path(os.path.abspath(path))
    return f"{place.parent.name}/{place.name}" in read_manifest(place.parent.parent).files


def _identity(text: str) -> str:
    """What stays of a sentence under other tokens, letter case and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    words = "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")
    return words or squeezed(folded)


def _files_at(path: str, settings: ReadingSettings) -> tuple[str, dict[str, ReadingSettings]]:
    """A stage's name, and how each of its files is read. Of a data set, none that is held out."""
    place = Path(os.path.abspath(path))
    if (place / manifest.NAME).is_file():
        folder, language, name = place, None, place.name
    elif place.is_dir() and (place.parent / manifest.NAME).is_file():
        folder, language, name = place.parent, place.name, f"{place.parent.name}/{place.name}"
    else:
        return place.name, {path: settings}
    paths = {
        os.path.normpath(Path(path, ".." if language else "", file)): _as_written(
            entry, folder, settings
        )
        for file, entry in read_manifest(folder).files.items()
        if language in (None, entry["language"]) and not is_held_out(entry["split"])
        if entry["written"] and (folder / file).exists()
    }
    if not paths:
        raise InputError(
            "this has no data for training, as development and test splits are passed over. To "
            "train on one, give its file",
            path,
        )
    return name, paths


def _as_written(entry: manifest.Entry, folder: Path, settings: ReadingSettings) -> ReadingSettings:
    """A data set's file is in the layout of its input, which the manifest has."""
    options = entry["options"] or {}
    has_numbers = "json" in entry["format"] and options.get("labels")
    return ReadingSettings(
        rename=settings.rename,
        fields=options.get("fields"),
        labels=str(folder / options["labels"]) if has_numbers else None,
    )


def _sentences(path: str, settings: ReadingSettings, is_test: bool) -> Iterator[Labelled]:
    options = reader_options(settings)._replace(concepts=False, has_links=True, only_checked=True)
    unlabelled = 0
    with Source(path) as source:
        reader = recognise(source, settings.annotated_format, options)
        layer = reader.layers[0]
        for line, record in records_of(reader, source):
            if refusal := _refusal(reader, record):
                raise InputError(f"a tagger learns flat spans, and {refusal}", path, line)
            if is_test:
                require_unbiased(record, path, line)
            if record.left_out or record.annotation.is_partial:
                unlabelled += 1
            elif record.tokens:
                yield _labelled(record, layer)
    if unlabelled:
        log.info(f"{path}: {unlabelled:,} records are not labelled whole, and are passed over")
    if len({*reader.layers} - {ANCHORS}) > 1:
        log.info(f"{path}: of its layers, only '{layer}' is used. --tag-column chooses another")


def _refusal(reader: Reader, record: Record) -> str:
    """What a record has that a tagger cannot learn, with advice."""
    if reader.unit == "node":
        return "this has graphs. Train an AMR parser on them; see docs/jamr.md"
    if reader.unit == "answer":
        return "this has answers. Train a model for question answering on them"
    if record.annotation.relations:
        return f"this has relations. To learn its spans alone, run: {_FLATTEN}"
    if record.annotation.pieces:
        return f"this has a span in pieces. To learn each piece as a span, run: {_FLATTEN}"
    if has_overlaps(record):
        return f"this has spans that overlap. To learn the outermost, run: {_FLATTEN}"
    return ""


def _labelled(record: Record, layer: str) -> Labelled:
    _, places = squeezed_record(record)
    marks = [
        Phrase(*place, phrase.label)
        for phrase, place in zip(record.phrases, places)
        if phrase.layer == layer
    ]
    return Labelled(" ".join(record.words.written.split()), marks)
