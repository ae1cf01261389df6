"""A part: one file in one language, with the settings that its paths are filled in for."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.corpus.corrections.given import Given
from phraseproj_cp.dataset.folder.manifest import Copy
from phraseproj_cp.dataset.names import FileNames, filled, require_placeholders
from phraseproj_cp.formats import writer_for
from phraseproj_cp.formats.reader import Schema
from phraseproj_cp.formats.writer import Writer
from phraseproj_cp.pipeline.output.writing import write_options
from phraseproj_cp.settings import OPTIONS, Settings

_OF_TRAINING = ("dictionary", "lexicon", "parallel_text", "save_lexicon")  # the rest inherit those


class Part(NamedTuple):
    """One file in one language, before it is projected."""

    language: str
    origin: str
    names: FileNames
    settings: Settings
    inputs: Sequence[str]
    corrections: Sequence[Given] = ()
    kept: Mapping[str, Copy] = {}
    """The files that its corrections are read from, each with its copy in the folder."""
    corrections_key: str = ""
    keeps_file_name: bool = False
    """Even though the settings name a format, since that is the file's own."""

    @property
    def report(self) -> str:
        return f"reports/{self.language}/{self.names.stem}.jsonl"

    def path(self, schema: Schema) -> str:
        """Of its data, in the folder."""
        name, format_name = self.names.file, self.settings.output_format
        if format_name and not self.keeps_file_name:
            name = self.names.stem + self.writer(schema).extension
        return f"{self.language}/{name}"

    def writer(self, schema: Schema) -> Writer:
        name = self.settings.output_format
        is_plain = name is not None and not self.keeps_file_name
        return writer_for(schema, name, write_options(self.settings, is_plain))

    def labels(self, schema: Schema, read: set[str]) -> set[str]:
        """The labels that it may get: those `read`, and any new ones of its corrections."""
        if schema.payload != "labels" or schema.has_questions:
            return read
        is_own_text = schema.family == "tagged"  # where a checked label holds against the tagger
        named = {pair for given in self.corrections for pair in given.labels(is_own_text)}
        labels = {label for layer, label in named if layer in ("", schema.layers[0])}
        return read | {*filter(None, map(self.settings.renaming.of_old_names().of, labels))}


def parts_for(
    languages: Sequence[str], origin: str, files: Mapping[str, FileNames], settings: Settings
) -> dict[str, list[Part]]:
    """For each language, its parts in the order of the files. The first is for training."""
    for pattern in (*settings.correction_files, settings.parses):
        require_placeholders(pattern, len(languages), len(files))
    require_placeholders(settings.save_lexicon, len(languages), 1)
    parts: dict[str, list[Part]] = {language: [] for language in languages}
    for language, of_language in parts.items():
        for path, names in files.items():
            of_part = _settings_for(settings, language, names, is_training=not of_language)
            require_files(of_part.input_paths)
            if settings.corrections and not of_part.corrections:
                log.info(f"no file of corrections is there for {names.stem} in {language}")
            of_language.append(Part(language, origin, names, of_part, [path, *of_part.input_paths]))
    return parts


def require_files(paths: Sequence[str]) -> None:
    for path in paths:
        if not os.path.exists(path):
            raise InputError("there is no such file. Check the path or the pattern", path)


def _settings_for(
    settings: Settings, language: str, names: FileNames, is_training: bool
) -> Settings:
    changes: dict[str, Any] = {"tokenize": settings.tokenize or language, "resume": False}
    for name in (name for name, option in OPTIONS.items() if option.kind is Path):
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
    return replace(settings, **changes)
