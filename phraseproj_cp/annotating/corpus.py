"""The tagger's work and the user's text, as a corpus to project."""

import re
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from phraseproj_cp.annotating.tagged import RichlyTagged, Tagged
from phraseproj_cp.annotating.texts import OwnFile, OwnText
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import UNTRANSLATED
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.text import Translated
from phraseproj_cp.pairing.rows import Row
from phraseproj_cp.taggers.base import Annotation

_ID = re.compile(r"[ \t]*::id[ \t]+\S+")
_NO_GRAPH = "# ::snt -\n# ::tok -\n# ::alignments\n(a / amr-empty)"


def reader_for(
    annotations: Sequence[Annotation | None], options: Options, counts_tokens: bool
) -> Format:
    """The format in which `rows` gives these annotations."""
    found = [own for own in annotations if own]
    graphs = [own["amr"] for own in found if "amr" in own]
    if not graphs:
        kind = RichlyTagged if any(map(_is_rich, found)) else Tagged
        return kind(options, counts_tokens)
    if len(graphs) < len(found):
        raise InputError("the tagger wrote graphs for some texts, and spans for others. Check it")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "graphs")
        path.write_text("\n\n".join(graphs[:1000]), "utf-8")
        with Source(str(path)) as source:
            return recognise(source, None, options)


def _is_rich(annotation: Annotation) -> bool:
    places = sorted((span["start"], span["end"]) for span in annotation["spans"])
    overlaps = any(start < end for (_, end), (start, _) in pairwise(places))
    has_layers = any("layer" in span or "piece_of" in span for span in annotation["spans"])
    return overlaps or has_layers or bool(annotation.keys() - {"text", "spans"})


def rows(file: OwnFile, annotations: Sequence[Annotation | None], reader: Format) -> list[Row]:
    """A text that has no annotation is left out. It must not pass as one with no entities."""
    made: list[Row] = []
    for original, own, annotation in zip(file.originals, file.texts, annotations):
        if isinstance(reader, Tagged):
            record = Tagged.line(own, annotation or {"text": "", "spans": []})
        else:
            record = _named(annotation["amr"] if annotation else _NO_GRAPH, own)
        left_out = "" if annotation else UNTRANSLATED
        line, _ = original.raw
        made.append(((line, record), (line, Translated.own_line(own.text, own.tokens, left_out))))
    return made


def _named(block: str, own: OwnText) -> str:
    """A graph's block with the id of the user's text, in place of the parser's own."""
    lines = [_ID.sub("", line) if line.startswith("#") else line for line in block.split("\n")]
    heading = [] if own.id is None else ["# ::id " + "_".join(str(own.id).split())]
    return "\n".join(heading + [line for line in lines if line.strip() != "#"])
