"""Everything that is learned from a corpus."""

from typing import NamedTuple

import numpy as np

from phraseproj_cp.align.aligner import Aligner
from phraseproj_cp.align.counts import HABIT
from phraseproj_cp.align.evidence import Scale
from phraseproj_cp.align.lexicon import Lexicon
from phraseproj_cp.doubts.judging import Gauge
from phraseproj_cp.encoders.running import EncoderName
from phraseproj_cp.kernels.arrays import Table
from phraseproj_cp.kernels.hashing import hashed
from phraseproj_cp.spans.lessons import CUE, Lessons


class Model(NamedTuple):
    """Only `lessons` rest on labels of the translation, which are the user's corrections."""

    lexicon: Lexicon
    agreement: tuple[float, ...] = ()
    """For each set of given links, how far it agrees with what the lexicon alone is sure of."""
    habits: Table = np.zeros(0, HABIT)
    scale: Scale | None = None
    encoder: EncoderName | None = None
    gauge: Gauge | None = None
    lessons: Lessons | None = None


class SpanModel(Aligner):
    """A model in hash tables, ready to align and to score."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.lexicon, model.agreement, model.scale)
        self.lessons, self.habits = model.lessons, hashed(model.habits)
        self.cues = hashed(model.lessons.cues if model.lessons else np.zeros(0, CUE))
