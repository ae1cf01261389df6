"""Which encoder a run uses, and running it as far as the clock allows."""

from collections.abc import Sequence
from time import time
from typing import NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.encoders.network import encoder
from phraseproj_cp.encoders.vectors import Centres, word_vectors
from phraseproj_cp.kernels.arrays import Matrix, runs
from phraseproj_cp.kernels.threads import mapped
from phraseproj_cp.settings import DEFAULT_ENCODER, Settings

# Between two looks at the clock. Word vectors look up each distinct word once in that many.
_TOKENS_AT_ONCE, _VECTORS_AT_ONCE = 3_000, 100_000
_LABSE_LAYER_OF_FORMAT_1 = 4


class EncoderName(NamedTuple):
    model: str
    layer: int | None
    """None for the default of lexicon format 1: 4 of LaBSE, and two thirds of other models."""
    centres: Centres = ()
    """For layer 0."""


def chosen(settings: Settings, sentences: Sequence[Sentence]) -> EncoderName | None:
    if settings.aligner != "neural":
        return None
    if settings.layer == 0:
        return EncoderName(settings.model, 0, word_vectors(settings.model).centres(sentences))
    layer = encoder(settings.model, settings.layer, settings.device).layer
    return EncoderName(settings.model, layer)


def suited(name: EncoderName | None, settings: Settings) -> EncoderName | None:
    """A saved lexicon's encoder, if the settings ask for it."""
    neural = settings.aligner == "neural"
    if name and neural and name.layer is None:
        layer = _LABSE_LAYER_OF_FORMAT_1
        if name.model != DEFAULT_ENCODER:
            layer = encoder(name.model, None, settings.device).two_thirds
        name = name._replace(layer=layer)
    same = not name or (name.model == settings.model and settings.layer in (None, name.layer))
    if bool(name) != neural or not same:
        raise InputError(
            f"this lexicon was learned with {name.model if name else 'no neural model'}. "
            "Use the same --aligner, --model and --layer, or learn a new one"
        )
    return name


def cosines(
    sentences: Sequence[Sentence],
    name: EncoderName | None,
    device: str,
    threads: int,
    deadline: float,
) -> list[Matrix | None]:
    """None for each sentence that comes after the `deadline`, which is by `time.time`."""
    if name is None:
        return [None] * len(sentences)

    def encoded(some: slice) -> Sequence[Matrix | None]:
        if time() > deadline:
            return [None] * len(sentences[some])
        if name.layer == 0:
            return word_vectors(name.model).similarities(sentences[some], name.centres)
        return encoder(name.model, name.layer, device).similarities(sentences[some])

    sizes = [len(s.tokens) + len(s.translation) for s in sentences]
    groups = runs(sizes, _VECTORS_AT_ONCE if name.layer == 0 else _TOKENS_AT_ONCE)
    return [own for group in mapped(encoded, groups, threads) for own in group]
