"""The tagger's work and the user's text, as a corpus to project."""

import re
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import UNTRANSLATED
from phraseproj_cp.corpus.files import Inputs, Pairing, reader_options
from phraseproj_cp.corpus.rows import Row
from phraseproj_cp.dataset.annotating.agreement import AGREED, NameCounts, best_of
from phraseproj_cp.dataset.annotating.drafts import drafts
from phraseproj_cp.dataset.annotating.tagged import RichlyTagged, Tagged
from phraseproj_cp.dataset.annotating.texts import OwnFile, OwnText, OwnWords
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.settings import Settings
from phraseproj_cp.tagging.base import Tagging

_ID = re.compile(r"[ \t]*::id[ \t]+\S+")
_NO_GRAPH = "# ::snt -\n# ::tok -\n# ::alignments\n(a / amr-empty)"


def reader_for(
    file: OwnFile, annotations: Sequence[Tagging | None], options: Options, counts_tokens: bool
) -> Format:
    """The format in which `row` gives these annotations."""
    found = [own for own in annotations if own]
    graphs = [own["amr"] for own in found if "amr" in own]
    if not graphs:
        kind = RichlyTagged if any(map(_is_rich, found)) else Tagged
        return kind(options, file.form, counts_tokens)
    if len(graphs) < len(found):
        raise InputError("the tagger wrote graphs for some texts, and spans for others. Check it")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "graphs")
        path.write_text("\n\n".join(graphs[:1000]), "utf-8")
        with Source(str(path)) as source:
            return recognise(source, None, options)


def _is_rich(annotation: Tagging) -> bool:
    places = sorted((span["start"], span["end"]) for span in annotation["spans"])
    overlaps = any(start < end for (_, end), (start, _) in pairwise(places))
    has_layers = any("layer" in span or "piece_of" in span for span in annotation["spans"])
    return overlaps or has_layers or bool(annotation.keys() - {"text", "spans", AGREED})


def pairing_for(file: OwnFile, reader: Format, settings: Settings) -> Pairing:
    return Pairing(
        Inputs(file.path, file.path),
        settings,
        reader,
        OwnWords(Options(tokens_only=True), file.form),
    )


def row(
    file: OwnFile,
    index: int,
    annotation: Tagging | None,
    reader: Format,
    why: str = UNTRANSLATED,
) -> Row:
    """A text that has no annotation is left out. It must not pass as one with no entities."""
    own, (line, raw) = file.texts[index], file.originals[index].raw
    if isinstance(reader, Tagged):
        record = Tagged.line(own, annotation or {"text": "", "spans": []})
    else:
        record = _named(annotation["amr"] if annotation else _NO_GRAPH, own)
    left_out = "" if annotation else why
    return (line, record), (line, OwnWords.line(raw, left_out))


def settled(
    file: OwnFile,
    versions: Sequence[Sequence[Tagging]],
    settings: Settings,
    with_agreement: bool,
) -> list[Tagging | None]:
    """One annotation for each text, from those of its translations. Graphs keep their first."""
    chosen = [own[0] if own else None for own in versions]
    annotations = [annotation for own in versions for annotation in own]
    reader = reader_for(file, annotations, reader_options(settings), counts_tokens=True)
    with_agreement &= type(reader) is Tagged  # relations and layers hang on the spans as they are
    has_choice = isinstance(reader, Tagged) and any(len(own) > 1 for own in versions)
    if not (annotations and (with_agreement or has_choice)):
        return chosen
    rows = [
        row(file, index, annotation, reader)
        for index, own in enumerate(versions)
        for annotation in own
    ]
    made = iter(drafts(pairing_for(file, reader, settings), rows, annotations))
    best = {index: best_of([next(made) for _ in own]) for index, own in enumerate(versions) if own}
    names = NameCounts(list(best.values()))
    for index, draft in best.items():
        chosen[index] = names.agreed(draft) if with_agreement else draft.annotation
    return chosen


def _named(block: str, own: OwnText) -> str:
    """A graph's block with the id of the user's text, in place of the parser's own."""
    lines = [_ID.sub("", line) if line.startswith("#") else line for line in block.split("\n")]
    heading = [] if own.id is None else ["# ::id " + "_".join(str(own.id).split())]
    return "\n".join(heading + [line for line in lines if line.strip() != "#"])
