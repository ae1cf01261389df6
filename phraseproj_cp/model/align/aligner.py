"""Aligning a batch: the lexicon, with all the other evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.batch import Batch
from phraseproj_cp.core.concepts import lemmas
from phraseproj_cp.core.kernels.arrays import Flags, Floats
from phraseproj_cp.core.segments import Segments
from phraseproj_cp.model.align import cutting, evidence, trust
from phraseproj_cp.model.align.evidence import Cosines
from phraseproj_cp.model.align.lexicon import HashedLexicon, Lexicon
from phraseproj_cp.model.align.spelling import spelling_likeness
from phraseproj_cp.model.align.words import Sides, Tokens, stem_key, tokens_of


class Alignment(NamedTuple):
    """All that is known of a batch's token pairs. Each array of floats is over the cells."""

    segments: Segments
    annotated: Tokens
    translation: Tokens
    forward: Floats
    """The probability that the translation token comes from the annotated one."""
    backward: Floats
    """The probability that the annotated token comes from the translation's."""
    held_out: Floats
    """The positive part of the log lift, by what other sentences show of the two words."""
    spelling: Floats
    """`Evidence` defines this and the next four."""
    votes: Floats
    cosine: Floats
    similar: Floats
    encoded: Flags
    static: bool
    """Whether the cosines are of word vectors."""


def sides_of(batch: Batch) -> Sides:
    """The rows of a batch's tokens. A token that has an AMR node takes the stem of its concept."""
    annotated = tokens_of([sentence.tokens for sentence in batch.sentences])
    concept_stems = {
        first_token + token: stem_key(word)
        for first_token, sentence in zip(batch.annotated.tolist(), batch.sentences)
        if sentence.context.graph
        for token, word in lemmas(sentence)
    }
    annotated["stem"][list(concept_stems)] = list(concept_stems.values())
    return Sides(annotated, tokens_of([sentence.translation for sentence in batch.sentences]))


class Aligner:
    """`agreement` is that of each set of given links, and `scale` that of the encoder's cosines."""

    def __init__(
        self, lexicon: Lexicon, agreement: Sequence[float], scale: evidence.Scale | None
    ) -> None:
        self._lexicon = HashedLexicon(lexicon)
        self._agreement = agreement
        self._scale = scale

    def align(
        self, batch: Batch, wanted: Flags, cosines: Cosines, may_cut: Flags | bool = True
    ) -> Alignment:
        """Align the wanted sentences. A long one is cut into segments where `may_cut` allows."""
        sides = sides_of(batch)
        segments = self.segments(batch, wanted, sides, cosines, may_cut)
        outside = self._evidence(batch, segments, sides, cosines)
        scores = self._lexicon.align(segments, sides, outside.log_odds, in_order=True)
        return Alignment(
            segments=segments,
            annotated=sides.annotated,
            translation=sides.translation,
            forward=scores.forward,
            backward=scores.backward,
            held_out=scores.held_out,
            spelling=outside.spelling,
            votes=outside.votes,
            cosine=outside.cosine,
            similar=outside.similar,
            encoded=outside.encoded,
            static=bool(self._scale and self._scale.static),
        )

    def segments(
        self,
        batch: Batch,
        wanted: Flags,
        sides: Sides,
        cosines: Cosines,
        may_cut: Flags | bool = True,
    ) -> Segments:
        """The wanted sentences' segments. What the lexicon knows is first filled into `sides`."""

        def link_odds(bands: Segments) -> Floats:
            log_odds = self._evidence(batch, bands, sides, cosines).log_odds
            held_out = self._lexicon.align(bands, sides, log_odds, in_order=False).held_out
            return np.expm1(held_out) + np.exp(log_odds)

        self._lexicon.describe(batch, sides)
        return cutting.cut(batch, wanted, cutting.is_long(batch) & may_cut, sides, link_odds)

    def held_out_and_spelling(self, segments: Segments, sides: Sides) -> tuple[Floats, Floats]:
        """Only these two of an `Alignment`, which is faster."""
        spelling = spelling_likeness(segments, sides.annotated, sides.translation)
        scores = self._lexicon.align(segments, sides, np.zeros_like(spelling), in_order=False)
        return scores.held_out, spelling

    def _evidence(
        self, batch: Batch, segments: Segments, sides: Sides, cosines: Cosines
    ) -> evidence.Evidence:
        weights = trust.weights(self._agreement, len(batch.link_sets))
        return evidence.gather(batch, segments, sides, cosines, self._scale, weights)
