"""Which encoder a run uses, and running it as far as the clock allows."""

from collections.abc import Sequence
from time import time
from typing import NamedTuple

from phraseproj_cp.core.kernels.arrays import Matrix, slices_within
from phraseproj_cp.core.kernels.threads import map_in_threads
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.model.encoders.network import encoder
from phraseproj_cp.model.encoders.vectors import Centres, word_vectors
from phraseproj_cp.settings.groups import EncoderSettings

_TOKENS_AT_ONCE = 3_000  # between two looks at the clock
_VECTORS_AT_ONCE = 100_000  # the same for word vectors, which look up each distinct word once


class EncoderName(NamedTuple):
    model: str
    layer: int | None
    """None only in a lexicon of format 1, until `storage.for_settings` fills it in."""
    centres: Centres = ()
    """For layer 0."""


def chosen(settings: EncoderSettings, sentences: Sequence[Sentence]) -> EncoderName | None:
    """The encoder that the settings ask for. Word vectors are centred on these sentences."""
    if settings.aligner != "neural":
        return None
    if settings.layer == 0:
        return EncoderName(settings.model, 0, word_vectors(settings.model).centres(sentences))
    layer = encoder(settings.model, settings.layer, settings.device).layer
    return EncoderName(settings.model, layer)


def cosines(
    sentences: Sequence[Sentence],
    name: EncoderName | None,
    device: str,
    threads: int,
    deadline: float,
) -> list[Matrix | None]:
    """Each sentence's cosines, or None if it comes after the `deadline`, by `time.time`."""
    if name is None:
        return [None] * len(sentences)

    def encoded(part: slice) -> Sequence[Matrix | None]:
        if time() > deadline:
            return [None] * len(sentences[part])
        if name.layer == 0:
            return word_vectors(name.model).similarities(sentences[part], name.centres)
        return encoder(name.model, name.layer, device).similarities(sentences[part])

    sizes = [len(s.tokens) + len(s.translation) for s in sentences]
    groups = slices_within(sizes, _VECTORS_AT_ONCE if name.layer == 0 else _TOKENS_AT_ONCE)
    return [matrix for group in map_in_threads(encoded, groups, threads) for matrix in group]
