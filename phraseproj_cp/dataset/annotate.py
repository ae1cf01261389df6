"""Labelling the user's own text: translate it, tag that, and project the result back."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.core.chunks import in_chunks
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import FILTERED, UNTRANSLATED
from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.dataset import numbering, repeating
from phraseproj_cp.dataset.annotating import corpus
from phraseproj_cp.dataset.annotating.texts import OwnFile, read_own_file
from phraseproj_cp.dataset.building import Builder, Corpus, Run
from phraseproj_cp.dataset.folder.folder import Folder
from phraseproj_cp.dataset.kept import KeptCorrections
from phraseproj_cp.dataset.names import filled, names_of, require_placeholders
from phraseproj_cp.dataset.parts import Part, parts_for, require_files
from phraseproj_cp.dataset.splits import paths_of, require_its_language
from phraseproj_cp.dataset.translation import (
    Arguments,
    PathLike,
    TranslationSetup,
    count_missing,
    language_codes,
)
from phraseproj_cp.formats import with_role
from phraseproj_cp.formats.language import UNCHANGED
from phraseproj_cp.formats.tokenizers import tokenizer
from phraseproj_cp.settings import Settings
from phraseproj_cp.tagging import tagger_for
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, TaggerFunction, Tagging
from phraseproj_cp.tagging.store import TagStore
from phraseproj_cp.translation.given import Screen, read_translations
from phraseproj_cp.translation.translators.base import Direction, TranslatorFunction
from phraseproj_cp.translation.work import Work

_PARQUET = ("parquet", "parquet-shards")


def annotate(
    text: PathLike | Sequence[PathLike] | Any,
    language: str,
    folder: PathLike,
    settings: Settings | None = None,
    *,
    tagger: PathLike | TaggerFunction | None = None,
    tagger_command: str | None = None,
    agreement: bool = True,
    replace_labels: bool = False,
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
    """Label text in `language` with a tagger for another. Gives each written file's counts."""
    arguments = Arguments(
        translator, translator_model, translator_command, translations, per_sentence,
        glossary, instruction, request, requests, beams, dry_run,
    )  # fmt: skip
    settings = settings or Settings()
    if settings.verbatim:
        raise InputError("--verbatim would change your text, which annotate never does")
    choice = _tagger_choice(tagger, tagger_command, settings)
    (code, own_code), (of_tagger, own_of_tagger) = map(
        language_codes, (language, settings.from_language or "en")
    )
    direction = Direction(code, of_tagger, own_code, own_of_tagger)
    with ExitStack() as stack:
        paths, are_the_users = paths_of(text, stack)
        job = _Annotate(
            paths,
            direction,
            settings,
            arguments,
            Folder(Path(folder)),
            no_corrections,
            replace_labels,
        )
        if dry_run:
            return job.missing()
        chosen = tagger_for(choice)
        recorded = {
            "text": paths if are_the_users else None,
            "language": language,
            "agreement": None if agreement else False,
            "replace_labels": replace_labels or None,
            **job.translation.recorded(),
        }
        makers = {"translator": job.translation.name, "tagger": chosen.name}
        return job.run(
            Run("annotate", settings, recorded, makers, are_the_users), chosen, agreement
        )


def _tagger_choice(
    tagger: PathLike | TaggerFunction | None, command: str | None, settings: Settings
) -> TaggerChoice:
    if (tagger is None) == (command is None):
        raise InputError("give one of --tagger and --tagger-command")
    if isinstance(tagger, str | os.PathLike):
        return TaggerChoice(name=os.fspath(tagger), device=settings.device)
    if not (tagger is None or callable(tagger)):
        raise InputError("a tagger is a name, a folder or a function. Give one")
    return TaggerChoice(command=command, function=tagger)


class _Translated(NamedTuple):
    """One file's texts in the tagger's language."""

    versions: list[list[str]]
    """For each text, its translations on one line each. One that failed has none."""
    reasons: list[str]
    """For each text, why it would have none."""
    facts: dict[str, Any]
    """What the card is to say of them."""


class _Annotate:
    def __init__(
        self,
        paths: Sequence[str],
        direction: Direction,
        settings: Settings,
        arguments: Arguments,
        folder: Folder,
        no_corrections: bool,
        replace_labels: bool,
    ) -> None:
        """It refuses all that it can, before anything is translated or written."""
        language, self._direction = direction.origin, direction
        tokenizer(settings.tokenize or language)
        settings = replace(settings, from_language=direction.to if settings.from_language else None)
        names, options = names_of(paths), reader_options(settings)
        self._files = [
            read_own_file(path, settings.annotated_format, options, language, replace_labels)
            for path in names
        ]
        if not settings.believes_files:
            for file in self._files:
                require_its_language(file.path, file.form, file.originals, language, "--language")
        if not arguments.names_a_translator:
            repeating.require_default_translator(folder.earlier, "annotate", [language])
        originals = [original for file in self._files for original in file.originals]
        self.translation = TranslationSetup(arguments, settings, [direction], originals)
        kept = KeptCorrections(folder, "annotate", no_corrections)
        require_placeholders(self.translation.pattern, 1, len(paths))
        self._parts = [
            self.translation.with_its_files(kept.added_to(part), direction)
            for part in parts_for([language], direction.to, names, settings)[language]
        ]
        for given in (given for part in self._parts for given in part.corrections):
            if given.review.rewriting:
                message = "this rewrites your text, which annotate never does. Remove the line"
                raise InputError(message, given.path, given.line)
        inputs = [path for part in self._parts for path in part.inputs]
        require_files(inputs)
        self._folder = folder
        folder.protect(inputs)

    def _work(self, file: OwnFile) -> Work:
        count = self.translation.arguments.per_sentence
        return self.translation.work(self._folder.path, self._direction, file.originals, count)

    def missing(self) -> dict[str, dict[str, int]]:
        self.translation.require_translator()
        return count_missing({file.path: self._work(file) for file in self._files})

    def run(self, run: Run, tagger: Tagger, with_agreement: bool) -> dict[str, dict[str, Any]]:
        builder = Builder(self._folder, run)
        for file, part in zip(self._files, self._parts):
            builder.require_same_input(builder.named(part), file.originals)
        with self._folder.staging(self._direction.origin) as staging:
            translated = [*map(self._translations, self._files, self._parts)]
            texts = [text for own in translated for texts in own.versions for text in texts]
            store = TagStore(self._folder.path, tagger, self._direction.origin, texts)
            found = store.annotations(texts)
            parts, corpora = [], []
            for file, part, own in zip(self._files, self._parts, translated):
                versions = [[found[text] for text in texts] for texts in own.versions]
                annotations = corpus.settled(file, versions, part.settings, with_agreement)
                part, made = _corpus(file, part, annotations, own)
                parts.append(builder.placed(part, made.pairing.annotated, file.originals))
                corpora.append(made)
            writers = [part.writer(own.pairing.annotated) for part, own in zip(parts, corpora)]
            tag_names = numbering.needed_tags(
                writers, {label for own in corpora for label in own.labels}
            )
            return builder.build(staging, parts, lambda index, stack: corpora[index], tag_names)

    def _translations(self, file: OwnFile, part: Part) -> _Translated:
        if self.translation.pattern:
            path = filled(self.translation.pattern, self._direction.to, part.names)
            lines = _given_lines(file, path, part.settings, self._direction.to)
            screen = Screen(self._direction, path, "--from")
            is_screened = not part.settings.believes_files
            texts = (
                screen.lines(file.originals, lines) if is_screened else [text for _, text in lines]
            )
            versions, facts = [[text] for text in texts], dict[str, Any](screen.counts())
            reasons = [UNTRANSLATED if part.settings.min_parallel is None else FILTERED] * len(
                texts
            )
        else:
            work, numbers = self._work(file), range(self.translation.arguments.per_sentence)
            translated = work.run()
            versions = [
                [] if own.left_out else [own.version(number)[0] for number in numbers]
                for own in translated
            ]
            reasons = [own.left_out or UNTRANSLATED for own in translated]
            facts = work.counts() | {"edited": sum(own.is_edited for own in translated)}
        on_one_line = [[" ".join(text.split()) for text in own] for own in versions]
        return _Translated(
            [[*filter(None, dict.fromkeys(own))] for own in on_one_line], reasons, facts
        )


def _given_lines(
    file: OwnFile, path: str, settings: Settings, language: str
) -> list[tuple[int, str]]:
    """A given translation for each text. Empty lines may stand where the text has them, or not."""
    lines = read_translations(path, settings.translation_format, language)
    while len(lines) > file.line_count and not lines[-1][1].strip():
        lines.pop()
    if len(file.originals) < file.line_count == len(lines):
        return [lines[own.raw[0] - 1] for own in file.originals]
    if len(lines) != len(file.originals):
        raise InputError(
            f"this has {len(lines):,} translations, and {file.path} has {len(file.originals):,} "
            "texts. Give a line for each",
            path,
        )
    return lines


def _corpus(
    file: OwnFile, part: Part, annotations: Sequence[Tagging | None], translated: _Translated
) -> tuple[Part, Corpus]:
    """The part with its output's format decided, and its records."""
    settings = part.settings
    has_graphs = any("amr" in own for own in annotations if own)
    if not settings.output_format:
        own_format = with_role("output").get(file.form.name)
        can_stay = (
            own_format
            and not file.is_plain
            and ("graphs" if has_graphs else "labels") in own_format.holds
        )
        name = file.form.name if can_stay else "jamr" if has_graphs else "jsonl"
        settings = replace(settings, output_format=name)
        part = part._replace(settings=settings, keeps_file_name=bool(can_stay))
    has_tokens = any(own.has_tokens for own in file.texts)
    options = reader_options(settings)._replace(language=UNCHANGED)
    reader = corpus.reader_for(
        file, annotations, options, has_tokens or settings.output_format in _PARQUET
    )
    pairing = corpus.pairing_for(file, reader, settings)
    found = {span["label"] for own in annotations if own for span in own.get("spans", ())}
    chunks = in_chunks(
        corpus.row(file, k, own, reader, translated.reasons[k]) for k, own in enumerate(annotations)
    )
    made = Corpus(
        pairing, chunks, len(annotations), part.labels(reader, found), lambda: translated.facts
    )
    return part, made
