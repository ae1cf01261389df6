"""Projecting the files of one language, and putting them into the folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import time
from typing import Any, NamedTuple

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.hub import public_name
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.corpus.files import Pairing
from phraseproj_cp.dataset import kept, numbering, repeating, sameness
from phraseproj_cp.dataset.folder import features, statistics
from phraseproj_cp.dataset.folder.folder import Folder
from phraseproj_cp.dataset.folder.manifest import (
    Entry,
    Manifest,
    files_at,
    hash_of_file,
    hash_of_input,
    relative_to,
)
from phraseproj_cp.dataset.parts import Part
from phraseproj_cp.formats.base import Format
from phraseproj_cp.model.learning.corpus import Fitted
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.output.summary import Summary, left_out_notes, signature, summary_lines
from phraseproj_cp.pipeline.output.writing import Writing
from phraseproj_cp.pipeline.run import Job, run_job
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.originals import Original

_SUFFIXES = {"transfer": "_translated", "annotate": "_own"}  # where the other has taken a name


class Run(NamedTuple):
    """What a command was given, as far as the folder records it."""

    command: str
    settings: Settings
    arguments: Mapping[str, Any]
    """Its own, by their keys in a config."""
    makers: Mapping[str, str]
    """The names of its `translator` and, if it has one, its `tagger`."""
    has_files: bool
    """Whether its inputs are the user's files, and not a program's objects."""


class Corpus(NamedTuple):
    """A part's records beside their translations."""

    pairing: Pairing
    chunks: Iterator[Chunk]
    record_count: int
    labels: set[str]
    facts: Callable[[], dict[str, Any]]
    """More for its entry, once the chunks are read."""


class Builder:
    """One run's work on a folder."""

    def __init__(self, folder: Folder, run: Run) -> None:
        self.folder, self._run = folder, run
        settings, arguments = repeating.options_of(run.settings, run.arguments, folder.path)
        self._config = partial(repeating.config, run.command, settings, arguments)
        # Which files and languages a run has says nothing of how one of them was made.
        of_scope = ("annotated", "text", "to", "language", "translated_by", "corrections")
        options = settings | arguments | dict(run.makers)
        self._options = {name: value for name, value in options.items() if name not in of_scope}
        self._told: set[str] = set()

    def named(self, part: Part) -> Part:
        """The part under names that the other command has not taken."""
        for entry in self.folder.earlier.files.values():
            is_namesake = (entry["language"], entry["name"]) == (part.language, part.names.stem)
            if is_namesake and entry["command"] != self._run.command:
                part = part._replace(names=part.names.with_suffix(_SUFFIXES[self._run.command]))
        return part

    def require_same_input(self, part: Part, originals: Sequence[Original]) -> None:
        """Refuse to replace what was made of another input of the same name."""
        for path, entry in self.folder.earlier.files.items():
            is_kept = entry["options"] is None  # as every file of format 1 is, if it is replaced
            is_there = (self.folder.path / path).exists()
            if self._is_earlier(part, path, entry) and is_there and not is_kept:
                sameness.require(self.folder.path, path, entry, part.inputs[0], originals)

    def placed(self, part: Part, reader: Format, originals: Sequence[Original]) -> Part:
        """The part under its names in the folder. It replaces no input, nor another's output."""
        part = self.named(part)
        self.require_same_input(part, originals)
        for path in (part.path(reader), part.report):
            if self.folder.is_input(path):
                message = "this output is also an input. Choose another folder"
                raise InputError(message, str(self.folder.path / path))
        Writing.of(
            reader, part.path(reader), None, part.settings, input_path=part.names.file
        )  # which refuses what it cannot
        return part

    def _is_earlier(self, part: Part, path: str, entry: Entry) -> bool:
        """Whether an entry is an earlier run's making of this part."""
        is_of_format_1 = entry["options"] is None
        names = [part.names.stem, *(part.names.meanings[:1] if is_of_format_1 else ())]
        is_same_place = (entry["language"], entry["command"]) == (part.language, self._run.command)
        return is_same_place and (entry["name"] in names or Path(path).name == part.names.file)

    def _tell_differences(self, part: Part) -> None:
        """Compare with the run that made the part before, or else with the last run."""
        files = self.folder.earlier.files
        same = [entry for path, entry in files.items() if self._is_earlier(part, path, entry)]
        entry = same[0] if same else files.get(self.folder.earlier.latest)
        if not entry or entry["command"] != self._run.command:
            return
        before, now = entry["options"], self._options
        if before is None:
            before = repeating.options_in_signature(entry["settings"]) | {
                "translator": entry["translator"]
            }
            now = repeating.options_in_signature(_signature(part.settings)) | dict(self._run.makers)
            del before["tokenize"], now["tokenize"]
            if before.get("min_parallel") == "0.5" and "min_parallel" not in now:
                del before["min_parallel"]
        before = {name: value for name, value in before.items() if name != "corrections"}
        told = "; ".join(repeating.differences(before, now))
        if told and told not in self._told:
            self._told.add(told)
            log.warning(f"this run differs from the last: {told}")

    def build(
        self,
        staging: Path,
        parts: Sequence[Part],
        corpus_of: Callable[[int, ExitStack], Corpus],
        tag_names: Sequence[str],
    ) -> dict[str, Entry]:
        """Write the parts of one language. `corpus_of` is given a part's index.

        The training file learns from itself alone. The others start from what it has learned.
        """
        for part in parts:
            self._tell_differences(part)
        numbered = self.folder.numbers_for(tag_names)
        entries: dict[str, Entry] = {}
        summaries = []
        learned: Fitted | None = None
        for index, part in enumerate(parts):
            is_training = index == 0
            with ExitStack() as stack:
                corpus = corpus_of(index, stack)
                writing = _writing(part, corpus.pairing.annotated, staging, numbered)
                writing = replace(
                    writing,
                    reports_text=True,
                    is_own_text=self._run.command == "annotate",
                    numbers_records=True,
                )
                corrections = Corrections(part.corrections, part.settings.tokenize)
                model = CorpusModel(writing.settings, learned, corrections if part.kept else None)
                job = Job(corpus.pairing, writing, model, is_training)
                summary, fitted = _run_afresh(job, corpus.chunks)
            learned = fitted if is_training else learned
            path = part.path(corpus.pairing.annotated)
            entries[path] = self._entry(part, corpus, writing, summary, staging)
            summaries.append((self.folder.path / path, summary, part.settings))
        self._commit(staging, parts, entries, summaries)
        return entries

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
            copies = kept.patterns(manifest, self._run.command)
            return {f"{self._run.command}.yaml": self._config(copies)}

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
        self, part: Part, corpus: Corpus, writing: Writing, summary: Summary, staging: Path
    ) -> Entry:
        assert writing.writer
        files = [file for path in writing.paths for file in files_at(Path(path))]
        facts, of_report = corpus.facts(), statistics.of_report(staging / part.report)
        return {
            "language": part.language,
            "from": part.origin,
            "name": part.names.stem,
            "split": part.names.split,
            "command": self._run.command,
            "format": writing.writer.name,
            **self._run.makers,
            "settings": _signature(part.settings),
            "options": self._options,
            "source": relative_to(self.folder.path, part.inputs[0])
            if self._run.has_files
            else None,
            "inputs": [[Path(path).name, hash_of_input(Path(path))] for path in part.inputs],
            **statistics.counts(summary.tally, corpus.record_count),
            **facts,
            **of_report,
            "edited": facts.get("edited", 0) + of_report["edited"],
            "listed": sorted(corpus.labels),
            "report": part.report,
            "features": features.of_file(Path(writing.paths[0]), writing.writer.name),
            "hashes": {file.relative_to(staging).as_posix(): hash_of_file(file) for file in files},
        }


def _signature(settings: Settings) -> str:
    """For the card, which is published, so with no path."""
    return signature(replace(Settings(**settings.portable()), model=public_name(settings.model)))


def _writing(part: Part, reader: Format, staging: Path, tag_names: Sequence[str]) -> Writing:
    data, report = staging / part.path(reader), staging / part.report
    for path in (data, report):
        path.parent.mkdir(parents=True, exist_ok=True)
    writing = Writing.of(reader, str(data), str(report), part.settings, input_path=part.names.file)
    return replace(writing, writer=numbering.with_numbers(part.writer(reader), reader, tag_names))


def _run_afresh(job: Job, chunks: Iterator[Chunk]) -> tuple[Summary, Fitted | None]:
    try:
        return run_job(job, chunks, time())
    except BaseException as error:
        error.__notes__ = []  # they advise --resume, and here the same command is enough
        raise


def _tell(path: Path, summary: Summary, settings: Settings) -> None:
    for warning in summary.warnings:
        log.warning(f"{path.parent.name}/{path.name}: {warning}")
    lines = [f"wrote:     {path}", *summary_lines(summary, settings)]
    log.info("\n".join(lines), extra={"lines": lines})
