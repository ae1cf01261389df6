"""Labelling the user's own text: translate it, tag that, and project the result back."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from phraseproj_cp.core.chunks import in_chunks
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.corpus.files import Inputs, reader_options
from phraseproj_cp.dataset.annotating.direct import DirectPairing, without_model
from phraseproj_cp.dataset.annotating.settling import settled
from phraseproj_cp.dataset.annotating.tagged import TaggedPairing, TaggedRow, schema_of
from phraseproj_cp.dataset.annotating.texts import OwnFile, read_own_file
from phraseproj_cp.dataset.annotating.tidying import on_one_line, tidied
from phraseproj_cp.dataset.annotating.translations import Translated, translations_of
from phraseproj_cp.dataset.building import Builder, Corpus, Supply, needed_tags
from phraseproj_cp.dataset.folder.folder import Folder
from phraseproj_cp.dataset.folder.manifest import Entry
from phraseproj_cp.dataset.inputs import paths_of
from phraseproj_cp.dataset.names import names_of
from phraseproj_cp.dataset.parts import Part
from phraseproj_cp.dataset.plan import Order, Plan
from phraseproj_cp.dataset.translation import language_codes
from phraseproj_cp.formats import WRITERS
from phraseproj_cp.formats.tokenizers import Tokenizing, tokenizer
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.settings import Settings
from phraseproj_cp.tagging import tagger_for
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, TaggerFunction, Tagging
from phraseproj_cp.tagging.store import TagStore
from phraseproj_cp.translation.options import PathLike, TranslationOptions
from phraseproj_cp.translation.translators.base import Direction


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
    no_corrections: bool = False,
    dry_run: bool = False,
    **translating: Any,
) -> dict[str, dict[str, Any]]:
    """Label text in `language` with a tagger for it or for another. Gives each file's counts.

    The further keywords are the options of translating, as for `transfer`.
    """
    options, settings = TranslationOptions(**translating), settings or Settings()
    if settings.verbatim:
        raise InputError("--verbatim would change your text, which annotate never does")
    choice = _tagger_choice(tagger, tagger_command, settings)
    code, told_code = language_codes(language)
    tagger_code, told_tagger_code = language_codes(settings.from_language or "en")
    direction = Direction(code, tagger_code, told_code, told_tagger_code)
    tokenizer(settings.tokenize or code)  # so that a wrong name is refused at once
    with ExitStack() as stack:
        paths, has_files = paths_of(text, stack)
        arguments = {
            "text": paths if has_files else None,
            "language": language,
            "agreement": None if agreement else False,
            "replace_labels": replace_labels or None,
        }
        order = Order(
            "annotate",
            Folder(Path(folder)),
            settings,
            options,
            arguments,
            has_files,
            no_corrections,
            dry_run,
        )
        if settings.from_language:
            settings = replace(settings, from_language=tagger_code)
        if options.translations is None and direction.is_within_a_language:
            settings, agreement = without_model(settings), False
        files = [
            read_own_file(
                path,
                names,
                settings.annotated_format,
                reader_options(settings),
                code,
                replace_labels,
            )
            for path, names in names_of(paths).items()
        ]
        plan = Plan(order, settings, files, [direction])
        _refuse_rewritings(plan.parts[direction])
        if dry_run:
            return plan.missing()
        return _build(plan, files, direction, _tried_tagger(choice, plan, direction), agreement)


def _tried_tagger(choice: TaggerChoice, plan: Plan, direction: Direction) -> Tagger:
    """One that cannot work is refused before anything is translated."""
    tagger = tagger_for(choice)
    tagger.require_language(direction.to)
    for index in range(len(plan.files)) if plan.translation.translator else ():
        if missing := plan.work(direction, index).missing():
            tagger.require_working(missing[0].text)
            break
    return tagger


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


def _refuse_rewritings(parts: Sequence[Part]) -> None:
    for given in (given for part in parts for given in part.corrections):
        if given.rewrites:
            message = "this rewrites your text, which annotate never does. Remove the line"
            raise InputError(message, given.path, given.line)


def _build(
    plan: Plan, files: Sequence[OwnFile], direction: Direction, tagger: Tagger, with_agreement: bool
) -> dict[str, Entry]:
    builder, parts = Builder(plan, tagger.name), plan.parts[direction]
    for file, part in zip(files, parts):
        builder.require_same_input(part, file.originals)
    with builder.folder.staging(direction.origin) as staging:
        translated = [
            translations_of(plan, direction, index, file) for index, file in enumerate(files)
        ]
        texts = [text for of_file in translated for of_text in of_file.versions for text in of_text]
        found = _taggings(builder.folder.path, tagger, direction.origin, texts, plan.order.settings)
        pairing = TaggedPairing if plan.translation.is_needed else DirectPairing
        corpora, learned = [], None
        for file, part, of_file in zip(files, parts, translated):
            versions = [[found[text] for text in of_text] for of_text in of_file.versions]
            taggings, drafted = settled(
                file, versions, CorpusModel(part.settings, learned), with_agreement
            )
            corpus = _corpus(file, part, taggings, of_file, pairing)
            if drafted and file is files[0]:  # the other files start from what it has learned
                corpus, learned = corpus._replace(first_block=drafted.first_block), drafted.fitted
            corpora.append(builder.placed(corpus))
        return builder.build(staging, corpora, needed_tags(corpora))


def _taggings(
    folder: Path, tagger: Tagger, language: str, texts: Sequence[str], settings: Settings
) -> dict[str, Tagging]:
    lines, renaming = [*map(on_one_line, texts)], settings.renaming
    stored = TagStore(folder, tagger, language, lines).annotations(lines)
    found = {text: tidied(stored[line], text, renaming) for text, line in zip(texts, lines)}
    renaming.check({span["label"] for one in found.values() for span in one.get("spans", ())})
    return found


def _with_format(part: Part, file: OwnFile, has_graphs: bool) -> Part:
    """The part with its output's format decided: the file's own, if that can hold the result."""
    if part.settings.output_format:
        return part
    writer = None if file.is_plain else WRITERS.get(file.reader.name)
    can_stay = writer is not None and ("graphs" if has_graphs else "labels") in writer.holds
    name = file.reader.name if can_stay else "jamr" if has_graphs else "jsonl"
    return part._replace(
        settings=replace(part.settings, output_format=name), keeps_file_name=can_stay
    )


def _corpus(
    file: OwnFile,
    part: Part,
    taggings: Sequence[Tagging | None],
    translated: Translated,
    kind: type[TaggedPairing],
) -> Corpus:
    found = [tagging for tagging in taggings if tagging]
    part = _with_format(part, file, has_graphs=any("amr" in tagging for tagging in found))
    settings = part.settings
    schema = schema_of(found, file, reader_options(settings), settings.output_format)

    def supply(tokenizing: Tokenizing, stack: ExitStack) -> Supply:
        as_cut = replace(schema, options=reader_options(settings, tokenizing))
        pairing = kind(as_cut, settings, file.reader, file.path, tokenizing=tokenizing)
        rows = (
            TaggedRow(original.raw, text, tagging, "" if tagging else reason)
            for original, text, tagging, reason in zip(
                file.originals, file.texts, taggings, translated.reasons
            )
        )
        return Supply(pairing, Inputs(file.path), in_chunks(rows), lambda: translated.facts)

    labels = {span["label"] for tagging in found for span in tagging.get("spans", ())}
    return Corpus(part, file, schema, labels, supply)
