"""Projecting the files of one language, and putting them into the folder."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from time import time
from typing import Any, NamedTuple

from phraseproj_cp.corrections.file import Given, read_corrections
from phraseproj_cp.data.chunks import Chunk
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.dataset import numbering, repeating
from phraseproj_cp.dataset.names import Names, filled, require_placeholders
from phraseproj_cp.folder import features, statistics
from phraseproj_cp.folder.folder import Folder
from phraseproj_cp.folder.manifest import Entry, files_at, hash_of_file, hash_of_input
from phraseproj_cp.formats import writer_for
from phraseproj_cp.formats.base import Format
from phraseproj_cp.learning.corpus import Fitted
from phraseproj_cp.output.summary import Summary, signature, summary_lines
from phraseproj_cp.output.writing import Writing
from phraseproj_cp.pairing.files import Pairing, reader_options
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.run import Job, run_job
from phraseproj_cp.settings import OPTIONS, Settings, Unset

_OF_TRAINING = ("dictionary", "lexicon", "parallel_text", "save_lexicon")  # the rest inherit those
_SUFFIXES = {"transfer": "_translated", "annotate": "_own"}  # where the other has taken a name


class Run(NamedTuple):
    """What a command was given, as far as the folder records it."""

    command: str
    settings: Settings
    arguments: Mapping[str, Any]
    """Its own, by their keys in a config."""
    makers: Mapping[str, str]
    """The names of its `translator` and, if it has one, its `tagger`."""


class Part(NamedTuple):
    """One file in one language, before it is projected."""

    language: str
    origin: str
    names: Names
    settings: Settings
    inputs: Sequence[str]
    corrections: Sequence[Given]
    keeps_file_name: bool = False
    """Even though the settings name a format, since that is the file's own."""

    @property
    def report(self) -> str:
        return f"reports/{self.language}/{self.names.stem}.jsonl"

    def path(self, reader: Format) -> str:
        """Of its data, in the folder."""
        name, format_name = self.names.file, self.settings.output_format
        if format_name and not self.keeps_file_name:
            name = self.names.stem + writer_for(reader, format_name, name).extension
        return f"{self.language}/{name}"

    def writer(self, reader: Format) -> Format:
        return writer_for(reader, self.settings.output_format, self.path(reader))

    def labels(self, reader: Format, read: set[str]) -> set[str]:
        """The labels that it may get: those `read`, and any new ones of its corrections."""
        if reader.payload != "labels" or reader.has_questions:
            return read
        phrases = [phrase for given in self.corrections for phrase in given.labelled_phrases()]
        return read | {phrase.label for phrase in phrases if phrase.layer in ("", reader.layers[0])}


class Corpus(NamedTuple):
    """A part's records beside their translations."""

    pairing: Pairing
    chunks: Iterator[Chunk]
    record_count: int
    labels: set[str]
    facts: Callable[[], dict[str, Any]]
    """More for its entry, once the chunks are read."""


def parts_for(
    languages: Sequence[str], origin: str, files: Mapping[str, Names], settings: Settings
) -> dict[str, list[Part]]:
    """For each language, its parts in the order of the files. The first is for training."""
    for pattern in (*settings.correction_files, settings.parses):
        require_placeholders(pattern, len(languages), len(files))
    require_placeholders(settings.save_lexicon, len(languages), 1)
    parts: dict[str, list[Part]] = {language: [] for language in languages}
    for language, of_language in parts.items():
        for path, names in files.items():
            own = _settings_for(settings, language, names, is_training=not of_language)
            require_files(own.input_paths)
            if settings.corrections and not own.corrections:
                log.info(f"no file of corrections is there for {names.stem} in {language}")
            options = reader_options(own)
            corrections = [
                given for file in own.correction_files for given in read_corrections(file, options)
            ]
            of_language.append(
                Part(language, origin, names, own, [path, *own.input_paths], corrections)
            )
    return parts


def require_files(paths: Sequence[str]) -> None:
    for path in paths:
        if not os.path.exists(path):
            raise InputError("there is no such file. Check the path or the pattern", path)


def _settings_for(settings: Settings, language: str, names: Names, is_training: bool) -> Settings:
    changes: dict[str, Any] = {"tokenize": settings.tokenize or language, "resume": False}
    for name in (name for name, option in OPTIONS.items() if option.metavar == "FILE"):
        value = getattr(settings, name)
        if name in _OF_TRAINING and not is_training:
            changes[name] = None
        elif isinstance(value, str):
            changes[name] = filled(value, language, names)
        elif value:
            changes[name] = [filled(path, language, names) for path in value]
    # Not every language and split need have corrections.
    paths = {filled(pattern, language, names): pattern for pattern in settings.correction_files}
    changes["corrections"] = [path for path in paths if path == paths[path] or os.path.exists(path)]
    if isinstance(settings.min_parallel, Unset):
        changes["min_parallel"] = 0.5
    return replace(settings, **changes)


class Builder:
    """One run's work on a folder."""

    def __init__(self, folder: Folder, run: Run) -> None:
        self.folder, self._run = folder, run
        settings, arguments = repeating.options_of(run.settings, run.arguments, folder.path)
        self._config = repeating.config(run.command, settings, arguments)
        # Which files and languages a run has says nothing of how one of them was made.
        steering = {
            k: v for k, v in arguments.items() if k not in ("annotated", "text", "to", "language")
        }
        self._options = settings | steering | dict(run.makers)
        self._told: set[str] = set()

    def placed(self, part: Part, reader: Format) -> Part:
        """The part under names that the other command has not taken. It replaces no input."""
        for entry in self.folder.earlier.files.values():
            is_namesake = (entry["language"], entry["name"]) == (part.language, part.names.stem)
            if is_namesake and entry["command"] != self._run.command:
                part = part._replace(names=part.names.with_suffix(_SUFFIXES[self._run.command]))
        for path in (part.path(reader), part.report):
            if self.folder.is_input(path):
                message = "this output is also an input. Choose another folder"
                raise InputError(message, str(self.folder.path / path))
        Writing.of(reader, part.path(reader), None, part.settings)  # which refuses what it cannot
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
        told = "; ".join(repeating.differences(before, now))
        if told and told not in self._told:
            self._told.add(told)
            log.warning(f"this run differs from the last: {told}")
        if same and entry["corrected"] and not part.corrections:
            log.warning(
                f"{part.names.stem} in {part.language} had corrections of {entry['corrected']:,} "
                "sentences, and now has none. Give --corrections again to keep them"
            )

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
        learned: Fitted | None = None
        for index, part in enumerate(parts):
            is_training = index == 0
            with ExitStack() as stack:
                corpus = corpus_of(index, stack)
                writing = _writing(part, corpus.pairing.annotated, staging, numbered)
                writing = replace(
                    writing, reports_text=True, is_own_text=self._run.command == "annotate"
                )
                job = Job(corpus.pairing, writing, CorpusModel(part.settings, learned), is_training)
                summary, fitted = _run_afresh(job, corpus.chunks)
            learned = fitted if is_training else learned
            path = part.path(corpus.pairing.annotated)
            entries[path] = self._entry(part, corpus, writing, summary, staging)
            _tell(self.folder.path / path, summary, part.settings)
        self._commit(staging, parts, entries)
        return entries

    def _commit(self, staging: Path, parts: Sequence[Part], entries: dict[str, Entry]) -> None:
        def is_replaced(path: str, entry: Entry) -> bool:
            return path in entries or any(self._is_earlier(part, path, entry) for part in parts)

        had_records = any(
            entry["written"]
            for path, entry in self.folder.earlier.files.items()
            if is_replaced(path, entry)
        )
        if had_records and not any(entry["written"] for entry in entries.values()):
            log.warning(f"no record is left in {parts[0].language}, so its earlier files stay")
        else:
            self.folder.commit(
                staging, entries, is_replaced, {f"{self._run.command}.yaml": self._config}
            )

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
    return signature(Settings(**settings.portable()))


def _writing(part: Part, reader: Format, staging: Path, tag_names: Sequence[str]) -> Writing:
    data, report = staging / part.path(reader), staging / part.report
    for path in (data, report):
        path.parent.mkdir(parents=True, exist_ok=True)
    writing = Writing.of(reader, str(data), str(report), part.settings)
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
