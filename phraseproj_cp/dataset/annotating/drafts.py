"""A first projection, whose spans show where the tagger disagrees with itself."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import time
from typing import NamedTuple

from phraseproj_cp.core.chunks import in_chunks
from phraseproj_cp.core.errors import log
from phraseproj_cp.core.sentence import Link, Span
from phraseproj_cp.corpus.files import Pairing
from phraseproj_cp.corpus.rows import Row
from phraseproj_cp.formats.tokenizers import offsets
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.output import report
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.run import Job, run_job
from phraseproj_cp.tagging.base import Tagging


class Found(NamedTuple):
    """One of the tagger's spans, on the user's text."""

    number: int
    """Among its annotation's spans."""
    span: Span
    label: str
    confidence: float


class Draft(NamedTuple):
    """One annotation, projected. It has no words if it seems not to be of a translation."""

    annotation: Tagging
    words: Sequence[str] = ()
    """The tokens of the user's text."""
    found: Sequence[Found] = ()
    links: Sequence[Link] = ()
    places: Sequence[Span] = ()
    """The characters of each token of the tagged text."""


def drafts(pairing: Pairing, rows: Sequence[Row], annotations: Sequence[Tagging]) -> list[Draft]:
    """Project each row, which has that annotation, and write nothing."""
    settings = replace(
        pairing.settings,
        corrections=None,
        save_lexicon=None,
        output_format="jsonl",
        min_coverage=0,
        max_left_out=1,
    )
    with tempfile.TemporaryDirectory() as scratch, _quiet():
        data, explained = (str(Path(scratch, name)) for name in ("data", "report"))
        writing = Writing.of(pairing.annotated, data, explained, settings)
        run_job(
            Job(replace(pairing, settings=settings), writing, CorpusModel(settings)),
            in_chunks(rows),
            time(),
        )
        entries = (entry for _, entry in report.read(explained))
        return [_draft(*pair) for pair in zip(annotations, entries, strict=True)]


@contextmanager
def _quiet() -> Iterator[None]:
    """The second projection says all that this one would."""
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _draft(annotation: Tagging, entry: report.ReportEntry) -> Draft:
    if not entry["written"]:
        return Draft(annotation)
    placed = enumerate(zip(entry["spans"], entry["phrases"], entry["confidence"]))
    found = [
        Found(k, (span[0], span[1]), phrase["label"], p) for k, (span, phrase, p) in placed if span
    ]
    return Draft(
        annotation,
        entry["translation"],
        found,
        entry["links"],
        offsets(entry["tokens"], annotation["text"]),
    )
