"""Reading each annotated file of a data set once, before any work is spent on it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.dataset.prose import Prose, natural
from phraseproj_cp.dataset.translating import Original
from phraseproj_cp.formats import recognise, tags, writer_for
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.files.destination import is_stream
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.record import ANCHORS
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.settings import Settings

_EXTENSIONS = re.compile(r"(?<=.)\..*")


class Split(NamedTuple):
    path: str
    form: Format
    originals: list[Original]
    labels: set[str]
    """Of its first layer."""

    @property
    def name(self) -> str:
        return _name(self.path)

    def file_name(self, output_format: str | None) -> str:
        own = os.path.basename(os.path.abspath(self.path))
        writer = writer_for(self.form, output_format, own)
        return own if output_format is None else self.name + writer.extension


def _name(path: str) -> str:
    return _EXTENSIONS.sub("", os.path.basename(os.path.abspath(path)))


def read_splits(paths: Sequence[str], settings: Settings) -> list[Split]:
    """The training file comes first: the one with `train` in its name, or else the first given."""
    names: dict[str, str] = {}
    for path in paths:
        if is_stream(path):
            raise InputError("transfer needs files, whose names are the splits', and no pipe", path)
        if (name := re.sub(r"\W", "_", _name(path)).lower()) in names:
            raise InputError(
                f"its name without extensions is '{_name(path)}', like that of {names[name]}, and "
                "that is to name its split. Rename one",
                path,
            )
        names[name] = path
    training = next(
        (p for p in paths if "train" in os.path.basename(os.path.abspath(p)).lower()), paths[0]
    )
    return [_read(path, settings) for path in sorted(paths, key=lambda path: path != training)]


def _read(path: str, settings: Settings) -> Split:
    language, originals, labels = settings.from_language or "en", [], set[str]()
    with Source(path, settings.skip_invalid) as source:
        form = recognise(source, settings.annotated_format, reader_options(settings))
        for line, text in form.records(source):
            try:
                record = form.read(text)
            except InputError as error:
                if not settings.skip_invalid:
                    raise error.at(path, line) from None
                originals.append(Original((line, text), []))
                continue
            own = Prose.of(natural(record, language), language, record.characters or ())
            asked = [Prose.of(question, language) for question in record.questions]
            originals.append(Original((line, text), [own, *asked]))
            first = form.layers[0] if not (record.nodes or record.questions) else ANCHORS
            labels.update(p.label for p in record.phrases if p.layer == first != ANCHORS)
    if not originals:
        raise InputError("no sentence was found. Check the file and its format", path, 1)
    return Split(path, form, originals, labels)


def shared_labels(splits: Sequence[Split], settings: Settings) -> tuple[list[str], list[str]]:
    """The labels of all splits; and their tags, if Parquet is to number those."""
    labels = sorted({label for split in splits for label in split.labels})
    writers = [
        writer_for(s.form, settings.output_format, s.file_name(settings.output_format))
        for s in splits
    ]
    numbering = [
        w
        for w in writers
        if isinstance(w, JsonLines) and not w.is_text and (w.as_tags or w.numbered)
    ]
    if not numbering:
        return labels, []
    known = dict.fromkeys(name for writer in numbering for name in writer.options.labels)
    scheme = numbering[0].scheme
    firsts = (tags.encode([((0, 1), label)], 1, scheme, set())[0] for label in labels)
    names = [*dict.fromkeys([*(known or ["O"]), *firsts])]
    complete = tags.completed(names, scheme)
    return labels, complete if known else sorted(complete, key=lambda t: (t != "O", t[2:], t))
