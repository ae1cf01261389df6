"""From one annotated data set to training sets in many languages."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from phraseproj_cp.core.chunks import in_chunks
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.corpus.files import Inputs, open_corpus
from phraseproj_cp.dataset import made
from phraseproj_cp.dataset.building import Builder, Corpus, Supply, needed_tags
from phraseproj_cp.dataset.folder.folder import Folder
from phraseproj_cp.dataset.folder.manifest import Entry
from phraseproj_cp.dataset.inputs import paths_of
from phraseproj_cp.dataset.names import filled
from phraseproj_cp.dataset.plan import Order, Plan
from phraseproj_cp.dataset.splits import Split, read_splits, require_room
from phraseproj_cp.dataset.translation import language_codes
from phraseproj_cp.formats.tokenizers import Tokenizing, tokenizer
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.given import Screen
from phraseproj_cp.translation.options import PathLike, TranslationOptions
from phraseproj_cp.translation.translators.base import Direction


def transfer(
    annotated: PathLike | Sequence[PathLike] | Any,
    to: str | Sequence[str],
    folder: PathLike,
    settings: Settings | None = None,
    *,
    no_corrections: bool = False,
    dry_run: bool = False,
    **translating: Any,
) -> dict[str, dict[str, Any]]:
    """Translate and project each file into each language. Gives each written file's counts.

    `annotated` may also be a `Dataset` or a `DatasetDict`. A dry run gives what it would send.
    The further keywords are the options of translating, which docs/api.md lists.
    """
    options, settings = TranslationOptions(**translating), settings or Settings()
    if settings.parses and options.translations is None:
        raise InputError("--parses needs --translations, whose words they are")
    targets = [
        code.strip() for code in (to.split(",") if isinstance(to, str) else to) if code.strip()
    ]
    directions = _directions(targets, settings)
    with ExitStack() as stack:
        paths, has_files = paths_of(annotated, stack)
        arguments = {"annotated": paths if has_files else None, "to": targets}
        order = Order(
            "transfer",
            Folder(Path(folder)),
            settings,
            options,
            arguments,
            has_files,
            no_corrections,
            dry_run,
        )
        if settings.from_language:
            settings = replace(settings, from_language=directions[0].origin)
        splits = read_splits(paths, settings)
        plan = Plan(order, settings, splits, directions)
        return plan.missing() if dry_run else _build(plan, splits)


def _directions(targets: Sequence[str], settings: Settings) -> list[Direction]:
    origin, own_origin = language_codes(settings.from_language or "en")
    own_codes: dict[str, str | None] = {}
    for code, told in map(language_codes, targets):
        tokenizer(settings.tokenize or code)
        if own_codes.setdefault(code, told) != told:
            raise InputError(f"--to has '{code}' with two codes for the translator. Keep one")
    if not own_codes:
        raise InputError("give at least one language, such as --to de")
    return [Direction(origin, code, own_origin, told) for code, told in own_codes.items()]


def _build(plan: Plan, splits: Sequence[Split]) -> dict[str, Entry]:
    builder = Builder(plan)
    corpora: dict[str, list[Corpus]] = {}
    for direction, parts in plan.parts.items():
        for index, (split, part) in enumerate(zip(splits, parts)):
            supply = partial(_given if plan.translation.pattern else _made, plan, direction, index)
            corpus = builder.placed(Corpus(part, split, split.reader, split.labels, supply))
            require_room(split, part.writer(split.reader), part.settings)
            corpora.setdefault(direction.to, []).append(corpus)
    tag_names = needed_tags([*chain.from_iterable(corpora.values())])
    entries: dict[str, Entry] = {}
    for language, of_language in corpora.items():
        with builder.folder.staging(language) as staging:
            entries |= builder.build(staging, of_language, tag_names)
    return entries


def _given(
    plan: Plan, direction: Direction, index: int, tokenizing: Tokenizing, stack: ExitStack
) -> Supply:
    """A file's records beside the translations that the user has given."""
    file, part = plan.files[index], plan.parts[direction][index]
    path = filled(plan.translation.pattern or "", direction.to, part.names)
    inputs = Inputs(file.path, path)
    pairing, chunks = open_corpus(inputs, part.settings, stack, tokenizing=tokenizing)
    screen = Screen(direction, path, "--to", {given.text_in_files for given in part.corrections})
    if not (part.settings.parses or part.settings.believes_files):  # a parse's words must stay
        chunks = screen.chunks(file.originals, pairing.translations, chunks)
    return Supply(pairing, inputs, chunks, screen.counts)


def _made(
    plan: Plan, direction: Direction, index: int, tokenizing: Tokenizing, stack: ExitStack
) -> Supply:
    """A file's records beside the translator's translations."""
    file, settings = plan.files[index], plan.parts[direction][index].settings
    work = plan.work(direction, index)
    versions = work.run()
    options = file.reader.options._replace(by_script=tokenizing.by_script)
    reader = replace(file.reader, options=options)
    pairing = made.MadePairing(reader, settings, file.path, tokenizing=tokenizing)
    rows = made.rows(file, versions, plan.translation_count(index))
    facts = work.counts() | {"edited": sum(of_record.is_edited for of_record in versions)}
    return Supply(pairing, Inputs(file.path), in_chunks(rows), lambda: facts)
