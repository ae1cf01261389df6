"""From one annotated data set to training sets in many languages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from phraseproj_cp.core.chunks import in_chunks
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.corpus.files import Inputs, Pairing, open_corpus, reader_options
from phraseproj_cp.corpus.rows import Row
from phraseproj_cp.dataset import numbering, repeating
from phraseproj_cp.dataset.building import Builder, Corpus, Run
from phraseproj_cp.dataset.folder.folder import Folder
from phraseproj_cp.dataset.kept import KeptCorrections
from phraseproj_cp.dataset.names import filled, require_placeholders
from phraseproj_cp.dataset.parts import Part, parts_for, require_files
from phraseproj_cp.dataset.splits import (
    Split,
    paths_of,
    read_splits,
    require_its_language,
    require_room,
)
from phraseproj_cp.dataset.translation import (
    Arguments,
    PathLike,
    TranslationSetup,
    count_missing,
    language_codes,
)
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.text import Translated
from phraseproj_cp.formats.tokenizers import tokenizer
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.given import Screen
from phraseproj_cp.translation.originals import Original, Versions
from phraseproj_cp.translation.translators.base import Direction, TranslatorFunction
from phraseproj_cp.translation.work import Work


def transfer(
    annotated: PathLike | Sequence[PathLike] | Any,
    to: str | Sequence[str],
    folder: PathLike,
    settings: Settings | None = None,
    *,
    translator: PathLike | TranslatorFunction | None = None,
    translator_model: str | None = None,
    translator_command: str | None = None,
    translations: PathLike | None = None,
    per_sentence: int = 1,
    glossary: PathLike | None = None,
    instruction: str | None = None,
    request: str | Mapping[str, Any] | None = None,
    requests: int | None = None,
    beams: int | None = None,
    no_corrections: bool = False,
    dry_run: bool = False,
) -> dict[str, dict[str, Any]]:
    """Translate and project each file into each language. Gives each written file's counts.

    `annotated` may also be a `Dataset` or a `DatasetDict`. A dry run gives what it would send.
    """
    arguments = Arguments(
        translator, translator_model, translator_command, translations, per_sentence,
        glossary, instruction, request, requests, beams, dry_run,
    )  # fmt: skip
    settings = settings or Settings()
    if settings.parses and translations is None:
        raise InputError("--parses needs --translations, whose words they are")
    targets = [
        code.strip() for code in (to.split(",") if isinstance(to, str) else to) if code.strip()
    ]
    directions = _directions(targets, settings)
    with ExitStack() as stack:
        paths, are_the_users = paths_of(annotated, stack)
        job = _Transfer(
            paths, directions, settings, arguments, Folder(Path(folder)), no_corrections
        )
        if dry_run:
            return {
                path: own
                for direction in directions
                for path, own in job.missing(direction).items()
            }
        recorded = {
            "annotated": paths if are_the_users else None,
            "to": targets,
            **job.translation.recorded(),
        }
        makers = {"translator": job.translation.name}
        return job.run(Run("transfer", settings, recorded, makers, are_the_users))


def _directions(targets: Sequence[str], settings: Settings) -> list[Direction]:
    origin, own_origin = language_codes(settings.from_language or "en")
    own_codes: dict[str, str | None] = {}
    for code, own in map(language_codes, targets):
        tokenizer(settings.tokenize or code)
        if own_codes.setdefault(code, own) != own:
            raise InputError(f"--to has '{code}' with two codes for the translator. Keep one")
    if not own_codes:
        raise InputError("give at least one language, such as --to de")
    return [Direction(origin, code, own_origin, own) for code, own in own_codes.items()]


class _Transfer:
    def __init__(
        self,
        paths: Sequence[str],
        directions: Sequence[Direction],
        settings: Settings,
        arguments: Arguments,
        folder: Folder,
        no_corrections: bool,
    ) -> None:
        """It refuses all that it can, before anything is translated or written."""
        origin = directions[0].origin
        settings = replace(settings, from_language=origin if settings.from_language else None)
        self._splits = read_splits(paths, settings)
        if not settings.believes_files:
            for split in self._splits:
                require_its_language(split.path, split.form, split.originals, origin, "--from")
        if not arguments.names_a_translator:
            repeating.require_default_translator(
                folder.earlier, "transfer", [d.to for d in directions]
            )
        originals = [original for split in self._splits for original in split.originals]
        self.translation = TranslationSetup(arguments, settings, directions, originals)
        kept = KeptCorrections(folder, "transfer", no_corrections)
        require_placeholders(self.translation.pattern, len(directions), len(paths))
        files = {split.path: split.names for split in self._splits}
        by_language = parts_for([own.to for own in directions], origin, files, settings)
        self._parts = {
            direction: [
                self.translation.with_its_files(kept.added_to(part), direction)
                for part in by_language[direction.to]
            ]
            for direction in directions
        }
        inputs = [path for parts in self._parts.values() for part in parts for path in part.inputs]
        require_files(inputs)
        self._folder = folder
        folder.protect(inputs)

    def _count(self, index: int) -> int:
        """How many translations each record of a file gets."""
        return self.translation.arguments.per_sentence if index == 0 else 1

    def _work(self, direction: Direction, index: int) -> Work:
        corrected = {given.text_in_files for given in self._parts[direction][index].corrections}
        split = self._splits[index]
        return self.translation.work(
            self._folder.path, direction, split.originals, self._count(index), split.form, corrected
        )

    def missing(self, direction: Direction) -> dict[str, dict[str, int]]:
        self.translation.require_translator()
        paths = [part.path(split.form) for part, split in zip(self._parts[direction], self._splits)]
        return count_missing({path: self._work(direction, k) for k, path in enumerate(paths)})

    def run(self, run: Run) -> dict[str, dict[str, Any]]:
        builder, writers, labels = Builder(self._folder, run), [], set[str]()
        for parts in self._parts.values():
            for index, split in enumerate(self._splits):
                parts[index] = builder.placed(parts[index], split.form, split.originals)
                require_room(split, parts[index].writer(split.form), parts[index].settings)
                writers.append(parts[index].writer(split.form))
                labels |= parts[index].labels(split.form, split.labels)
        tag_names = numbering.needed_tags(writers, labels)
        entries: dict[str, dict[str, Any]] = {}
        for direction, parts in self._parts.items():
            with self._folder.staging(direction.to) as staging:
                entries |= builder.build(
                    staging, parts, partial(self._corpus, direction), tag_names
                )
        return entries

    def _corpus(self, direction: Direction, index: int, stack: ExitStack) -> Corpus:
        split, part = self._splits[index], self._parts[direction][index]
        if self.translation.pattern:
            return _given(
                split,
                part,
                direction,
                filled(self.translation.pattern, direction.to, part.names),
                stack,
            )
        work = self._work(direction, index)
        versions = work.run()
        source = stack.enter_context(Source(split.path, part.settings.skip_invalid))
        form = recognise(source, split.form.name, reader_options(part.settings))
        inputs = Inputs(split.path, split.path)  # a fault in a translation is told at its record
        pairing = Pairing(inputs, part.settings, form, Translated(Options(tokens_only=True)), True)
        rows = _rows(form, split.originals, versions, self._count(index))
        facts = work.counts() | {"edited": sum(own.is_edited for own in versions)}
        labels = part.labels(form, split.labels)
        return Corpus(pairing, in_chunks(rows), len(split.originals), labels, lambda: facts)


def _given(split: Split, part: Part, direction: Direction, path: str, stack: ExitStack) -> Corpus:
    pairing, chunks = open_corpus(Inputs(split.path, path), part.settings, stack)
    screen = Screen(direction, path, "--to", {given.text_in_files for given in part.corrections})
    if not part.settings.parses:  # whose words must stay as they are
        pairing = replace(pairing, keeps_addresses=True)
        if not part.settings.believes_files:
            chunks = screen.chunks(split.originals, pairing.translation, chunks)
    labels = part.labels(split.form, split.labels)
    return Corpus(pairing, chunks, len(split.originals), labels, screen.counts)


def _rows(
    form: Format, originals: Sequence[Original], versions: Sequence[Versions], count: int
) -> Iterator[Row]:
    """Every record's first translation, then the second of those that have one, and so on.

    A record with a sentence that failed has an empty translation, so that it is reported.
    """
    ids = {form.id_in(original.raw[1]) for original in originals} if count > 1 else set()
    for number in range(count):
        renamed = _renaming(ids, number + 1)
        for original, own in zip(originals, versions):
            texts, (line, raw) = own.version(number), original.raw
            if all(texts != own.version(earlier) for earlier in range(number)):
                record = form.variant(raw, renamed) if number else raw
                yield (line, record), (line, Translated.line(texts, own.is_edited, own.left_out))


def _renaming(ids: set[str | int | None], number: int) -> Callable[[str | int], str | int]:
    """The ids of a further translation, which no record has: `a-2` for `a`, and 2007 for 7."""
    texts = {name for name in ids if isinstance(name, str)}
    suffix = f"-{number}"
    while any(name + suffix in texts for name in texts):
        suffix = f"-{suffix}"
    step = 10 ** max((len(str(name)) for name in ids if isinstance(name, int)), default=0)
    return lambda name: name + suffix if isinstance(name, str) else name + number * step
