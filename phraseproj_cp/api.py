"""Projecting sentences that are held in memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from phraseproj_cp.corpus.chunks import CHUNK_SENTENCES
from phraseproj_cp.errors import InputError
from phraseproj_cp.explanation import explain
from phraseproj_cp.projection import Projection
from phraseproj_cp.projector import Projector, needs_model, similarities
from phraseproj_cp.sentence import Phrase, Sentence, validate
from phraseproj_cp.settings import Settings


def project(sentence: Sentence, settings: Settings | None = None) -> Projection:
    """Project one sentence. One sentence teaches little, so give it links or a saved lexicon."""
    return next(project_stream([sentence], settings))


def project_stream(
    sentences: Iterable[Sentence], settings: Settings | None = None
) -> Iterator[Projection]:
    """Project sentences lazily and in order, after learning from the first of them if need be."""
    settings = settings or Settings()
    checked = (_checked(sentence, number, settings) for number, sentence in enumerate(sentences, 1))
    batches = iter(lambda: list(islice(checked, CHUNK_SENTENCES)), [])
    held = deque(islice(batches, 1))
    model = None
    known: list[list[Any]] = []  # the similarities that learning has already computed
    if held and needs_model(settings, all(sentence.link_sets for sentence in held[0])):
        from phraseproj_cp.preparation import prepare, save_model

        def remembered() -> Iterator[list[Sentence]]:
            yield held[0]
            for batch in batches:
                held.append(batch)
                yield batch

        model, known = prepare(remembered(), settings, settings.workers or 1)
        save_model(model, settings)
    projector = Projector(settings, model)
    for batch in chain(held, batches):
        cosines = known.pop(0) if known else similarities(batch, settings, model)
        for sentence, similarity in zip(batch, cosines):
            yield explain(projector.project(sentence, projector.look(sentence, similarity)))


def _checked(sentence: Sentence, number: int, settings: Settings) -> Sentence:
    try:
        if isinstance(sentence.tokens, str) or isinstance(sentence.translation, str):
            raise InputError("tokens and translation must be lists of tokens, not strings")
        link_sets = [[(int(i), int(j)) for i, j in links] for links in sentence.link_sets]
        sentence = sentence._replace(
            phrases=[Phrase(*phrase) for phrase in sentence.phrases],
            links=link_sets[0] if link_sets else None,
            more_links=link_sets[1:],
        )
        validate(sentence, needs_model(settings, bool(link_sets)))
    except InputError as error:
        raise InputError(f"sentence {number}: {error}") from None
    return sentence
