"""Labelling the user's own text: translate it, tag that, and project the result back."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.annotating import corpus
from phraseproj_cp.annotating.store import TagStore
from phraseproj_cp.annotating.texts import OwnFile, read_own_file
from phraseproj_cp.data.chunks import in_chunks
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.dataset import numbering
from phraseproj_cp.dataset.building import Builder, Corpus, Part, Run, parts_for, require_files
from phraseproj_cp.dataset.names import filled, names_of, require_placeholders
from phraseproj_cp.dataset.splits import paths_of
from phraseproj_cp.dataset.translation import (
    Arguments,
    PathLike,
    Translation,
    count_missing,
    language_codes,
)
from phraseproj_cp.folder.folder import Folder
from phraseproj_cp.formats import with_role
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.conll.tagged import Conll
from phraseproj_cp.formats.language import UNCHANGED
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.settings import Settings
from phraseproj_cp.taggers import tagger_for
from phraseproj_cp.taggers.base import Annotation, Choice, Tagger, TaggerFunction
from phraseproj_cp.tokenizers import tokenizer
from phraseproj_cp.translating.given import Screen, read_translations
from phraseproj_cp.translating.work import Work
from phraseproj_cp.translators.base import Direction, TranslatorFunction

_PARQUET = ("parquet", "parquet-shards")

_LIMITS_WITH_SCORES = (
    "the precision includes the tagger's own probabilities, which tend to be too high. It leaves "
    "out the translation's errors, and all that the tagger missed"
)
_LIMITS_WITHOUT_SCORES = (
    "this tagger gives no probabilities, so the precision is of placing its spans alone. It leaves "
    "out all errors of the tagger and of the translation, which are most errors"
)


def annotate(
    text: PathLike | Sequence[PathLike] | Any,
    language: str,
    folder: PathLike,
    settings: Settings | None = None,
    *,
    tagger: PathLike | TaggerFunction | None = None,
    tagger_command: str | None = None,
    agreement: bool = True,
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
    dry_run: bool = False,
) -> dict[str, dict[str, Any]]:
    """Label text in `language` with a tagger for another. Gives each written file's counts."""
    arguments = Arguments(
        translator, translator_model, translator_command, translations, per_sentence,
        glossary, instruction, request, requests, beams,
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
        job = _Annotate(paths, direction, settings, arguments, Path(folder))
        if dry_run:
            return job.missing()
        chosen = tagger_for(choice)
        recorded = {
            "text": paths if are_the_users else None,
            "language": language,
            "agreement": None if agreement else False,
            **arguments.recorded(),
        }
        makers = {"translator": job.translation.name, "tagger": chosen.name}
        return job.run(Run("annotate", settings, recorded, makers), chosen, agreement)


def _tagger_choice(
    tagger: PathLike | TaggerFunction | None, command: str | None, settings: Settings
) -> Choice:
    if (tagger is None) == (command is None):
        raise InputError("give one of --tagger and --tagger-command")
    if isinstance(tagger, str | os.PathLike):
        return Choice(name=os.fspath(tagger), device=settings.device)
    if not (tagger is None or callable(tagger)):
        raise InputError("a tagger is a name, a folder or a function. Give one")
    return Choice(command=command, function=tagger)


class _Labelled(NamedTuple):
    """One file, once its translations are tagged."""

    annotations: Sequence[Annotation | None]
    """For each text. One whose translation failed has none."""
    facts: dict[str, Any]


class _Annotate:
    def __init__(
        self,
        paths: Sequence[str],
        direction: Direction,
        settings: Settings,
        arguments: Arguments,
        folder: Path,
    ) -> None:
        """It refuses all that it can, before anything is translated or written."""
        language, self._direction = direction.origin, direction
        tokenizer(settings.tokenize or language)
        settings = replace(settings, from_language=direction.to if settings.from_language else None)
        names, options = names_of(paths), reader_options(settings)
        self._files = [
            read_own_file(path, settings.annotated_format, options, language) for path in names
        ]
        self.translation = Translation(arguments, settings, [direction])
        require_placeholders(self.translation.pattern, 1, len(paths))
        self._parts = [
            self.translation.with_its_files(part, direction)
            for part in parts_for([language], direction.to, names, settings)[language]
        ]
        for given in (given for part in self._parts for given in part.corrections):
            if given.review.rewriting:
                message = "this rewrites your text, which annotate never does. Remove the line"
                raise InputError(message, given.path, given.line)
        inputs = [path for part in self._parts for path in part.inputs]
        require_files(inputs)
        self._folder = Folder(folder, inputs)

    def _work(self, file: OwnFile) -> Work:
        count = self.translation.arguments.per_sentence
        return self.translation.work(self._folder.path, self._direction, file.originals, count)

    def missing(self) -> dict[str, dict[str, int]]:
        self.translation.require_translator()
        return count_missing({file.path: self._work(file) for file in self._files})

    def run(self, run: Run, tagger: Tagger, with_agreement: bool) -> dict[str, dict[str, Any]]:
        builder = Builder(self._folder, run)
        with self._folder.staging(self._direction.origin) as staging:
            store = TagStore(self._folder.path, tagger, self._direction.origin)
            parts, corpora = [], []
            for file, part in zip(self._files, self._parts):
                labelled = self._labelled(file, part, store, with_agreement)
                part, made = _corpus(file, part, labelled)
                parts.append(builder.placed(part, made.pairing.annotated))
                corpora.append(made)
            writers = [part.writer(own.pairing.annotated) for part, own in zip(parts, corpora)]
            tag_names = numbering.needed_tags(
                writers, {label for own in corpora for label in own.labels}
            )
            entries = builder.build(staging, parts, lambda index, stack: corpora[index], tag_names)
        log.info(_LIMITS_WITH_SCORES if store.has_scores else _LIMITS_WITHOUT_SCORES)
        return entries

    def _labelled(
        self, file: OwnFile, part: Part, store: TagStore, with_agreement: bool
    ) -> _Labelled:
        versions, facts = self._translations(file, part)
        found = store.annotations(text for own in versions for text in own)
        annotations = [[found[text] for text in own] for own in versions]
        return _Labelled(corpus.settled(file, annotations, part.settings, with_agreement), facts)

    def _translations(self, file: OwnFile, part: Part) -> tuple[list[list[str]], dict[str, Any]]:
        """For each text, its translations on one line each; and what the card is to say of them."""
        if self.translation.pattern:
            path = filled(self.translation.pattern, self._direction.to, part.names)
            lines = _given_lines(file, path, part.settings, self._direction.to)
            screen = Screen(self._direction, path)
            is_screened = part.settings.min_parallel > 0
            texts = (
                screen.lines(file.originals, lines) if is_screened else [text for _, text in lines]
            )
            versions, facts = [[text] for text in texts], dict[str, Any](screen.counts())
        else:
            work, numbers = self._work(file), range(self.translation.arguments.per_sentence)
            translated = work.run()
            versions = [[own.version(number)[0] for number in numbers] for own in translated]
            facts = work.counts() | {"edited": sum(own.is_edited for own in translated)}
        on_one_line = [[" ".join(text.split()) for text in own] for own in versions]
        return [[*filter(None, dict.fromkeys(own))] for own in on_one_line], facts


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


def _corpus(file: OwnFile, part: Part, labelled: _Labelled) -> tuple[Part, Corpus]:
    """The part with its output's format decided, and its records."""
    annotations, settings = labelled.annotations, part.settings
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
        part = part._replace(
            settings=settings, keeps_file_name=bool(can_stay) and not _is_table(file.form)
        )
    has_tokens = any(own.tokens is not None for own in file.texts)
    options = reader_options(settings)._replace(language=UNCHANGED)
    if isinstance(file.form, Conll):  # so that what read the input reads the output
        options = options._replace(comments=file.form.writes_comments)
    reader = corpus.reader_for(
        annotations, options, has_tokens or settings.output_format in _PARQUET
    )
    pairing = corpus.pairing_for(file, reader, settings)
    found = {span["label"] for own in annotations if own for span in own.get("spans", ())}
    chunks = in_chunks(corpus.row(file, k, own, reader) for k, own in enumerate(annotations))
    made = Corpus(
        pairing, chunks, len(annotations), part.labels(reader, found), lambda: labelled.facts
    )
    return part, made


def _is_table(form: Format) -> bool:
    """Such a file is written as plain CoNLL, so it cannot keep a name such as `reviews.csv`."""
    return isinstance(form, Conll) and form.columns.is_table
