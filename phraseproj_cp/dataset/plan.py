"""What `transfer` and `annotate` are to make. All that can be refused is refused here, at once."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.dataset import repeating
from phraseproj_cp.dataset.folder.folder import Folder
from phraseproj_cp.dataset.inputs import InputFile
from phraseproj_cp.dataset.kept import KeptCorrections
from phraseproj_cp.dataset.names import require_placeholders
from phraseproj_cp.dataset.parts import parts_for, require_files
from phraseproj_cp.dataset.translation import TranslationSetup, count_missing
from phraseproj_cp.pipeline.workers.executors import worker_count
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.translators.base import Direction, Machine
from phraseproj_cp.translation.work import Work


class Order(NamedTuple):
    """What a command was given."""

    command: str
    folder: Folder
    settings: Settings
    translating: TranslationOptions
    arguments: Mapping[str, Any]
    """Its others that a config records, by their keys there."""
    has_files: bool
    """Whether its inputs are the user's files, and not a program's objects."""
    no_corrections: bool
    is_dry_run: bool

    @property
    def is_own_text(self) -> bool:
        """Whether the files are what gets the annotation, and their translations what has it."""
        return self.command == "annotate"


class Plan:
    """The parts to be made, and how they get their translations. Nothing is written yet."""

    def __init__(
        self,
        order: Order,
        settings: Settings,
        files: Sequence[InputFile],
        directions: Sequence[Direction],
    ) -> None:
        """The training file comes first. The `settings` have plain codes for languages."""
        self.order, self.files = order, files
        if not settings.believes_files:
            for file in files:
                file.require_language(
                    directions[0].origin, "--language" if order.is_own_text else "--from"
                )
        languages = [self.language_of(direction) for direction in directions]
        is_direct = order.is_own_text and directions[0].is_within_a_language
        translates = not is_direct or order.translating.translations is not None
        if translates and not order.translating.names_a_translator:
            repeating.require_default_translator(order.folder.earlier, order.command, languages)
        originals = [original for file in files for original in file.originals]
        machine = Machine(settings.device, worker_count(settings))
        self.translation = TranslationSetup(
            order.translating, machine, directions, originals, order.is_dry_run, translates
        )
        require_placeholders(self.translation.pattern, len(directions), len(files))
        annotated_language = directions[0].to if order.is_own_text else directions[0].origin
        names = {file.path: file.names for file in files}
        by_language = parts_for(languages, annotated_language, names, settings)
        kept = KeptCorrections(order.folder, order.command, order.no_corrections)
        self.parts = {
            direction: [
                self.translation.with_its_files(kept.added_to(part), direction)
                for part in by_language[language]
            ]
            for direction, language in zip(directions, languages)
        }
        """A part for each file, in each direction of translating."""
        inputs = [path for parts in self.parts.values() for part in parts for path in part.inputs]
        require_files(inputs)
        order.folder.protect(inputs)

    def language_of(self, direction: Direction) -> str:
        """Of the data that is made."""
        return direction.origin if self.order.is_own_text else direction.to

    def translation_count(self, index: int) -> int:
        """How many each record of a file gets. As data, only the training file gets several."""
        has_several = index == 0 or self.order.is_own_text
        return self.order.translating.per_sentence if has_several else 1

    def work(self, direction: Direction, index: int) -> Work:
        """The translating of one file."""
        file, folder, count = (
            self.files[index],
            self.order.folder.path,
            self.translation_count(index),
        )
        if self.order.is_own_text:
            return self.translation.work(folder, direction, file.originals, count)
        corrected = {given.text_in_files for given in self.parts[direction][index].corrections}
        return self.translation.work(
            folder, direction, file.originals, count, file.reader, corrected
        )

    def missing(self) -> dict[str, dict[str, int]]:
        """For a dry run: what each part would send to the translator."""
        self.translation.require_translator()
        counts: dict[str, dict[str, int]] = {}
        for direction, parts in self.parts.items():
            paths = [
                file.path if self.order.is_own_text else part.path(file.reader)
                for file, part in zip(self.files, parts)
            ]
            counts |= count_missing({path: self.work(direction, k) for k, path in enumerate(paths)})
        return counts
