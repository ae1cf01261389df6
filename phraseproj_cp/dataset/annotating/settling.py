"""One tagging for each of the user's texts, from those of its translations."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.dataset.annotating.agreement import NameCounts, best_of
from phraseproj_cp.dataset.annotating.drafts import Drafted, drafted
from phraseproj_cp.dataset.annotating.tagged import FlatSpans, TaggedPairing, TaggedRow, schema_of
from phraseproj_cp.dataset.annotating.texts import OwnFile
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.tagging.base import Tagging


class Settled(NamedTuple):
    taggings: list[Tagging | None]
    drafted: Drafted | None = None
    """The first projection, if it took one."""


def settled(
    file: OwnFile,
    versions: Sequence[Sequence[Tagging]],
    model: CorpusModel,
    with_agreement: bool,
) -> Settled:
    """`versions` has the taggings of each text's translations. Graphs keep their first."""
    settings, tokenizing = model.settings, model.tokenizing
    chosen = [of_text[0] if of_text else None for of_text in versions]
    rows = [
        TaggedRow(original.raw, text, tagging)
        for original, text, of_text in zip(file.originals, file.texts, versions)
        for tagging in of_text
    ]
    options = reader_options(settings, tokenizing)
    schema = schema_of([*chain.from_iterable(versions)], file, options, settings.output_format)
    with_agreement &= (
        type(schema) is FlatSpans
    )  # relations and layers hang on the spans as they are
    has_choice = isinstance(schema, FlatSpans) and any(len(of_text) > 1 for of_text in versions)
    if not (rows and (with_agreement or has_choice)):
        return Settled(chosen)
    pairing = TaggedPairing(schema, settings, file.reader, file.path, tokenizing=tokenizing)
    first_projection = drafted(pairing, rows, settings, model.fitted)
    drafts = iter(first_projection.drafts)
    best = {
        index: best_of([next(drafts) for _ in of_text])
        for index, of_text in enumerate(versions)
        if of_text
    }
    names = NameCounts(list(best.values()))
    for index, draft in best.items():
        chosen[index] = names.agreed(draft) if with_agreement else draft.tagging
    return Settled(chosen, first_projection)
