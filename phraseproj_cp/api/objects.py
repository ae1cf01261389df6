"""BatchProjector what a program holds: a string, tags, a `Doc` or a `Dataset`.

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
from phraseproj_cp.core.sentence import Sentence, with_context
from phraseproj_cp.corpus.files import Inputs, Pairing, open_corpus, reader_options
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl.lines import JsonLines
from phraseproj_cp.formats.jsonl.values import Json, is_strings
from phraseproj_cp.formats.spacy import docbin
from phraseproj_cp.formats.text import Translated
from phraseproj_cp.formats.tokenizers import unspaced_script
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.output.summary import summary_lines
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.projection.projection import Placed, Projection
from phraseproj_cp.pipeline.run import Job, run_job
from phraseproj_cp.settings import Settings

Stream = Callable[[Iterable[Sentence]], Iterator[Projection]]

_SPANS = "(start, end, label) or {'start': 0, 'end': 2, 'label': 'X'}"


class Tagged(NamedTuple):
    tokens: list[str]
    tags: list[Any]


def _require(holds: bool, name: str, expected: str, given: object) -> None:
    if not holds:
        raise InputError(f"{name} must be {expected}, not {type(given).__name__}: {given!r:.60}")


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, as Python's."""
    if not hasattr(value, "tolist"):
        raise InputError(f"{value!r:.60} is not plain data, such as a string or a number")
    return value.tolist()


def _projected(
    stream: Stream, settings: Settings, form: Format, record: Json, translation: Any
) -> Json:
    """Project one JSON record. Nothing is left out, as there is no report that could say so."""
    settings = replace(settings, parses=None, jamr_files=False)
    if isinstance(translation, str) and not settings.tokenize:
        settings = replace(settings, tokenize=unspaced_script(translation))
    pairing = Pairing(Inputs("-", "-"), settings, form, Translated(Options(tokens_only=True)))
    texts = (json.dumps(value, default=_plain) for value in (record, [translation]))
    try:
        row = [(0, text) for text in texts]
        item = pairing.with_tokenizer_for([row]).item(1, row)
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
        (text,) = Writing(["-"], settings, form, type(form).for_output(form)).texts(
            item, placed, None, Counter()
        )
    except InputError as error:
        raise InputError(error.message) from None
    if lost := [
        phrase.label for phrase, span in zip(item.record.phrases, placed.spans) if not span
    ]:
        log.warning(f"no span was found for: {', '.join(lost)}")
    for note in sorted(item.record.notes):
        log.info(note)
    return json.loads(text)


def text_spans(
    stream: Stream, settings: Settings, text: str, spans: Iterable[Any], translation: str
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
    if settings.verbatim:
        raise InputError("verbatim changes the translation, so use project_doc or project_tags")
    given = list(spans)
    for span in given:
        fits = isinstance(span, dict) or (isinstance(span, list | tuple) and len(span) == 3)
        _require(fits, "a span", _SPANS, span)
    form = JsonLines(reader_options(settings))
    projected = _projected(stream, settings, form, {"text": text, "spans": given}, translation)[
        "spans"
    ]
    as_tuples = any(isinstance(span, tuple) for span in given)
    return [tuple(span) if as_tuples and isinstance(span, list) else span for span in projected]


def tagged(
    stream: Stream, settings: Settings, tokens: Sequence[str], tags: Sequence[Any], translation: Any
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
    record = json.loads(json.dumps({"tokens": tokens, "ner_tags": tags}, default=_plain))
    form = JsonLines.for_records([record], reader_options(settings))
    projected = _projected(stream, settings, form, record, translation)
    return Tagged(projected["tokens"], projected["ner_tags"])


def document(stream: Stream, settings: Settings, doc: Any, translation: Any) -> Any:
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
    vocabulary, translated = doc.vocab, translation
    if is_doc(translation):
        words = [token.text for token in translation if not token.is_space]
        vocabulary, translated = translation.vocab, {"text": translation.text, "tokens": words}
    form = docbin.DocBin(reader_options(settings))
    return docbin.as_doc(
        _projected(stream, settings, form, docbin.as_json(doc), translated), vocabulary
    )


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
            pairing, chunks = open_corpus(Inputs(given), settings, stack)
            writing = Writing.of(pairing.annotated, made, None, settings)
            job = Job(pairing, writing, replace(model, settings=settings), False)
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
