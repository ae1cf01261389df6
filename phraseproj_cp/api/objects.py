"""Projecting what a program holds: a string, tags, a `Doc` or a `Dataset`.

Each becomes a record of a file format, and so fares exactly as that file would.
"""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from time import time
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError, log, nearest
from phraseproj_cp.core.files.source import require_readable
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Sentence, validate_annotation, with_context
from phraseproj_cp.corpus.files import Inputs, open_corpus, reader_options
from phraseproj_cp.corpus.pairing import HeldPairing
from phraseproj_cp.corpus.pairs import Pair
from phraseproj_cp.formats import writer_for
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader
from phraseproj_cp.formats.jsonl.values import is_strings
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.spacy import docbin
from phraseproj_cp.formats.tokenizers import unspaced_script
from phraseproj_cp.formats.words import Words
from phraseproj_cp.pipeline.files import Job, run_job
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.output.summary import summary_lines
from phraseproj_cp.pipeline.output.writing import Writing, write_options
from phraseproj_cp.pipeline.projection.projection import Placed, Projection

Stream = Callable[[Iterable[Sentence]], Iterator[Projection]]

_SPANS = "(start, end, label) or {'start': 0, 'end': 2, 'label': 'X'}"


class Tagged(NamedTuple):
    tokens: list[str]
    tags: list[Any]


def _require(holds: bool, name: str, expected: str, given: object) -> None:
    if not holds:
        raise InputError(f"{name} must be {expected}, not {type(given).__name__}: {given!r:.60}")


def _plain(value: Any) -> Any:
    """A copy as a file would hold it: tuples and NumPy's arrays are lists, and so on."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if not isinstance(value, str | int | float | None):
        raise InputError(f"{value!r:.60} is not plain data, such as a string or a number")
    return value


def _words_of(translation: str | Sequence[str]) -> Words:
    return Words.raw(translation) if isinstance(translation, str) else Words(list(translation))


def _projected(
    stream: Stream, model: CorpusModel, reader: Reader, record: Record, translation: Words
) -> Json:
    """Project one JSON record. Nothing is left out, as there is no report that could say so."""
    settings = replace(model.settings, parses=None, jamr_files=False)
    if translation.is_raw and not settings.tokenize:
        settings = replace(settings, tokenize=unspaced_script(translation.written))
    pairing = HeldPairing(reader, settings, tokenizing=model.tokenizing)
    pair, notes = Pair(record, Translation(translation)), set[str]()
    try:
        require_readable(record.words.written + translation.written)
        validate_annotation(record.tokens, record.phrases)
        item = pairing.with_tokenizer_for([pair]).item(1, pair)
        projection = next(stream([item.sentence]))
        sentence = with_context(item.sentence, correction=projection._correction)
        item = replace(
            item, sentence=sentence, translation=item.translation.cut_into(projection.translation)
        )
        placed = Placed.of(projection)
        if projection._has_failed:
            raise InputError(
                "this seems not to be the text's translation. If it is, set min_parallel=0"
            )
        if not placed.accepted:
            raise InputError("the settings leave this sentence out. `project` tells why")
        writing = Writing(["-"], settings, writer_for(reader, None, write_options(settings)))
        (text,) = writing.texts(item, placed, None, Counter(), notes)
    except InputError as error:
        raise InputError(error.message) from None
    if lost := [
        phrase.label for phrase, span in zip(item.record.phrases, placed.spans) if not span
    ]:
        log.warning(f"no span was found for: {', '.join(lost)}")
    for note in sorted(notes):
        log.info(note)
    return json.loads(text)


def text_spans(
    stream: Stream, model: CorpusModel, text: str, spans: Iterable[Any], translation: str
) -> list[Any]:
    """`Projector.project_text`."""
    _require(isinstance(text, str), "the text", "a string", text)
    _require(isinstance(translation, str), "the translation", "a string", translation)
    _require(
        isinstance(spans, Iterable) and not isinstance(spans, str | dict),
        "spans",
        f"a list of {_SPANS}",
        spans,
    )
    if model.settings.verbatim:
        raise InputError("verbatim changes the translation, so use project_doc or project_tags")
    given = list(spans)
    for span in given:
        fits = isinstance(span, dict) or (isinstance(span, list | tuple) and len(span) == 3)
        _require(fits, "a span", _SPANS, span)
    reader = JsonLinesReader(reader_options(model.settings, model.tokenizing))
    record = reader.from_object(_plain({"text": text, "spans": given}))
    projected = _projected(stream, model, reader, record, Words.raw(translation))["spans"]
    as_tuples = any(isinstance(span, tuple) for span in given)
    return [tuple(span) if as_tuples and isinstance(span, list) else span for span in projected]


def tagged(
    stream: Stream, model: CorpusModel, tokens: Sequence[str], tags: Sequence[Any], translation: Any
) -> Tagged:
    """`Projector.project_tags`."""
    tokens, tags, translation = (
        [*value] if isinstance(value, Iterable) and not isinstance(value, str) else value
        for value in (tokens, tags, translation)
    )
    _require(is_strings(tokens), "tokens", "a list of strings", tokens)
    _require(isinstance(tags, list), "tags", "a list, such as ['B-PER', 'O']", tags)
    fits = isinstance(translation, str) or is_strings(translation)
    _require(fits, "the translation", "a string or a list of tokens", translation)
    given = _plain({"tokens": tokens, "ner_tags": tags})
    reader = JsonLinesReader.for_records([given], reader_options(model.settings))
    projected = _projected(stream, model, reader, reader.from_object(given), _words_of(translation))
    return Tagged(projected["tokens"], projected["ner_tags"])


def document(stream: Stream, model: CorpusModel, doc: Any, translation: Any) -> Any:
    """`Projector.project_doc`."""

    def is_doc(value: object) -> bool:
        return hasattr(value, "ents") and hasattr(value, "user_data") and hasattr(value, "spans")

    _require(is_doc(doc), "doc", "a spaCy Doc", doc)
    _require(
        isinstance(translation, str) or is_doc(translation),
        "the translation",
        "a string or a Doc",
        translation,
    )
    if is_doc(translation):
        tokens = [token.text for token in translation if not token.is_space]
        vocabulary, words = translation.vocab, Words(tokens, translation.text)
    else:
        vocabulary, words = doc.vocab, Words.raw(translation)
    reader = docbin.DocBinReader(reader_options(model.settings))
    record = reader.from_object(_plain(docbin.as_json(doc)))
    return docbin.as_doc(_projected(stream, model, reader, record, words), vocabulary)


def data_set(model: CorpusModel, dataset: Any, column: str) -> Any:
    """`Projector.project_dataset`, by way of Parquet files, so that memory is flat."""
    if isinstance(dataset, dict) and hasattr(dataset, "column_names"):
        return type(dataset)(
            {name: data_set(model, split, column) for name, split in dataset.items()}
        )
    _require(
        hasattr(dataset, "with_format") and hasattr(dataset, "num_rows"),
        "dataset",
        "a Hugging Face Dataset",
        dataset,
    )
    if column not in dataset.column_names and "translation" not in dataset.column_names:
        raise InputError(f"there is no column {column!r}. {nearest(column, dataset.column_names)}")
    from datasets import Dataset
    from pyarrow import parquet

    changes = dict.fromkeys(("cluster", "output_format", "annotated_format", "save_lexicon"))
    settings = replace(model.settings, translation_key=column, workers=1, resume=False, **changes)  # type: ignore[arg-type]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        given, made = (os.path.join(folder, name) for name in ("dataset", "out.parquet"))
        parquet.write_table(dataset.with_format("arrow")[:], given)
        try:
            pairing, chunks = open_corpus(
                Inputs(given), settings, stack, tokenizing=model.tokenizing
            )
            writing = Writing.of(pairing.schema, made, None, settings)
            job = Job(pairing, pairing.inputs, writing, replace(model, settings=settings))
            summary = run_job(job, chunks, time())[0]
        except InputError as error:
            raise InputError(
                error.message, "dataset" if error.path == given else error.path, error.line
            ) from None
        for warning in summary.warnings:
            log.warning(warning)
        for line in summary_lines(summary, settings):
            log.info(line.removeprefix("note: "))
        return Dataset(parquet.read_table(made))
