"""Finding the sentence of each correction."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain

from phraseproj_cp.corrections.combining import combined, indexes
from phraseproj_cp.corrections.file import Given, read_corrections
from phraseproj_cp.corrections.letters import letters
from phraseproj_cp.data.chunks import Chunk, Waiting
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.formats.base import Options

Numbered = tuple[int, Sentence]


class Corrections:
    def __init__(self, paths: Sequence[str], options: Options) -> None:
        self._all = [given for path in paths for given in read_corrections(path, options)]
        self._by_text: dict[str, list[int]] = {}
        for k, given in enumerate(self._all):
            self._by_text.setdefault(given.text, []).append(k)
        self._numbers: dict[int, set[int]] = {}
        """For each correction that `find` has placed, the numbers of its sentences."""
        self._alone: set[int] = set()
        """Those whose translation no other sentence has."""

    def find(
        self,
        chunks: Iterator[Chunk],
        sentences: Callable[[Chunk], Iterable[Numbered]],
        stack: ExitStack,
        to_the_end: bool,
    ) -> tuple[list[Sentence], Iterator[Chunk]]:
        """The corrected sentences, and the chunks again."""
        read, unsure = Waiting(stack), set(range(len(self._all)))
        alike: dict[int, list[Numbered]] = {k: [] for k in unsure}
        ids, namesakes = {given.id for given in self._all}, set()
        for chunk in chunks if unsure else ():
            for number, sentence in sentences(chunk):
                if sentence.id is not None and str(sentence.id) in ids:
                    namesakes.add(str(sentence.id))
                for k in self._by_text.get(letters("".join(sentence.translation)), ()):
                    alike[k].append((number, sentence))
                    if _rank(self._all[k], number, sentence) == _CERTAIN:
                        unsure.discard(k)
            read.add(chunk)
            if not (unsure or to_the_end):
                break
        found: dict[int, Sentence] = {}
        for k, given in enumerate(self._all):
            own = _chosen(given, alike[k], given.id in namesakes)
            self._numbers[k] = set(own)
            found |= own
        self._alone = {k for k, own in alike.items() if len(own) == 1}
        return [self.applied(found[number], number) for number in sorted(found)], chain(
            read, chunks
        )

    def forget_numbers(self) -> None:
        """A fitted projector may meet its sentences in any order. Only twins still need theirs."""
        self._numbers = {k: own for k, own in self._numbers.items() if k not in self._alone}

    def applied(self, sentence: Sentence, number: int) -> Sentence:
        """With its correction, if it has one. A token is cut where a corrected span cuts it."""
        same = self._by_text.get(letters("".join(sentence.translation)), ())
        own = [self._all[k] for k in same if self._is_of(k, number, sentence)]
        return combined(own, sentence, _name(sentence, number)) if own else sentence

    def _is_of(self, k: int, number: int, sentence: Sentence) -> bool:
        given = self._all[k]
        if k in self._numbers and (given.id is not None or number in self._numbers[k]):
            return number in self._numbers[k]
        named = given.id in (None, _name(sentence, number)) or sentence.id is None
        return (named or k in self._alone) and _fits(given, sentence)


_CERTAIN = 4


def _name(sentence: Sentence, number: int) -> str:
    return str(number if sentence.id is None else sentence.id)


def _fits(given: Given, sentence: Sentence) -> bool:
    own = letters("".join(sentence.tokens))
    same = given.tokens is None or letters("".join(given.tokens)) == own
    return same and all(indexes(fix, given, sentence) for fix in given.fixes)


def _rank(given: Given, number: int, sentence: Sentence) -> int:
    """How surely it is of this sentence, which has its translation."""
    named = given.id == _name(sentence, number)
    if not _fits(given, sentence):
        return int(named)  # so that its fault is told
    return _CERTAIN if named and given.number in (None, number) else 2 + named


def _chosen(given: Given, alike: Sequence[Numbered], has_namesake: bool) -> dict[int, Sentence]:
    ranks = [_rank(given, *own) for own in alike]
    best = [own for own, rank in zip(alike, ranks) if rank == max(ranks) > 0]
    which = f"'{given.text[:40]}'" if given.id is None else given.id
    if not best:
        cause = "no sentence has its id or its translation"
        cause = "the sentence with its id has another translation" if has_namesake else cause
        cause = "the sentence with its translation has other annotation" if alike else cause
        advice = "Check that it was made on these files, and leave its words as they were"
        message = f"the correction of {which} matches nothing: {cause}. {advice}"
        raise InputError(message, given.path, given.line)
    if len(best) > 1:
        numbers = ", ".join(str(number) for number, _ in best[:10]) + " and more" * (len(best) > 10)
        if given.number is not None:
            raise InputError(
                f"the correction of {which} was made on sentence {given.number}, and now fits "
                f"sentences {numbers} alike. Give the files in the order that its report had",
                given.path,
                given.line,
            )
        log.warning(f"{given.place}: this correction reaches several sentences: {numbers}")
    return dict(best)
