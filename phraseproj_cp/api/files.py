"""Reading, writing and evaluating files, for programs."""

import os
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from phraseproj_cp.core.chunks import CHUNK_SENTENCES
from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.destination import is_stream
from phraseproj_cp.core.sentence import Sentence, with_context
from phraseproj_cp.corpus.evaluation import scores
from phraseproj_cp.corpus.files import Inputs, open_corpus
from phraseproj_cp.corpus.given import Reread, fresh_pass
from phraseproj_cp.corpus.pairs import Item
from phraseproj_cp.formats.characters import squeezed
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.model.learning.storage import tokenizing_of
from phraseproj_cp.pipeline.output.failures import too_many_failures
from phraseproj_cp.pipeline.output.journal import Outputs
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.projection.projection import Placed, Projection
from phraseproj_cp.settings import DEFAULTS, Settings

Path = str | os.PathLike[str]


def read(
    annotated: Path,
    translation: Path | None = None,
    links: Path | Sequence[Path] = (),
    settings: Settings | None = None,
) -> Iterator[Sentence]:
    """The sentences of the files that the command takes. Each remembers its record, for `write`."""
    files = [links] if isinstance(links, str | os.PathLike) else links
    second = None if translation is None else os.fspath(translation)
    inputs = Inputs(os.fspath(annotated), second, [os.fspath(path) for path in files])
    once = any(map(is_stream, inputs.paths))
    return Reread(partial(_sentences, inputs, settings or Settings()), once)


def _sentences(inputs: Inputs, settings: Settings) -> Generator[Sentence, None, None]:
    with ExitStack() as stack:
        inputs.require_one_pipe(settings.input_paths)
        tokenizing = tokenizing_of(settings.lexicon)
        pairing, chunks = open_corpus(
            inputs, settings, stack, may_be_text=True, tokenizing=tokenizing
        )
        for chunk in chunks:
            items, skipped = pairing.parse(chunk)
            for _, error in skipped.values():
                log.warning(f"skipped: {error}")
            for item in items:
                yield with_context(item.sentence, origin=(pairing.schema, item))


def write(
    path: Path,
    sentences: Iterable[Sentence],
    projections: Iterable[Projection],
    settings: Settings | None = None,
    report: Path | None = None,
) -> None:
    """Write the translations as the command does. Sentences not from `read` become JSON Lines."""
    given_limit = settings and settings.max_left_out != DEFAULTS["max_left_out"]
    settings = settings or Settings()
    pairs = enumerate(zip(fresh_pass(sentences), projections, strict=True), 1)
    pending = list(islice(pairs, CHUNK_SENTENCES))
    if not pending:
        raise InputError("there is no sentence to write. An iterator of them may be used up")
    _, (_, first_projection) = pending[0]
    max_left_out = settings.max_left_out if given_limit else first_projection._max_left_out
    origin = next((sentence.context.origin for _, (sentence, _) in pending), None)
    schema = origin[0] if origin else JsonLinesReader(ReadOptions())
    second = None if report is None else os.fspath(report)
    writing = Writing.of(schema, os.fspath(path), second, settings)
    writing = replace(writing, has_originals=bool(origin))
    writing.require_writable([], [])
    notes, tally = set[str](), Counter[str]()
    with Outputs(writing) as outputs:
        while pending:
            rows = []
            for number, (sentence, projection) in pending:
                item = _item(number, sentence, projection)
                rows.append(
                    writing.texts(item, Placed.of(projection), projection, Counter(), notes)
                )
                tally.update(sentences=1, failed=int(projection._has_failed))
            outputs.write(writing.contents(rows, is_first=pending[0][0] == 1))
            pending = list(islice(pairs, CHUNK_SENTENCES))
        doubts = ["their translations are empty, or seem not to be translations"]
        if error := too_many_failures(tally, doubts, max_left_out, os.fspath(path)):
            raise error
    if tally["failed"]:
        notes.add(f"{tally['failed']:,} pairs are not translations, and are left out")
    for note in sorted(notes):
        log.info(note)


def _item(number: int, sentence: Sentence, projection: Projection) -> Item:
    """What to write a sentence from: its own record, unless the program has changed it."""
    tokens, correction = projection.translation, projection._correction
    rewritten = correction.rewritten if correction else None
    projected_text = rewritten[1] if rewritten else "".join(tokens)
    same_text = squeezed("".join(sentence.translation)) == squeezed(projected_text)
    if len(projection.spans) != len(sentence.phrases) or not same_text:
        raise InputError(f"sentence {number}: this is not its projection. Keep the two in step")
    projected = replace(with_context(sentence, correction=correction), translation=tokens)
    if sentence.context.origin:
        _, item = sentence.context.origin
        as_read = item.sentence
        same_annotation = (as_read.tokens, as_read.phrases) == (sentence.tokens, sentence.phrases)
        if same_annotation and as_read.translation == tokens and not correction:
            return item
        if same_annotation and "".join(as_read.translation) == projected_text:
            return item.with_sentence(projected)
    text = sentence.translation if isinstance(sentence.translation, str) else None
    text = rewritten[0] if rewritten else text
    return Item.of_sentence(number, projected, text)


def evaluate(predicted: Path, gold: Path, settings: Settings | None = None) -> dict[str, Any]:
    """What `phraseproj evaluate --json` prints."""
    paths = os.fspath(predicted), os.fspath(gold)
    return scores.evaluate(*paths, settings or Settings()).as_json()
