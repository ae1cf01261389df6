"""Getting a sound translation of each passage: from the store, or else from the translator."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phraseproj_cp.core import makers
from phraseproj_cp.core.progress import Progress
from phraseproj_cp.translation.checks.order import out_of_step
from phraseproj_cp.translation.checks.refusals import stock_replies
from phraseproj_cp.translation.checks.replies import ECHO, OUT_OF_STEP, REFUSAL, Checks, is_copy
from phraseproj_cp.translation.disguises import TRIES_WITH_TERMS, Disguise, disguised
from phraseproj_cp.translation.passages import Passage
from phraseproj_cp.translation.store import Line, TranslationStore
from phraseproj_cp.translation.translators.base import Direction, Fault, Reply, Translator

_TRIES = 3

_FIRST_TRY_WITH_CHOICE, _CHOICES = 2, 6  # a later beam of a model may be sound, or keep a term
_HOPELESS = 20  # passages that all fail, after which it is the translator that is at fault
_LOST_TERM = Fault("without a term")


class Alternatives(NamedTuple):
    choices: Sequence[str]
    """The best first."""
    asked: int = 1
    is_edited: bool = False
    missed: Sequence[str] = ()
    """The terms that it does not honour."""


@dataclass
class _Attempts:
    """How a passage has fared so far."""

    passage: Passage
    count: int = 0
    faults: list[Fault] = field(default_factory=list)
    best: Alternatives | None = None

    @property
    def are_over(self) -> bool:
        most = TRIES_WITH_TERMS if self.passage.terms else _TRIES
        return self.count >= most or bool(self.best and not self.best.missed)


class Asker:
    """One translator in one direction, with its store."""

    def __init__(
        self, translator: Translator, direction: Direction, store: TranslationStore
    ) -> None:
        self.translator, self.direction, self.store = translator, direction, store
        self._checks = Checks(direction, translator.may_chat)
        self._found: dict[Passage, Alternatives | None] = {}
        self._stock_replies = self._stock_replies_in_store()
        self.faults: dict[Passage, Fault] = {}
        """Why a passage has no translation, if this run has asked for one."""

    def _stock_replies_in_store(self) -> set[str]:
        made = (line for line in self.store if not line.is_edited)
        return stock_replies(
            (line.text, translation) for line in made for translation in line.translations
        )

    def translation(self, passage: Passage) -> Alternatives | None:
        """What is known of a passage, without asking."""
        if passage not in self._found:
            self._found[passage] = self._stored(passage)
        return self._found[passage]

    def _stored(self, passage: Passage) -> Alternatives | None:
        """A person's line is believed. Any other is checked again, as the checks may be newer."""
        if edit := self.store.edit(passage.text, passage.steering):
            return Alternatives(edit.translations, is_edited=True)
        if not passage.needs_translator:
            return Alternatives([passage.with_terms_as_wanted])
        choices, asked = [], 0
        for line in self.store.lines(passage.text, passage.steering):
            sound = self._checks.sound(passage.text, line.translations)
            usable = [
                translation
                for translation in ([] if isinstance(sound, Fault) else sound)
                if translation not in self._stock_replies
                and set(passage.missed_by(translation)) <= set(line.missed)
            ]
            choices += usable
            asked = max(asked, line.asked if usable else 0)
        return _best_of(passage, choices, asked) if choices else None

    def missing(self, passages: Iterable[Passage], count: int) -> list[Passage]:
        """The passages for which `count` translations are yet to be asked, each once."""

        def is_missing(passage: Passage) -> bool:
            known = self.translation(passage)
            if known is None:
                return passage not in self.faults
            return known.asked < count and not known.is_edited and passage.needs_translator

        return [passage for passage in dict.fromkeys(passages) if is_missing(passage)]

    def fill(self, passages: Sequence[Passage], count: int) -> None:
        """Translate and store what is missing."""
        missing, size = self.missing(passages, count), self.translator.batch_size
        # A model is fastest on texts of like length. Lines out of step show best among unlike ones.
        if self.translator.keeps_count:
            missing.sort(key=lambda passage: len(passage.text))
        with Progress(f"sentences into {self.direction.to}", 0, len(missing)) as progress:
            for start in range(0, len(missing), size):
                batch = missing[start : start + size]
                self._translate(batch, count)
                progress.add(len(batch))
                if len(self.faults) >= min(_HOPELESS, len(missing)):
                    self._require_hope()
        self.store.add([])  # which records a translator that has been found to be the store's
        if missing:
            self._drop_stock_replies()

    def _require_hope(self) -> None:
        if not any(known and passage.needs_translator for passage, known in self._found.items()):
            raise self.translator.failure(
                f"{self.translator.name} translates nothing: {told(self.faults.values())}. Check it"
            )

    def _drop_stock_replies(self) -> None:
        """A reply that seemed sound shows itself as a refusal when many texts have got it."""
        self._stock_replies = self._stock_replies_in_store()
        for passage, known in self._found.items():
            if known and self._stock_replies.intersection(known.choices):
                self._found[passage] = self._stored(passage)
                if not self._found[passage]:
                    self.faults[passage] = REFUSAL

    def _translate(self, batch: Sequence[Passage], count: int) -> None:
        """Try each passage until it is sound or its tries are over. Store after each round."""
        pending = [_Attempts(passage) for passage in batch]
        while pending:
            alone = [tries for tries in pending if OUT_OF_STEP in tries.faults]
            together = [tries for tries in pending if OUT_OF_STEP not in tries.faults]
            for group in filter(None, [together, *([tries] for tries in alone)]):
                self._try(group, count)
                self._settle([tries for tries in group if tries.are_over])
            pending = [tries for tries in pending if not tries.are_over]

    def _try(self, group: Sequence[_Attempts], count: int) -> None:
        """One more try for passages that have had equally many."""
        disguises = [disguised(tries.passage, self.translator, tries.count) for tries in group]
        requests = [disguise.request for disguise in disguises]
        failures = min(min(len(tries.faults) for tries in group), _TRIES - 1)
        if self.translator.takes_terms:  # the same request would get the same reply
            failures = group[0].count
        may_choose = group[0].count >= _FIRST_TRY_WITH_CHOICE and not self.translator.takes_terms
        wanted = max(count, _CHOICES) if may_choose else count
        replies = self.translator.translate(requests, self.direction, wanted, failures)
        replies = self._judged([request.text for request in requests], replies)
        for attempts, disguise, reply in zip(group, disguises, replies):
            attempts.count += 1
            if isinstance(reply, Fault):
                attempts.faults.append(reply)
                continue
            found = _restored(attempts.passage, disguise, reply, count)
            if found and (not attempts.best or len(found.missed) < len(attempts.best.missed)):
                attempts.best = found

    def _judged(self, texts: Sequence[str], replies: Sequence[Reply]) -> list[Reply]:
        """Check each reply by itself, and then by what its batch shows."""
        judged = [self._checks.sound(text, reply) for text, reply in zip(texts, replies)]
        suspects: set[int] = set()
        if not self.translator.keeps_count:
            lines = [
                text if isinstance(reply, Fault) else reply[0] for text, reply in zip(texts, judged)
            ]
            suspects = out_of_step(texts, lines)
        mostly_echoes = 2 * judged.count(ECHO) > len(judged)
        for index, (text, reply) in enumerate(zip(texts, judged)):
            if isinstance(reply, Fault):
                continue
            if index in suspects:
                judged[index] = OUT_OF_STEP
            elif mostly_echoes and is_copy(text, reply[0]):  # then so is a copy of a short line
                judged[index] = ECHO
            elif reply[0] in self._stock_replies:
                judged[index] = REFUSAL
        return judged

    def _settle(self, finished: Sequence[_Attempts]) -> None:
        self.store.add(
            [
                Line(
                    tries.passage.text,
                    tries.best.choices,
                    tries.best.asked,
                    tries.passage.steering,
                    tries.best.missed,
                )
                for tries in finished
                if tries.best
            ]
        )
        for tries in finished:
            self._found[tries.passage] = self._stored(tries.passage)
            if not self._found[tries.passage]:
                self.faults[tries.passage] = tries.faults[0] if tries.faults else _LOST_TERM


def gives_the_stored(
    translator: Translator,
    direction: Direction,
    passages: Iterable[Passage],
    store: TranslationStore,
) -> bool | None:
    """Whether a translator gives a store's translations again, for a few of these passages."""
    if all(line.is_edited for line in store):  # so that nothing in it can be stale
        return True
    reader = Asker(translator, direction, store)
    stored = [
        passage
        for passage in dict.fromkeys(passages)
        if store.lines(passage.text, passage.steering)
    ]
    known = {
        passage: reader.translation(passage) for passage in makers.spread(stored, 4 * makers.PROBES)
    }
    made = {
        passage: found.choices for passage, found in known.items() if found and not found.is_edited
    }

    def ask(asked: list[Passage]) -> list[Sequence[str]]:
        asker = Asker(translator, direction, TranslationStore())
        asker.fill(asked, 1)
        return [found.choices if found else () for found in map(asker.translation, asked)]

    def are_alike(first: Sequence[str], second: Sequence[str]) -> bool:
        return first == second or not set(first).isdisjoint(second)

    probes = {passage: made[passage] for passage in makers.spread(list(made))}
    return makers.gives_the_same(translator, probes, ask, are_alike)


def _restored(
    passage: Passage, disguise: Disguise, translations: Sequence[str], asked: int
) -> Alternatives | None:
    whole = [restored for restored in map(disguise.restored, translations) if restored]
    best = _best_of(passage, whole, asked) if whole else None
    return best and best._replace(choices=best.choices[:asked])


def _best_of(passage: Passage, translations: Sequence[str], asked: int) -> Alternatives:
    """The translations that honour the most terms."""
    fewest_missed = min(map(passage.missed_by, translations), key=len)
    choices = [
        translation
        for translation in dict.fromkeys(translations)
        if passage.missed_by(translation) == fewest_missed
    ]
    return Alternatives(choices, asked, missed=fewest_missed)


def told(faults: Iterable[Fault]) -> str:
    """Some faults in words, the commonest first."""
    counts = Counter(fault.reason for fault in faults)
    return "the reply was " + ", ".join(
        f"{reason} for {n:,}" for reason, n in counts.most_common(12)
    )
