"""Everything that is learned from a corpus."""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.core.kernels.arrays import Table
from phraseproj_cp.core.kernels.hashing import hashed
from phraseproj_cp.formats.tokenizers import ALL_CUTS, Tokenizing
from phraseproj_cp.model.align.aligner import Aligner
from phraseproj_cp.model.align.counts import BOUNDARY_COUNT
from phraseproj_cp.model.align.evidence import Scale
from phraseproj_cp.model.align.lexicon import Lexicon
from phraseproj_cp.model.encoders.running import EncoderName
from phraseproj_cp.model.parallel import Calibration
from phraseproj_cp.model.spans.correction_weights import CUE, CorrectionWeights


class Model(NamedTuple):
    """Only `correction_weights` rest on labels of the translation, which are the user's."""

    lexicon: Lexicon
    agreement: tuple[float, ...] = ()
    """For each set of given links, how far it agrees with what the lexicon alone is sure of."""
    boundaries: Table = np.zeros(0, BOUNDARY_COUNT)
    scale: Scale | None = None
    encoder: EncoderName | None = None
    calibration: Calibration | None = None
    """Of the test for pairs that are not translations."""
    correction_weights: CorrectionWeights | None = None
    tokenizing: Tokenizing = ALL_CUTS


class SpanModel(Aligner):
    """A model in hash tables, ready to align and to score."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.lexicon, model.agreement, model.scale)
        weights = self.correction_weights = model.correction_weights
        self.boundaries = hashed(model.boundaries)
        self.cues = hashed(weights.cues if weights else np.zeros(0, CUE))
