"""How a run gets its translations: its translator, glossaries and stores."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.languages import require_code
from phraseproj_cp.dataset.folder.manifest import NO_TRANSLATOR
from phraseproj_cp.dataset.names import filled
from phraseproj_cp.dataset.parts import Part
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.translation.asking import Asker, gives_the_stored
from phraseproj_cp.translation.glossary import Glossary, read_glossary
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.originals import Original
from phraseproj_cp.translation.passages import Steering
from phraseproj_cp.translation.store import TranslationStore, open_store
from phraseproj_cp.translation.translators import require_only, translator_for
from phraseproj_cp.translation.translators.base import Direction, Machine, Translator
from phraseproj_cp.translation.translators.default import DEFAULT_TRANSLATOR, require_usable
from phraseproj_cp.translation.translators.model import HubModel
from phraseproj_cp.translation.work import Work


def language_codes(given: str) -> tuple[str, str | None]:
    """`es` and `spa` of `es=spa`: a language's code, and the translator's own if it has one."""
    code, _, told = (part.strip() for part in given.partition("="))
    require_code(code)
    return code, told or None


class TranslationSetup:
    """The translator of a run, if it has one, and all that steers it."""

    def __init__(
        self,
        options: TranslationOptions,
        machine: Machine,
        directions: Sequence[Direction],
        originals: Sequence[Original],
        is_dry_run: bool,
        is_needed: bool,
    ) -> None:
        """Refuse all that can be, before anything is translated. `originals` are of all files."""
        self._originals = originals
        self.is_needed = is_needed
        """False if the tagger is of the text's own language."""
        self.options, self._is_dry_run = options, is_dry_run
        self.pattern = options.translations
        """Of the files of given translations."""
        self._glossaries = {
            direction: self._glossary(direction, len(directions)) for direction in directions
        }
        self._askers: dict[Direction, Asker] = {}
        self.translator: Translator | None = None
        if not is_needed:
            if options != TranslationOptions():
                log.info("the tagger is of the text's own language, so nothing is translated")
            self.options = TranslationOptions()
            return
        if self.pattern is None:
            for direction in () if options.names_a_translator else directions:
                require_usable(direction)
            self.translator = translator_for(options, machine)
            for direction in directions:
                self.translator.require(direction)
        else:
            require_only(options, ())
        if options.per_sentence > 1 and not (self.translator and self.translator.varies):
            raise InputError(
                "--per-sentence needs a model or a server, which can translate in several ways"
            )

    def _glossary_paths(self, direction: Direction) -> list[str]:
        """The one for this direction, or none."""
        given = self.options.glossary
        return [] if given is None else [given.replace("{to}", direction.to)]

    def _glossary(self, direction: Direction, language_count: int) -> Glossary | None:
        for path in self._glossary_paths(direction):
            glossary = read_glossary(path, (direction.origin, direction.to))
            if (
                not glossary.fits_any_language
                and language_count > 1
                and path == self.options.glossary
            ):
                raise InputError(
                    "this glossary has translations, so with several languages its path needs "
                    "{to} in it",
                    path,
                )
            self._require_a_match(glossary, path)
            return glossary
        return None

    def _require_a_match(self, glossary: Glossary, path: str) -> None:
        """Say how many terms the text has. With none, the file has been misread or mistaken."""
        texts = (prose for original in self._originals for prose in original.texts)
        found, in_lower_case = glossary.matched(
            sentence for prose in texts for sentence in prose.sentences
        )
        capitals = (
            f"; {in_lower_case:,} more stand there only without their capital, so do not match"
            if in_lower_case
            else ""
        )
        if not found:
            raise InputError(
                f"no term of this glossary is in the text{capitals}. The first is read as "
                f"'{glossary.terms[0]}'. Put a tab between a term and its translation, give only "
                "names a capital, or leave out --glossary",
                path,
            )
        log.info(f"{path}: {found:,} of {len(glossary.terms):,} terms matched{capitals}")

    @property
    def name(self) -> str:
        if not self.is_needed:
            return NO_TRANSLATOR
        return self.translator.name if self.translator else "given translations"

    def recorded(self) -> dict[str, Any]:
        """What a config says of it: a model's name on the Hub, or that it must be given again."""
        recorded, given = (
            self.options.for_config(),
            self.options.translator_name or DEFAULT_TRANSLATOR,
        )
        if isinstance(self.translator, HubModel) and not os.path.isdir(given):
            return recorded | {"translator": given}
        return recorded | {"translated_by": None if self.pattern else self.name}

    def with_its_files(self, part: Part, direction: Direction) -> Part:
        """The part, with its given translations and its glossary among its inputs."""
        given = [filled(self.pattern, direction.to, part.names)] if self.pattern else []
        return part._replace(inputs=[*part.inputs, *given, *self._glossary_paths(direction)])

    def require_translator(self) -> None:
        if not self.translator:
            raise InputError("--dry-run counts what a translator would get. Here there is none")

    def work(
        self,
        folder: Path,
        direction: Direction,
        originals: Sequence[Original],
        count: int,
        reader: Reader | None = None,
        corrected: Collection[str] = (),
    ) -> Work:
        """For `count` translations of each record. `reader` and `corrected` are as for `Work`."""
        translator = self.translator
        assert translator
        steering = Steering(
            self._glossaries[direction], self.options.instruction, translator.can_spell
        )

        def probe(store: TranslationStore) -> bool | None:
            if self._is_dry_run:  # which sends nothing
                return True
            passages = (
                passage for original in self._originals for passage in original.passages(steering)
            )
            return gives_the_stored(translator, direction, passages, store)

        if direction not in self._askers:  # only the latest store is held in memory
            store = open_store(folder, translator, direction, probe)
            self._askers = {direction: Asker(translator, direction, store)}
        return Work(originals, self._askers[direction], steering, count, reader, corrected)


def count_missing(works: Mapping[str, Work]) -> dict[str, dict[str, int]]:
    """For a dry run of one language: what each file would send, beyond the files before it."""
    counts, counted = {}, set[Any]()
    for path, work in works.items():
        missing = [passage for passage in work.missing() if passage not in counted]
        counted.update(missing)
        counts[path] = {
            "sentences": len(missing),
            "characters": sum(len(passage.text) for passage in missing),
            "requests": work.request_count(len(missing)),
        }
        told = ", ".join(f"{count:,} {what}" for what, count in counts[path].items())
        log.info(f"{path}: the store lacks {told}. Nothing is sent")
    return counts
