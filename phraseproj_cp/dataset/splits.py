"""Reading each annotated file of a data set once, before any work is spent on it."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import overlap
from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.dataset.names import FileNames, names_of
from phraseproj_cp.formats import language, recognise
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.record import ANCHORS, Record
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.checks.identifying import require_language
from phraseproj_cp.translation.originals import Original
from phraseproj_cp.translation.translators.languages import base_language, is_code


class Split(NamedTuple):
    path: str
    names: FileNames
    form: Format
    originals: list[Original]
    labels: set[str]
    """Of its first layer. Graphs and answers have none."""
    nested: int
    """The first line on which spans of one layer overlap, or 0."""


def paths_of(given: Any, stack: ExitStack) -> tuple[list[str], bool]:
    """The files for a path, for several, or for a `Dataset` or `DatasetDict`.

    Also whether they are the user's own. A data set is saved for as long as the stack lasts.
    """
    if hasattr(given, "to_parquet"):
        given = {str(getattr(given, "split", None) or "train").partition("[")[0]: given}
    if isinstance(given, Mapping) and all(hasattr(own, "to_parquet") for own in given.values()):
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        paths = [os.path.join(folder, f"{name}.parquet") for name in given]
        for path, dataset in zip(paths, given.values()):
            dataset.to_parquet(path)
        return paths, False
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not (listed and all(isinstance(path, str | os.PathLike) for path in listed)):
        raise InputError("give at least one file's path, or a Dataset or a DatasetDict")
    return [os.fspath(path) for path in listed], True


def read_splits(paths: Sequence[str], settings: Settings) -> list[Split]:
    """The training file comes first."""
    return [_read(path, names, settings) for path, names in names_of(paths).items()]


def _read(path: str, names: FileNames, settings: Settings) -> Split:
    code, verbatim_labels = settings.from_language or "en", settings.verbatim_labels
    originals, labels, nested = [], set[str](), 0
    with Source(path, settings.skip_invalid) as source:
        form = recognise(source, settings.annotated_format, reader_options(settings))
        for line, text in form.records(source):
            try:
                record = form.read(text)
            except InputError as error:
                if not settings.skip_invalid:
                    raise error.at(path, line) from None
                originals.append(Original((line, text)))
                continue
            originals.append(Original.of((line, text), record, code, verbatim_labels))
            labels |= labels_of(record, form)
            if not nested and _has_overlaps(record):
                nested = line
    if not originals:
        raise InputError("no sentence was found. Check the file and its format", path, 1)
    return Split(path, names, form, originals, labels, nested)


def labels_of(record: Record, form: Format) -> set[str]:
    if record.nodes or record.questions:
        return set()
    return {phrase.label for phrase in record.phrases if phrase.layer == form.layers[0] != ANCHORS}


def _has_overlaps(record: Record) -> bool:
    places = sorted((phrase.layer, phrase.place) for phrase in record.phrases if not phrase.nodes)
    return any(
        layer == next_layer != ANCHORS and overlap(place, next_place)
        for (layer, place), (next_layer, next_place) in pairwise(places)
    )


def require_room(split: Split, writer: Format, settings: Settings) -> None:
    """Refuse, before anything is translated, a format that has no room for the spans."""
    if split.nested and settings.overlaps != "outermost" and "overlaps" not in writer.holds:
        raise InputError(
            f"{writer.name} cannot hold spans that overlap. Use --overlaps outermost, or "
            "--output-format jsonl",
            split.path,
            split.nested,
        )


def require_its_language(
    path: str, form: Format, originals: Sequence[Original], code: str, flag: str
) -> None:
    """Refuse a file whose words, or whose first record's own field, show another language."""
    texts = [" ".join(own.texts[0].sentences) for own in originals if own.texts]
    require_language(texts, code, path, flag)
    as_read = replace(form, options=form.options._replace(language=language.UNCHANGED))
    for line, text in [own.raw for own in originals if own.texts][:1]:
        try:
            record = as_read.read(text)
        except InputError:  # which --skip-invalid has let pass
            return
        fields = as_read.fields(record, record) if record.rest else {}
        stated = [value for key, value in fields.items() if language.names_language(key, value)]
        if any(is_code(own) and base_language(own) != base_language(code) for own in stated):
            raise InputError(
                f"this record says that its language is '{stated[0]}', and {flag} has '{code}'. "
                f"Give {flag} its language. If that is right already, pass --min-parallel 0",
                path,
                line,
            )
