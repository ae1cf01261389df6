"""The sentences that are learned from together."""

from collections.abc import Iterable

from phraseproj_cp.align.cutting import LONG
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.kernels.arrays import Matrix

MAX_CELLS = 6_000_000  # token pairs in a block; this is what bounds the memory of learning

Pair = tuple[tuple[str, ...], tuple[str, ...]]
Seen = dict[Pair, Matrix | None]  # the encoder's cosines


def pair_of(sentence: Sentence) -> Pair:
    return tuple(sentence.tokens), tuple(sentence.translation)


def cells(sentence: Sentence) -> int:
    """About as many as it has, once a long one is cut into pieces."""
    size = len(sentence.tokens)
    return len(sentence.translation) * (size if sentence._context.added else min(size, LONG))


class Block:
    """Distinct sentence pairs, in the order offered, until `MAX_CELLS` is reached."""

    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.asides: list[Sentence] = []
        """More text to learn from, which is not to be projected."""
        self.sure: list[Sentence] = []
        """Pairs from corrections, which are not doubted."""
        self._cells = 0
        self._seen: set[Pair] = set()

    @property
    def all(self) -> list[Sentence]:
        return [*self.sentences, *self.asides, *self.sure]

    @property
    def full(self) -> bool:
        return self._cells >= MAX_CELLS

    def offer(self, sentences: Iterable[Sentence], aside: bool = False) -> None:
        """It takes no more from `sentences` than it has room for."""
        for sentence in () if self.full else sentences:
            if self._is_new(sentence):
                (self.asides if aside else self.sentences).append(sentence)
                self._cells += cells(sentence)
                if sentence._context.asides:
                    self.offer(sentence._context.asides, True)
                if self._cells >= MAX_CELLS:
                    return

    def insist(self, sentences: Iterable[Sentence]) -> None:
        self.sure += filter(self._is_new, sentences)

    def _is_new(self, sentence: Sentence) -> bool:
        before, pair = len(self._seen), pair_of(sentence)
        self._seen.add(pair)
        return len(self._seen) > before and all(pair)
