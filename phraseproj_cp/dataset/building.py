"""Projecting the files of one language, and putting them into the folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import time
from typing import NamedTuple

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.hub import public_name
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.corpus.pairing import Pairing
from phraseproj_cp.dataset import kept, numbering, repeating, sameness
from phraseproj_cp.dataset.folder import features, statistics
from phraseproj_cp.dataset.folder.manifest import Entry, Manifest, files_at, relative_to
from phraseproj_cp.dataset.inputs import InputFile
from phraseproj_cp.dataset.parts import Part
from phraseproj_cp.dataset.plan import Plan
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.tokenizers import Tokenizing
from phraseproj_cp.model.learning.corpus import FirstBlock, Fitted
from phraseproj_cp.pipeline.files import Job, run_job
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.output.summary import Summary, left_out_notes, signature, summary_lines
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.originals import Original

_SUFFIXES = {"transfer": "_translated", "annotate": "_own"}  # where the other has taken a name


class Supply(NamedTuple):
    """A part's pairs, ready to be read."""

    pairing: Pairing
    inputs: Inputs
    chunks: Iterator[Chunk]
    facts: Callable[[], Json]
    """More for its entry, once the chunks are read."""


class Corpus(NamedTuple):
    """What a command has for one part."""

    part: Part
    file: InputFile
    schema: Schema
    labels: set[str]
    """Those that its records have."""
    open: Callable[[Tokenizing, ExitStack], Supply]
    """This may translate, so it is called only when the part's turn has come."""
    first_block: FirstBlock | None = None
    """What its text has taught already."""


class Builder:
    """One run's work on a folder."""

    def __init__(self, plan: Plan, tagger_name: str | None = None) -> None:
        order = self._order = plan.order
        self.folder = order.folder
        self._makers = {"translator": plan.translation.name}
        if tagger_name:
            self._makers["tagger"] = tagger_name
        given = {**order.arguments, **plan.translation.recorded()}
        settings, arguments = repeating.chosen_options(order.settings, given, self.folder.path)
        self._run_in = partial(repeating.run_of, settings, arguments, tagger=tagger_name)
        # Which files and languages a run has says nothing of how one of them was made.
        of_scope = ("annotated", "text", "to", "language", "translated_by", "corrections")
        options = settings | arguments | self._makers
        self._options = {name: value for name, value in options.items() if name not in of_scope}
        self._told: set[str] = set()

    def _named(self, part: Part) -> Part:
        """The part under names that the other command has not taken."""
        for entry in self.folder.earlier.files.values():
            is_namesake = (entry["language"], entry["name"]) == (part.language, part.names.stem)
            if is_namesake and entry["command"] != self._order.command:
                part = part._replace(names=part.names.with_suffix(_SUFFIXES[self._order.command]))
        return part

    def require_same_input(self, part: Part, originals: Sequence[Original]) -> None:
        """Refuse to replace what was made of another input of the same name."""
        part = self._named(part)
        for path, entry in self.folder.earlier.files.items():
            is_kept = entry["options"] is None  # as every file of format 1 is, if it is replaced
            is_there = (self.folder.path / path).exists()
            if self._is_earlier(part, path, entry) and is_there and not is_kept:
                sameness.require(self.folder.path, path, entry, part.inputs[0], originals)

    def placed(self, corpus: Corpus) -> Corpus:
        """The corpus under its names in the folder. It replaces no input, nor another's output."""
        self.require_same_input(corpus.part, corpus.file.originals)
        part = self._named(corpus.part)
        data = part.path(corpus.schema)
        for path in (data, part.report):
            if self.folder.is_input(path):
                message = "this output is also an input. Choose another folder"
                raise InputError(message, str(self.folder.path / path))
        Writing.of(corpus.schema, data, None, part.settings, part.names.file)  # it may refuse
        return corpus._replace(part=part, labels=part.labels(corpus.schema, corpus.labels))

    def _is_earlier(self, part: Part, path: str, entry: Entry) -> bool:
        """Whether an entry is an earlier run's making of this part."""
        is_of_format_1 = entry["options"] is None
        names = [part.names.stem, *(part.names.meanings[:1] if is_of_format_1 else ())]
        is_same_place = (entry["language"], entry["command"]) == (
            part.language,
            self._order.command,
        )
        return is_same_place and (entry["name"] in names or Path(path).name == part.names.file)

    def _tell_differences(self, part: Part) -> None:
        """Compare with the run that made the part before, or else with the last run."""
        files = self.folder.earlier.files
        same = [entry for path, entry in files.items() if self._is_earlier(part, path, entry)]
        entry = same[0] if same else files.get(self.folder.earlier.latest)
        if not entry or entry["command"] != self._order.command:
            return
        before, now = entry["options"], self._options
        if before is None:
            before = repeating.options_in_signature(entry["settings"]) | {
                "translator": entry["translator"]
            }
            now = repeating.options_in_signature(_signature(part.settings)) | self._makers
            del before["tokenize"], now["tokenize"]
            if before.get("min_parallel") == "0.5" and "min_parallel" not in now:
                del before["min_parallel"]
        expected = ["corrections"]
        if not same and "translations" in before and "translations" in now:
            expected.append("translations")  # another file has translations of its own
        told = "; ".join(repeating.differences(before, now, expected))
        if told and told not in self._told:
            self._told.add(told)
            log.warning(f"this run differs from the last: {told}")

    def build(
        self, staging: Path, corpora: Sequence[Corpus], tags: numbering.TagNames
    ) -> dict[str, Entry]:
        """Write the `placed` corpora of one language.

        The training file learns from itself alone. The others start from what it has learned.
        """
        parts = [corpus.part for corpus in corpora]
        for part in parts:
            self._tell_differences(part)
        self._require_numbers(parts, tags.given)
        numbered = self.folder.numbers_for(tags.needed, tags.given)
        entries: dict[str, Entry] = {}
        summaries = []
        learned: Fitted | None = None
        for corpus in corpora:
            part, is_training = corpus.part, corpus is corpora[0]
            corrections = (
                Corrections(part.corrections, part.settings, self._order.is_own_text)
                if part.kept
                else None
            )
            model = CorpusModel(part.settings, learned, corrections, corpus.first_block)
            with ExitStack() as stack:
                supply = corpus.open(model.tokenizing, stack)
                writing = self._writing(part, supply.pairing.schema, staging, numbered)
                model = replace(model, settings=writing.settings)
                job = Job(supply.pairing, supply.inputs, writing, model, keeps_counts=is_training)
                summary, fitted = run_job(job, supply.chunks, time())
            learned = fitted if is_training else learned
            path = part.path(corpus.schema)
            entries[path] = self._entry(corpus, supply.facts(), writing, summary, staging)
            summaries.append((self.folder.path / path, summary, part.settings))
        self._commit(staging, parts, entries, summaries)
        return entries

    def _require_numbers(self, parts: Sequence[Part], given: Sequence[str]) -> None:
        """A language's files load together, so all must number their tags as the input does."""
        for path, entry in self.folder.earlier.files.items():
            stays = not any(self._is_earlier(part, path, entry) for part in parts)
            is_beside = (
                entry["language"] == parts[0].language and (self.folder.path / path).exists()
            )
            if stays and is_beside and not numbering.agree(features.tag_names(entry), given):
                raise InputError(
                    f"{self.folder.path / path} numbers its tags otherwise than this input. Give "
                    "this run its input too, or delete it and make it again afterwards",
                    parts[0].inputs[0],
                )

    def _writing(
        self, part: Part, schema: Schema, staging: Path, tag_names: Sequence[str]
    ) -> Writing:
        data, report = staging / part.path(schema), staging / part.report
        for path in (data, report):
            path.parent.mkdir(parents=True, exist_ok=True)
        return replace(
            Writing.of(schema, str(data), str(report), part.settings, part.names.file),
            writer=numbering.with_numbers(part.writer(schema), tag_names),
            reports_text=True,
            is_own_text=self._order.is_own_text,
            numbers_records=True,
        )

    def _commit(
        self,
        staging: Path,
        parts: Sequence[Part],
        entries: dict[str, Entry],
        summaries: Sequence[tuple[Path, Summary, Settings]],
    ) -> None:
        def is_replaced(path: str, entry: Entry) -> bool:
            return path in entries or any(self._is_earlier(part, path, entry) for part in parts)

        def configs(manifest: Manifest) -> dict[str, bytes]:
            command = self._order.command
            copies = kept.patterns(manifest, command)
            return {f"{command}.yaml": repeating.config(command, manifest, copies)}

        if not any(entry["written"] for entry in entries.values()):
            lines = (line for _, summary, _ in summaries for line in left_out_notes(summary.tally))
            raise InputError(
                f"no record can be written in {parts[0].language}: {'; '.join(lines)}",
                parts[0].inputs[0],
            )
        for part in parts:
            kept.stage(part, self.folder.path, staging)
        corrections = {part.corrections_key: list(part.kept.values()) for part in parts}
        self.folder.commit(staging, entries, is_replaced, corrections, configs)
        for path, summary, settings in summaries:
            _tell(path, summary, settings)

    def _entry(
        self, corpus: Corpus, facts: Json, writing: Writing, summary: Summary, staging: Path
    ) -> Entry:
        part = corpus.part
        files = [file for path in writing.paths for file in files_at(Path(path))]
        of_report = statistics.of_report(staging / part.report)
        return {
            "language": part.language,
            "from": part.origin,
            "name": part.names.stem,
            "split": part.names.split,
            "command": self._order.command,
            "format": writing.writer.name,
            **self._makers,
            "settings": _signature(part.settings),
            "options": self._options,
            "run": self._run_in(part.language),
            "source": relative_to(self.folder.path, part.inputs[0])
            if self._order.has_files
            else None,
            "inputs": [[Path(path).name, hash_of(Path(path))] for path in part.inputs],
            **statistics.counts(summary.tally, len(corpus.file.originals)),
            **facts,
            **of_report,
            "edited": facts.get("edited", 0) + of_report["edited"],
            "listed": sorted(corpus.labels),
            "report": part.report,
            "features": features.of_file(Path(writing.paths[0]), writing.writer.name),
            "hashes": {file.relative_to(staging).as_posix(): hash_of(file) for file in files},
        }


def _signature(settings: Settings) -> str:
    """For the card, which is published, so with no path."""
    return signature(replace(Settings(**settings.portable()), model=public_name(settings.model)))


def needed_tags(corpora: Sequence[Corpus]) -> numbering.TagNames:
    """The tags that the outputs of these `placed` corpora are to number."""
    writers = [corpus.part.writer(corpus.schema) for corpus in corpora]
    return numbering.tags_for(writers, {label for corpus in corpora for label in corpus.labels})


def _tell(path: Path, summary: Summary, settings: Settings) -> None:
    for warning in summary.warnings:
        log.warning(f"{path.parent.name}/{path.name}: {warning}")
    lines = [f"wrote:     {path}", *summary_lines(summary, settings)]
    log.info("\n".join(lines), extra={"lines": lines})
