"""Finding the sentence of each correction. Corrections go by their index in the files' order."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from phraseproj_cp.corrections.combining import combined, phrases_of_fix
from phraseproj_cp.corrections.file import Given, read_corrections
from phraseproj_cp.corrections.letters import letters
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.formats.base import Options

Numbered = tuple[int, Sentence]


class _Match(IntEnum):
    """How surely a correction is of a sentence that has its translation."""

    NONE = 0
    ID_ONLY = 1  # its phrases are others, which is then told as a fault
    ANNOTATION = 2
    ANNOTATION_AND_ID = 3
    CERTAIN = 4  # its number agrees too


class Corrections:
    """All that some files of corrections say."""

    def __init__(self, paths: Sequence[str], options: Options) -> None:
        self._all = [given for path in paths for given in read_corrections(path, options)]
        self._by_text: dict[str, list[int]] = {}
        for index, given in enumerate(self._all):
            self._by_text.setdefault(given.text, []).append(index)
        self._numbers: dict[int, set[int]] = {}
        """For each correction that `find` has placed, the numbers of its sentences."""
        self._alone: set[int] = set()
        """The corrections whose translation no other sentence has."""

    def find(self, chunks: Iterable[Iterable[Numbered]], to_the_end: bool) -> list[Sentence]:
        """The corrected sentences. Unless `to_the_end`, it stops reading once it is sure of all."""
        if not self._all:
            return []
        unsure = set(range(len(self._all)))
        same_text: dict[int, list[Numbered]] = {index: [] for index in unsure}
        wanted_ids, ids_met = {given.id for given in self._all}, set()
        for chunk in chunks:
            for number, sentence in chunk:
                if sentence.id is not None and str(sentence.id) in wanted_ids:
                    ids_met.add(str(sentence.id))
                for index in self._with_text_of(sentence):
                    same_text[index].append((number, sentence))
                    if _match(self._all[index], number, sentence) == _Match.CERTAIN:
                        unsure.discard(index)
            if not (unsure or to_the_end):
                break
        corrected: dict[int, Sentence] = {}
        for index, given in enumerate(self._all):
            sentences = _best_matches(given, same_text[index], given.id in ids_met)
            self._numbers[index] = set(sentences)
            corrected |= sentences
        self._alone = {index for index, sentences in same_text.items() if len(sentences) == 1}
        return [self.applied(corrected[number], number) for number in sorted(corrected)]

    def forget_numbers(self) -> None:
        """Let a fitted projector meet its sentences in any order. Only twins keep their numbers."""
        for index in self._alone:
            self._numbers.pop(index, None)

    def applied(self, sentence: Sentence, number: int) -> Sentence:
        """The sentence with its correction, if any. A token is cut where a corrected span ends."""
        indexes = [k for k in self._with_text_of(sentence) if self._is_of(k, number, sentence)]
        if not indexes:
            return sentence
        return combined([self._all[k] for k in indexes], sentence, _name(sentence, number))

    def _with_text_of(self, sentence: Sentence) -> Sequence[int]:
        return self._by_text.get(letters("".join(sentence.translation)), ())

    def _is_of(self, index: int, number: int, sentence: Sentence) -> bool:
        """Whether a correction that has this sentence's translation belongs to it."""
        given, numbers = self._all[index], self._numbers.get(index)
        if numbers is not None and (given.id is not None or number in numbers):
            return number in numbers
        id_agrees = given.id in (None, _name(sentence, number)) or sentence.id is None
        return (id_agrees or index in self._alone) and _fits(given, sentence)


def _name(sentence: Sentence, number: int) -> str:
    return str(number if sentence.id is None else sentence.id)


def _fits(given: Given, sentence: Sentence) -> bool:
    """Whether the sentence has the annotated text and the phrases that the correction names."""
    if given.tokens is not None and letters("".join(given.tokens)) != letters(
        "".join(sentence.tokens)
    ):
        return False
    return all(phrases_of_fix(fix, given, sentence) for fix in given.fixes)


def _match(given: Given, number: int, sentence: Sentence) -> _Match:
    has_id = given.id == _name(sentence, number)
    if not _fits(given, sentence):
        return _Match.ID_ONLY if has_id else _Match.NONE
    if not has_id:
        return _Match.ANNOTATION
    return _Match.CERTAIN if given.number in (None, number) else _Match.ANNOTATION_AND_ID


def _best_matches(
    given: Given, same_text: Sequence[Numbered], id_is_met: bool
) -> dict[int, Sentence]:
    """A correction's sentences, by number, among those that have its translation."""
    matches = [_match(given, number, sentence) for number, sentence in same_text]
    best_match = max(matches, default=_Match.NONE)
    name = f"'{given.text[:40]}'" if given.id is None else given.id
    if best_match == _Match.NONE:
        if same_text:
            cause = "the sentence with its translation has other annotation"
        elif id_is_met:
            cause = "the sentence with its id has another translation"
        else:
            cause = "no sentence has its id or its translation"
        advice = "Check that it was made on these files, and leave its words as they were"
        message = f"the correction of {name} matches nothing: {cause}. {advice}"
        raise InputError(message, given.path, given.line)
    best = dict(pair for pair, match in zip(same_text, matches) if match == best_match)
    if len(best) > 1:
        numbers = ", ".join(map(str, list(best)[:10])) + (" and more" if len(best) > 10 else "")
        if given.number is not None:
            raise InputError(
                f"the correction of {name} was made on sentence {given.number}, and now fits "
                f"sentences {numbers} alike. Give the files in the order that its report had",
                given.path,
                given.line,
            )
        log.warning(f"{given.place}: this correction reaches several sentences: {numbers}")
    return best
