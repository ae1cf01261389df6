"""What is done to a tagger's spans before they are projected."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.renaming import Renaming
from phraseproj_cp.tagging.base import Tagging

_EMPTY_LINE = re.compile(r"\n[^\S\n]*\n")


def on_one_line(text: str) -> str:
    """As a tagger gets a text."""
    return " ".join(text.split())


def tidied(tagging: Tagging, text: str, renaming: Renaming) -> Tagging:
    """`text` is what was tagged, with its line breaks."""
    if "amr" in tagging:
        return tagging
    if renaming.rules:
        reader = JsonLinesReader(ReadOptions(renaming=renaming))
        tagging = reader.relabelled(reader.from_object(tagging)).original.record
    paragraphs = _EMPTY_LINE.split(text)
    if len(paragraphs) == 1 or tagging.keys() - {"text", "spans"}:  # relations count on the spans
        return tagging
    # The tagger may have changed spaces and signs, so only letters and digits are counted.
    tagged = tagging["text"]
    letters = [place for place, char in enumerate(tagged) if char.isalnum()]
    counts = accumulate(sum(map(str.isalnum, paragraph)) for paragraph in paragraphs)
    gaps = [(letters[n - 1] + 1, letters[n]) for n in sorted(set(counts)) if 0 < n < len(letters)]
    return tagging | {"spans": [part for span in tagging["spans"] for part in _cut(span, gaps)]}


def _cut(span: Json, gaps: Sequence[tuple[int, int]]) -> list[Json]:
    """The span's part in each paragraph."""
    inside = [gap for gap in gaps if span["start"] < gap[0] and gap[1] < span["end"]]
    edges = [(span["start"], span["start"]), *inside, (span["end"], span["end"])]
    return [span | {"start": start, "end": end} for (_, start), (end, _) in pairwise(edges)]
