"""What a run was given: to tell how the next one differs, and to repeat it with `--config`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.dataset.folder.manifest import NO_TRANSLATOR, Manifest, relative_to
from phraseproj_cp.settings import DEFAULTS, OPTIONS, Settings
from phraseproj_cp.translation.options import TRANSLATING
from phraseproj_cp.translation.translators.model import DEFAULT_TRANSLATOR

_CONFIG_VERSION = 1
# Among the arguments of a command.
_PATHS = (
    "annotated",
    "text",
    *(name for name, option in TRANSLATING.items() if option.kind is Path),
)
_OF_THIS_MACHINE = ("workers", "cluster", "resume", "device", "time_budget")


def chosen_options(
    settings: Settings, arguments: Mapping[str, Any], folder: Path
) -> tuple[Json, Json]:
    """The settings that are not the defaults, and the arguments that are given.

    Paths are made relative to the folder, as they are in a config there.
    """

    def relative(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [relative(item) for item in value]
        return relative_to(folder, value)

    chosen = {}
    for name, option in OPTIONS.items():
        value = getattr(settings, name)
        if value != DEFAULTS[name] and name not in _OF_THIS_MACHINE:
            is_path = option.kind is Path or (name == "model" and os.path.isdir(value))
            chosen[name] = relative(value) if is_path else value
    given = {name: value for name, value in arguments.items() if value is not None}
    return chosen, {name: relative(own) if name in _PATHS else own for name, own in given.items()}


def config(command: str, settings: Json, arguments: Json, corrections: list[str]) -> bytes:
    """`corrections` are the folder's own copies, which take the place of the given files."""
    settings = {name: value for name, value in settings.items() if name != "corrections"}
    settings |= {"corrections": corrections} if corrections else {}
    heading = (
        f"# To repeat the last run: phraseproj {command} --config {command}.yaml -o .\n"
        "# Add the flags that choose a tagger, a command or a server. A config never names those.\n"
    )
    fields = {"version": _CONFIG_VERSION, command: arguments, "settings": settings}
    return (heading + yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)).encode()


def differences(before: Json, now: Json) -> list[str]:
    """How two runs' options differ, in the words of their flags."""
    told = []
    for name in before | now:
        flag = "--" + name.replace("_", "-")
        if name not in now:
            told.append(f"{flag} {_shown(before[name])} is no longer given")
        elif name not in before:
            told.append(f"{flag} {_shown(now[name])} is new")
        elif before[name] != now[name]:
            told.append(f"{flag} was {_shown(before[name])}, and is {_shown(now[name])}")
    return told


def _shown(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def options_in_signature(signature: str) -> dict[str, str]:
    """The settings that version 0.3.0 recorded, as text. It recorded no file."""
    return dict(word.split("=", 1) for word in signature.split() if "=" in word)


def require_default_translator(manifest: Manifest, command: str, languages: Sequence[str]) -> None:
    """For a run that names no translator: refuse if earlier runs did not use the default."""
    entries = [
        entry
        for entry in manifest.files.values()
        if entry["command"] == command and entry["translator"] != NO_TRANSLATOR
    ]
    for entry in [entry for entry in entries if entry["language"] in languages] or entries:
        if entry["translator"] != f"the model {DEFAULT_TRANSLATOR}":
            raise unnamed_translator(entry["translator"])


def unnamed_translator(earlier: str) -> InputError:
    return InputError(
        f"the earlier run used {earlier}, and this one names no translator. Give it again, by "
        "--translator, --translator-command or --translations. For the default one, pass "
        f"--translator {DEFAULT_TRANSLATOR}"
    )
