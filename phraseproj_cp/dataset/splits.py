"""Reading each annotated file of a data set once, before any work is spent on it."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.dataset.names import Names, names_of
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.record import ANCHORS, Record
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.settings import Settings
from phraseproj_cp.translating.originals import Original


class Split(NamedTuple):
    path: str
    names: Names
    form: Format
    originals: list[Original]
    labels: set[str]
    """Of its first layer. Graphs and answers have none."""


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


def _read(path: str, names: Names, settings: Settings) -> Split:
    language, verbatim_labels = settings.from_language or "en", settings.verbatim_labels
    originals, labels = [], set[str]()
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
            originals.append(Original.of((line, text), record, language, verbatim_labels))
            labels |= labels_of(record, form)
    if not originals:
        raise InputError("no sentence was found. Check the file and its format", path, 1)
    return Split(path, names, form, originals, labels)


def labels_of(record: Record, form: Format) -> set[str]:
    if record.nodes or record.questions:
        return set()
    return {phrase.label for phrase in record.phrases if phrase.layer == form.layers[0] != ANCHORS}
