"""Running the encoder on a block, as far as the settings and the clock allow."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from time import time
from typing import NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.encoders.network import encoder
from phraseproj_cp.kernels.arrays import Matrix, runs
from phraseproj_cp.settings import DEFAULT_ENCODER, Settings

_TOKENS_AT_ONCE = 3_000  # between two looks at the clock
_LABSE_LAYER_OF_FORMAT_1 = 4


class EncoderName(NamedTuple):
    model: str
    layer: int | None
    """None for the default of lexicon format 1: 4 of LaBSE, and two thirds of other models."""


def name_for(settings: Settings) -> EncoderName | None:
    if settings.aligner != "neural":
        return None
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
    asked = name and EncoderName(settings.model, settings.layer or name.layer)
    if bool(name) != neural or name != asked:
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
        return encoder(*name, device).similarities(sentences[some])

    groups = runs([len(s.tokens) + len(s.translation) for s in sentences], _TOKENS_AT_ONCE)
    pool = ThreadPoolExecutor(threads)
    try:
        return [own for group in pool.map(encoded, groups) for own in group]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
