"""A first projection, whose spans show where the tagger disagrees with itself."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from time import time
from typing import Any, NamedTuple

from phraseproj_cp.core.chunks import in_chunks
from phraseproj_cp.core.progress import Progress
from phraseproj_cp.core.sentence import Link, Sentence, Span
from phraseproj_cp.corpus.pairing import Pairing
from phraseproj_cp.formats.tokenizers import offsets
from phraseproj_cp.model.learning.corpus import FirstBlock, Fitted
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.project import Projected
from phraseproj_cp.pipeline.projection.projection import Projection
from phraseproj_cp.pipeline.run import Pipeline, executor_for
from phraseproj_cp.settings import Settings
from phraseproj_cp.tagging.base import Tagging


class Found(NamedTuple):
    """One of the tagger's spans, on the user's text."""

    number: int
    """Among its tagging's spans."""
    span: Span
    label: str
    confidence: float


class Draft(NamedTuple):
    """One tagging, projected. It has no words if it seems not to be of a translation."""

    tagging: Tagging
    words: Sequence[str] = ()
    """The tokens of the user's text."""
    found: Sequence[Found] = ()
    links: Sequence[Link] = ()
    places: Sequence[Span] = ()
    """The characters of each token of the tagged text."""


class Drafted(NamedTuple):
    drafts: list[Draft]
    """One for each row."""
    first_block: FirstBlock | None
    """So that the second projection need not learn the words again."""
    fitted: Fitted | None


def drafted(
    pairing: Pairing, rows: Sequence[Any], settings: Settings, learned: Fitted | None
) -> Drafted:
    """Project each row, and write nothing. `learned` is the model of the training file's draft."""
    settings = replace(settings, corrections=None, save_lexicon=None, min_coverage=0)
    model, deadline = CorpusModel(settings, learned), settings.deadline(time())
    drafts = []
    with ExitStack() as stack, Progress("sentences", 0, len(rows)) as progress:
        pipeline = Pipeline(
            pairing, in_chunks(rows), model, executor_for(settings), stack, deadline=deadline
        )
        first_block = pipeline.model.first_block
        for of_chunk in pipeline.project(_drafts, keeps_counts=learned is None):
            drafts += of_chunk
            progress.add(len(of_chunk))
    return Drafted(drafts, first_block, pipeline.model.fitted)


def _drafts(projected: Projected) -> list[Draft]:
    first, rows = projected.chunk.first, projected.chunk.rows
    drafts = [Draft(row.tagging) for row in rows]
    for stretch in projected.stretches:
        for item, projection in stretch.projections():
            if projection.accepted:
                drafts[item.number - first] = _draft(
                    rows[item.number - first].tagging, item.sentence, projection
                )
    return drafts


def _draft(tagging: Tagging, sentence: Sentence, projection: Projection) -> Draft:
    placed = enumerate(zip(projection.spans, sentence.phrases, projection.confidence))
    found = [
        Found(number, span, phrase.label, confidence or 0.0)
        for number, (span, phrase, confidence) in placed
        if span
    ]
    places = offsets(sentence.tokens, tagging["text"])
    return Draft(tagging, sentence.translation, found, projection.links, places)
