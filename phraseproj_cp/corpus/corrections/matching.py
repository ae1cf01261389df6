"""Finding the sentence of each correction. Corrections go by their index in the files' order."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from enum import IntEnum

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.letters import letters
from phraseproj_cp.core.sentence import DISPUTED, Sentence
from phraseproj_cp.corpus.corrections.applying import Applied, applied
from phraseproj_cp.corpus.corrections.earlier.migration import decisions_of
from phraseproj_cp.corpus.corrections.given import Given
from phraseproj_cp.settings.groups import ReadingSettings

Numbered = tuple[int, Sentence]

_MOST_WARNINGS = 20  # that name a correction
_FEWEST_TO_JUDGE = 5  # changed translations, all unlike, that show a file to be of another language


class _Match(IntEnum):
    """How surely a correction is of a sentence."""

    NONE = 0
    TRANSLATION = 1  # alone, which is enough for the user's own text
    TRANSLATION_AND_ID = 2
    BOTH_TEXTS = 3  # under another id
    CHANGED = 4  # its id and its annotated text, with another translation
    CHANGED_IN_PLACE = 5  # its number agrees too
    BOTH_TEXTS_AND_ID = 6
    CERTAIN = 7  # its number agrees too


class Corrections:
    """All that some files of corrections say."""

    def __init__(
        self, all_given: Sequence[Given], settings: ReadingSettings, is_own_text: bool = False
    ) -> None:
        self._all = all_given
        self.are_matched = False
        """Whether `find` has run, or is not to."""
        self._tokenizer, self._is_own_text = settings.tokenize, is_own_text
        self._renaming = settings.renaming.of_old_names()
        self._by_text: dict[str, list[int]] = {}
        self._by_id: dict[str | None, list[int]] = {}
        for index, given in enumerate(self._all):
            for text in {given.text, given.text_in_files}:
                self._by_text.setdefault(text, []).append(index)
            self._by_id.setdefault(given.id, []).append(index)
        self._numbers: dict[int, set[int]] = {}
        """For each correction that `find` has dealt with, the numbers of its sentences."""
        self._alone: set[int] = set()
        """The corrections whose translation no other sentence has."""

    def find(self, chunks: Iterable[Iterable[Numbered]], to_the_end: bool) -> list[Sentence]:
        """The corrected sentences. Unless `to_the_end`, it stops reading once it is sure of all."""
        self.are_matched = True
        if not self._all:
            return []
        unsure = set(range(len(self._all)))
        candidates: list[list[Numbered]] = [[] for _ in self._all]
        for chunk in chunks:
            for number, sentence in chunk:
                for index in self._candidates_for(sentence, number):
                    candidates[index].append((number, sentence))
                    if self._match(self._all[index], number, sentence) == _Match.CERTAIN:
                        unsure.discard(index)
            if not (unsure or to_the_end):
                break
        found = [self._best_matches(given, near) for given, near in zip(self._all, candidates)]
        for index, (given, sentences) in enumerate(zip(self._all, found)):
            self._numbers[index] = set(sentences)
            if (
                sentences
                and sum(_has_text(given, sentence) for _, sentence in candidates[index]) == 1
            ):
                self._alone.add(index)
        self._require_a_match_in_each_file(found, candidates)
        by_number = {
            number: sentence for sentences in found for number, sentence in sentences.items()
        }
        results = {number: self._applied(by_number[number], number) for number in sorted(by_number)}
        self._warn(found, candidates, results)
        taught = (result.teaching for result in results.values() if result)
        return [sentence for sentence in taught if not sentence.context.left_out]

    def _require_a_match_in_each_file(
        self, found: Sequence[dict[int, Sentence]], candidates: Sequence[Sequence[Numbered]]
    ) -> None:
        for path in dict.fromkeys(given.path for given in self._all):
            indexes = [index for index, given in enumerate(self._all) if given.path == path]
            pairs = [
                (self._all[index], sentence)
                for index in indexes
                for sentence in found[index].values()
            ]
            if 0 < len(pairs) < _FEWEST_TO_JUDGE or any(_is_alike(*pair) for pair in pairs):
                continue
            first = self._all[indexes[0]]
            others = ", nor does any other of its file" if len(indexes) > 1 else ""
            raise InputError(
                f"the correction of {_title(first)} matches nothing{others}: "
                f"{_cause(first, candidates[indexes[0]])}. Check that it was made on these files, "
                "and leave its words as they were. A folder drops those that it has kept with "
                "--no-corrections",
                first.path,
                first.line,
            )

    def _warn(
        self,
        found: Sequence[dict[int, Sentence]],
        candidates: Sequence[Sequence[Numbered]],
        results: dict[int, Applied | None],
    ) -> None:
        """Name each dispute, and each correction that has gone stale."""
        disputes, stale = [], []
        for number, result in results.items():
            stale += result.stale if result else []
            if result and result.sentence.context.left_out == DISPUTED:
                disputes.append(
                    f"sentence {_name(result.sentence, number)} is disputed, and is left out: "
                    f"{'; '.join(result.disputes)}. Settle it on a page of this run's report"
                )
        replaced = {name for given in self._all if given.old for name in given.old.supersedes}
        for given, sentences, near in zip(self._all, found, candidates):
            if not sentences and not (given.old and given.old.fingerprint in replaced):
                stale.append(
                    f"{given.place}: the correction of {_title(given)} is stale, and is set aside: "
                    f"{_cause(given, near)}"
                )
        for warnings, what in (
            (disputes, "sentences are disputed"),
            (stale, "corrections are stale"),
        ):
            for warning in warnings[:_MOST_WARNINGS]:
                log.warning(warning)
            if len(warnings) > _MOST_WARNINGS:
                log.warning(f"{len(warnings) - _MOST_WARNINGS:,} more {what}")

    def forget_numbers(self) -> None:
        """Let a fitted projector meet its sentences in any order. Only twins keep their numbers."""
        for index in self._alone:
            self._numbers.pop(index, None)

    def applied(self, sentence: Sentence, number: int) -> Sentence:
        """The sentence with its correction, if any. A token is cut where a corrected span ends."""
        result = self._applied(sentence, number)
        return result.sentence if result else sentence

    def _applied(self, sentence: Sentence, number: int) -> Applied | None:
        candidates = self._candidates_for(sentence, number)
        all_given = [self._all[k] for k in candidates if self._is_of(k, number, sentence)]
        if not all_given:
            return None
        decisions = {decision.id: decision for given in all_given for decision in given.decisions}
        seen = {name for decision in decisions.values() for name in decision.seen}
        old = [
            (given.old, given.place)
            for given in all_given
            if given.old and given.old.fingerprint not in seen
        ]
        if old:
            decisions |= {decision.id: decision for decision in decisions_of(old, sentence)}
        in_order = [decisions[name].renamed(self._renaming) for name in sorted(decisions)]
        return applied(in_order, sentence, self._tokenizer, self._is_own_text)

    def _candidates_for(self, sentence: Sentence, number: int) -> Sequence[int]:
        """The corrections that have the sentence's translation, or its id."""
        with_text = self._by_text.get(letters("".join(sentence.translation)), ())
        return sorted({*with_text, *self._by_id.get(_name(sentence, number), ())})

    def _is_of(self, index: int, number: int, sentence: Sentence) -> bool:
        given, numbers = self._all[index], self._numbers.get(index)
        if numbers is not None and (given.id is not None or number in numbers):
            return number in numbers and self._match(given, number, sentence) != _Match.NONE
        id_agrees = given.id in (None, _name(sentence, number)) or sentence.id is None
        is_of_text = _has_text(given, sentence) and _has_annotated(given, sentence)
        return (id_agrees or index in self._alone) and is_of_text

    def _match(self, given: Given, number: int, sentence: Sentence) -> _Match:
        has_id, in_place = given.id == _name(sentence, number), given.number in (None, number)
        has_text, has_annotated = _has_text(given, sentence), _has_annotated(given, sentence)
        if has_text and has_annotated:
            if not has_id:
                return _Match.BOTH_TEXTS
            return _Match.CERTAIN if in_place else _Match.BOTH_TEXTS_AND_ID
        if has_text and has_id:
            return _Match.TRANSLATION_AND_ID
        if has_text:
            return _Match.TRANSLATION if self._is_own_text else _Match.NONE
        if has_id and has_annotated and given.annotated is not None:
            return _Match.CHANGED_IN_PLACE if in_place else _Match.CHANGED
        return _Match.NONE

    def _best_matches(self, given: Given, candidates: Sequence[Numbered]) -> dict[int, Sentence]:
        """A correction's sentences, by number."""
        matches = [self._match(given, number, sentence) for number, sentence in candidates]
        best_match = max(matches, default=_Match.NONE)
        best = dict(pair for pair, match in zip(candidates, matches) if match == best_match)
        if best_match == _Match.NONE or (best_match == _Match.CHANGED and len(best) > 1):
            return {}
        if len(best) > 1:
            numbers = ", ".join(map(str, list(best)[:10])) + (" and more" if len(best) > 10 else "")
            if given.number is not None:
                raise InputError(
                    f"the correction of {_title(given)} was made on sentence {given.number}, and "
                    f"now fits sentences {numbers} alike. Give the files in the order that its "
                    "report had",
                    given.path,
                    given.line,
                )
            log.warning(f"{given.place}: this correction reaches several sentences: {numbers}")
        return best


def _name(sentence: Sentence, number: int) -> str:
    return str(number if sentence.id is None else sentence.id)


def _title(given: Given) -> str:
    return f"'{given.text[:40]}'" if given.id is None else given.id


def _has_text(given: Given, sentence: Sentence) -> bool:
    return letters("".join(sentence.translation)) in (given.text, given.text_in_files)


def _is_alike(given: Given, sentence: Sentence) -> bool:
    """Whether the sentence's translation is the correction's, or a mended form of that."""
    texts = given.text[:500], letters("".join(sentence.translation))[:500]
    return _has_text(given, sentence) or SequenceMatcher(None, *texts, False).ratio() > 2 / 3


def _has_annotated(given: Given, sentence: Sentence) -> bool:
    return given.annotated in (None, letters("".join(sentence.tokens)))


def _cause(given: Given, candidates: Sequence[Numbered]) -> str:
    """Why a correction has no sentence."""
    if any(_has_text(given, sentence) for _, sentence in candidates):
        return "the sentence with its translation has another id, and another annotated text"
    if candidates:
        return "the sentence with its id has another translation"
    return "no sentence has its id or its translation"
