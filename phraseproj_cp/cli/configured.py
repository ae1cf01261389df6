"""What a command is to do, by its flags and its `--config`. The flags prevail."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.settings import OPTIONS, Settings
from phraseproj_cp.translation.options import TRANSLATING, WAYS

if TYPE_CHECKING:
    from phraseproj_cp.experiments.config import StoredRun

_OF_ANNOTATE = ("agreement", "replace_labels", "tagger", "tagger_command")


def settings_of(arguments: Namespace) -> Settings:
    if not getattr(arguments, "config", None):
        return _with_flags({}, arguments)
    from phraseproj_cp.experiments.config import read_settings

    return _with_flags(read_settings(arguments.config), arguments)


def _with_flags(stored: Mapping[str, Any], arguments: Namespace) -> Settings:
    flags = {name: value for name, value in vars(arguments).items() if name in OPTIONS}
    kept = dict(stored)
    if flags.get("objective") == "links":  # which implies --no-recover
        kept.pop("recover", None)
    if getattr(arguments, "no_corrections", False):
        kept.pop("corrections", None)
    return Settings(**kept | flags)


def folder_runs(arguments: Namespace, needed: Mapping[str, str]) -> list[dict[str, Any]]:
    """The keywords of each run of `transfer` or `annotate`. `needed` has words for a message."""
    from phraseproj_cp.experiments.config import StoredRun, read_runs

    given = {
        name: getattr(arguments, name, None) for name in (*needed, *TRANSLATING, *_OF_ANNOTATE)
    }
    flags = {name: value for name, value in given.items() if value not in (None, [])}
    runs = [StoredRun({}, {})]
    if arguments.config:
        runs = read_runs(arguments.config, arguments.command)
    if flags.keys() & needed:  # which say what to make, so one run is to say how
        runs = [max(reversed(runs), key=lambda run: _has_language(run, flags))]
    keywords = [_keywords(run, flags, arguments) for run in runs]
    for name, words in needed.items():
        if any(name not in of_run for of_run in keywords):
            raise InputError(f"{arguments.command} needs {words}, or a --config that has that")
    return keywords


def _has_language(run: "StoredRun", flags: Mapping[str, Any]) -> bool:
    def languages(arguments: Mapping[str, Any]) -> set[str]:
        codes = (arguments.get("to") or arguments.get("language") or "").split(",")
        return {code.partition("=")[0].strip() for code in codes}

    return bool(languages(run.arguments) & languages(flags))


def _keywords(run: "StoredRun", flags: Mapping[str, Any], arguments: Namespace) -> dict[str, Any]:
    stored = dict(run.arguments)
    earlier_translator = stored.pop("translated_by", None)
    if flags.keys() & WAYS:
        stored = {name: value for name, value in stored.items() if name not in WAYS}
    elif arguments.config and not stored.keys() & WAYS:
        _require_default_translator(arguments, earlier_translator)
    return {
        **stored,
        **flags,
        "folder": arguments.output,
        "settings": _with_flags(run.settings, arguments),
        "no_corrections": arguments.no_corrections,
        "dry_run": arguments.dry_run,
    }


def _require_default_translator(arguments: Namespace, earlier: str | None) -> None:
    """A config of 0.4.0 does not say what translated. The manifest beside it does."""
    from phraseproj_cp.dataset import repeating
    from phraseproj_cp.dataset.folder.manifest import NO_TRANSLATOR
    from phraseproj_cp.dataset.folder.opening import read_manifest

    if earlier == NO_TRANSLATOR:
        return
    if earlier:
        raise repeating.unnamed_translator(earlier)
    config = Path(arguments.config)
    if config.name == f"{arguments.command}.yaml":
        repeating.require_default_translator(read_manifest(config.parent), arguments.command, ())
