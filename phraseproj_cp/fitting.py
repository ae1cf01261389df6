"""Getting the span model for a job: loaded, or learned from the first sentences of the corpus."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from phraseproj_cp.errors import InputError, log
from phraseproj_cp.formats.source import Source
from phraseproj_cp.model import DEFAULT_ENCODER, storage
from phraseproj_cp.model.encoder import encoder
from phraseproj_cp.model.evidence import Cosines
from phraseproj_cp.model.learning import Sample, learn
from phraseproj_cp.model.span_model import EncoderName, SpanModel
from phraseproj_cp.model.word_table import read_table
from phraseproj_cp.model.words import word
from phraseproj_cp.reading.layout import Inputs, open_corpus
from phraseproj_cp.sentence import Sentence
from phraseproj_cp.settings import Settings

_MAX_SENTENCES = 50_000  # that wait, repeats included, while the model is learned
_ENOUGH_SENTENCES = 200
_POOR_AGREEMENT = 0.3


def fit(
    batches: Iterator[Sequence[Sentence]], settings: Settings, threads: int
) -> tuple[SpanModel, list[Cosines]]:
    """Takes only as many batches as it learns from, and gives their cosines, if it has any."""
    with ExitStack() as stack:
        paths = [path for path in (settings.lexicon, settings.dictionary) if path]
        tables = [stack.enter_context(Source(path)) for path in paths]
        if settings.lexicon and storage.is_saved_lexicon(tables[0]):
            if settings.dictionary or settings.parallel_text:
                log.warning("a saved lexicon is used as it is: no other table or text is read")
            try:
                return suited(storage.load(tables[0])[0], settings), []
            except InputError as error:
                raise error.at(settings.lexicon, 1) from None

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

    name = _encoder_name(settings)
    known = _encode(taken, settings, name, threads)
    by_sentence = {id(s): own for batch, row in zip(taken, known) for s, own in zip(batch, row)}
    seen = [by_sentence.get(id(sentence)) for sentence in sample.sentences]
    model = learn(sample.sentences, seen, entries, bool(name))._replace(encoder=name)
    _warn(model, sample.sentences, bool(entries))
    return model, known


def suited(model: SpanModel, settings: Settings) -> SpanModel:
    """A saved model, if the settings ask for the encoder that it was learned with."""
    name, neural = model.encoder, settings.aligner == "neural"
    if name and neural and name.layer is None:
        whole = encoder(name.model, None, settings.device)
        name = name._replace(
            layer=whole.layer if name.model == DEFAULT_ENCODER else whole.two_thirds
        )
    asked = name and EncoderName(settings.model, settings.layer or name.layer)
    if bool(name) != neural or name != asked:
        raise InputError(
            f"this lexicon was learned with {name.model if name else 'no neural model'}. "
            "Use the same --aligner, --model and --layer, or learn a new one"
        )
    return model._replace(encoder=name)


def cosines(sentences: Sequence[Sentence], name: EncoderName | None, device: str) -> Cosines:
    return encoder(*name, device).similarities(sentences) if name else [None] * len(sentences)


def _encoder_name(settings: Settings) -> EncoderName | None:
    if settings.aligner != "neural":
        return None
    return EncoderName(
        settings.model, encoder(settings.model, settings.layer, settings.device).layer
    )


def _parallel_text(settings: Settings, stack: ExitStack) -> Iterable[list[Sentence]]:
    if not settings.parallel_text:
        return ()
    plain = Settings(tokenize=settings.tokenize, skip_invalid=settings.skip_invalid)
    layout, chunks = open_corpus(Inputs(*settings.parallel_text), plain, stack, may_be_text=True)
    return map(layout.sentences, chunks)


def _encode(
    batches: list[Sequence[Sentence]], settings: Settings, name: EncoderName | None, threads: int
) -> list[Cosines]:
    if not name:
        return []
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(partial(cosines, name=name, device=settings.device), batches))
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
