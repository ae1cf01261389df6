"""The annotated files that `transfer` is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import overlap
from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.dataset.inputs import InputFile
from phraseproj_cp.dataset.names import FileNames, names_of
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.writer import Writer
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.originals import Original


@dataclass(frozen=True)
class Split(InputFile):
    labels: set[str]
    """Of its first layer. Graphs and answers have none."""
    nested: int
    """The first line on which spans of one layer overlap, or 0."""


def read_splits(paths: Sequence[str], settings: Settings) -> list[Split]:
    """The training file comes first."""
    splits = [_read(path, names, settings) for path, names in names_of(paths).items()]
    settings.renaming.check({label for split in splits for label in split.labels})
    return splits


def _read(path: str, names: FileNames, settings: Settings) -> Split:
    code, verbatim_labels = settings.from_language or "en", settings.verbatim_labels
    originals, labels, nested = [], set[str](), 0
    with Source(path, settings.skip_invalid) as source:
        reader = recognise(source, settings.annotated_format, reader_options(settings))
        for line, text in reader.records(source):
            try:
                record = reader.read(text)
            except InputError as error:
                if not settings.skip_invalid:
                    raise error.at(path, line) from None
                originals.append(Original((line, text)))
                continue
            originals.append(Original.of((line, text), record, code, verbatim_labels))
            labels |= labels_of(record, reader)
            if not nested and has_overlaps(record):
                nested = line
    if not originals:
        raise InputError("no sentence was found. Check the file and its format", path, 1)
    return Split(path, names, reader, originals, labels, nested)


def labels_of(record: Record, reader: Reader) -> set[str]:
    if record.annotation.node_count or record.questions:
        return set()
    return {
        phrase.label for phrase in record.phrases if phrase.layer == reader.layers[0] != ANCHORS
    }


def has_overlaps(record: Record) -> bool:
    places = sorted((phrase.layer, phrase.place) for phrase in record.phrases if not phrase.nodes)
    return any(
        layer == next_layer != ANCHORS and overlap(place, next_place)
        for (layer, place), (next_layer, next_place) in pairwise(places)
    )


def require_room(split: Split, writer: Writer, settings: Settings) -> None:
    """Refuse, before anything is translated, a format that has no room for the spans."""
    if split.nested and settings.overlaps != "outermost" and "overlaps" not in writer.holds:
        raise InputError(
            f"{writer.name} cannot hold spans that overlap. Use --overlaps outermost, or "
            "--output-format jsonl",
            split.path,
            split.nested,
        )
