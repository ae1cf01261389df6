"""Translating the records of one file, and saying how that went."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from phraseproj_cp.core.errors import log
from phraseproj_cp.core.letters import letters
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.translation.asking import Alternatives, Asker, told
from phraseproj_cp.translation.originals import Original, Versions, worked_on
from phraseproj_cp.translation.passages import Passage, Steering


class Work:
    """What it takes to have `count` translations of each record of a file."""

    def __init__(
        self,
        originals: Sequence[Original],
        asker: Asker,
        steering: Steering,
        count: int,
        reader: Reader | None = None,
        corrected: Collection[str] = (),
    ) -> None:
        """With the records' `reader`, translations stay on which people have worked.

        `corrected` has the `letters` of those that they have corrected.
        """
        self._originals, self._asker, self._count = originals, asker, count
        self._corrected = corrected
        self._passages = [original.passages(steering) for original in originals]
        self._settled: dict[int, Versions] = {}
        if reader and (corrected or any(line.is_edited for line in asker.store)):
            for index, (original, passages) in enumerate(zip(originals, self._passages)):
                if original.texts and (
                    found := worked_on(original, passages, reader, asker, corrected)
                ):
                    self._settled[index], self._passages[index] = found, []
        self._distinct = [
            *dict.fromkeys(passage for of_record in self._passages for passage in of_record)
        ]

    def missing(self) -> list[Passage]:
        return self._asker.missing(self._distinct, self._count)

    def request_count(self, passage_count: int) -> int:
        return self._asker.translator.request_count(passage_count, self._count)

    def run(self) -> list[Versions]:
        """Translate what the store lacks. Gives each record's translations."""
        asker = self._asker
        asker.fill(self._distinct, self._count)
        self._warn()
        return [
            self._settled.get(index) or self._versions(original, passages)
            for index, (original, passages) in enumerate(zip(self._originals, self._passages))
        ]

    def _versions(self, original: Original, passages: Sequence[Passage]) -> Versions:
        translations = [*map(self._asker.translation, passages)]
        versions = Versions(original.texts, translations, self._asker.direction.to)
        if not any(map(_lacked, passages, translations)):
            return versions
        is_checked = letters(versions.version(0)[0]) in self._corrected
        return versions._replace(lacks_term=not is_checked)

    def counts(self) -> dict[str, Any]:
        """The sentences that were refused, by reason; and those that lack a term."""
        faults = [self._asker.faults.get(passage) for passage in self._distinct]
        # A server's own message goes in brackets, and is not for the card.
        reasons = Counter(fault.reason.partition(" (")[0] for fault in faults if fault)
        return {"refused": dict(sorted(reasons.items())), "unhonoured": len(self._missed_terms())}

    def _missed_terms(self) -> list[str]:
        """For each sentence that lacks a term, the first such."""
        translations = map(self._asker.translation, self._distinct)
        lacking = (_lacked(*pair) for pair in zip(self._distinct, translations))
        return [terms[0] for terms in lacking if terms]

    def _warn(self) -> None:
        asker, to = self._asker, self._asker.direction.to
        if faults := [
            asker.faults[passage] for passage in self._distinct if passage in asker.faults
        ]:
            log.warning(
                f"{len(faults):,} sentences have no translation into {to}: {told(faults)}. "
                "The next run asks again"
            )
        if missed := self._missed_terms():
            log.warning(
                f"in {len(missed):,} sentences, the translation into {to} lacks a term, such as "
                f"'{missed[0]}', so their records are left out. To keep one, mend its line in "
                f'{asker.store.path}, where it has "missed"'
            )


def _lacked(passage: Passage, translation: Alternatives | None) -> list[str]:
    """The terms that a translation lacks, but for those that `--verbatim` will put back."""
    restored = {term.wanted for term in passage.terms if term.is_verbatim}
    return [term for term in (translation.missed if translation else ()) if term not in restored]
