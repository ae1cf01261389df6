"""A block: the sentences that are learned from together."""

from collections.abc import Iterable

from phraseproj_cp.core.kernels.arrays import Matrix
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.model.align.cutting import LONG

MAX_CELLS = 6_000_000  # token pairs in a block; this is what bounds the memory of learning

TokenPair = tuple[
    tuple[str, ...], tuple[str, ...]
]  # the tokens of a sentence and of its translation
CosinesByPair = dict[TokenPair, Matrix | None]  # None for a pair that the encoder is not to see


def pair_of(sentence: Sentence) -> TokenPair:
    return tuple(sentence.tokens), tuple(sentence.translation)


def estimated_cells(sentence: Sentence) -> int:
    """About as many token pairs as a sentence has, once a long one is cut into segments."""
    rows = len(sentence.tokens)
    if not sentence.context.added:
        rows = min(rows, LONG)
    return rows * len(sentence.translation)


class Block:
    """Distinct sentence pairs, in the order offered, until `MAX_CELLS` is reached."""

    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.extra_text: list[Sentence] = []
        """More pairs to learn from, such as questions, which are not to be projected."""
        self.corrected: list[Sentence] = []
        """Pairs from corrections, which are not doubted."""
        self._cells = 0
        self._pairs: set[TokenPair] = set()

    @property
    def all(self) -> list[Sentence]:
        return [*self.sentences, *self.extra_text, *self.corrected]

    @property
    def is_full(self) -> bool:
        return self._cells >= MAX_CELLS

    def offer(self, sentences: Iterable[Sentence], as_extra_text: bool = False) -> None:
        """Take sentences while there is room. The rest of an iterator is left unread."""
        if self.is_full:
            return
        taken = self.extra_text if as_extra_text else self.sentences
        for sentence in sentences:
            if self._admit(sentence):
                taken.append(sentence)
                self._cells += estimated_cells(sentence)
                if sentence.context.questions:
                    self.offer(sentence.context.questions, as_extra_text=True)
                if self._cells >= MAX_CELLS:
                    return

    def add_corrected(self, sentences: Iterable[Sentence]) -> None:
        """Take these even if the block is full."""
        self.corrected += filter(self._admit, sentences)

    def _admit(self, sentence: Sentence) -> bool:
        """Remember the pair, and tell whether it is new and has tokens on both sides."""
        count_before = len(self._pairs)
        self._pairs.add(pair_of(sentence))
        return len(self._pairs) > count_before and bool(sentence.tokens and sentence.translation)
