"""Getting the span model for a job: loaded, or learned from the first sentences of the corpus."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from phraseproj_cp.aligners.hmm import Matrix
from phraseproj_cp.aligners.words import word
from phraseproj_cp.corpus.reading import Inputs, open_corpus
from phraseproj_cp.formats import lexicon_file
from phraseproj_cp.formats.source import Source
from phraseproj_cp.formats.word_table import read_table
from phraseproj_cp.scoring.learning import Example, Sample, learn
from phraseproj_cp.scoring.model import SpanModel
from phraseproj_cp.sentence import Sentence
from phraseproj_cp.settings import Settings

_MAX_SENTENCES = 50_000  # that wait, repeats included, while the model is learned
_ENOUGH_SENTENCES = 200
_POOR_AGREEMENT = 0.3

log = logging.getLogger("phraseproj_cp")


class Prepared(NamedTuple):
    model: SpanModel
    similarities: list[list[Matrix]]
    """Of the batches that the encoder has seen, so that it need not see them again."""


def prepare(batches: Iterator[Sequence[Sentence]], settings: Settings, threads: int) -> Prepared:
    """Takes only as many batches as it learns from."""
    with ExitStack() as stack:
        paths = [path for path in (settings.lexicon, settings.dictionary) if path]
        tables = [stack.enter_context(Source(path)) for path in paths]
        if settings.lexicon and lexicon_file.is_saved_lexicon(tables[0]):
            if settings.dictionary or settings.parallel_text:
                log.warning("a saved lexicon is used as it is: no other table or text is read")
            return Prepared(lexicon_file.load(tables[0], _encoder_name(settings)), [])

        sample = Sample()
        taken: list[Sequence[Sentence]] = []
        for batch in batches:
            taken.append(batch)
            sample.offer(batch)
            if sample.full or sum(map(len, taken)) >= _MAX_SENTENCES:
                break
        for batch in _parallel_text(settings, stack):
            if sample.full:
                break
            sample.offer(batch)
        if sample.full or sum(map(len, taken)) >= _MAX_SENTENCES:
            log.info(
                f"learning is bounded: it uses the first {len(sample.sentences):,} distinct pairs"
            )
        annotated = {word(token).form for s in sample.sentences for token in s.tokens}
        translation = {word(token).form for s in sample.sentences for token in s.translation}
        entries = [entry for table in tables for entry in read_table(table, annotated, translation)]

    similarities = _encode(taken, settings, threads)
    cosines = {id(s): cos for batch, row in zip(taken, similarities) for s, cos in zip(batch, row)}
    examples = [Example(s, cosines.get(id(s))) for s in sample.sentences]
    model = learn(examples, entries, settings.aligner == "neural")
    _warn(model, sample.sentences, bool(entries))
    return Prepared(model, similarities)


def save_model(model: SpanModel, settings: Settings) -> None:
    if settings.save_lexicon:
        lexicon_file.save(model, _encoder_name(settings), settings.save_lexicon)


def _encoder_name(settings: Settings) -> str | None:
    layer = f", layer {settings.layer}" if settings.layer else ""
    return settings.model + layer if settings.aligner == "neural" else None


def _parallel_text(settings: Settings, stack: ExitStack) -> Iterable[list[Sentence]]:
    if not settings.parallel_text:
        return ()
    plain = Settings(tokenize=settings.tokenize, skip_invalid=settings.skip_invalid)
    layout, chunks = open_corpus(Inputs(*settings.parallel_text), plain, stack, for_links=True)
    return map(layout.sentences, chunks)


def _encode(
    batches: list[Sequence[Sentence]], settings: Settings, threads: int
) -> list[list[Matrix]]:
    if settings.aligner != "neural":
        return []
    from phraseproj_cp.aligners.neural import encoder

    encode = encoder(settings).similarities
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(encode, batches))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _warn(model: SpanModel, sentences: Sequence[Sentence], has_dictionary: bool) -> None:
    if len(sentences) < _ENOUGH_SENTENCES and not (
        model.agreement or model.scale or has_dictionary
    ):
        log.warning(
            f"{len(sentences)} sentences are too few to learn word translations from, so spans "
            "rest on spelling and word order. Add --aligner neural, --parallel-text, "
            "--dictionary or --links"
        )
    if model.agreement and min(model.agreement) < _POOR_AGREEMENT:
        log.warning(
            f"only {min(model.agreement):.0%} of the links agree with the corpus where it is "
            "clear. Check that they are not shifted by a line, swapped, or made on other tokens"
        )
    elif 0 in model.trust(len(model.agreement)):
        log.info(
            f"links that agree only {min(model.agreement):.0%} with the corpus add nothing to its "
            "lexicon, and get no weight. --no-recover keeps the spans on them regardless"
        )
